// Transform feedback. Vertex shaders do the stores, at places that the hardware counts out for them.
#pragma once

#include "gallium/drivers/radeon/bindings.hpp"

namespace tepui::radeon {

class StreamOutput final : public pipe::StreamOutput {
public:
    StreamOutput(Queue& queue, std::span<const pipe::BufferRange> buffers);

    // Both are for an open batch. A run that has been stopped goes on where it was.
    void start(Recorder& recorder, Bindings& bindings, const Interface& interface);
    void stop(Recorder& recorder) noexcept;

private:
    uint64_t filled_address(unsigned buffer) const { return filled_->address + buffer * sizeof(uint32_t); }

    std::array<pipe::BufferRange, pipe::max_stream_output_buffers> ranges_ = {};
    std::array<Ref<pipe::Buffer>, pipe::max_stream_output_buffers> buffers_;
    std::array<BufferDescriptor, pipe::max_stream_output_buffers> descriptors_ = {};
    const Ref<Storage> filled_; // how far each buffer has got
    uint32_t started_ = 0;      // masks of buffers
    uint32_t saved_ = 0;
};

} // namespace tepui::radeon

// Transform feedback. It runs from the start of a render pass to its end, and resumes in the next one
// from counters that the GPU keeps.
#pragma once

#include "gallium/drivers/zink/recorder.hpp"

namespace tepui::zink {

class StreamOutput final : public pipe::StreamOutput {
public:
    StreamOutput(Gpu& gpu, std::span<const pipe::BufferRange> ranges);

    void begin(Recorder& recorder);
    void end(Recorder& recorder);

private:
    struct Target {
        Ref<Buffer> buffer;
        uint32_t offset = 0;
        uint32_t size = 0;
    };

    Ref<Storage> counters_;
    uint32_t count_;
    std::array<Target, pipe::max_stream_output_buffers> targets_;
    std::array<VkBuffer, pipe::max_stream_output_buffers> counter_buffers_ = {};
    std::array<VkDeviceSize, pipe::max_stream_output_buffers> counter_offsets_ = {};
    bool has_run_ = false;
};

} // namespace tepui::zink

#include "gallium/drivers/zink/stream_output.hpp"

namespace tepui::zink {

StreamOutput::StreamOutput(Gpu& gpu, std::span<const pipe::BufferRange> ranges)
    : counters_(
          make_ref<Storage>(gpu, pipe::max_stream_output_buffers * sizeof(uint32_t), Placement::device)),
      count_(ranges.size()) {
    const Location counters(*counters_);
    for (uint32_t index = 0; index < count_; ++index) {
        const auto [buffer, offset, size] = ranges[index];
        targets_[index] = {static_cast<Buffer*>(buffer), offset, size};
        counter_buffers_[index] = counters.handle;
        counter_offsets_[index] = counters.offset + index * sizeof(uint32_t);
    }
}

void StreamOutput::begin(Recorder& recorder) {
    const Commands& vk = counters_->gpu->commands;
    recorder.use(*counters_);
    for (uint32_t index = 0; index < count_; ++index) {
        const Target& target = targets_[index];
        // Vulkan has no null target, but an empty one takes nothing.
        Location place(*counters_);
        VkDeviceSize size = 0;
        if (target.buffer) {
            place = target.buffer->location + target.offset;
            size = target.size;
            recorder.use(*place.storage);
            recorder.note_write(*place.storage);
            target.buffer->add_contents(target.offset, size);
        }
        vk.CmdBindTransformFeedbackBuffersEXT(recorder.commands(), index, 1, &place.handle, &place.offset,
                                              &size);
    }
    vk.CmdBeginTransformFeedbackEXT(recorder.commands(), 0, has_run_ ? count_ : 0,
                                    has_run_ ? counter_buffers_.data() : nullptr,
                                    has_run_ ? counter_offsets_.data() : nullptr);
}

void StreamOutput::end(Recorder& recorder) {
    counters_->gpu->commands.CmdEndTransformFeedbackEXT(recorder.commands(), 0, count_,
                                                        counter_buffers_.data(), counter_offsets_.data());
    has_run_ = true;
}

} // namespace tepui::zink

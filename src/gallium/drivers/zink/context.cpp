// Batches, framebuffers, fences and queries.
#include "gallium/drivers/zink/context.hpp"

#include "gallium/drivers/zink/screen.hpp"

namespace tepui::zink {
namespace {

class TimelineFence final : public pipe::Fence {
public:
    TimelineFence(Gpu& gpu, uint64_t value) : gpu_(&gpu), value_(value) {}

    bool wait(uint64_t timeout_ns) override {
        if (!gpu_->queue.wait(value_, timeout_ns))
            return false;
        gpu_->queue.retire();
        return true;
    }
    UniqueFd export_sync_file() override { return sync_file_of_queue(*gpu_); }

private:
    const Ref<Gpu> gpu_;
    const uint64_t value_;
};

// The attachments that a clear writes only some bits of.
pipe::AttachmentMask masked_attachments(const pipe::Framebuffer& framebuffer, const pipe::Clear& clear) {
    pipe::AttachmentMask masked = clear.stencil_write_mask != 0xff ? pipe::stencil_attachment : 0;
    for (const unsigned index : SetBits(clear.attachments & pipe::color_attachments)) {
        const uint32_t channels =
            low_bits(describe(framebuffer.colors[index]->description.format).channel_count());
        if ((clear.color_write_masks[index] & channels) != channels)
            masked |= 1U << index;
    }
    return masked & clear.attachments;
}

} // namespace

Context::Context(Screen& screen)
    : screen_(&screen), gpu_(*screen.gpu), pipelines_(*screen.pipelines), vk_(gpu_.commands),
      has_(gpu_.features.has), max_line_width_(screen.caps().max_line_width),
      binding_alignment_(
          std::max({screen.caps().uniform_buffer_alignment, screen.caps().storage_buffer_alignment, 64U})),
      recorder_(gpu_), queries_(gpu_, recorder_), pass_(recorder_, queries_),
      blitter_(screen.blit_programs, *this) {}

Context::~Context() {
    end_pass();
    gpu_.queue.wait(recorder_.submit_last());
    gpu_.queue.retire();
}

void Context::submit(VkSemaphore to_signal) {
    end_pass();
    if (!recorder_.has_work())
        return;
    last_submission_ = recorder_.submit(to_signal);
    dirty_ = pipe::DirtyMask::all();
    bound_ = {};
}

void Context::flush() {
    submit();
    streamed_bytes_ = 0;
    if (streams_.size() > 1)
        streams_.erase(streams_.begin(), streams_.end() - 1);
}

void Context::flush_if_large() {
    if (recorder_.is_large())
        submit();
}

// Between passes, an idle GPU takes what has been staged, so that loading goes round a little warm memory.
void Context::flush_staged_if_idle() {
    if (recorder_.allocated_bytes() >= least_bytes_in_early_batch && !pass_.is_begun() &&
        gpu_.queue.wait(last_submission_, 0))
        submit();
}

// Waits for every context's submitted work, since the resource in question may be shared.
void Context::finish() {
    submit();
    gpu_.queue.wait(gpu_.queue.last_submitted());
    gpu_.queue.retire();
}

uint64_t Context::flush_for_present(Texture& image, VkSemaphore ready) {
    end_pass();
    recorder_.use(image);
    recorder_.begin_shader_work();
    image.record_layout_change(recorder_.commands(), VK_IMAGE_LAYOUT_GENERAL,
                               VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    submit(ready);
    flush();
    return last_submission_;
}

Ref<pipe::Fence> Context::fence() {
    flush();
    return make_ref<TimelineFence>(gpu_, last_submission_);
}

// Zink's own fences follow submitted work, all contexts share one queue, and each batch ends with a barrier.
void Context::wait_on_gpu(pipe::Fence& fence) {
    if (fence.is_imported && !wait_for_sync_file(gpu_, recorder_.batch(), fence.export_sync_file()))
        fence.wait(pipe::Fence::forever);
}

void Context::end_pass() {
    pass_.end();
    dirty_ |= pipe::Dirty::framebuffer;
}

void Context::memory_barrier() {
    recorder_.end_dispatches();
    if (pass_.is_begun())
        end_pass();
}

void Context::select_framebuffer(const pipe::Framebuffer& framebuffer) {
    if (pass_.is_for(framebuffer))
        return;
    end_pass();
    pass_.select(framebuffer);
}

void Context::clear(const pipe::Framebuffer& framebuffer, const pipe::Clear& clear) {
    const pipe::AttachmentMask masked = masked_attachments(framebuffer, clear);
    if (masked != clear.attachments) {
        select_framebuffer(framebuffer);
        pass_.clear(clear, clear.attachments & ~masked);
    }
    if (masked != 0)
        blitter_.clear(framebuffer, clear, masked);
    if (--recorder_.draws_left == 0)
        submit();
}

// A pass that has begun is already set to store, and isn't worth ending for a hint.
void Context::invalidate(const pipe::Framebuffer& framebuffer, pipe::AttachmentMask attachments) {
    if (pass_.is_begun())
        return;
    select_framebuffer(framebuffer);
    pass_.invalidate(attachments);
}

Ref<pipe::Query> Context::create_query(pipe::QueryKind kind) {
    return make_ref<Query>(kind);
}

void Context::begin_query(pipe::Query& query) {
    queries_.begin(static_cast<Query&>(query));
    dirty_ |= pipe::Dirty::stream_output; // the group with which a draw resumes queries
}

void Context::end_query(pipe::Query& query) {
    queries_.end(static_cast<Query&>(query));
}

std::optional<uint64_t> Context::query_result(pipe::Query& query, pipe::Effort effort) {
    if (queries_.awaits_flush(static_cast<Query&>(query))) {
        if (effort == pipe::Effort::look)
            return std::nullopt;
        submit();
    }
    return queries_.result(static_cast<Query&>(query), effort == pipe::Effort::wait);
}

uint64_t Context::timestamp() {
    const Ref<pipe::Query> query = create_query(pipe::QueryKind::timestamp);
    end_query(*query);
    return query_result(*query, pipe::Effort::wait).value_or(0);
}

Ref<pipe::StreamOutput> Context::create_stream_output(std::span<const pipe::BufferRange> buffers) {
    return make_ref<StreamOutput>(gpu_, buffers);
}

} // namespace tepui::zink

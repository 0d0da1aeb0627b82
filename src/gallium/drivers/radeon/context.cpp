// Batches, copies of buffers, fences and queries.
#include "gallium/drivers/radeon/context.hpp"

namespace tepui::radeon {

Context::Context(Screen& screen)
    : native::Context(screen, *screen.queue, 0), screen_(&screen), queue_(*screen.queue), recorder_(queue_),
      bindings_(recorder_), queries_(recorder_), blitter_(screen.blit_programs, *this) {}

Context::~Context() {
    Context::flush();
}

void Context::start_batch(size_t extra_words) {
    flush();
    recorder_.open(screen_->preamble, *screen_->border_colors->storage, extra_words);
    dirty_ = pipe::DirtyMask::all();
    bound_ = {};
    queries_.resume_counting();
}

void Context::flush() {
    if (!recorder_.is_open())
        return;
    if (const Ref<StreamOutput> started = std::move(stream_output_))
        started->stop(recorder_);
    queries_.pause_counting();
    recorder_.submit();
}

void Context::finish_with(const Storage&) {
    flush();
    queue_.wait_idle();
}

void Context::copy_memory(const Place& dst, const Place& src, size_t size) {
    prepare();
    interrupt_draws();
    recorder_.begin_transfer(*dst.storage, src.storage);
    recorder_.commands.copy(dst.address, src.address, size);
}

void Context::write_memory(const Place& dst, const void* data, size_t size) {
    prepare();
    interrupt_draws();
    const Place staged = recorder_.allocate(size);
    std::memcpy(staged.data, data, size);
    recorder_.begin_transfer(*dst.storage, nullptr);
    recorder_.commands.copy(dst.address, staged.address, size);
}

void Context::copy_buffer(pipe::Buffer& dst, size_t dst_offset, pipe::Buffer& src, size_t src_offset,
                          size_t size) {
    Buffer& to = downcast(dst);
    copy_memory(to.place() + dst_offset, downcast(src).place() + src_offset, size);
    to.add_contents(dst_offset, size);
}

Ref<pipe::Fence> Context::fence() {
    flush();
    return recorder_.fence() ? recorder_.fence() : make_ref<Fence>(queue_, drm::SyncObject::Start::signaled);
}

// The queue's own batches run in order, and each waits for its work.
void Context::wait_on_gpu(pipe::Fence& awaited) {
    if (auto& fence = static_cast<Fence&>(awaited); fence.is_foreign) {
        prepare();
        recorder_.wait_for(fence);
    }
}

void Context::memory_barrier() {
    if (!recorder_.is_open())
        return;
    prepare();
    recorder_.barrier();
    dirty_ |= pipe::Dirty::framebuffer; // with which a draw notes that it is running
}

void Context::clear(const pipe::Framebuffer& framebuffer, const pipe::Clear& clear) {
    blitter_.clear(framebuffer, clear, clear.attachments);
}

Ref<pipe::Query> Context::create_query(pipe::QueryKind kind) {
    return make_ref<Query>(kind);
}

void Context::begin_query(pipe::Query& query) {
    prepare();
    dirty_ |= pipe::Dirty::depth_stencil; // with which a draw turns counting on and off
    queries_.begin(static_cast<Query&>(query));
}

void Context::end_query(pipe::Query& query) {
    prepare();
    dirty_ |= pipe::Dirty::depth_stencil;
    queries_.end(static_cast<Query&>(query));
}

std::optional<uint64_t> Context::query_result(pipe::Query& asked, pipe::Effort effort) {
    const auto& query = static_cast<Query&>(asked);
    if (!query.fence)
        return 0;
    if (query.fence == recorder_.fence()) {
        if (effort == pipe::Effort::look)
            return std::nullopt;
        flush();
    }
    if (!query.fence->wait(effort == pipe::Effort::wait ? Fence::forever : 0))
        return std::nullopt;
    return queries_.result(query);
}

uint64_t Context::timestamp() {
    uint64_t ticks = 0;
    amdgpu_query_info(queue_.connection->device(), AMDGPU_INFO_TIMESTAMP, sizeof ticks, &ticks);
    return to_nanoseconds(queue_.connection->chip, ticks);
}

Ref<pipe::StreamOutput> Context::create_stream_output(std::span<const pipe::BufferRange> buffers) {
    return make_ref<StreamOutput>(queue_, buffers);
}

} // namespace tepui::radeon

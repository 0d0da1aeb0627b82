// Passes, clears, fences and queries.
#include "gallium/drivers/panfrost/context.hpp"

#include <chrono>
#include <numeric>

namespace tepui::panfrost {
namespace {

using pipe::QueryKind;

Pass* as_pass(const Batches& batches, const std::unique_ptr<Batch>& batch) {
    return batch.get() != batches.computing ? static_cast<Pass*>(batch.get()) : nullptr;
}

} // namespace

// A copy by the GPU would split the pass, so a busy buffer of any size moves instead.
Context::Context(Screen& screen)
    : native::Context(screen, *screen.queue, SIZE_MAX), screen_(screen), queue_(*screen.queue),
      batches_(queue_), blitter_(screen.blit_programs, *this) {
    vertex_.header.type = desc::JobType::vertex;
    vertex_.parameters.task_split = vertex_task_split;
}

Context::~Context() {
    batches_.submit_all();
}

Pass& Context::pass_for(const pipe::Framebuffer& framebuffer) {
    for (const std::unique_ptr<Batch>& batch : batches_.all()) {
        Pass* pass = as_pass(batches_, batch);
        if (!pass || pass->framebuffer != framebuffer)
            continue;
        if (!pass->is_full())
            return *pass;
        batches_.submit(*pass);
        break;
    }
    return batches_.open<Pass>(preloader_, framebuffer);
}

void Context::clear(const pipe::Framebuffer& framebuffer, const pipe::Clear& clear) {
    if (const pipe::AttachmentMask left = pass_for(framebuffer).clear(clear))
        blitter_.clear(framebuffer, clear, left);
}

void Context::invalidate(const pipe::Framebuffer& framebuffer, pipe::AttachmentMask attachments) {
    for (const unsigned index : SetBits(attachments)) {
        const pipe::TextureView* view = attachment(framebuffer, index);
        if (!view || !covers(framebuffer, *view))
            continue;
        downcast(*view->texture).drop_contents(attachment_aspect(index), view->description.first_level);
        for (const std::unique_ptr<Batch>& batch : batches_.all()) {
            if (Pass* pass = as_pass(batches_, batch))
                pass->invalidate(*view, index);
        }
    }
    dirty_ |= pipe::Dirty::depth_stencil; // with which a draw says again what it writes
}

// Only a new submission makes one core's stores visible to every unit of the others.
void Context::memory_barrier() {
    batches_.submit_if([](const Batch& batch) { return batch.has_side_effects; });
}

void Context::finish_with(const Storage& storage) {
    batches_.submit_users(storage);
    if (storage.is_shareable())
        queue_.wait_for_others(storage);
    queue_.retire();
    if (!storage.is_idle())
        queue_.wait_idle();
}

void Context::copy_memory(const Place& dst, const Place& src, size_t size) {
    wait_for_writes(*src.storage);
    write_memory(dst, src.data, size);
}

void Context::write_memory(const Place& dst, const void* data, size_t size) {
    finish_with(*dst.storage);
    std::memmove(dst.data, data, size);
}

void Context::copy_buffer(pipe::Buffer& dst, size_t dst_offset, pipe::Buffer& src, size_t src_offset,
                          size_t size) {
    const std::byte* data = read_buffer(src, src_offset, size);
    const Ref<Storage> kept(&dst == &src ? &downcast(src).storage() : nullptr);
    write_buffer(dst, dst_offset, size, data);
}

Ref<pipe::Fence> Context::fence() {
    flush();
    return batches_.last_fence ? batches_.last_fence
                               : make_ref<Fence>(queue_, drm::SyncObject::Start::signaled);
}

// A job that does nothing waits for the fence, and all later ones wait for that job.
void Context::wait_on_gpu(pipe::Fence& awaited) {
    if (auto& fence = static_cast<Fence&>(awaited); fence.is_foreign) {
        Batch& batch = computing_batch(nullptr);
        batch.wait_for(fence);
        batch.add_job({.header = {.is_64_bit = 1, .type = desc::JobType::null}});
        batches_.submit(batch);
    }
}

void Context::begin_query(pipe::Query& begun) {
    auto& query = static_cast<Query&>(begun);
    query.fence = nullptr;
    query.primitives = 0;
    if (query.kind == QueryKind::primitives_written) {
        primitives_ = &query;
        return;
    }
    const size_t bytes = 2 * sizeof(uint64_t) * queue_.connection.cores;
    query.counters = queue_.allocate(Heap::cached, bytes);
    std::memset(query.counters->data, 0, bytes);
    occlusion_ = &query;
    dirty_ |= pipe::Dirty::depth_stencil; // with which a draw turns counting on and off
}

void Context::end_query(pipe::Query& query) {
    for (Ref<Query>* active : {&occlusion_, &primitives_})
        *active = active->get() == &query ? nullptr : *active;
    dirty_ |= pipe::Dirty::depth_stencil;
}

std::optional<uint64_t> Context::query_result(pipe::Query& asked, pipe::Effort effort) {
    auto& query = static_cast<Query&>(asked);
    if (!query.counters)
        return query.primitives;
    if (!query.fence && !query.counters->is_idle()) {
        if (effort == pipe::Effort::look)
            return std::nullopt;
        batches_.submit_users(*query.counters);
        query.fence = batches_.last_fence;
    }
    if (query.fence && !query.fence->wait(effort == pipe::Effort::wait ? Fence::forever : 0))
        return std::nullopt;
    const unsigned cores = queue_.connection.cores;
    const auto* counts = reinterpret_cast<const uint64_t*>(query.counters->data);
    const uint64_t samples = std::reduce(counts, counts + cores),
                   quarters = std::reduce(counts + cores, counts + 2 * cores);
    return query.kind == QueryKind::any_samples_passed ? uint64_t{samples + quarters != 0}
                                                       : samples + quarters / 4;
}

// The kernel gives no access to the GPU's clock.
uint64_t Context::timestamp() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Ref<pipe::StreamOutput> Context::create_stream_output(std::span<const pipe::BufferRange> buffers) {
    const auto output = make_ref<StreamOutput>();
    std::ranges::copy(buffers, output->left.begin());
    std::ranges::transform(buffers, output->buffers.begin(), &pipe::BufferRange::buffer);
    return output;
}

} // namespace tepui::panfrost

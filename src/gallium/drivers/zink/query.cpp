#include "gallium/drivers/zink/query.hpp"

namespace tepui::zink {

using pipe::QueryKind;

QueryPool::Slot QueryPool::take() {
    constexpr uint32_t slots_per_pool = 64;
    const std::lock_guard lock(mutex_);
    if (free_.empty()) {
        free_.reserve((pools_.size() + 1) * slots_per_pool);
        const VkQueryPoolCreateInfo info{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, type_,
                                         slots_per_pool};
        pools_.emplace_back(gpu_->device, vkCreateQueryPool, info);
        for (uint32_t index = 0; index < slots_per_pool; ++index)
            free_.push_back({pools_.back(), index});
    }
    const Slot slot = free_.back();
    free_.pop_back();
    vkResetQueryPool(gpu_->device, slot.pool, slot.index, 1);
    return slot;
}

void QueryPool::give_back(Slot slot) noexcept {
    const std::lock_guard lock(mutex_);
    free_.push_back(slot);
}

Queries::Queries(Gpu& gpu, Recorder& recorder)
    : gpu_(gpu), recorder_(recorder), timestamps_(make_ref<QueryPool>(gpu, VK_QUERY_TYPE_TIMESTAMP)),
      counters_{Counter{make_ref<QueryPool>(gpu, VK_QUERY_TYPE_OCCLUSION)},
                Counter{make_ref<QueryPool>(gpu, VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT)}} {}

Queries::Counter* Queries::counter_for(const Query& query) {
    if (query.kind == QueryKind::time_elapsed || query.kind == QueryKind::timestamp)
        return nullptr;
    return &counters_[query.kind == QueryKind::primitives_written];
}

const QuerySlot& Queries::add_slot(Query& query, QueryPool& pool) {
    const auto slot = make_ref<QuerySlot>(pool);
    recorder_.use(*slot);
    return *query.slots.emplace_back(slot);
}

void Queries::write_timestamp(Query& query) {
    const QuerySlot& slot = add_slot(query, *timestamps_);
    vkCmdWriteTimestamp(recorder_.commands(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, slot.pool, slot.index);
}

void Queries::begin(Query& query) {
    query.slots.clear();
    if (Counter* counter = counter_for(query))
        counter->active = &query;
    else
        write_timestamp(query);
}

void Queries::end(Query& query) {
    if (Counter* counter = counter_for(query)) {
        close(*counter);
        counter->active = nullptr;
        return;
    }
    if (query.kind == QueryKind::timestamp)
        query.slots.clear();
    write_timestamp(query);
}

void Queries::resume() {
    for (Counter& counter : counters_) {
        if (!counter.active || counter.is_open)
            continue;
        const QuerySlot& slot = add_slot(*counter.active, *counter.pool);
        const bool is_precise = counter.active->kind == QueryKind::samples_passed &&
                                gpu_.features.enabled.features.occlusionQueryPrecise;
        vkCmdBeginQuery(recorder_.commands(), slot.pool, slot.index,
                        is_precise ? VK_QUERY_CONTROL_PRECISE_BIT : 0);
        counter.is_open = true;
    }
}

void Queries::suspend() {
    for (Counter& counter : counters_)
        close(counter);
}

void Queries::close(Counter& counter) {
    if (std::exchange(counter.is_open, false)) {
        const QuerySlot& slot = *counter.active->slots.back();
        vkCmdEndQuery(recorder_.commands(), slot.pool, slot.index);
    }
}

bool Queries::awaits_flush(const Query& query) const {
    return !query.slots.empty() && query.slots.back()->used.is(recorder_.serial());
}

std::optional<uint64_t> Queries::result(const Query& query, bool wait) const {
    const bool is_time = query.kind == QueryKind::time_elapsed || query.kind == QueryKind::timestamp;
    uint64_t total = 0;
    for (const Ref<QuerySlot>& slot : query.slots) {
        if (gpu_.queue.lost())
            return 0;
        std::array<uint64_t, 2> values = {}; // a stream's query has two
        const VkResult status = gpu_.queue.note_loss(vkGetQueryPoolResults(
            gpu_.device, slot->pool, slot->index, 1, sizeof values, values.data(), sizeof values,
            VK_QUERY_RESULT_64_BIT | (wait ? VK_QUERY_RESULT_WAIT_BIT : 0)));
        if (status == VK_NOT_READY)
            return std::nullopt;
        total = is_time ? values[0] - total : values[0] + total;
    }
    if (query.kind == QueryKind::any_samples_passed)
        return total != 0;
    if (!is_time)
        return total;
    const uint64_t ticks = total & UINT64_MAX >> (64 - gpu_.features.timestamp_bits);
    return static_cast<uint64_t>(static_cast<long double>(ticks) * gpu_.features.limits().timestampPeriod);
}

} // namespace tepui::zink

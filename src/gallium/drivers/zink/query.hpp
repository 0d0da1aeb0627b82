// Queries. A counting query is open only while a render pass draws for it, so it is the sum of many slots.
#pragma once

#include "gallium/drivers/zink/recorder.hpp"

namespace tepui::zink {

// The slots of one type of query. A slot comes back when the last batch that used it is retired.
class QueryPool final : public RefCounted {
public:
    struct Slot {
        VkQueryPool pool;
        uint32_t index;
    };

    QueryPool(Gpu& gpu, VkQueryType type) : gpu_(&gpu), type_(type) {}
    Slot take();
    void give_back(Slot slot) noexcept;

private:
    const Ref<Gpu> gpu_;
    const VkQueryType type_;
    std::mutex mutex_;
    std::vector<Owned<VkQueryPool, vkDestroyQueryPool>> pools_;
    std::vector<Slot> free_;
};

struct QuerySlot final : RefCounted, QueryPool::Slot {
    explicit QuerySlot(QueryPool& from) : Slot(from.take()), owner(&from) {}
    ~QuerySlot() override { owner->give_back(*this); }

    aux::UseStamp used;
    const Ref<QueryPool> owner;
};

struct Query final : pipe::Query {
    explicit Query(pipe::QueryKind kind) : kind(kind) {}

    const pipe::QueryKind kind;
    std::vector<Ref<QuerySlot>> slots;
};

class Queries {
public:
    Queries(Gpu& gpu, Recorder& recorder);

    void begin(Query& query);
    void end(Query& query);
    // Within a render pass: opens and closes slots for the active counting queries.
    void resume();
    void suspend();

    bool awaits_flush(const Query& query) const;
    std::optional<uint64_t> result(const Query& query, bool wait) const;

private:
    struct Counter {
        Ref<QueryPool> pool;
        Ref<Query> active;
        bool is_open = false;
    };

    Counter* counter_for(const Query& query);
    const QuerySlot& add_slot(Query& query, QueryPool& pool);
    void write_timestamp(Query& query);
    void close(Counter& counter);

    Gpu& gpu_;
    Recorder& recorder_;
    Ref<QueryPool> timestamps_;
    std::array<Counter, 2> counters_; // samples, primitives
};

} // namespace tepui::zink

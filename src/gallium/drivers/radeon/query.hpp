// Queries. The GPU stores a counter at each end of an interval, and the CPU adds up the differences.
#pragma once

#include "gallium/drivers/radeon/recorder.hpp"

#include <optional>

namespace tepui::radeon {

class Query final : public pipe::Query {
public:
    explicit Query(pipe::QueryKind of) : kind(of) {}

    const pipe::QueryKind kind;
    std::vector<Place> intervals;
    aux::HeldObjects storages; // of the intervals
    Ref<Fence> fence;          // follows its end
    bool is_in_interval = false;
};

// The active queries of a context. All but result() need an open batch.
class Queries {
public:
    explicit Queries(Recorder& recorder) : recorder_(recorder), chip_(recorder.queue.connection->chip) {}

    void begin(Query& query);
    void end(Query& query);
    // Other processes add to the same counters between batches.
    void pause_counting() noexcept;
    void resume_counting();
    // Turns the counting on or off for the draws that follow.
    void count_draws(bool is_visible, unsigned samples);

    // The query's fence has signalled.
    uint64_t result(const Query& query) const;

private:
    void open_interval(Query& query);
    void close_interval(Query& query) noexcept;
    void store_counter(const Query& query, bool is_end);

    Recorder& recorder_;
    const Chip& chip_;
    Slab memory_{Heap::cached, 16 << 10};
    std::vector<Ref<Query>> counting_;
};

uint64_t to_nanoseconds(const Chip& chip, uint64_t ticks);

} // namespace tepui::radeon

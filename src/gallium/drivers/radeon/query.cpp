#include "gallium/drivers/radeon/query.hpp"

namespace tepui::radeon {
namespace {

using pipe::QueryKind;

// An interval is an array of these. Each render backend has its own for samples.
struct Counts {
    uint64_t begin;
    uint64_t end;
};

// What SAMPLE_STREAMOUTSTATS stores.
struct StreamCounts {
    uint64_t needed;
    uint64_t written;
};

bool is_occlusion(const Ref<Query>& query) {
    return query->kind == QueryKind::any_samples_passed || query->kind == QueryKind::samples_passed;
}

bool is_timer(const Query& query) {
    return query.kind == QueryKind::time_elapsed || query.kind == QueryKind::timestamp;
}

template <class T>
T read(const Place& interval, size_t index) {
    T value;
    std::memcpy(&value, interval.data + index * sizeof value, sizeof value);
    return value;
}

} // namespace

uint64_t to_nanoseconds(const Chip& chip, uint64_t ticks) {
    constexpr uint64_t per_millisecond = 1'000'000;
    return ticks / chip.clock_khz * per_millisecond +
           ticks % chip.clock_khz * per_millisecond / chip.clock_khz;
}

void Queries::store_counter(const Query& query, bool is_end) {
    const uint64_t address = query.intervals.back().address;
    Commands& out = recorder_.commands;
    if (query.kind == QueryKind::primitives_written)
        out.sample(amd::Event::SAMPLE_STREAMOUTSTATS, 3, address + (is_end ? sizeof(StreamCounts) : 0));
    else if (is_timer(query))
        out.store_time(address + (is_end ? offsetof(Counts, end) : 0));
    else
        out.sample(amd::Event::ZPASS_DONE, 1, address + (is_end ? offsetof(Counts, end) : 0));
}

void Queries::open_interval(Query& query) {
    const size_t bytes = std::max(chip_.render_backends * sizeof(Counts), 2 * sizeof(StreamCounts));
    if (!memory_.fits(bytes))
        memory_.renew(recorder_.queue, bytes);
    const Place interval = memory_.take(bytes);
    std::memset(interval.data, 0, bytes);
    recorder_.use(*interval.storage);
    query.storages.emplace_back(interval.storage);
    query.intervals.push_back(interval);
    query.is_in_interval = true;
    if (query.kind != QueryKind::timestamp)
        store_counter(query, false);
}

void Queries::close_interval(Query& query) noexcept {
    if (std::exchange(query.is_in_interval, false))
        store_counter(query, true);
}

void Queries::begin(Query& query) {
    query.intervals.clear();
    query.storages.clear();
    query.fence = nullptr;
    query.is_in_interval = false;
    if (!is_timer(query))
        counting_.emplace_back(&query);
    open_interval(query);
}

void Queries::end(Query& query) {
    const Ref<Query> kept(&query);
    std::erase(counting_, kept);
    if (query.kind == QueryKind::timestamp)
        begin(query);
    if (query.is_in_interval)
        recorder_.use(*query.intervals.back().storage);
    close_interval(query);
    query.fence = recorder_.fence();
}

void Queries::pause_counting() noexcept {
    for (const Ref<Query>& query : counting_)
        close_interval(*query);
}

void Queries::resume_counting() {
    for (const Ref<Query>& query : counting_)
        open_interval(*query);
}

void Queries::count_draws(bool is_visible, unsigned samples) {
    for (const Ref<Query>& query : counting_) {
        if (query->kind == QueryKind::primitives_written && query->is_in_interval != is_visible)
            is_visible ? open_interval(*query) : close_interval(*query);
    }
    constexpr auto& control = reg::DB_COUNT_CONTROL;
    constexpr uint32_t exactly = control.ZPASS_ENABLE(1) | control.SLICE_EVEN_ENABLE(1) |
                                 control.SLICE_ODD_ENABLE(1) | control.PERFECT_ZPASS_COUNTS(1) |
                                 control.DISABLE_CONSERVATIVE_ZPASS_COUNTS(1);
    const bool counts = is_visible && std::ranges::any_of(counting_, is_occlusion);
    recorder_.update(control, counts ? exactly | control.SAMPLE_RATE(std::countr_zero(samples)) : 0);
}

// The top bit of a count says that it has been stored, and cancels in the difference.
uint64_t Queries::result(const Query& query) const {
    uint64_t sum = 0;
    for (const Place& interval : query.intervals) {
        if (query.kind == QueryKind::primitives_written) {
            sum += read<StreamCounts>(interval, 1).written - read<StreamCounts>(interval, 0).written;
            continue;
        }
        for (const unsigned backend : SetBits(is_timer(query) ? 1 : chip_.enabled_backends)) {
            const auto counts = read<Counts>(interval, backend);
            sum += counts.end - counts.begin;
        }
    }
    if (is_timer(query))
        return to_nanoseconds(chip_, sum);
    return query.kind == QueryKind::any_samples_passed ? uint64_t{sum != 0} : sum;
}

} // namespace tepui::radeon

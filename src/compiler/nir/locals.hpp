// The builder's locals. Each holds its value on the path being built. Writes are logged, so that an edge can
// note what changed since its construct began, and the construct can then go back to how things were.
#pragma once

#include "compiler/nir/builder.hpp"

namespace tepui::nir {

// The edges that meet at one point.
struct Edges {
    static constexpr uint32_t arrives = 0;
    static constexpr uint32_t untaken = 1;
    static constexpr uint32_t first_action = 2; // from here on: jumps that go further after arriving

    struct Write {
        Local local;
        Value value; // none only asks for the local to be merged
        uint32_t edge;
    };
    std::vector<Write> writes;
    std::vector<uint32_t> actions; // by edge

    uint32_t count() const { return static_cast<uint32_t>(actions.size()); }
    void clear() {
        writes.clear();
        actions.clear();
    }
};

class Locals {
public:
    struct State {
        Value value;
        uint32_t time = 0;   // loops that began later have not been given a phi for it
        uint32_t log_at = 0; // its latest log entry; 0 for none
    };

    Locals() {
        entries_.reserve(32);
        entries_.emplace_back();
        log_.reserve(32);
    }

    Local add(Shape shape) {
        entries_.push_back({.shape = shape});
        return static_cast<Local>(entries_.size() - 1);
    }
    Shape shape(Local local) { return entry(local).shape; }
    State& state(Local local) { return entry(local).state; }

    void write(Local local, Value value, uint32_t time) {
        State& current = state(local);
        if (current.log_at < region_start_) {
            log_.push_back({local, current});
            current.log_at = log_size() - 1;
        }
        current.value = value;
        current.time = time;
    }

    void release(Local local) {
        entry(local).released = true;
        while (region_start_ && log_size() > region_start_ && entry(log_.back().local).released)
            roll_back(log_size() - 1);
    }

    // Writes are logged once a region, and not at all outside regions. Returns what end_region() needs.
    uint32_t begin_region() {
        log_.emplace_back(); // so that it starts later than the region around it
        return std::exchange(region_start_, log_size());
    }
    void end_region(uint32_t outer_start) {
        log_.pop_back();
        region_start_ = outer_start;
    }
    uint32_t region_start() const { return region_start_; }

    void roll_back(uint32_t log_start) {
        for (; log_size() > log_start; log_.pop_back())
            state(log_.back().local) = log_.back().before;
    }

    void add_edge(Edges& edges, uint32_t log_start, uint32_t action) {
        for (uint32_t at = log_start; at < log_size() && action != Edges::untaken; ++at) {
            const Entry& changed = entry(log_[at].local);
            if (changed.state.log_at == at && !changed.released)
                edges.writes.push_back({log_[at].local, changed.state.value, edges.count()});
        }
        edges.actions.push_back(action);
    }

    // Lists the locals that the edges changed, and fills a row of `table` for each: none where an edge
    // didn't.
    void tabulate(const Edges& edges, std::vector<Local>& changed, std::vector<Value>& table) {
        changed.clear();
        table.clear();
        for (const Edges::Write& write : edges.writes) {
            Entry& local = entry(write.local);
            if (local.released)
                continue;
            if (local.row >= changed.size() || changed[local.row] != write.local) {
                local.row = static_cast<uint32_t>(changed.size());
                changed.push_back(write.local);
                table.resize(table.size() + edges.count());
            }
            if (write.value)
                table[size_t{local.row} * edges.count() + write.edge] = write.value;
        }
    }

private:
    struct Entry {
        State state{};
        uint32_t row = 0; // in the table being filled
        Shape shape{};
        bool released = false;
    };
    struct Undo {
        Local local = Local::none;
        State before;
    };

    Entry& entry(Local local) { return entries_[static_cast<uint32_t>(local)]; }
    uint32_t log_size() const { return static_cast<uint32_t>(log_.size()); }

    std::vector<Entry> entries_;
    std::vector<Undo> log_;
    uint32_t region_start_ = 0;
};

} // namespace tepui::nir

#include "amd/sim/memory.hpp"

#include "sim/fault.hpp"
#include "sim/stats.hpp"
#include "util/bits.hpp"

#include <algorithm>

namespace tepui::amd::sim {

// The last write to 64 bytes.
struct Memory::Line {
    uint64_t bytes;
    uint32_t operation;
    Client writer;
};

namespace {

constexpr uint64_t line_size = 64, lines_in_chunk = 256;
constexpr uint32_t always = ~0u;

struct ClientInfo {
    const char* name;
    const char* completed_by;   // what makes its writes reach the L2 cache
    const char* invalidated_by; // null if it sees complete writes at once
};
constexpr ClientInfo clients[client_count] = {
    {"instruction fetch", nullptr, "GLI_INV"},
    {"scalar cache", nullptr, "GLK_INV"},
    {"vector cache", nullptr, "GLV_INV and GL1_INV"},
    {"index fetch", nullptr, "PFP_SYNC_ME"},
    {"prefetch parser", nullptr, "PFP_SYNC_ME"},
    {"vertex stage", "VS_PARTIAL_FLUSH", nullptr},
    {"pixel stage", "PS_PARTIAL_FLUSH", nullptr},
    {"compute stage", "CS_PARTIAL_FLUSH", nullptr},
    {"colour block", "a CB flush event that is waited for", nullptr},
    {"depth block", "a DB flush event that is waited for", nullptr},
    {"command processor", "WR_CONFIRM", nullptr},
    {"CP DMA", "CP_SYNC", nullptr},
    {"coherent path", nullptr, nullptr},
};

constexpr unsigned number(Client client) {
    return static_cast<unsigned>(client);
}

// The bytes of a line that lie in [begin, end).
uint64_t bytes_in_line(uint64_t line, uint64_t begin, uint64_t end) {
    const uint64_t first = std::max(begin, line * line_size), last = std::min(end, (line + 1) * line_size);
    return ~uint64_t{0} >> (line_size - (last - first)) << first % line_size;
}

} // namespace

Memory::Memory() {
    bind({});
}

Memory::~Memory() = default;

void Memory::bind(const std::vector<Mapping>& mappings, bool stale_l2) {
    regions_.clear();
    regions_.reserve(mappings.size());
    for (const Mapping& mapping : mappings)
        regions_.push_back({mapping});
    std::ranges::sort(regions_, {}, &Mapping::address);
    recent_.fill(&nothing_);

    now_ = 1;
    completed_ = {};
    visible_ = {};
    for (unsigned client = 0; client < client_count; ++client)
        visible_[client][client] = visible_[number(Client::coherent)][client] = always;
    stale_l2_ = stale_l2;
    update_suspects();
}

Memory::Region& Memory::search(uint64_t address, uint64_t size) {
    const auto after = std::ranges::upper_bound(regions_, address, {}, &Mapping::address);
    if (after == regions_.begin() || !after[-1].holds(address, 0))
        fault("address {:#x} is not mapped", address);
    Region& region = after[-1];
    if (!region.holds(address, size))
        fault("{} bytes at {:#x} run past the end of the buffer at {:#x}", size, address, region.address);
    if (!region.listed)
        fault("address {:#x} is in a buffer that is not in the submission's buffer list", address);
    return region;
}

uint64_t Memory::extent(uint64_t address) const {
    address &= address_mask;
    const auto after = std::ranges::upper_bound(regions_, address, {}, &Mapping::address);
    if (after == regions_.begin() || !after[-1].holds(address, 0))
        return 0;
    return after[-1].address + after[-1].size - address;
}

const uint8_t* Memory::try_read(uint64_t address, uint64_t size, Client client) {
    if (extent(address) < std::max<uint64_t>(size, 1))
        return nullptr;
    address &= address_mask;
    const Region& region = std::ranges::upper_bound(regions_, address, {}, &Mapping::address)[-1];
    return region.listed && is_clean(region, client) ? region.data + (address - region.address) : nullptr;
}

uint8_t* Memory::write(uint64_t address, uint64_t size, Client client) {
    address &= address_mask;
    Region& region = find(address, size);
    const uint64_t begin = address - region.address, end = begin + size;
    traffic_[1][number(client)] += size;
    if (!region.writable)
        fault("address {:#x} is mapped read-only", address);
    if (client == Client::coherent || size == 0)
        return region.data + begin;
    if (!is_clean(region, client))
        check_history(region, address, size, client);

    if (region.last_write[number(client)] != now_) {
        region.last_write[number(client)] = now_;
        region.history.resize(div_round_up(region.size, line_size * lines_in_chunk));
        update_suspects(region);
    }
    for (uint64_t index = begin / line_size; index * line_size < end; ++index) {
        std::unique_ptr<Line[]>& chunk = region.history[index / lines_in_chunk];
        if (!chunk)
            chunk = std::make_unique<Line[]>(lines_in_chunk);
        Line& line = chunk[index % lines_in_chunk];
        const bool extends = line.writer == client && line.operation > completed_[number(client)];
        line = {(extends ? line.bytes : 0) | bytes_in_line(index, begin, end), now_, client};
    }
    return region.data + begin;
}

void Memory::check_read(const Region& region, uint64_t address, uint64_t size, Client client) const {
    const ClientInfo& reader = clients[number(client)];
    if (!(client == Client::instruction ? region.executable : region.readable))
        fault("the mapping of address {:#x} is closed to the {}", address, reader.name);
    if (stale_l2_ && client <= Client::vector)
        fault("the L2 cache may hold an earlier job's data for {:#x}: GL2_INV is missing", address);
    check_history(region, address, size, client);
}

void Memory::check_history(const Region& region, uint64_t address, uint64_t size, Client client) const {
    const uint64_t begin = address - region.address, end = begin + size;
    if (region.history.empty() || size == 0)
        return;
    for (uint64_t index = begin / line_size; index * line_size < end; ++index) {
        const Line* chunk = region.history[index / lines_in_chunk].get();
        if (!chunk)
            continue;
        const Line& line = chunk[index % lines_in_chunk];
        const unsigned writer = number(line.writer);
        if (line.operation <= visible_[number(client)][writer] || line.operation == now_ ||
            !(line.bytes & bytes_in_line(index, begin, end)))
            continue;
        const bool is_complete = line.operation <= completed_[writer];
        fault("the {} uses {:#x}, which the {} wrote {} packets ago: {} is missing",
              clients[number(client)].name, std::max(address, region.address + index * line_size),
              clients[writer].name, now_ - line.operation,
              is_complete ? clients[number(client)].invalidated_by : clients[writer].completed_by);
    }
}

void Memory::complete(Client writer, uint32_t operation) {
    uint32_t& completed = completed_[number(writer)];
    completed = std::max(completed, std::min(operation, now_));
    for (unsigned reader = 0; reader < client_count; ++reader) {
        if (!clients[reader].invalidated_by)
            visible_[reader][number(writer)] = std::max(visible_[reader][number(writer)], completed);
    }
    update_suspects();
}

void Memory::invalidate(Client reader) {
    visible_[number(reader)] = completed_;
    update_suspects();
}

void Memory::invalidate_l2() {
    stale_l2_ = false;
    update_suspects();
}

void Memory::update_suspects() {
    for (Region& region : regions_)
        update_suspects(region);
}

void Memory::update_suspects(Region& region) const {
    region.suspects =
        stale_l2_ || !region.readable ? always : !region.executable << number(Client::instruction);
    if (region.history.empty())
        return;
    for (unsigned reader = 0; reader < client_count; ++reader) {
        for (unsigned writer = 0; writer < client_count; ++writer)
            region.suspects |= (region.last_write[writer] > visible_[reader][writer]) << reader;
    }
}

void Memory::report(Stats& stats) const {
    for (unsigned client = 0; client < client_count; ++client) {
        stats.add("bytes_read", clients[client].name, traffic_[0][client]);
        stats.add("bytes_written", clients[client].name, traffic_[1][client]);
    }
}

} // namespace tepui::amd::sim

// A job's view of memory. Data goes straight to the buffers; the caches exist only as a record of who wrote
// what and when, so that a read which could have seen old data on silicon is a fault.
#pragma once

#include "sim/mapping.hpp"

#include <array>
#include <cstring>
#include <memory>
#include <vector>

namespace tepui::sim {
class Stats;
}

namespace tepui::amd::sim {

using namespace tepui::sim;

// The way by which memory is reached.
enum class Client : uint8_t {
    // These only read.
    instruction,
    scalar,
    vector, // buffer and image loads, and sampling
    index,
    prefetch, // the front of the command processor: packets and indirect arguments
    // These only write: buffer and image stores and atomics, by the stage that makes them.
    vertex_store,
    pixel_store,
    compute_store,
    // These do both.
    color,
    depth,
    command,
    dma,
    coherent, // never stale: scratch, rings between stages, glc loads, fences and query results
};
inline constexpr unsigned client_count = static_cast<unsigned>(Client::coherent) + 1;

class Memory {
public:
    Memory();
    ~Memory();

    // Starts a job. The first-level caches start empty, but L2 may hold what an earlier job read.
    void bind(const std::vector<Mapping>& mappings, bool stale_l2 = false);

    // These fault unless one mapping holds the range. They are cheap enough to call for each texel or lane.
    // A pointer lasts until the job ends. Addresses may have any bits above the 48th.
    const uint8_t* read(uint64_t address, uint64_t size, Client client) {
        address &= address_mask;
        const Region& region = find(address, size);
        traffic_[0][static_cast<unsigned>(client)] += size;
        if (!is_clean(region, client))
            check_read(region, address, size, client);
        return region.data + (address - region.address);
    }
    // The bytes may be read too, as blending and atomics do.
    uint8_t* write(uint64_t address, uint64_t size, Client client);

    template <class T>
    T load(uint64_t address, Client client) {
        T value;
        std::memcpy(&value, read(address, sizeof value, client), sizeof value);
        return value;
    }
    template <class T>
    void store(uint64_t address, const T& value, Client client) {
        std::memcpy(write(address, sizeof value, client), &value, sizeof value);
    }

    // The whole range, if no read() in it could fault during this draw or dispatch; otherwise null.
    // The caller counts what it reads.
    const uint8_t* try_read(uint64_t address, uint64_t size, Client client);
    void count_read(uint64_t size, Client client) { traffic_[0][static_cast<unsigned>(client)] += size; }
    // How many bytes are mapped from `address` on; 0 for none.
    uint64_t extent(uint64_t address) const;

    // A new packet begins. What one packet writes and reads itself is not checked.
    void next_operation() { ++now_; }
    uint32_t operation() const { return now_; }
    // What `writer` wrote, up to `operation`, has reached the L2 cache.
    void complete(Client writer, uint32_t operation = ~0u);
    // `reader` has dropped what it held, and sees all complete writes.
    void invalidate(Client reader);
    void invalidate_l2();

    void report(Stats& stats) const;

private:
    static constexpr uint64_t address_mask = (uint64_t{1} << 48) - 1;
    struct Line;
    struct Region : Mapping {
        uint32_t suspects = 0; // a bit for each client whose reads need a closer look
        std::array<uint32_t, client_count> last_write{};
        std::vector<std::unique_ptr<Line[]>> history;
    };

    Region& find(uint64_t address, uint64_t size) {
        Region*& recent = recent_[(address >> 12) % recent_.size()];
        if (!recent->holds(address, size)) [[unlikely]]
            recent = &search(address, size);
        return *recent;
    }
    static bool is_clean(const Region& region, Client client) {
        return !(region.suspects >> static_cast<unsigned>(client) & 1);
    }
    Region& search(uint64_t address, uint64_t size);
    void check_read(const Region& region, uint64_t address, uint64_t size, Client client) const;
    void check_history(const Region& region, uint64_t address, uint64_t size, Client client) const;
    void update_suspects();
    void update_suspects(Region& region) const;

    std::vector<Region> regions_;
    Region nothing_;
    std::array<Region*, 256> recent_{};
    uint32_t now_ = 0;
    std::array<uint32_t, client_count> completed_{};
    // By reader and writer: the last operation whose writes are safe to read.
    std::array<std::array<uint32_t, client_count>, client_count> visible_{};
    bool stale_l2_ = false;
    std::array<std::array<uint64_t, client_count>, 2> traffic_{};
};

} // namespace tepui::amd::sim

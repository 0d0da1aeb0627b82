// Executes PM4 command streams. Every packet finishes before the next begins; what silicon would overlap is
// checked instead, by Memory.
#pragma once

#include "amd/sim/cp/register_file.hpp"
#include "amd/sim/gfx/graphics.hpp"
#include "amd/sim/shader/core.hpp"

#include <deque>
#include <optional>
#include <span>

namespace tepui::amd::sim {

inline constexpr uint32_t timestamp_kilohertz = 100'000;
uint64_t gpu_timestamp();

struct IndirectBuffer {
    uint64_t address;
    uint32_t dwords;
};

class CommandProcessor {
public:
    explicit CommandProcessor(const Chip& chip);

    Device& device() { return device_; }
    // Runs one job, or throws a Fault.
    void run(const std::vector<Mapping>& mappings, std::span<const IndirectBuffer> buffers,
             bool invalidate_l2);
    void report(Stats& stats) const;

private:
    // The dwords of a packet after its header.
    struct Body {
        uint32_t operator[](Field field) const { return field.read(words.data()); }
        uint32_t operator[](Register word) const { return words[word.index]; }
        // The address in `low` and the dword after it. Faults unless it is aligned.
        uint64_t address(Field low, uint64_t alignment) const;

        uint8_t opcode;
        std::span<const uint32_t> words;
    };
    struct Handler {
        const char* name = nullptr;
        void (CommandProcessor::*execute)(const Body&) = nullptr;
        uint32_t least_dwords = 0, most_dwords = 0;
        std::vector<uint32_t> known_bits;
        uint64_t count = 0;
    };
    // An end-of-pipe event, whose effects count only once its write has been waited for.
    struct Release {
        uint64_t address;
        uint32_t control, operation;
    };
    // What lasts from one packet to the next, within a job.
    struct State {
        uint64_t indirect_base = 0, index_base = 0;
        uint32_t index_count = 0;
        std::optional<uint32_t> instances;
        bool counting = false;
        std::optional<bool> predicate;
        bool visible = false;
        std::deque<Release> releases;
        std::optional<IndirectBuffer> chained;
        unsigned depth = 0;
    };

    void run_buffer(IndirectBuffer buffer);
    void run_packet(uint32_t header, std::span<const uint32_t> words);
    std::string describe(IndirectBuffer buffer, const uint32_t* words, uint32_t position) const;
    void ignore(const Body&) {}
    void indirect_buffer(const Body& body);
    void clear_state(const Body& body);
    void set_registers(const Body& body);
    void load_registers(const Body& body);

    void set_draw_state(const Body& body);
    void draw_direct(const Body& body);
    void draw_indirect(const Body& body);
    void draw(DrawCall call, uint32_t initiator, bool indexed);
    void dispatch(const Body& body);
    void set_predication(const Body& body);
    void update_streamout(const Body& body);

    void put(uint32_t target, const Body& body, Field address, std::span<const uint32_t> values,
             bool confirm);
    void write_data(const Body& body);
    void copy_data(const Body& body);
    void dma_data(const Body& body);

    void event_write(const Body& body);
    void sample_counters(uint32_t event, uint64_t address);
    void release_mem(const Body& body);
    void finish_release(const Release& release);
    void acquire_mem(const Body& body);
    void wait_reg_mem(const Body& body);
    void sync_prefetch(const Body& body);

    Device device_;
    RegisterFile registers_{device_.registers};
    ShaderCore shaders_{device_};
    Graphics graphics_{device_, shaders_};
    std::array<Handler, 256> handlers_;
    State state_;
    uint64_t compute_invocations_ = 0;
};

} // namespace tepui::amd::sim

// Executes image instructions (MIMG) for a whole wave.
#pragma once

#include "amd/sim/memory.hpp"

#include <array>
#include <cstdint>
#include <memory>

namespace tepui::amd::sim {

struct Device;

// A register is a row of 64 lanes, whatever the size of the wave.
struct ImageInstruction {
    static constexpr unsigned max_addresses = 13;
    static constexpr unsigned row_length = 64;

    uint8_t opcode = 0;
    uint8_t dim = 0;
    uint8_t dmask = 0;
    bool unorm = false;
    bool r128 = false;
    bool a16 = false;
    bool d16 = false;
    bool glc = false;
    bool dlc = false;
    bool tfe = false;
    uint64_t exec = 0;
    const uint32_t* image = nullptr;   // eight words, or four with r128
    const uint32_t* sampler = nullptr; // four words
    std::array<const uint32_t*, max_addresses> addresses{};
    uint32_t* data = nullptr; // consecutive rows, which may be among the addresses
};

class ImageUnit {
public:
    explicit ImageUnit(Device& device);
    ~ImageUnit();

    // `writer` is the client that the wave's stage stores through.
    void execute(const ImageInstruction& instruction, Client writer);

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace tepui::amd::sim

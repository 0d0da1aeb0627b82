// Lets the texture, colour and depth units reach a job's memory.
#pragma once

#include "amd/sim/memory.hpp"
#include "sim/texel/port.hpp"

namespace tepui::amd::sim {

class MemoryPort final : public Port {
public:
    explicit MemoryPort(Memory& memory) : memory_(memory) {}

    // Call it for each draw or instruction. Unless it `writes`, the caller must leave the bytes as they are.
    void open(Client client, bool writes) {
        client_ = client;
        writes_ = writes;
        forget();
    }

private:
    uint8_t* reach(uint64_t address) override {
        return writes_ ? memory_.write(address, line_bytes, client_)
                       : const_cast<uint8_t*>(memory_.read(address, line_bytes, client_));
    }

    Memory& memory_;
    Client client_ = Client::vector;
    bool writes_ = false;
};

} // namespace tepui::amd::sim

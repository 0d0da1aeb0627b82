// Memory for jobs that a test lays out by hand, and short ways to write bundles.
#pragma once

#include "panfrost/sim/gpu.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace tepui::mali::sim {

using Code = std::vector<Bundle>;

// Tags that are zero are filled in when the code is placed.
Bundle alu(std::initializer_list<std::pair<Unit, Alu>> instructions, std::optional<Quadword> constants = {});
Bundle memory_bundle(MemoryWord word);
Bundle texture_bundle(TextureWord word, uint8_t bundle_tag = tag::texture);
Bundle with_branch(Bundle bundle, Branch branch);

Alu move(uint8_t dest, uint8_t source, uint8_t mask = 0xff);
Alu binary(AluOp op, uint8_t dest, uint8_t a, uint8_t b, uint8_t mask = 0xff);
Quadword reals(float x, float y, float z, float w);

class MaliTest : public testing::Test {
protected:
    static constexpr uint64_t code_base = code_segment - 4096, data_base = 3 * code_segment;
    static constexpr uint64_t purgeable_base = 4 * code_segment, stack_base = 5 * code_segment;

    uint64_t allocate(size_t bytes);
    template <class T>
    T& at(uint64_t address) {
        return *reinterpret_cast<T*>(&data_[address - data_base]);
    }
    template <class... Parts>
    uint64_t place(const Parts&... parts) {
        const uint64_t address = allocate((sizeof parts + ...));
        uint8_t* out = &at<uint8_t>(address);
        ((std::memcpy(out, &parts, sizeof parts), out += sizeof parts), ...);
        return address;
    }
    // Returns the shader's pointer, with its first tag.
    uint64_t place_code(Code code, uint64_t offset = 0);
    uint64_t place_words(std::span<const Quadword> words, uint64_t offset);

    static desc::JobHeader header(uint32_t type, uint32_t index = 1);
    static desc::Draw blank_draw();
    // Returns the fault's message and context; empty if there is none.
    std::string run(uint64_t first_job, bool is_fragment_slot = false);

    const Model* model = &*std::ranges::find(models, "mali-t860", &Model::name);
    Usage usage;
    double time_limit = 60;

private:
    std::vector<uint8_t> code_ = std::vector<uint8_t>(8192), data_ = std::vector<uint8_t>(1 << 18);
    size_t used_ = 0;
    PolygonLists lists_;
};

#define EXPECT_FAULT(report, text)                                                                           \
    do {                                                                                                     \
        const std::string given = (report);                                                                  \
        EXPECT_NE(given.find(text), std::string::npos) << given;                                             \
    } while (false)

} // namespace tepui::mali::sim

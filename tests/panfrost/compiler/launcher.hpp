// Lays out the jobs that run compiled shaders on the model, as a driver would.
#pragma once

#include "oracle/back_end.hpp"
#include "panfrost/midgard/compiler.hpp"
#include "panfrost/model/fixture.hpp"

#include <map>

namespace tepui::mali::compiler {

using Words = std::vector<uint32_t>;

// These throw if the compiler gives up, or if the model faults.
class Launcher : public sim::MaliTest {
public:
    static constexpr unsigned side = 16; // of the frame
    using Pixels = std::array<uint32_t, side * side>;

    // Runs one workgroup, and returns the storage buffer.
    Words dispatch(const nir::Shader& shader, const Words& storage);
    // Draws a triangle that covers the frame, whose first attribute is its place in clip space. Returns each
    // target's pixels.
    std::vector<Pixels> draw(const std::string& vertex, const std::string& fragment);
    // With the inputs `place`, from 0 to 1 across the frame, and `last`, which is 2; and the outputs `first`
    // and `second`.
    std::vector<Pixels> shade(const std::string& declarations, const std::string& body);
    // As texture 0. Each texel holds its x, y, layer or face, and level, in 255ths.
    void bind_texture(uint32_t dimension, uint32_t size, uint32_t layers, uint32_t levels, bool is_nearest);
    void TestBody() override {}

    Options options{.model = model, .check = true};
    Words constants, uniform_buffer;
    uint64_t image = 0; // four by four words, as image 0
    Binary binary;      // the last one

    using MaliTest::at;
    using MaliTest::model;

private:
    uint64_t place_all(const auto& items) {
        const uint64_t address = allocate(sizeof items[0] * items.size() + 16);
        std::ranges::copy(items, &at<std::decay_t<decltype(items[0])>>(address));
        return address;
    }
    desc::Draw bind(const nir::Shader& shader);
    void bind_uniforms(desc::Draw& draw);
    std::pair<uint64_t, uint64_t> bind_table(std::span<const TableEntry> entries, bool is_varying);
    void run_or_throw(uint64_t job, bool is_fragment_slot = false);

    std::map<DriverValue, nir::Constant> given_;
    std::map<unsigned, uint64_t> varyings_; // by slot
    uint64_t textures_ = 0, samplers_ = 0;
    uint32_t code_used_ = 0;
};

} // namespace tepui::mali::compiler

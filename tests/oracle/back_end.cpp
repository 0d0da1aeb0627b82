#include "back_end.hpp"

#include "compiler/glsl/parser/compile.hpp"
#include "compiler/nir/interpret.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

namespace tepui::oracle {
namespace {

uint32_t pick_integer(std::minstd_rand& random) {
    constexpr std::array<uint32_t, 12> edges = {0,   1,      2,          3,          7,          10,
                                                641, 0xffff, 0x7fffffff, 0x80000000, 0xfffffff9, 0xffffffff};
    return random() % 2 == 0 ? edges[random() % edges.size()] : uint32_t(random() * 3) >> random() % 24;
}

// Sources for which the result is defined.
std::array<nir::Constant, 4> pick_sources(nir::Op op, std::minstd_rand& random) {
    using enum nir::Op;
    const nir::OpInfo& info = nir::info(op);
    const bool positive = (op >= frcp && op <= flog2) || op == fpow || op == fdiv || op == f2u;
    std::array<nir::Constant, 4> sources{};
    for (unsigned i = 0; i < 4; ++i) {
        for (unsigned s = 0; s < info.source_count; ++s) {
            const char kind = char(info.sources[s] | 32);
            sources[s][i] = kind == 'f'   ? pick_float(random, positive)
                            : kind == 'b' ? random() % 2
                                          : pick_integer(random);
        }
        if (op >= idiv && op <= umod && sources[1][i] == 0)
            sources[1][i] = 6;
        if (op == ldexp)
            sources[1][i] = sources[1][i] % 16 - 8;
        if (op == fmod)
            sources[1][i] = std::bit_cast<uint32_t>(float(1 << random() % 3) / 2);
        if (op == unpack_half_2x16)
            sources[0][i] &= 0xbfffbfff;
        if (op == ubfe || op == ibfe || op == bfi) {
            const uint32_t bits = sources[info.source_count - 1][i] %= 33;
            sources[info.source_count - 2][i] %= std::min(33 - bits, 32U);
        }
    }
    return sources;
}

} // namespace

std::unique_ptr<nir::Shader> from_glsl(const std::string& source, nir::Stage stage,
                                       const nir::PassOptions& options) {
    glsl::CompiledShader compiled = glsl::compile(source, stage, {});
    if (!compiled.nir)
        throw std::runtime_error(glsl::info_log(compiled.diagnostics));
    for (nir::Variable& variable : compiled.nir->variables) {
        if (variable.mode == nir::Mode::uniform_buffer || variable.mode == nir::Mode::storage_buffer)
            variable.slot = variable.binding;
        else if (variable.slot < 0)
            variable.slot = std::max<int>(variable.qualifiers.location, variable.binding);
    }
    if (const std::string limit = nir::optimize(*compiled.nir); !limit.empty())
        throw std::runtime_error(limit);
    nir::lower(*compiled.nir, options);
    return std::move(compiled.nir);
}

void for_each_seed(uint32_t count, void (*check)(uint32_t)) {
    uint32_t first = 0;
    if (const char* range = std::getenv("SEEDS")) {
        first = std::stoul(range);
        count = std::stoul(std::strchr(range, ':') + 1);
    }
    for (uint32_t seed = first; seed < first + count; ++seed)
        check(seed);
}

uint32_t pick_float(std::minstd_rand& random, bool positive) {
    return std::bit_cast<uint32_t>(float(positive ? 1 + int(random() % 12) : int(random() % 25) - 12) / 4);
}

OperationCheck::OperationCheck(nir::Op op, unsigned bits, uint32_t seed)
    : op_(op), bits_(bits), random_(seed * 7919 + 1) {
    shader.info.compute.local_size = {lanes, 1, 1};
    shader.exactness_known = seed % 2 == 0;
    shader.algebraic_rules = false;
    for (unsigned i = 0; i < cases; ++i)
        add_case(i);
    b_.finish(shader.functions[shader.add_function("main")]);
    shader.info.uniform_bytes = 4 * constants.size();
    nir::gather_info(shader);
}

void OperationCheck::expect_results(std::span<const uint32_t> got) const {
    nir::Machine machine{.uniforms = constants, .storage_buffers = {storage}};
    ASSERT_EQ(nir::interpret(shader, machine), "");
    const std::vector<uint32_t>& expected = machine.storage_buffers[0];
    for (size_t i = 0; i < expected.size(); ++i) {
        if (nir::info(op_).result != 'f') {
            ASSERT_EQ(got[i], expected[i]) << nir::name(op_) << ", word " << i;
            continue;
        }
        const auto right = std::bit_cast<float>(expected[i]);
        ASSERT_NEAR(std::bit_cast<float>(got[i]), right,
                    (bits_ == 16 ? 4e-3 : 1e-5) * std::max(std::abs(right), 1.0F))
            << nir::name(op_) << ", " << bits_ << " bits, word " << i;
    }
}

nir::Value OperationCheck::load(unsigned source, Place place,
                                const std::vector<std::array<nir::Constant, 4>>& by_lane) {
    if (place == Place::constant)
        return b_.constant(4, by_lane[0][source]);
    const auto base = uint32_t(4 * constants.size());
    for (const auto& sources : by_lane)
        constants.insert(constants.end(), sources[source].begin(), sources[source].end());
    return b_.memory(nir::Op::load_uniform, 4, {.base = base},
                     place == Place::varying ? lane_offset() : nir::Value());
}

nir::Value OperationCheck::lane_offset() {
    return b_.imul(b_.load_system_value(nir::SystemValue::local_invocation_index), b_.imm_uint(16));
}

void OperationCheck::add_case(unsigned index) {
    const nir::OpInfo& info = nir::info(op_);
    std::vector<std::array<nir::Constant, 4>> by_lane(lanes);
    std::ranges::generate(by_lane, [&] { return pick_sources(op_, random_); });
    const bool is_field = op_ == nir::Op::ubfe || op_ == nir::Op::ibfe || op_ == nir::Op::bfi;
    const std::string_view name = nir::name(op_);
    const unsigned width = name.starts_with("unpack") ? 1
                           : name.ends_with("2x16")   ? 2
                           : name.ends_with("4x8")    ? 4
                                                      : 1 + random_() % 4;

    std::array<nir::Value, 4> in;
    Place place{};
    for (unsigned s = 0; s < info.source_count; ++s) {
        if (!is_field || s + 1 < info.source_count) // an offset and its count belong together
            place = Place(random_() % 3);
        in[s] = b_.channels(load(s, place, by_lane), 0, width);
        if ((info.sources[s] | 32) == 'b')
            in[s] = b_.ine(in[s], b_.imm_uint(0));
        else if (bits_ == 16)
            in[s] = b_.f2f16(in[s]);
    }
    nir::Value result = b_.alu(op_, in[0], in[1], in[2], in[3]);
    result = b_.shape(result).bits == 1    ? b_.b2i(result)
             : b_.shape(result).bits == 16 ? b_.f2f32(result)
                                           : result;
    b_.memory(nir::Op::store_ssbo, {}, {.base = index * 16 * lanes}, lane_offset(), result);
}

} // namespace tepui::oracle

#include "amd/sim/gfx/depth_target.hpp"

#include "amd/sim/image/layout.hpp"

namespace tepui::amd::sim {
namespace {

StencilFace read_stencil_face(const Registers& registers, bool back) {
    // The back face's fields have the front's layout.
    constexpr auto& actions = reg::DB_STENCIL_CONTROL;
    constexpr auto& values = reg::DB_STENCILREFMASK;
    const uint32_t action_bits = registers[actions] >> (back ? actions.STENCILFAIL_BF.shift : 0);
    const uint32_t value_bits = back ? registers[reg::DB_STENCILREFMASK_BF] : registers[values];
    const auto action = [&](Field field) {
        if (field.get(action_bits) > StencilOp::SUB_WRAP)
            fault("the model has no stencil operation {}", field.get(action_bits));
        return static_cast<StencilAction>(field.get(action_bits));
    };
    const auto byte = [&](Field field) { return static_cast<uint8_t>(field.get(value_bits)); };
    constexpr auto& control = reg::DB_DEPTH_CONTROL;
    return {
        .compare = static_cast<Compare>(registers[back ? control.STENCILFUNC_BF : control.STENCILFUNC]),
        .on_fail = action(actions.STENCILFAIL),
        .on_depth_fail = action(actions.STENCILZFAIL),
        .on_pass = action(actions.STENCILZPASS),
        .reference = byte(values.STENCILTESTVAL),
        .operand = byte(values.STENCILOPVAL),
        .read_mask = byte(values.STENCILMASK),
        .write_mask =
            registers[reg::DB_DEPTH_VIEW.STENCIL_READ_ONLY] ? uint8_t{0} : byte(values.STENCILWRITEMASK),
    };
}

} // namespace

void DepthTarget::begin_draw() {
    const Registers& registers = device_.registers;
    constexpr auto& render = reg::DB_RENDER_CONTROL;
    constexpr auto& control = reg::DB_DEPTH_CONTROL;
    const bool has_depth = registers[reg::DB_Z_INFO.FORMAT] != ZFormat::Z_INVALID;
    const bool has_stencil = registers[reg::DB_STENCIL_INFO.FORMAT];
    if ((has_depth || has_stencil) &&
        (registers[reg::DB_Z_INFO.TILE_SURFACE_ENABLE] || registers[render.DEPTH_CLEAR_ENABLE] ||
         registers[render.STENCIL_CLEAR_ENABLE]))
        fault("the depth buffer is compressed: the model has no HTILE (for Mesa, set AMD_DEBUG=nohyperz)");
    if (registers[render.DEPTH_COPY] || registers[render.STENCIL_COPY])
        fault("the model can't copy from the depth block to the colour block");

    samples_ = 1U << registers[reg::DB_Z_INFO.NUM_SAMPLES];
    tests_depth_ = has_depth && (registers[control.Z_ENABLE] || registers[control.DEPTH_BOUNDS_ENABLE]);
    tests_stencil_ = has_stencil && registers[control.STENCIL_ENABLE];
    if (tests_depth_)
        begin_depth();
    if (tests_stencil_)
        begin_stencil();
}

void DepthTarget::begin_depth() {
    const Registers& registers = device_.registers;
    constexpr auto& control = reg::DB_DEPTH_CONTROL;
    const bool enabled = registers[control.Z_ENABLE];
    depth_test_ = {
        .format = static_cast<DepthFormat>(registers[reg::DB_Z_INFO.FORMAT] - ZFormat::Z_16),
        .compare = enabled ? static_cast<Compare>(registers[control.ZFUNC]) : Compare::always,
        .write = enabled && registers[control.Z_WRITE_ENABLE] && !registers[reg::DB_DEPTH_VIEW.Z_READ_ONLY],
    };
    if (registers[control.DEPTH_BOUNDS_ENABLE])
        depth_test_.bounds = {registers.get_float(reg::DB_DEPTH_BOUNDS_MIN),
                              registers.get_float(reg::DB_DEPTH_BOUNDS_MAX)};
    depth_ = surface(reg::DB_Z_INFO.SW_MODE, depth_test_.format == DepthFormat::unorm16 ? 1 : 2,
                     registers.address(reg::DB_Z_READ_BASE, reg::DB_Z_READ_BASE_HI),
                     registers.address(reg::DB_Z_WRITE_BASE, reg::DB_Z_WRITE_BASE_HI));
    depth_port_.open(Client::depth, depth_test_.write);
}

void DepthTarget::begin_stencil() {
    const Registers& registers = device_.registers;
    front_ = read_stencil_face(registers, false);
    back_ = read_stencil_face(registers, registers[reg::DB_DEPTH_CONTROL.BACKFACE_ENABLE]);
    stencil_ = surface(reg::DB_STENCIL_INFO.SW_MODE, 0,
                       registers.address(reg::DB_STENCIL_READ_BASE, reg::DB_STENCIL_READ_BASE_HI),
                       registers.address(reg::DB_STENCIL_WRITE_BASE, reg::DB_STENCIL_WRITE_BASE_HI));
    stencil_port_.open(Client::depth, front_.writes() || back_.writes());
}

Surface DepthTarget::surface(Field swizzle_mode, unsigned element_log2, uint64_t read_base,
                             uint64_t write_base) const {
    const Registers& registers = device_.registers;
    constexpr auto& view = reg::DB_DEPTH_VIEW;
    if (read_base != write_base)
        fault("the depth block reads at {:#x} and writes at {:#x}", read_base, write_base);
    if (registers[swizzle_mode] != SwizzleMode::SW_64KB_Z_X)
        fault("the depth block needs swizzle mode 64KB_Z_X, not {}", registers[swizzle_mode]);
    const ImageLayout layout = {
        .swizzle = {device_.chip.gb_addr_config, SwizzleMode::SW_64KB_Z_X, static_cast<uint8_t>(element_log2),
                    static_cast<uint8_t>(registers[reg::DB_Z_INFO.NUM_SAMPLES])},
        .address = read_base,
        .width = registers[reg::DB_DEPTH_SIZE_XY.X_MAX] + 1,
        .height = registers[reg::DB_DEPTH_SIZE_XY.Y_MAX] + 1,
        .level_count = registers[reg::DB_Z_INFO.MAXMIP] + 1,
    };
    Surface level = layout.level(registers[view.MIPID]);
    level.set_layers(registers[view.SLICE_START] | registers[view.SLICE_START_HI] << view.SLICE_START.width,
                     registers[view.SLICE_MAX] | registers[view.SLICE_MAX_HI] << view.SLICE_MAX.width);
    return level;
}

void DepthTarget::test(Quad& quad, unsigned pixel, const SamplePattern& pattern,
                       const DepthExport& exported) {
    const Facet& facet = *quad.facet;
    StencilFace face = facet.interpolation.front ? front_ : back_;
    face.reference = exported.reference.value_or(face.reference);
    face.operand = exported.operand.value_or(face.operand);
    for (unsigned sample : SetBits(stored_coverage(quad.alive[pixel], samples_))) {
        const auto reach = [&](bool tested, MemoryPort& port, const Surface& buffer) {
            const uint32_t layer = std::min(facet.layer, buffer.depth - 1);
            return tested ? port.at(buffer.address(quad.x_of(pixel), quad.y_of(pixel), layer, sample))
                          : nullptr;
        };
        const float z = exported.z ? *exported.z
                                   : static_cast<float>(quad.evaluate(facet.interpolation.z, pixel,
                                                                      pattern.positions[pixel][sample]));
        if (!test_sample(depth_test_, reach(tests_depth_, depth_port_, depth_),
                         saturate(z, facet.min_z, facet.max_z), face,
                         reach(tests_stencil_, stencil_port_, stencil_)))
            quad.alive[pixel] &= samples_ == 1 ? 0 : ~(1U << sample);
    }
}

} // namespace tepui::amd::sim

#include "gallium/drivers/radeon/targets.hpp"

#include "gallium/drivers/radeon/texture.hpp"

namespace tepui::radeon {
namespace {

using namespace amd::reg;

// The texture is held so that no other view can take this one's address while the batch is open.
const Texture& attach(Recorder& recorder, const pipe::TextureView& view) {
    Texture& texture = downcast(*view.texture);
    recorder.hold(texture, texture.attached);
    recorder.use(*texture.backing().storage);
    return texture;
}

void bind_color(Recorder& recorder, unsigned index, const pipe::TextureView& view, Targets& targets) {
    const Texture& texture = attach(recorder, view);
    const Backing& backing = texture.backing();
    const pipe::TextureDescription& size = texture.description;
    const pipe::ViewDescription& seen = view.description;
    const format::Description& format = describe(seen.format);
    const HardwareFormat& hardware = hardware_format(seen.format);
    const uint64_t address = backing.address(backing.main);
    const unsigned samples_log2 = std::countr_zero(size.samples);

    recorder.update(CB_COLOR_BASE[index], low_256(address));
    recorder.update(CB_COLOR_BASE_EXT[index], high_256(address));
    recorder.update(CB_COLOR_VIEW[index],
                    CB_COLOR_VIEW.SLICE_START(seen.first_layer) |
                        CB_COLOR_VIEW.SLICE_MAX(seen.first_layer + seen.layers - 1) |
                        CB_COLOR_VIEW.MIP_LEVEL(seen.first_level),
                    hardware.color_info,
                    CB_COLOR_ATTRIB.NUM_SAMPLES(samples_log2) | CB_COLOR_ATTRIB.NUM_FRAGMENTS(samples_log2) |
                        CB_COLOR_ATTRIB.FORCE_DST_ALPHA_1(!format.has_alpha()));
    // There is no CMASK or FMASK, but their addresses and tiling must be valid.
    recorder.update(CB_COLOR_CMASK[index], low_256(address));
    recorder.update(CB_COLOR_FMASK[index], low_256(address));
    recorder.update(CB_COLOR_CMASK_BASE_EXT[index], high_256(address));
    recorder.update(CB_COLOR_FMASK_BASE_EXT[index], high_256(address));
    recorder.update(CB_COLOR_ATTRIB2[index],
                    CB_COLOR_ATTRIB2.MIP0_WIDTH(std::max(size.width, backing.pitch) - 1) |
                        CB_COLOR_ATTRIB2.MIP0_HEIGHT(size.height - 1) |
                        CB_COLOR_ATTRIB2.MAX_MIP(size.levels - 1));
    constexpr auto& layout = CB_COLOR_ATTRIB3;
    recorder.update(layout[index],
                    layout.MIP0_DEPTH(size.depth - 1) | layout.COLOR_SW_MODE(word_of(backing.main.tiling)) |
                        layout.RESOURCE_TYPE(size.target == pipe::TextureTarget::d3 ? 2 : 1) |
                        layout.FMASK_SW_MODE(size.samples > 1 ? word_of(Tiling::depth_64k) : 0) |
                        layout.CMASK_PIPE_ALIGNED(1) | layout.RESOURCE_LEVEL(1));

    const unsigned integer_bits = format.is_integer() ? format.color[0].bits : 0;
    targets.colors |= 1U << index;
    targets.blendable |= unsigned{!format.is_integer()} << index;
    targets.int8_colors |= unsigned{integer_bits == 8} << index;
    targets.int10_colors |= unsigned{integer_bits == 10} << index;
    targets.narrowings |= uint32_t{hardware.narrowing} << 4 * index;
    targets.exports[index] = hardware.exported;
    targets.any_linear |= backing.main.tiling == Tiling::linear;
}

// Invalid with stencil alone.
amd::ZFormat::Value depth_format(const format::Description& format) {
    switch (format.depth.bits) {
    case 16: return amd::ZFormat::Z_16;
    case 24: return amd::ZFormat::Z_24;
    case 32: return amd::ZFormat::Z_32_FLOAT;
    default: return amd::ZFormat::Z_INVALID;
    }
}

void bind_depth_stencil(Recorder& recorder, const pipe::TextureView& view, Targets& targets) {
    const Texture& texture = attach(recorder, view);
    const Backing& backing = texture.backing();
    const pipe::TextureDescription& size = texture.description;
    const pipe::ViewDescription& seen = view.description;
    const format::Description& format = describe(size.format);
    const uint64_t depth = backing.address(backing.main);
    const uint64_t stencil = backing.address(backing.stencil);
    const uint32_t tiling = word_of(backing.main.tiling);
    targets.depth = depth_format(format);

    recorder.update(DB_DEPTH_VIEW, DB_DEPTH_VIEW.SLICE_START(seen.first_layer) |
                                       DB_DEPTH_VIEW.SLICE_MAX(seen.first_layer + seen.layers - 1) |
                                       DB_DEPTH_VIEW.MIPID(seen.first_level));
    recorder.update(DB_DEPTH_SIZE_XY,
                    DB_DEPTH_SIZE_XY.X_MAX(size.width - 1) | DB_DEPTH_SIZE_XY.Y_MAX(size.height - 1));
    recorder.update(DB_Z_INFO,
                    DB_Z_INFO.FORMAT(targets.depth) | DB_Z_INFO.NUM_SAMPLES(std::countr_zero(size.samples)) |
                        DB_Z_INFO.SW_MODE(tiling) | DB_Z_INFO.MAXMIP(size.levels - 1),
                    DB_STENCIL_INFO.FORMAT(format.has_stencil()) | DB_STENCIL_INFO.SW_MODE(tiling),
                    low_256(depth), low_256(stencil), low_256(depth), low_256(stencil));
    recorder.update(DB_Z_READ_BASE_HI, high_256(depth), high_256(stencil), high_256(depth),
                    high_256(stencil));
}

} // namespace

Targets bind_targets(Recorder& recorder, const pipe::Framebuffer& framebuffer) {
    Targets targets;
    for (unsigned index = 0; index < pipe::max_color_targets; ++index) {
        if (const pipe::TextureView* view = framebuffer.colors[index])
            bind_color(recorder, index, *view, targets);
        else
            recorder.update(CB_COLOR_INFO[index], 0);
    }
    if (framebuffer.depth_stencil)
        bind_depth_stencil(recorder, *framebuffer.depth_stencil, targets);
    else
        recorder.update(DB_Z_INFO, 0, /* DB_STENCIL_INFO */ 0);
    recorder.update(PA_SC_WINDOW_SCISSOR_BR, PA_SC_WINDOW_SCISSOR_BR.BR_X(framebuffer.width) |
                                                 PA_SC_WINDOW_SCISSOR_BR.BR_Y(framebuffer.height));
    return targets;
}

} // namespace tepui::radeon

#include "gallium/auxiliary/blitter.hpp"

#include "util/bits.hpp"

namespace tepui::aux {
namespace {

using pipe::Aspect;

nir::BaseType shader_type(pipe::Format format) {
    const format::Numeric numeric = describe(format).numeric;
    if (numeric == format::Numeric::uint)
        return nir::BaseType::uint32;
    return numeric == format::Numeric::sint ? nir::BaseType::int32 : nir::BaseType::float32;
}

pipe::Box level_box(const pipe::Surface& surface) {
    return surface.texture->description.level_box(surface.level);
}

pipe::Rect written_area(const pipe::Blit& blit) {
    const auto [x0, y0, x1, y1] = blit.dst_corners;
    const int32_t x = std::max(std::min(x0, x1), 0);
    const int32_t y = std::max(std::min(y0, y1), 0);
    return intersection({x, y, std::max({x0, x1, x}) - x, std::max({y0, y1, y}) - y}, blit.clip);
}

// The linear map along one axis from destination pixels to source texels.
struct Axis {
    Axis(double src0, double src1, double dst0, double dst1)
        : scale((src1 - src0) / (dst1 - dst0)), bias(src0 - dst0 * scale) {}
    double scale;
    double bias;
};

std::array<Axis, 2> axes_of(const pipe::Blit& blit) {
    const pipe::Corners& src = blit.src_corners;
    const pipe::Corners& dst = blit.dst_corners;
    return {Axis(src.x0, src.x1, dst.x0, dst.x1), Axis(src.y0, src.y1, dst.y0, dst.y1)};
}

} // namespace

std::optional<PlainCopy> as_plain_copy(const pipe::Blit& blit) {
    const pipe::Rect area = written_area(blit);
    if (area.width == 0 || blit.src.format != blit.dst.format || blit.swizzle != pipe::no_swizzle ||
        blit.aspects != pipe::aspects_of(blit.src.format))
        return std::nullopt;
    const auto [across, down] = axes_of(blit);
    const double x = area.x + across.bias;
    const double y = area.y + down.bias;
    const pipe::Box source = level_box(blit.src);
    if (across.scale != 1 || down.scale != 1 || x < 0 || y < 0 || x + area.width > source.width ||
        y + area.height > source.height)
        return std::nullopt;
    const auto region = [&area](const pipe::Surface& surface, double left, double top) {
        return pipe::TextureRegion{surface.texture,
                                   surface.level,
                                   {static_cast<int32_t>(left), static_cast<int32_t>(top),
                                    static_cast<int32_t>(surface.layer), area.width, area.height}};
    };
    return PlainCopy{region(blit.dst, area.x, area.y), region(blit.src, x, y)};
}

Blitter::Blitter(BlitPrograms& programs, pipe::Context& context) : programs_(programs), context_(context) {
    state_.constants = reinterpret_cast<const std::byte*>(&constants_);
    state_.vertex_input = &no_vertices_;
    state_.hidden_from_queries = true;
}

// Selects the pixels to draw to, with nothing yet to be written to them.
void Blitter::aim(const pipe::Framebuffer& framebuffer, const pipe::Rect& area) {
    state_.framebuffer = framebuffer;
    state_.viewport = {static_cast<float>(area.x), static_cast<float>(area.y), static_cast<float>(area.width),
                       static_cast<float>(area.height)};
    state_.scissor = area;
    state_.depth_stencil = {};
    state_.blend.fill({.write_mask = 0});
}

void Blitter::draw(const BlitKey& key) {
    state_.program = &programs_.get(key);
    const bool copies_samples = key.source == BlitKey::Source::multisample && state_.framebuffer.samples > 1;
    for (uint32_t sample = 0; sample < (copies_samples ? state_.framebuffer.samples : 1); ++sample) {
        if (key.source == BlitKey::Source::multisample)
            constants_.color[0] = sample;
        state_.multisample.sample_mask = copies_samples ? 1U << sample : ~0U;
        context_.draw(state_, pipe::DirtyMask::all(), {.count = 3});
    }
}

void Blitter::replace_depth() {
    state_.depth_stencil.depth_test = state_.depth_stencil.depth_write = true;
    state_.depth_stencil.depth_compare = pipe::Compare::always;
}

void Blitter::replace_stencil(uint8_t value, uint8_t write_mask) {
    const pipe::StencilFace face{
        .pass = pipe::StencilOp::replace, .reference = value, .write_mask = write_mask};
    state_.depth_stencil = {.stencil_test = true, .front = face, .back = face};
}

void Blitter::clear(const pipe::Framebuffer& framebuffer, const pipe::Clear& clear,
                    pipe::AttachmentMask attachments) {
    // Depth and stencil go with the first draw.
    aim(framebuffer, clear.area);
    if (attachments & pipe::stencil_attachment)
        replace_stencil(clear.stencil, clear.stencil_write_mask);
    if (attachments & pipe::depth_attachment) {
        replace_depth();
        state_.viewport.near_depth = state_.viewport.far_depth = clear.depth;
    }
    if (!(attachments & pipe::color_attachments))
        draw({.result = BlitKey::Result::nothing});
    for (const unsigned index : SetBits(attachments & pipe::color_attachments)) {
        state_.blend[index].write_mask = clear.color_write_masks[index];
        constants_.color = clear.colors[index];
        draw({.type = shader_type(framebuffer.colors[index]->description.format),
              .color_target = static_cast<uint8_t>(index)});
        aim(framebuffer, clear.area);
    }
}

BlitKey Blitter::read_from(const pipe::Blit& blit, Aspect aspect, float slice) {
    const pipe::TextureDescription& texture = blit.src.texture->description;
    const bool is_3d = texture.target == pipe::TextureTarget::d3;
    BlitKey key{.source = is_3d ? BlitKey::Source::texture_3d : BlitKey::Source::texture_2d,
                .type = shader_type(pipe::transfer_format(blit.src.format, aspect))};
    const bool can_mix = aspect == Aspect::color && key.type == nir::BaseType::float32;

    const pipe::Box size = level_box(blit.src);
    std::array<double, 2> unit = {static_cast<double>(size.width), static_cast<double>(size.height)};
    if (texture.samples > 1) {
        key.source = BlitKey::Source::multisample;
        key.averaged_samples = can_mix && state_.framebuffer.samples == 1 ? texture.samples : 1;
        unit = {1, 1};
    }
    const std::array<Axis, 2> axes = axes_of(blit);
    for (unsigned axis = 0; axis < 2; ++axis) {
        constants_.scale[axis] = static_cast<float>(axes[axis].scale / unit[axis]);
        constants_.bias[axis] = static_cast<float>(axes[axis].bias / unit[axis]);
    }
    constants_.slice = slice / static_cast<float>(size.depth);
    constants_.last_texel = {size.width - 1, size.height - 1};

    const bool filters =
        can_mix && programs_.screen.format_support(blit.src.format).usages.has(pipe::Usage::filtered);
    const pipe::Filter filter = filters ? blit.filter : pipe::Filter::nearest;
    Ref<pipe::Sampler>& sampler = samplers_[static_cast<size_t>(filter)];
    if (!sampler) {
        constexpr pipe::Wrap clamp = pipe::Wrap::clamp_to_edge;
        sampler = programs_.screen.create_sampler(
            {.min_filter = filter, .mag_filter = filter, .wrap = {clamp, clamp, clamp}});
    }
    state_.textures[0] = {
        blit.src.texture->view({.target = is_3d ? texture.target : pipe::TextureTarget::d2,
                                .format = blit.src.format,
                                .aspects = aspect,
                                .first_level = static_cast<uint8_t>(blit.src.level),
                                .swizzle = aspect == Aspect::color ? blit.swizzle : pipe::no_swizzle,
                                .first_layer = static_cast<uint16_t>(is_3d ? 0 : blit.src.layer)}),
        sampler.get()};
    return key;
}

void Blitter::copy_stencil(BlitKey key) {
    context_.clear(state_.framebuffer, {.attachments = pipe::stencil_attachment, .area = state_.scissor});
    key.result = BlitKey::Result::stencil_bit;
    for (unsigned bit = 0; bit < 8; ++bit) {
        constants_.stencil_bit = 1U << bit;
        replace_stencil(0xff, constants_.stencil_bit);
        draw(key);
    }
}

// `slice` is where a 3D source is read, in texels.
void Blitter::blit_slice(const pipe::Blit& blit, float slice) {
    const pipe::Rect area = written_area(blit);
    if (area.width == 0)
        return;
    const pipe::Box size = level_box(blit.dst);
    pipe::Framebuffer framebuffer{.width = static_cast<uint32_t>(size.width),
                                  .height = static_cast<uint32_t>(size.height),
                                  .samples = blit.dst.texture->description.samples};
    (blit.aspects.has(Aspect::color) ? framebuffer.colors[0] : framebuffer.depth_stencil) =
        blit.dst.texture->target_view(blit.dst.format, blit.dst.level, blit.dst.layer);
    aim(framebuffer, area);

    if (blit.aspects.has(Aspect::color)) {
        if (area == pipe::Rect{0, 0, size.width, size.height})
            context_.invalidate(framebuffer, 1);
        state_.blend[0] = {};
        draw(read_from(blit, Aspect::color, slice));
    }
    if (blit.aspects.has(Aspect::depth)) {
        replace_depth();
        BlitKey key = read_from(blit, Aspect::depth, slice);
        key.result = BlitKey::Result::depth;
        draw(key);
    }
    if (blit.aspects.has(Aspect::stencil))
        copy_stencil(read_from(blit, Aspect::stencil, slice));
}

void Blitter::blit(const pipe::Blit& blit) {
    if (blit.src.texture != blit.dst.texture || blit.src.level != blit.dst.level ||
        blit.src.layer != blit.dst.layer)
        return blit_slice(blit, static_cast<float>(blit.src.layer) + 0.5F);
    // A draw can't read the surface that it writes.
    const pipe::Box level = level_box(blit.src);
    const auto [x0, y0, x1, y1] = blit.src_corners;
    // With the neighbours that a filter reads.
    const auto span = [](int32_t a, int32_t b, int32_t size) {
        const int32_t first = std::clamp(std::min(a, b), 1, size) - 1;
        return std::pair(first, std::clamp(std::max(a, b), first, size - 1) + 1 - first);
    };
    const auto [x, width] = span(x0, x1, level.width);
    const auto [y, height] = span(y0, y1, level.height);
    const pipe::TextureDescription& own = blit.src.texture->description;
    const Ref<pipe::Texture> copy =
        programs_.screen.create_texture({.format = own.format,
                                         .samples = own.samples,
                                         .width = static_cast<uint32_t>(width),
                                         .height = static_cast<uint32_t>(height)});
    context_.copy_texture(
        {copy.get()},
        {blit.src.texture, blit.src.level, {x, y, static_cast<int32_t>(blit.src.layer), width, height}});
    pipe::Blit from_copy = blit;
    from_copy.src = {copy.get(), blit.src.format};
    from_copy.src_corners = {x0 - x, y0 - y, x1 - x, y1 - y};
    blit_slice(from_copy, 0.5F);
}

void Blitter::generate_mipmaps(pipe::Texture& texture, unsigned base, unsigned last) {
    const pipe::Format format = texture.description.format;
    for (unsigned level = base; level < last; ++level) {
        const pipe::Box src = texture.description.level_box(level);
        const pipe::Box dst = texture.description.level_box(level + 1);
        for (uint32_t layer = 0; layer < static_cast<uint32_t>(dst.depth); ++layer) {
            blit_slice({.src = {&texture, format, level, layer},
                        .dst = {&texture, format, level + 1, layer},
                        .src_corners = {0, 0, src.width, src.height},
                        .dst_corners = {0, 0, dst.width, dst.height},
                        .clip = {0, 0, dst.width, dst.height},
                        .filter = pipe::Filter::linear},
                       (static_cast<float>(layer) + 0.5F) * static_cast<float>(src.depth) /
                           static_cast<float>(dst.depth));
        }
    }
}

} // namespace tepui::aux

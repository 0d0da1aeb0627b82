#include "gallium/auxiliary/video_frame.hpp"

#include "gallium/auxiliary/build_shader.hpp"

namespace tepui::aux {
namespace {

void write_video_pixel(nir::Builder& b) {
    using Constants = VideoFrame::Constants;
    const auto term = [&](unsigned index) {
        return load_constant(b, offsetof(Constants, terms) + 16 * index, 4);
    };
    const nir::Value pixel = b.channels(b.load_system_value(nir::SystemValue::frag_coord), 0, 2);
    const nir::Value scales = load_constant(b, offsetof(Constants, scales), 4);
    const nir::Value luma = b.fmul(pixel, b.channels(scales, 0, 2));
    const nir::Value chroma =
        b.ffma(pixel, b.channels(scales, 2, 2), load_constant(b, offsetof(Constants, chroma_bias), 2));
    nir::Value color = term(3);
    for (uint8_t slot = 0; slot < 3; ++slot) {
        const nir::Value texel =
            b.texture(nir::Op::tex_lod, {.slot = slot, .kind = {.dim = nir::Dim::d2}},
                      {nir::Value(), slot == 0 ? luma : chroma, nir::Value(), b.imm_float(0)});
        color = b.ffma(b.channel(texel, 0), term(slot), color);
    }
    b.store_output(color, nir::result_color0);
}

// The narrow range leaves out 16 of 255 steps below, and has 219 of luma and 224 of chroma.
std::array<std::array<float, 4>, 4> color_terms(const VideoEncoding& encoding, bool is_deep) {
    constexpr std::array<float, 2> red_and_blue_weights[] = {
        {0.299F, 0.114F}, {0.2126F, 0.0722F}, {0.2627F, 0.0593F}};
    const auto [red, blue] = red_and_blue_weights[static_cast<size_t>(encoding.space)];
    const float steps = is_deep ? 65535.0F / 256 : 255, green = 1 - red - blue;
    const float luma = encoding.is_full_range ? 1 : steps / 219,
                chroma = encoding.is_full_range ? 2 : steps / 112;
    std::array<std::array<float, 4>, 4> terms = {{
        {luma, luma, luma},
        {0, -chroma * (1 - blue) * blue / green, chroma * (1 - blue)},
        {chroma * (1 - red), -chroma * (1 - red) * red / green, 0},
        {0, 0, 0, 1},
    }};
    for (size_t i = 0; i < 3; ++i)
        terms[3][i] = -((encoding.is_full_range ? 0 : 16 * luma) + 128 * (terms[1][i] + terms[2][i])) / steps;
    return terms;
}

bool is_deep(const pipe::Texture& plane) {
    return describe(plane.description.format).color[0].bits > 8;
}

pipe::TextureDescription picture_for(const pipe::Texture& luma) {
    return {.format = is_deep(luma) ? pipe::Format::a2b10g10r10_unorm_pack32 : pipe::Format::r8g8b8a8_unorm,
            .width = luma.description.width,
            .height = luma.description.height};
}

} // namespace

Ref<pipe::Program> make_video_program(pipe::Screen& screen) {
    return make_covering_program(screen, sizeof(VideoFrame::Constants), write_video_pixel);
}

VideoFrame::VideoFrame(pipe::Screen& screen, Ref<pipe::Program> program, std::array<Component, 3> components,
                       const VideoEncoding& encoding)
    : picture(screen.create_texture(picture_for(*components[0].texture))), program_(std::move(program)),
      sampler_(screen.create_sampler({.min_filter = pipe::Filter::linear,
                                      .mag_filter = pipe::Filter::linear,
                                      .wrap = {pipe::Wrap::clamp_to_edge, pipe::Wrap::clamp_to_edge}})),
      components_(std::move(components)) {
    const pipe::TextureDescription &luma = picture->description,
                                   &chroma = components_[1].texture->description;
    for (size_t axis = 0; axis < 2; ++axis) {
        const auto step = static_cast<float>(encoding.chroma_step[axis]);
        constants_.scales[axis] = 1 / static_cast<float>(axis == 0 ? luma.width : luma.height);
        constants_.scales[2 + axis] =
            1 / (step * static_cast<float>(axis == 0 ? chroma.width : chroma.height));
        constants_.chroma_bias[axis] =
            encoding.is_cosited[axis] ? (step - 1) / 2 * constants_.scales[2 + axis] : 0;
    }
    constants_.terms = color_terms(encoding, is_deep(*components_[0].texture));
}

void VideoFrame::convert(pipe::Context& context) const {
    static constexpr pipe::VertexInput no_vertices;
    const pipe::TextureDescription& size = picture->description;
    const pipe::Box box = size.level_box(0);
    pipe::State state = {.program = program_.get(),
                         .constants = reinterpret_cast<const std::byte*>(&constants_),
                         .vertex_input = &no_vertices,
                         .framebuffer = {.colors = {picture->target_view(size.format, 0, 0)},
                                         .width = size.width,
                                         .height = size.height},
                         .viewport = {0, 0, static_cast<float>(size.width), static_cast<float>(size.height)},
                         .scissor = {0, 0, box.width, box.height},
                         .hidden_from_queries = true};
    for (size_t slot = 0; slot < 3; ++slot) {
        const auto& [texture, channel] = components_[slot];
        state.textures[slot] = {
            texture->view({.format = texture->description.format, .swizzle = {pipe::Swizzle{channel}}}),
            sampler_.get()};
    }
    context.invalidate(state.framebuffer, 1);
    context.draw(state, pipe::DirtyMask::all(), {.count = 3});
}

} // namespace tepui::aux

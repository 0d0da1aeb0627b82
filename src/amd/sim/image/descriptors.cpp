#include "amd/sim/image/descriptors.hpp"

#include "amd/sim/image/format.hpp"
#include "amd/sim/image/layout.hpp"

#include <algorithm>

namespace tepui::amd::sim {
namespace {

constexpr auto& image_field = desc::IMG_RSRC;
constexpr auto& sampler_field = desc::IMG_SAMP;
constexpr float lod_step = 1.0F / 256;

Shape shape_of(uint32_t type) {
    switch (type) {
    case ImageType::IMG_1D:
    case ImageType::IMG_1D_ARRAY: return Shape::line;
    case ImageType::IMG_3D: return Shape::volume;
    case ImageType::IMG_CUBE: return Shape::cube;
    default: return Shape::plane;
    }
}

const TexelFormat& checked_format(const uint32_t* words) {
    const uint32_t number = image_field.FORMAT.read(words);
    const TexelFormat* format = texel_format(number);
    if (image_field.TYPE.read(words) < ImageType::IMG_1D)
        fault("an image instruction was given a buffer's descriptor");
    if (!image_field.RESOURCE_LEVEL.read(words))
        fault("an image descriptor lacks RESOURCE_LEVEL");
    if (image_field.COMPRESSION_EN.read(words))
        fault(
            "an image is compressed: the model has no DCC or HTILE (for Mesa, set AMD_DEBUG=nodcc,nohyperz)");
    if (number > ImageFormat::FMT_X24_8_32_FLOAT + 9 && number < ImageFormat::FMT_BC1_UNORM)
        fault("an image is an FMASK: the model has none (for Mesa, set AMD_DEBUG=nofmask)");
    if (!format || !std::has_single_bit(format->element_bytes))
        fault("the model has no image format {}", number);
    return *format;
}

void place_levels(ImageView& view, const Chip& chip) {
    const uint32_t* words = view.words.data();
    Texture& texture = view.texture;
    const uint32_t type = image_field.TYPE.read(words);
    const bool multisampled = type >= ImageType::IMG_2D_MSAA;
    const bool volume = texture.shape == Shape::volume;
    const uint32_t width = (image_field.WIDTH_LO.read(words) | image_field.WIDTH_HI.read(words) << 2) + 1;
    const uint32_t height = texture.shape == Shape::line ? 1 : image_field.HEIGHT.read(words) + 1;
    const uint32_t last_layer = image_field.DEPTH.read(words);
    const uint32_t first_level = multisampled ? 0 : image_field.BASE_LEVEL.read(words);
    const uint32_t last_level = image_field.LAST_LEVEL.read(words);
    const uint32_t texels_a_side = texture.format->block ? 4 : 1;
    const ImageLayout layout = {
        .swizzle = {chip.gb_addr_config, static_cast<uint8_t>(image_field.SW_MODE.read(words)),
                    static_cast<uint8_t>(std::countr_zero(texture.format->element_bytes)),
                    static_cast<uint8_t>(multisampled ? last_level : 0), volume},
        .address = uint64_t{image_field.BASE_ADDRESS_HI.read(words)} << 40 | uint64_t{words[0]} << 8,
        .width = div_round_up(width, texels_a_side),
        .height = div_round_up(height, texels_a_side),
        .level_count = multisampled ? 1 : image_field.MAX_MIP.read(words) + 1,
        .pitch = view.layered ? 0 : (last_layer | image_field.PITCH_MSB.read(words) << 13) + 1,
    };
    view.samples = 1U << layout.swizzle.samples_log2;
    texture.level_count =
        std::max(std::min(last_level + 1, layout.level_count), first_level + 1) - first_level;
    texture.min_lod = std::max(image_field.MIN_LOD.read(words) * lod_step - first_level, 0.0F);

    // A volume shrinks from level to level, unless ARRAY_PITCH makes its slices count as layers do.
    const bool shrinks = volume && !image_field.ARRAY_PITCH.read(words);
    for (unsigned i = 0; i < texture.level_count; ++i) {
        const auto minified = [&](uint32_t size) { return std::max(size >> (first_level + i), 1U); };
        Surface& level = texture.levels[i] = layout.level(first_level + i);
        level.width = minified(width);
        level.height = minified(height);
        if (shrinks)
            level.depth = minified(last_layer + 1);
        else
            level.set_layers(image_field.BASE_ARRAY.read(words), view.layered ? last_layer : 0);
        // The last layer only has to reach the last cube's first face.
        if (texture.shape == Shape::cube)
            level.depth = div_round_up(level.depth, 6) * 6;
    }
}

Texel border_color(const uint32_t* words, const ImageView& image, Device& device, bool compute) {
    const Codec& codec = image.texture.format->codec;
    Texel color{};
    switch (sampler_field.BORDER_COLOR_TYPE.read(words)) {
    case BorderColor::TRANS_BLACK: break;
    case BorderColor::OPAQUE_BLACK: color[3] = codec.one(); break;
    case BorderColor::OPAQUE_WHITE: color += codec.one(); break;
    default:
        const uint64_t table =
            compute ? device.registers.address(reg::TA_CS_BC_BASE_ADDR, reg::TA_CS_BC_BASE_ADDR_HI)
                    : device.registers.address(reg::TA_BC_BASE_ADDR, reg::TA_BC_BASE_ADDR_HI);
        color = device.memory.load<Texel>(table + sampler_field.BORDER_COLOR_PTR.read(words) * sizeof color,
                                          Client::vector);
    }
    static constexpr std::array<std::array<uint8_t, 4>, 6> orders = {
        {{0, 1, 2, 3}, {0, 3, 1, 2}, {3, 2, 1, 0}, {3, 0, 1, 2}, {2, 1, 0, 3}, {1, 0, 3, 2}}};
    const uint32_t swizzle = image_field.BC_SWIZZLE.read(image.words.data());
    if (swizzle >= orders.size())
        fault("an image descriptor has the reserved BC_SWIZZLE {}", swizzle);
    const auto& order = orders[swizzle];
    return codec.clamp(Texel{color[order[0]], color[order[1]], color[order[2]], color[order[3]]});
}

} // namespace

Texel ImageView::reorder(Texel stored) const {
    const uint32_t one = texture.format ? texture.format->codec.one() : std::bit_cast<uint32_t>(1.0F);
    const std::array<uint32_t, 8> choices = {0, one, 0, 0, stored[0], stored[1], stored[2], stored[3]};
    return Texel{choices[selects[0]], choices[selects[1]], choices[selects[2]], choices[selects[3]]};
}

ImageView decode_image(const ImageWords& words, const Chip& chip) {
    ImageView view;
    view.words = words;
    const std::array fields = {image_field.DST_SEL_X, image_field.DST_SEL_Y, image_field.DST_SEL_Z,
                               image_field.DST_SEL_W};
    std::ranges::transform(fields, view.selects.begin(),
                           [&](Field field) { return field.read(words.data()); });
    view.plain_selects = view.selects == std::array<uint8_t, 4>{DstSel::X, DstSel::Y, DstSel::Z, DstSel::W};
    if (image_field.FORMAT.read(words.data()) == ImageFormat::FMT_INVALID)
        return view;

    const uint32_t type = image_field.TYPE.read(words.data());
    view.texture.format = &checked_format(words.data());
    view.texture.shape = shape_of(type);
    view.layered = type != ImageType::IMG_1D && type != ImageType::IMG_2D && type != ImageType::IMG_2D_MSAA;
    place_levels(view, chip);
    return view;
}

SamplerState decode_sampler(const uint32_t* words, const ImageView& image, Device& device, bool compute) {
    const auto field = [&](Field which) { return which.read(words); };
    const auto optional_filter = [&](Field which) {
        return field(which) ? std::optional(static_cast<Filter>(field(which) != MipFilter::POINT))
                            : std::nullopt;
    };
    if (field(sampler_field.FILTER_MODE))
        fault("the model has no minimum or maximum filters");
    const bool anisotropic = field(sampler_field.XY_MIN_FILTER) >= XyFilter::ANISO_POINT &&
                             !(field(sampler_field.ANISO_OVERRIDE) && image.texture.level_count == 1);
    SamplerState state = {
        // TexClamp counts as Wrap does.
        .wrap = {static_cast<Wrap>(field(sampler_field.CLAMP_X)),
                 static_cast<Wrap>(field(sampler_field.CLAMP_Y)),
                 static_cast<Wrap>(field(sampler_field.CLAMP_Z))},
        .magnify = static_cast<Filter>(field(sampler_field.XY_MAG_FILTER) % 2),
        .minify = static_cast<Filter>(field(sampler_field.XY_MIN_FILTER) % 2),
        .between_slices = optional_filter(sampler_field.Z_FILTER),
        .between_levels = optional_filter(sampler_field.MIP_FILTER),
        .compare = static_cast<Compare>(field(sampler_field.DEPTH_COMPARE_FUNC)),
        .max_anisotropy = anisotropic ? 1U << std::min(field(sampler_field.MAX_ANISO_RATIO), 4U) : 1,
        .min_lod = field(sampler_field.MIN_LOD) * lod_step,
        .max_lod = field(sampler_field.MAX_LOD) * lod_step,
        .lod_bias = sampler_field.LOD_BIAS.get_signed(words[sampler_field.LOD_BIAS.word.index]) * lod_step,
        .normalized = !field(sampler_field.FORCE_UNNORMALIZED),
        .seamless = !field(sampler_field.DISABLE_CUBE_WRAP),
        .truncate = field(sampler_field.TRUNC_COORD) != 0,
    };
    if (std::ranges::max(state.wrap) >= Wrap::half_border)
        state.border = border_color(words, image, device, compute);
    return state;
}

} // namespace tepui::amd::sim

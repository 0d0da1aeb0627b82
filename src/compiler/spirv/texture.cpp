// Textures and images. Vulkan has no rectangle or external textures: both are 2D, and a rectangle's
// coordinates are divided by its size.
#include "compiler/spirv/translator.hpp"

namespace tepui::spirv {
namespace {

constexpr std::array image_dims = {spv::Dim1D, spv::Dim2D,     spv::Dim3D, spv::DimCube,
                                   spv::Dim2D, spv::DimBuffer, spv::Dim2D, spv::Dim2D};

static_assert(int(nir::ImageFormat::r8ui) == spv::ImageFormatR8ui);

bool has_levels(nir::SamplerKind kind) {
    return kind.dim != nir::Dim::buffer && kind.dim != nir::Dim::multisample;
}

spv::Op sampling_opcode(const Instr& instr) {
    const bool compares = static_cast<bool>(instr.src[nir::tex_compare]);
    if (instr.op == Op::tex_fetch)
        return spv::OpImageFetch;
    if (instr.op == Op::tex_gather)
        return compares ? spv::OpImageDrefGather : spv::OpImageGather;
    if (nir::has_trait(instr.op, nir::op_derivative))
        return compares ? spv::OpImageSampleDrefImplicitLod : spv::OpImageSampleImplicitLod;
    return compares ? spv::OpImageSampleDrefExplicitLod : spv::OpImageSampleExplicitLod;
}

} // namespace

// An instruction's operands, ending in a mask of the optional ones and then those, lowest bit first.
class ImageOperands {
public:
    void add(Word word) { words_[count_++] = word; }
    void add(spv::ImageOperandsMask bit, Word word) {
        if (!mask_at_)
            mask_at_ = count_++;
        words_[mask_at_] |= bit;
        add(word);
    }
    std::span<const Word> words() const { return std::span(words_).first(count_); }

private:
    std::array<Word, 8> words_{};
    size_t count_ = 0;
    size_t mask_at_ = 0;
};

Word Translator::image_type(nir::SamplerKind kind, bool storage, nir::ImageFormat format) {
    const bool multisample = kind.dim == nir::Dim::multisample;
    if (kind.dim == nir::Dim::d1)
        m_.require(storage ? spv::CapabilityImage1D : spv::CapabilitySampled1D);
    if (kind.dim == nir::Dim::buffer)
        m_.require(storage ? spv::CapabilityImageBuffer : spv::CapabilitySampledBuffer);
    if (kind.dim == nir::Dim::cube && kind.arrayed)
        m_.require(storage ? spv::CapabilityImageCubeArray : spv::CapabilitySampledCubeArray);
    if (nir::is_extended(format))
        m_.require(spv::CapabilityStorageImageExtendedFormats);
    if (multisample && storage)
        m_.require(spv::CapabilityStorageImageMultisample);
    if (multisample && storage && kind.arrayed)
        m_.require(spv::CapabilityImageMSArray);
    return m_.unique_type(spv::OpTypeImage,
                          {m_.type(kind.result), image_dims[static_cast<unsigned>(kind.dim)], kind.shadow,
                           kind.arrayed, multisample, storage ? 2U : 1U, static_cast<Word>(format)});
}

Word Translator::query_size(Word image, nir::SamplerKind kind, Word level) {
    const Word type = m_.type(Kind::uint32, kind.size_components());
    m_.require(spv::CapabilityImageQuery);
    return level ? m_.compute(spv::OpImageQuerySizeLod, type, {image, level})
                 : m_.compute(spv::OpImageQuerySize, type, {image});
}

// What follows the image in a sampling, gather or fetch. `scale` is a rectangle's size, or 0.
void Translator::add_texture_operands(ImageOperands& operands, const Instr& instr, Word scale) {
    const auto position = [&](Value value) {
        const Word id = use(value, Kind::float32);
        return scale ? m_.compute(spv::OpFDiv, m_.type(Kind::float32, 2), {id, scale}) : id;
    };
    const nir::SamplerKind kind = instr.tex.kind;
    const Value level = instr.src[nir::tex_level];
    operands.add(instr.op == Op::tex_fetch ? use(instr.src[nir::tex_coord], Kind::int32)
                                           : position(instr.src[nir::tex_coord]));
    if (instr.src[nir::tex_compare])
        operands.add(use(instr.src[nir::tex_compare], Kind::float32));
    else if (instr.op == Op::tex_gather)
        operands.add(m_.uint(instr.tex.gather_component));

    if (instr.op == Op::tex_bias || instr.op == Op::tex_lod) {
        operands.add(instr.op == Op::tex_lod ? spv::ImageOperandsLodMask : spv::ImageOperandsBiasMask,
                     use(level, Kind::float32));
    } else if (instr.op == Op::tex_grad) {
        operands.add(spv::ImageOperandsGradMask, position(level));
        operands.add(position(instr.src[nir::tex_ddy]));
    } else if (instr.op == Op::tex_gather && level) {
        m_.require(spv::CapabilityImageGatherExtended);
        operands.add(spv::ImageOperandsOffsetMask, use(level, Kind::int32));
    } else if (instr.op == Op::tex_fetch && kind.dim != nir::Dim::buffer) {
        operands.add(has_levels(kind) ? spv::ImageOperandsLodMask : spv::ImageOperandsSampleMask,
                     level ? use(level, Kind::uint32) : m_.uint(0));
    }
    if (instr.tex.offset != std::array<int8_t, 3>{}) {
        std::array<uint32_t, 3> offset{};
        std::ranges::copy(instr.tex.offset, offset.begin());
        operands.add(spv::ImageOperandsConstOffsetMask,
                     m_.constant(Kind::int32, std::span(offset).first(kind.axes())));
    }
}

void Translator::texture(Id id) {
    const Instr& instr = f_[id];
    const nir::SamplerKind kind = instr.tex.kind;
    const bool has_sampler = kind.dim != nir::Dim::buffer;
    Resource& texture = textures_[instr.tex.slot];
    if (!texture.variable) {
        texture.type = image_type(kind, false, nir::ImageFormat::none);
        if (has_sampler)
            texture.type = m_.unique_type(spv::OpTypeSampledImage, {texture.type});
        texture.variable = m_.variable(spv::StorageClassUniformConstant, texture.type);
        bind(texture.variable, 1, options_.texture_base + instr.tex.slot);
    }
    const Word loaded = m_.compute(spv::OpLoad, texture.type, {texture.variable});
    const auto bare_image = [&] {
        return has_sampler
                   ? m_.compute(spv::OpImage, image_type(kind, false, nir::ImageFormat::none), {loaded})
                   : loaded;
    };
    if (instr.op == Op::tex_size) {
        const Value level = instr.src[nir::tex_level];
        const Word lod = !has_levels(kind) ? 0 : level ? use(level, Kind::uint32) : m_.uint(0);
        return define(id, query_size(bare_image(), kind, lod), Kind::uint32);
    }

    Word scale = 0;
    if (kind.dim == nir::Dim::rect && instr.op != Op::tex_fetch)
        scale = m_.compute(spv::OpConvertUToF, m_.type(Kind::float32, 2),
                           {query_size(bare_image(), kind, m_.uint(0))});
    ImageOperands operands;
    operands.add(instr.op == Op::tex_fetch ? bare_image() : loaded);
    add_texture_operands(operands, instr, scale);
    const Word result =
        m_.compute(sampling_opcode(instr), m_.type(kind.result, instr.shape.components), operands.words());
    if (instr.relaxed() && options_.relaxed_precision && kind.result == Kind::float32)
        m_.decorate(result, spv::DecorationRelaxedPrecision);
    define(id, result, kind.result);
}

void Translator::image(Id id) {
    const Instr& instr = f_[id];
    const nir::SamplerKind kind = instr.image.kind;
    Resource& image = images_[instr.image.slot];
    if (!image.variable) {
        image.type = image_type(kind, true, instr.image.format);
        image.variable = m_.variable(spv::StorageClassUniformConstant, image.type);
        bind(image.variable, 1, options_.image_base + instr.image.slot);
    }
    image.access |= instr.image.access;
    if (instr.op == Op::image_size)
        return define(id, query_size(m_.compute(spv::OpLoad, image.type, {image.variable}), kind, 0),
                      Kind::uint32);

    const Word coord = use(instr.src[nir::image_coord], Kind::int32);
    const Word sample =
        instr.src[nir::image_sample] ? use(instr.src[nir::image_sample], Kind::uint32) : m_.uint(0);
    if (instr.op == Op::image_atomic) {
        const Word texel = m_.compute(spv::OpImageTexelPointer,
                                      m_.pointer_type(spv::StorageClassImage, m_.type(kind.result)),
                                      {image.variable, coord, sample});
        return define(id,
                      atomic(instr.image.atomic, texel, spv::ScopeDevice, kind.result,
                             instr.src[nir::image_data], instr.src[nir::image_compare]),
                      kind.result);
    }

    const bool stores = instr.op == Op::image_store;
    if (instr.image.format == nir::ImageFormat::none)
        m_.require(stores ? spv::CapabilityStorageImageWriteWithoutFormat
                          : spv::CapabilityStorageImageReadWithoutFormat);
    ImageOperands operands;
    operands.add(m_.compute(spv::OpLoad, image.type, {image.variable}));
    operands.add(coord);
    if (stores)
        operands.add(use(instr.src[nir::image_data], kind.result));
    if (kind.dim == nir::Dim::multisample)
        operands.add(spv::ImageOperandsSampleMask, sample);
    if (stores)
        m_.code.add(spv::OpImageWrite, {}, operands.words());
    else
        define(id, m_.compute(spv::OpImageRead, m_.type(kind.result, 4), operands.words()), kind.result);
}

} // namespace tepui::spirv

// Setting and querying the parameters of textures and samplers.
#include <cmath>
#include <cstring>

#include "gl/api/arguments.hpp"
#include "gl/context.hpp"
#include "gl/state/writer.hpp"
#include "gl/texture/texture.hpp"

namespace tepui::gl {
namespace {

// The value passed to any of the glTexParameter and glSamplerParameter functions.
class ParameterValue {
public:
    // A colour given as `integers` is normalised; as `pure_integers` it is kept bit for bit.
    enum class Type : uint8_t { floats, integers, pure_integers };

    ParameterValue(const GLfloat* values, bool is_vector)
        : values_(values), type_(Type::floats), is_vector_(is_vector) {}
    ParameterValue(const GLint* values, bool is_vector)
        : values_(values), type_(Type::integers), is_vector_(is_vector) {}
    explicit ParameterValue(const void* values)
        : values_(values), type_(Type::pure_integers), is_vector_(true) {}

    bool is_vector() const { return is_vector_; }

    float as_float() const { return type_ == Type::floats ? at<float>(0) : static_cast<float>(at<GLint>(0)); }

    float as_fraction() const { return type_ == Type::floats ? at<float>(0) : normalized(at<GLint>(0)); }

    GLint as_integer() const {
        if (type_ != Type::floats)
            return at<GLint>(0);
        const double value = std::round(at<float>(0));
        return std::isnan(value) ? 0 : static_cast<GLint>(std::clamp<double>(value, INT32_MIN, INT32_MAX));
    }

    ParameterValue element(size_t index) const {
        ParameterValue one = *this;
        one.values_ = static_cast<const GLint*>(values_) + index;
        return one;
    }
    pipe::ColorBits as_color() const {
        pipe::ColorBits color;
        for (size_t i = 0; i < 4; ++i)
            color[i] =
                type_ == Type::integers ? std::bit_cast<uint32_t>(normalized(at<GLint>(i))) : at<uint32_t>(i);
        return color;
    }

private:
    template <class T>
    T at(size_t index) const {
        T value;
        std::memcpy(&value, static_cast<const std::byte*>(values_) + index * sizeof value, sizeof value);
        return value;
    }

    const void* values_;
    Type type_;
    bool is_vector_;
};

// Each list of tokens is in the order of the values that they stand for.
constexpr GLenum16 mag_filter_tokens[] = {GL_NEAREST, GL_LINEAR};
constexpr GLenum16 min_filter_tokens[] = {GL_NEAREST,
                                          GL_LINEAR,
                                          GL_NEAREST_MIPMAP_NEAREST,
                                          GL_LINEAR_MIPMAP_NEAREST,
                                          GL_NEAREST_MIPMAP_LINEAR,
                                          GL_LINEAR_MIPMAP_LINEAR};
constexpr GLenum16 wrap_tokens[] = {GL_REPEAT, GL_MIRRORED_REPEAT, GL_CLAMP_TO_EDGE, GL_CLAMP_TO_BORDER,
                                    GL_CLAMP};
constexpr GLenum16 decode_tokens[] = {GL_DECODE_EXT, GL_SKIP_DECODE_EXT};
constexpr GLenum16 depth_mode_tokens[] = {GL_LUMINANCE, GL_INTENSITY, GL_ALPHA, GL_RED};
constexpr GLenum16 compare_mode_tokens[] = {GL_NONE, GL_COMPARE_REF_TO_TEXTURE};
constexpr GLenum16 compare_func_tokens[] = {GL_NEVER,   GL_LESS,     GL_EQUAL,  GL_LEQUAL,
                                            GL_GREATER, GL_NOTEQUAL, GL_GEQUAL, GL_ALWAYS};
constexpr GLenum16 swizzle_tokens[] = {GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA, GL_ZERO, GL_ONE};
constexpr GLenum16 depth_stencil_mode_tokens[] = {GL_DEPTH_COMPONENT, GL_STENCIL_INDEX};

template <class T>
bool choose_token(Context& ctx, T& field, std::span<const GLenum16> tokens, const ParameterValue& value) {
    const auto found = std::find(tokens.begin(), tokens.end(), value.as_integer());
    if (found == tokens.end() || !ctx.knows(*found))
        return ctx.fail(GL_INVALID_ENUM, "invalid value for this parameter");
    field = static_cast<T>(found - tokens.begin());
    return true;
}

size_t wrap_axis(GLenum pname) {
    return pname == GL_TEXTURE_WRAP_R ? 2 : pname - GL_TEXTURE_WRAP_S;
}

bool edit_sampler_values(Context& ctx, SamplerState::Values& values, GLenum pname,
                         const ParameterValue& value) {
    pipe::SamplerDescription& state = values.pipe;
    switch (ctx.knows(pname) ? pname : GL_NONE) {
    case GL_TEXTURE_MIN_FILTER: {
        unsigned index = 0;
        const bool valid = choose_token(ctx, index, min_filter_tokens, value);
        state.min_filter = static_cast<pipe::Filter>(index % 2);
        state.mip_filter = static_cast<pipe::MipFilter>(index / 2);
        return valid;
    }
    case GL_TEXTURE_MAG_FILTER: return choose_token(ctx, state.mag_filter, mag_filter_tokens, value);
    case GL_TEXTURE_WRAP_S:
    case GL_TEXTURE_WRAP_T:
    case GL_TEXTURE_WRAP_R: {
        const unsigned axis = wrap_axis(pname);
        const bool valid = choose_token(ctx, state.wrap[axis], wrap_tokens, value);
        values.legacy_clamps =
            (values.legacy_clamps & ~(1U << axis)) | (value.as_integer() == GL_CLAMP ? 1U << axis : 0);
        state.wrap[axis] = std::min(state.wrap[axis], pipe::Wrap::clamp_to_border);
        return valid;
    }
    case GL_TEXTURE_SRGB_DECODE_EXT: return choose_token(ctx, values.skips_srgb_decode, decode_tokens, value);
    case GL_TEXTURE_LOD_BIAS: state.lod_bias = value.as_float(); return true;
    case GL_TEXTURE_COMPARE_MODE: return choose_token(ctx, state.compare_enabled, compare_mode_tokens, value);
    case GL_TEXTURE_COMPARE_FUNC: return choose_token(ctx, state.compare, compare_func_tokens, value);
    case GL_TEXTURE_MIN_LOD: state.min_lod = value.as_float(); return true;
    case GL_TEXTURE_MAX_LOD: state.max_lod = value.as_float(); return true;
    case GL_TEXTURE_MAX_ANISOTROPY_EXT:
        if (std::isnan(value.as_float()) || value.as_float() < 1)
            return ctx.fail(GL_INVALID_VALUE, "the anisotropy must be at least one");
        values.max_anisotropy = std::min(value.as_float(), ctx.caps.max_anisotropy);
        return true;
    case GL_TEXTURE_BORDER_COLOR:
        if (!value.is_vector())
            return ctx.fail(GL_INVALID_ENUM, "the border colour needs four values");
        state.border = value.as_color();
        return true;
    default: return ctx.fail(GL_INVALID_ENUM, "invalid parameter");
    }
}

void set_texture_sampling(Context& ctx, Texture& texture, GLenum pname, const ParameterValue& value) {
    if (multisample_targets.has(texture.target))
        return ctx.error(GL_INVALID_ENUM, "a multisample texture has no sampling state");
    SamplerState::Values values = texture.sampler.values();
    if (!edit_sampler_values(ctx, values, pname, value))
        return;
    if (texture.target == TextureTarget::external && (values.pipe.mip_filter != pipe::MipFilter::none ||
                                                      values.pipe.wrap != texture.sampler.values().pipe.wrap))
        return ctx.error(GL_INVALID_ENUM, "an external texture has no mipmaps and clamps to its edge");
    if (texture.target == TextureTarget::rectangle &&
        (values.pipe.mip_filter != pipe::MipFilter::none ||
         std::ranges::min(values.pipe.wrap) < pipe::Wrap::clamp_to_edge))
        return ctx.error(GL_INVALID_ENUM, "a rectangle texture has no mipmaps and doesn't repeat");
    texture.sampler.set(ctx, values);
}

bool edit_level(Context& ctx, GLint& level, const ParameterValue& value) {
    level = value.as_integer();
    return level >= 0 || ctx.fail(GL_INVALID_VALUE, "the level is negative");
}

void set_texture_parameter(Context& ctx, GLenum target, GLenum pname, const ParameterValue& value) {
    Texture* texture = bound_texture(ctx, target, TextureTargets::all() - TextureTarget::buffer);
    if (!texture)
        return;
    Texture::Parameters edited = texture->parameters();
    bool valid = false;
    switch (ctx.knows(pname) ? pname : GL_NONE) {
    case GL_TEXTURE_BASE_LEVEL:
        valid = edit_level(ctx, edited.base_level, value);
        if (valid && edited.base_level != 0 && !mipmapped_targets.has(texture->target))
            return ctx.error(GL_INVALID_OPERATION, "this kind of texture has only level zero");
        break;
    case GL_TEXTURE_MAX_LEVEL: valid = edit_level(ctx, edited.max_level, value); break;
    case GL_TEXTURE_SWIZZLE_R:
    case GL_TEXTURE_SWIZZLE_G:
    case GL_TEXTURE_SWIZZLE_B:
    case GL_TEXTURE_SWIZZLE_A:
        valid = choose_token(ctx, edited.swizzle[pname - GL_TEXTURE_SWIZZLE_R], swizzle_tokens, value);
        break;
    case GL_DEPTH_STENCIL_TEXTURE_MODE:
        valid = choose_token(ctx, edited.samples_stencil, depth_stencil_mode_tokens, value);
        break;
    case GL_TEXTURE_SWIZZLE_RGBA:
        valid = value.is_vector() || ctx.fail(GL_INVALID_ENUM, "the swizzle needs four values");
        for (size_t i = 0; i < edited.swizzle.size() && valid; ++i)
            valid = choose_token(ctx, edited.swizzle[i], swizzle_tokens, value.element(i));
        break;
    case GL_DEPTH_TEXTURE_MODE:
        valid = choose_token(ctx, edited.depth_mode, depth_mode_tokens, value);
        edited.depth_mode = value.as_integer();
        break;
    case GL_GENERATE_MIPMAP:
        edited.generates_mipmaps = value.as_float() != 0;
        valid = true;
        break;
    case GL_TEXTURE_PRIORITY:
        edited.priority = clamp_to_unit(value.as_fraction());
        valid = true;
        break;
    default: return set_texture_sampling(ctx, *texture, pname, value);
    }
    if (valid)
        texture->set_parameters(ctx, edited);
}

Sampler* named_sampler(Context& ctx, GLuint name) {
    Sampler* sampler = ctx.share.samplers.find(name);
    return sampler ? sampler : ctx.fail(GL_INVALID_OPERATION, "no such sampler");
}

void set_sampler_parameter(Context& ctx, GLuint name, GLenum pname, const ParameterValue& value) {
    if (Sampler* sampler = named_sampler(ctx, name)) {
        SamplerState::Values values = sampler->state.values();
        if (edit_sampler_values(ctx, values, pname, value))
            sampler->state.set(ctx, values);
    }
}

// Where a query's answer goes. The glGet*ParameterI functions take a colour's bits unconverted.
struct ParameterAnswer {
    StateWriter out;
    void* pure_integers = nullptr;
    bool clamps = false;
};

bool get_sampler_value(const SamplerState::Values& values, GLenum pname, ParameterAnswer& answer) {
    const pipe::SamplerDescription& state = values.pipe;
    StateWriter& out = answer.out;
    const auto index = [](auto value) { return static_cast<size_t>(value); };
    switch (pname) {
    case GL_TEXTURE_MIN_FILTER:
        return out(min_filter_tokens[2 * index(state.mip_filter) + index(state.min_filter)]);
    case GL_TEXTURE_MAG_FILTER: return out(mag_filter_tokens[index(state.mag_filter)]);
    case GL_TEXTURE_WRAP_S:
    case GL_TEXTURE_WRAP_T:
    case GL_TEXTURE_WRAP_R:
        return out(values.legacy_clamps >> wrap_axis(pname) & 1
                       ? GL_CLAMP
                       : wrap_tokens[index(state.wrap[wrap_axis(pname)])]);
    case GL_TEXTURE_SRGB_DECODE_EXT: return out(decode_tokens[values.skips_srgb_decode]);
    case GL_TEXTURE_LOD_BIAS: return out(state.lod_bias);
    case GL_TEXTURE_COMPARE_MODE: return out(compare_mode_tokens[index(state.compare_enabled)]);
    case GL_TEXTURE_COMPARE_FUNC: return out(compare_func_tokens[index(state.compare)]);
    case GL_TEXTURE_MIN_LOD: return out(state.min_lod);
    case GL_TEXTURE_MAX_LOD: return out(state.max_lod);
    case GL_TEXTURE_MAX_ANISOTROPY_EXT: return out(values.max_anisotropy);
    case GL_TEXTURE_BORDER_COLOR:
        if (!answer.pure_integers)
            return out.normalized(answer.clamps ? clamp_to_unit(std::bit_cast<Vec4>(state.border))
                                                : std::bit_cast<Vec4>(state.border));
        std::memcpy(answer.pure_integers, state.border.data(), sizeof state.border);
        return true;
    default: return false;
    }
}

bool get_texture_value(const Context& ctx, const Texture& texture, GLenum pname, ParameterAnswer& answer) {
    const Texture::Parameters& parameters = texture.parameters();
    StateWriter& out = answer.out;
    switch (pname) {
    case GL_TEXTURE_BASE_LEVEL: return out(parameters.base_level);
    case GL_TEXTURE_MAX_LEVEL: return out(parameters.max_level);
    case GL_TEXTURE_SWIZZLE_R:
    case GL_TEXTURE_SWIZZLE_G:
    case GL_TEXTURE_SWIZZLE_B:
    case GL_TEXTURE_SWIZZLE_A:
        return out(swizzle_tokens[static_cast<size_t>(parameters.swizzle[pname - GL_TEXTURE_SWIZZLE_R])]);
    case GL_DEPTH_STENCIL_TEXTURE_MODE: return out(depth_stencil_mode_tokens[parameters.samples_stencil]);
    case GL_TEXTURE_SWIZZLE_RGBA:
        return std::ranges::all_of(parameters.swizzle, [&](pipe::Swizzle from) {
            return out(swizzle_tokens[static_cast<size_t>(from)]);
        });
    case GL_DEPTH_TEXTURE_MODE: return out(depth_mode_of(ctx, texture));
    case GL_GENERATE_MIPMAP: return out(parameters.generates_mipmaps);
    case GL_TEXTURE_PRIORITY: return out.normalized(std::array{parameters.priority});
    case GL_TEXTURE_RESIDENT: return out(true);
    case GL_TEXTURE_IMMUTABLE_FORMAT: return out(texture.immutable_levels() != 0);
    case GL_TEXTURE_IMMUTABLE_LEVELS: return out(texture.immutable_levels());
    case GL_IMAGE_FORMAT_COMPATIBILITY_TYPE: return out(GL_IMAGE_FORMAT_COMPATIBILITY_BY_SIZE);
    case GL_REQUIRED_TEXTURE_IMAGE_UNITS_OES: return texture.target == TextureTarget::external && out(1);
    default: return get_sampler_value(texture.sampler.values(), pname, answer);
    }
}

void get_texture_parameter(Context& ctx, GLenum target, GLenum pname, ParameterAnswer answer) {
    const Texture* texture = bound_texture(ctx, target, TextureTargets::all() - TextureTarget::buffer);
    answer.clamps = ctx.is_compatibility() && pname == GL_TEXTURE_BORDER_COLOR && clamps_queries(ctx);
    if (texture && (!ctx.knows(pname) || !get_texture_value(ctx, *texture, pname, answer)))
        ctx.error(GL_INVALID_ENUM, "invalid parameter");
}

void get_sampler_parameter(Context& ctx, GLuint name, GLenum pname, ParameterAnswer answer) {
    const Sampler* sampler = named_sampler(ctx, name);
    if (sampler && (!ctx.knows(pname) || !get_sampler_value(sampler->state.values(), pname, answer)))
        ctx.error(GL_INVALID_ENUM, "invalid parameter");
}

} // namespace

void api::TexParameterf(Context& ctx, GLenum target, GLenum pname, GLfloat param) {
    set_texture_parameter(ctx, target, pname, {&param, false});
}

void api::TexParameteri(Context& ctx, GLenum target, GLenum pname, GLint param) {
    set_texture_parameter(ctx, target, pname, {&param, false});
}

void api::TexParameterfv(Context& ctx, GLenum target, GLenum pname, const GLfloat* params) {
    set_texture_parameter(ctx, target, pname, {params, true});
}

void api::TexParameteriv(Context& ctx, GLenum target, GLenum pname, const GLint* params) {
    set_texture_parameter(ctx, target, pname, {params, true});
}

void api::TexParameterIiv(Context& ctx, GLenum target, GLenum pname, const GLint* params) {
    set_texture_parameter(ctx, target, pname, ParameterValue(params));
}

void api::TexParameterIuiv(Context& ctx, GLenum target, GLenum pname, const GLuint* params) {
    set_texture_parameter(ctx, target, pname, ParameterValue(params));
}

void api::GetTexParameterfv(Context& ctx, GLenum target, GLenum pname, GLfloat* params) {
    get_texture_parameter(ctx, target, pname, {StateWriter(params)});
}

void api::GetTexParameteriv(Context& ctx, GLenum target, GLenum pname, GLint* params) {
    get_texture_parameter(ctx, target, pname, {StateWriter(params)});
}

void api::GetTexParameterIiv(Context& ctx, GLenum target, GLenum pname, GLint* params) {
    get_texture_parameter(ctx, target, pname, {StateWriter(params), params});
}

void api::GetTexParameterIuiv(Context& ctx, GLenum target, GLenum pname, GLuint* params) {
    get_texture_parameter(ctx, target, pname, {StateWriter(params), params});
}

void api::SamplerParameterf(Context& ctx, GLuint sampler, GLenum pname, GLfloat param) {
    set_sampler_parameter(ctx, sampler, pname, {&param, false});
}

void api::SamplerParameteri(Context& ctx, GLuint sampler, GLenum pname, GLint param) {
    set_sampler_parameter(ctx, sampler, pname, {&param, false});
}

void api::SamplerParameterfv(Context& ctx, GLuint sampler, GLenum pname, const GLfloat* param) {
    set_sampler_parameter(ctx, sampler, pname, {param, true});
}

void api::SamplerParameteriv(Context& ctx, GLuint sampler, GLenum pname, const GLint* param) {
    set_sampler_parameter(ctx, sampler, pname, {param, true});
}

void api::SamplerParameterIiv(Context& ctx, GLuint sampler, GLenum pname, const GLint* param) {
    set_sampler_parameter(ctx, sampler, pname, ParameterValue(param));
}

void api::SamplerParameterIuiv(Context& ctx, GLuint sampler, GLenum pname, const GLuint* param) {
    set_sampler_parameter(ctx, sampler, pname, ParameterValue(param));
}

void api::GetSamplerParameterfv(Context& ctx, GLuint sampler, GLenum pname, GLfloat* params) {
    get_sampler_parameter(ctx, sampler, pname, {StateWriter(params)});
}

void api::GetSamplerParameteriv(Context& ctx, GLuint sampler, GLenum pname, GLint* params) {
    get_sampler_parameter(ctx, sampler, pname, {StateWriter(params)});
}

void api::GetSamplerParameterIiv(Context& ctx, GLuint sampler, GLenum pname, GLint* params) {
    get_sampler_parameter(ctx, sampler, pname, {StateWriter(params), params});
}

void api::GetSamplerParameterIuiv(Context& ctx, GLuint sampler, GLenum pname, GLuint* params) {
    get_sampler_parameter(ctx, sampler, pname, {StateWriter(params), params});
}

} // namespace tepui::gl

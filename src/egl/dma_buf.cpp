// Images from and to dma-bufs. Only YUV formats have more than one plane.
#include "drm/fourcc.hpp"
#include "egl/api.hpp"
#include "util/bits.hpp"
#include "wsi/gbm/gbm.hpp"

#include <map>

namespace tepui::egl {
namespace {

// Null, with an error, if the device can't share buffers.
Ref<gl::Device> sharing_device(Session& session) {
    Ref<gl::Device> device = session.working_device();
    if (device && device->screen->caps().dma_buf)
        return device;
    fail(EGL_BAD_PARAMETER, "the device has no dma-bufs");
    return nullptr;
}

struct PlaneNames {
    EGLAttrib fd, offset, pitch, modifier_low, modifier_high;
    bool has(EGLAttrib name) const {
        return name == fd || name == offset || name == pitch || name == modifier_low || name == modifier_high;
    }
};

constexpr PlaneNames plane_names[] = {
    {EGL_DMA_BUF_PLANE0_FD_EXT, EGL_DMA_BUF_PLANE0_OFFSET_EXT, EGL_DMA_BUF_PLANE0_PITCH_EXT,
     EGL_DMA_BUF_PLANE0_MODIFIER_LO_EXT, EGL_DMA_BUF_PLANE0_MODIFIER_HI_EXT},
    {EGL_DMA_BUF_PLANE1_FD_EXT, EGL_DMA_BUF_PLANE1_OFFSET_EXT, EGL_DMA_BUF_PLANE1_PITCH_EXT,
     EGL_DMA_BUF_PLANE1_MODIFIER_LO_EXT, EGL_DMA_BUF_PLANE1_MODIFIER_HI_EXT},
    {EGL_DMA_BUF_PLANE2_FD_EXT, EGL_DMA_BUF_PLANE2_OFFSET_EXT, EGL_DMA_BUF_PLANE2_PITCH_EXT,
     EGL_DMA_BUF_PLANE2_MODIFIER_LO_EXT, EGL_DMA_BUF_PLANE2_MODIFIER_HI_EXT},
    {EGL_DMA_BUF_PLANE3_FD_EXT, EGL_DMA_BUF_PLANE3_OFFSET_EXT, EGL_DMA_BUF_PLANE3_PITCH_EXT,
     EGL_DMA_BUF_PLANE3_MODIFIER_LO_EXT, EGL_DMA_BUF_PLANE3_MODIFIER_HI_EXT},
};

bool is_of_plane_from(size_t first, EGLAttrib name) {
    return std::ranges::any_of(std::span(plane_names).subspan(first),
                               [&](const PlaneNames& names) { return names.has(name); });
}

bool check_attribute(const Attribute& attribute) {
    const auto within = [&](EGLAttrib first, EGLAttrib last) {
        return (attribute.value >= first && attribute.value <= last) ||
               fail(EGL_BAD_ATTRIBUTE, "not such a hint");
    };
    switch (attribute.name) {
    case EGL_YUV_COLOR_SPACE_HINT_EXT: return within(EGL_ITU_REC601_EXT, EGL_ITU_REC2020_EXT);
    case EGL_SAMPLE_RANGE_HINT_EXT: return within(EGL_YUV_FULL_RANGE_EXT, EGL_YUV_NARROW_RANGE_EXT);
    case EGL_YUV_CHROMA_HORIZONTAL_SITING_HINT_EXT:
    case EGL_YUV_CHROMA_VERTICAL_SITING_HINT_EXT:
        return within(EGL_YUV_CHROMA_SITING_0_EXT, EGL_YUV_CHROMA_SITING_0_5_EXT);
    case EGL_WIDTH:
    case EGL_HEIGHT:
    case EGL_IMAGE_PRESERVED:
    case EGL_LINUX_DRM_FOURCC_EXT: return true;
    default:
        return is_of_plane_from(0, attribute.name) ||
               fail(EGL_BAD_PARAMETER, "not an attribute of a dma-buf");
    }
}

struct ImportRequest {
    struct Plane {
        int fd;
        pipe::PlaneLayout layout;
    };

    uint32_t fourcc = 0, width = 0, height = 0;
    std::vector<Plane> planes;
    aux::VideoEncoding encoding;
};

bool read_request(const std::vector<Attribute>& list, uint32_t largest, ImportRequest& request) {
    std::map<EGLAttrib, EGLAttrib> given;
    for (const Attribute& attribute : list) {
        if (!check_attribute(attribute))
            return false;
        given[attribute.name] = attribute.value;
    }
    const auto has = [&](auto... names) { return (given.contains(names) && ...); };
    const auto word = [&](EGLAttrib name) { return static_cast<uint32_t>(given[name]); };
    if (!has(EGL_WIDTH, EGL_HEIGHT, EGL_LINUX_DRM_FOURCC_EXT))
        return fail(EGL_BAD_PARAMETER, "the list of attributes is incomplete");
    request = {word(EGL_LINUX_DRM_FOURCC_EXT), word(EGL_WIDTH), word(EGL_HEIGHT)};
    if (request.width - 1 >= largest || request.height - 1 >= largest)
        return fail(EGL_BAD_PARAMETER, "the size is out of range");
    const drm::VideoFourcc* video = drm::find_video_fourcc(request.fourcc);
    if (!video && !drm::find_fourcc(request.fourcc))
        return fail(EGL_BAD_MATCH, "the format isn't supported");

    for (const PlaneNames& names : std::span(plane_names).first(video ? video->planes : 1)) {
        if (!has(names.fd, names.offset, names.pitch) || has(names.modifier_low) != has(names.modifier_high))
            return fail(EGL_BAD_PARAMETER, "the list of attributes is incomplete");
        const uint64_t modifier = has(names.modifier_low)
                                      ? uint64_t{word(names.modifier_high)} << 32 | word(names.modifier_low)
                                      : pipe::PlaneLayout::implicit;
        request.planes.push_back(
            {static_cast<int>(given[names.fd]), {modifier, word(names.offset), word(names.pitch)}});
    }
    if (std::ranges::any_of(
            list, [&](const Attribute& each) { return is_of_plane_from(request.planes.size(), each.name); }))
        return fail(EGL_BAD_ATTRIBUTE, "the format has fewer planes");

    if (has(EGL_YUV_COLOR_SPACE_HINT_EXT))
        request.encoding.space =
            static_cast<aux::VideoEncoding::Space>(word(EGL_YUV_COLOR_SPACE_HINT_EXT) - EGL_ITU_REC601_EXT);
    request.encoding.is_full_range = word(EGL_SAMPLE_RANGE_HINT_EXT) == EGL_YUV_FULL_RANGE_EXT;
    request.encoding.is_cosited = {
        word(EGL_YUV_CHROMA_HORIZONTAL_SITING_HINT_EXT) == EGL_YUV_CHROMA_SITING_0_EXT,
        word(EGL_YUV_CHROMA_VERTICAL_SITING_HINT_EXT) == EGL_YUV_CHROMA_SITING_0_EXT};
    return true;
}

// Null, with an error, if the device can't.
Ref<pipe::Texture> import_plane(pipe::Screen& screen, const pipe::TextureDescription& description,
                                const ImportRequest::Plane& plane) {
    const uint64_t modifier = plane.layout.modifier;
    if (modifier != pipe::PlaneLayout::implicit &&
        std::ranges::count(screen.modifiers(description.format), modifier) == 0)
        fail(EGL_BAD_MATCH, "the modifier isn't supported");
    else if (Ref<pipe::Texture> texture = screen.import_texture(description, plane.fd, plane.layout))
        return texture;
    else
        fail(EGL_BAD_ACCESS, "the buffer, offset or pitch doesn't suit the device");
    return nullptr;
}

// Only rows can be read as another format than the one that they were written in.
std::span<const uint64_t> video_modifiers(const pipe::Screen& screen, const drm::VideoFourcc& video) {
    static constexpr uint64_t linear[] = {pipe::PlaneLayout::linear};
    const auto is_importable = [&](const drm::VideoFourcc::Component& component) {
        return std::ranges::count(screen.modifiers(component.format), linear[0]) != 0 &&
               screen.format_support(component.format).usages.has(pipe::Usage::filtered);
    };
    return std::ranges::all_of(video.components, is_importable) ? linear : std::span<const uint64_t>();
}

Ref<aux::VideoFrame> import_video(const gl::Device& device, const drm::VideoFourcc& video,
                                  ImportRequest request) {
    std::array<aux::VideoFrame::Component, 3> components;
    for (size_t i = 0; i < components.size(); ++i) {
        const auto [index, format, channel] = video.components[i];
        const ImportRequest::Plane& plane = request.planes[index];
        if (video_modifiers(*device.screen, video).empty() ||
            (plane.layout.modifier != pipe::PlaneLayout::linear &&
             plane.layout.modifier != pipe::PlaneLayout::implicit)) {
            fail(EGL_BAD_MATCH, "the format isn't supported with this modifier");
            return nullptr;
        }
        const pipe::TextureDescription description = {
            .format = format,
            .width = div_round_up<uint32_t>(request.width, i == 0 ? 1 : video.chroma_width),
            .height = div_round_up<uint32_t>(request.height, i == 0 ? 1 : video.chroma_height)};
        components[i] = {import_plane(*device.screen, description, plane), channel};
        if (!components[i].texture)
            return nullptr;
    }
    request.encoding.chroma_step = {video.chroma_width, video.chroma_height};
    return make_ref<aux::VideoFrame>(*device.screen, device.video_program(), components, request.encoding);
}

EGLImage import_image(Session& session, const gl::Device& device, const ImportRequest& request) {
    pipe::Screen& screen = *device.screen;
    const drm::Fourcc* fourcc = drm::find_fourcc(request.fourcc);
    const Ref<aux::VideoFrame> video =
        fourcc ? nullptr : import_video(device, *drm::find_video_fourcc(request.fourcc), request);
    const Ref<pipe::Texture> texture =
        fourcc  ? import_plane(screen,
                               {.format = fourcc->format, .width = request.width, .height = request.height},
                               request.planes[0])
        : video ? video->picture
                : nullptr;
    if (!texture)
        return EGL_NO_IMAGE;
    const auto shared =
        make_ref<gl::SharedImage>(&screen, gl::surface_image(screen, texture, !fourcc || fourcc->has_alpha));
    shared->video = video;
    return publish(*make_ref<Image>(session, shared));
}

// With no room, says how many items there are.
template <class Word, class Item>
EGLBoolean answer_list(std::span<const Item> items, EGLint capacity, Word* words, EGLint* count) {
    if (capacity < 0 || (capacity > 0 && !words))
        return fail(EGL_BAD_PARAMETER, "there is nowhere to put the list");
    if (capacity > 0) {
        items = items.first(std::min<size_t>(items.size(), capacity));
        std::ranges::copy(items, words);
    }
    return answer(count, std::ssize(items));
}

struct Exported {
    uint32_t fourcc;
    pipe::DmaBuf buffer;
};

std::optional<Exported> export_shared(const gl::SharedImage& shared) {
    const gl::Image& image = shared.image;
    const drm::Fourcc* fourcc =
        shared.video ? nullptr : drm::find_fourcc(image.format.stored, image.channel_bits()[3] != 0);
    Context* current = this_thread.context;
    const bool is_current = current && current->device->screen == shared.screen;
    std::optional<pipe::DmaBuf> buffer =
        fourcc ? shared.screen->export_texture(image.surface(), is_current ? &current->pipe() : nullptr)
               : std::nullopt;
    if (buffer)
        return Exported{fourcc->code, std::move(*buffer)};
    fail(EGL_BAD_MATCH, "the image can't be a dma-buf");
    return std::nullopt;
}

} // namespace

EGLImage import_dma_buf(Session& session, const std::vector<Attribute>& list) {
    const Ref<gl::Device> device = sharing_device(session);
    ImportRequest request;
    if (!device || !read_request(list, device->screen->caps().max_texture_size, request))
        return EGL_NO_IMAGE;
    return import_image(session, *device, request);
}

EGLImage import_gbm_buffer(Session& session, void* buffer) {
    const std::optional<wsi::GbmImage> image = wsi::gbm_image(buffer);
    if (!image)
        return fail(EGL_BAD_PARAMETER, "not a buffer of this GBM device");
    const Ref<gl::Device> device = sharing_device(session);
    return device ? import_image(session, *device,
                                 {image->fourcc, image->width, image->height, {{image->fd, image->layout}}})
                  : EGL_NO_IMAGE;
}

EGLBoolean query_dma_buf_formats(Session& session, EGLint capacity, EGLint* formats, EGLint* count) {
    const Ref<gl::Device> device = sharing_device(session);
    if (!device)
        return EGL_FALSE;
    std::vector<EGLint> codes;
    for (const drm::Fourcc& fourcc : drm::fourccs()) {
        if (!device->screen->modifiers(fourcc.format).empty())
            codes.push_back(static_cast<EGLint>(fourcc.code));
    }
    for (const drm::VideoFourcc& video : drm::video_fourccs()) {
        if (!video_modifiers(*device->screen, video).empty())
            codes.push_back(static_cast<EGLint>(video.code));
    }
    return answer_list<EGLint, EGLint>(codes, capacity, formats, count);
}

EGLBoolean query_dma_buf_modifiers(Session& session, EGLint format, EGLint capacity, EGLuint64KHR* modifiers,
                                   EGLBoolean* external_only, EGLint* count) {
    const Ref<gl::Device> device = sharing_device(session);
    if (!device)
        return EGL_FALSE;
    const drm::Fourcc* fourcc = drm::find_fourcc(format);
    const drm::VideoFourcc* video = drm::find_video_fourcc(format);
    if (!fourcc && !video)
        return fail(EGL_BAD_PARAMETER, "the format isn't supported");
    if (!answer_list(video ? video_modifiers(*device->screen, *video)
                           : device->screen->modifiers(fourcc->format),
                     capacity, modifiers, count))
        return EGL_FALSE;
    if (external_only && capacity > 0)
        std::fill_n(external_only, *count, video ? EGL_TRUE : EGL_FALSE);
    return EGL_TRUE;
}

EGLBoolean query_dma_buf_export(Session& /*session*/, Image& image, int* fourcc, int* planes,
                                EGLuint64KHR* modifier) {
    const std::optional<Exported> exported = export_shared(*image.shared);
    if (exported && fourcc)
        *fourcc = static_cast<int>(exported->fourcc);
    if (exported && planes)
        *planes = 1;
    if (exported && modifier)
        *modifier = exported->buffer.layout.modifier;
    return exported.has_value();
}

EGLBoolean export_dma_buf(Session& /*session*/, Image& image, int* fd, EGLint* stride, EGLint* offset) {
    std::optional<Exported> exported = export_shared(*image.shared);
    if (exported && fd)
        *fd = exported->buffer.fd.release();
    if (exported && stride)
        *stride = static_cast<EGLint>(exported->buffer.layout.stride);
    if (exported && offset)
        *offset = static_cast<EGLint>(exported->buffer.layout.offset);
    return exported.has_value();
}

} // namespace tepui::egl

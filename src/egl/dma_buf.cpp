// Images from and to dma-bufs. Every format has one plane; a video frame is imported a plane at a time.
#include "drm/fourcc.hpp"
#include "egl/api.hpp"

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

bool is_of_later_plane(EGLAttrib name) {
    return (name >= EGL_DMA_BUF_PLANE1_FD_EXT && name <= EGL_DMA_BUF_PLANE2_PITCH_EXT) ||
           (name >= EGL_DMA_BUF_PLANE3_FD_EXT && name <= EGL_DMA_BUF_PLANE3_PITCH_EXT) ||
           (name >= EGL_DMA_BUF_PLANE1_MODIFIER_LO_EXT && name <= EGL_DMA_BUF_PLANE3_MODIFIER_HI_EXT);
}

// The hints are for YUV, which makes them idle here, but they must be valid.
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
    case EGL_LINUX_DRM_FOURCC_EXT:
    case EGL_DMA_BUF_PLANE0_FD_EXT:
    case EGL_DMA_BUF_PLANE0_OFFSET_EXT:
    case EGL_DMA_BUF_PLANE0_PITCH_EXT:
    case EGL_DMA_BUF_PLANE0_MODIFIER_LO_EXT:
    case EGL_DMA_BUF_PLANE0_MODIFIER_HI_EXT: return true;
    default:
        return is_of_later_plane(attribute.name) || fail(EGL_BAD_PARAMETER, "not an attribute of a dma-buf");
    }
}

struct ImportRequest {
    const drm::Fourcc* fourcc = nullptr;
    pipe::TextureDescription description;
    int fd = -1;
    pipe::PlaneLayout layout;
};

bool read_request(const std::vector<Attribute>& list, uint32_t largest, ImportRequest& request) {
    std::map<EGLAttrib, EGLAttrib> given;
    for (const Attribute& attribute : list) {
        if (!check_attribute(attribute))
            return false;
        given[attribute.name] = attribute.value;
    }
    const auto has = [&](EGLAttrib name) { return given.contains(name); };
    const auto word = [&](EGLAttrib name) { return static_cast<uint32_t>(given[name]); };
    if (!std::ranges::all_of(std::array{EGL_WIDTH, EGL_HEIGHT, EGL_LINUX_DRM_FOURCC_EXT,
                                        EGL_DMA_BUF_PLANE0_FD_EXT, EGL_DMA_BUF_PLANE0_OFFSET_EXT,
                                        EGL_DMA_BUF_PLANE0_PITCH_EXT},
                             has) ||
        has(EGL_DMA_BUF_PLANE0_MODIFIER_LO_EXT) != has(EGL_DMA_BUF_PLANE0_MODIFIER_HI_EXT))
        return fail(EGL_BAD_PARAMETER, "the list of attributes is incomplete");
    if (word(EGL_WIDTH) - 1 >= largest || word(EGL_HEIGHT) - 1 >= largest)
        return fail(EGL_BAD_PARAMETER, "the size is out of range");
    request.fourcc = drm::find_fourcc(word(EGL_LINUX_DRM_FOURCC_EXT));
    if (!request.fourcc)
        return fail(EGL_BAD_MATCH, "the format isn't supported");
    if (std::ranges::any_of(list, is_of_later_plane, &Attribute::name))
        return fail(EGL_BAD_ATTRIBUTE, "the format has one plane");

    request.description = {
        .format = request.fourcc->format, .width = word(EGL_WIDTH), .height = word(EGL_HEIGHT)};
    request.fd = static_cast<int>(given[EGL_DMA_BUF_PLANE0_FD_EXT]);
    request.layout = {.offset = word(EGL_DMA_BUF_PLANE0_OFFSET_EXT),
                      .stride = word(EGL_DMA_BUF_PLANE0_PITCH_EXT)};
    if (has(EGL_DMA_BUF_PLANE0_MODIFIER_LO_EXT)) {
        request.layout.modifier = uint64_t{word(EGL_DMA_BUF_PLANE0_MODIFIER_HI_EXT)} << 32 |
                                  word(EGL_DMA_BUF_PLANE0_MODIFIER_LO_EXT);
    }
    return true;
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
    const drm::Fourcc* fourcc = drm::find_fourcc(image.format.stored, image.channel_bits()[3] != 0);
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
    pipe::Screen& screen = *device->screen;
    if (request.layout.modifier != pipe::PlaneLayout::implicit &&
        std::ranges::count(screen.modifiers(request.fourcc->format), request.layout.modifier) == 0)
        return fail(EGL_BAD_MATCH, "the modifier isn't supported");
    const Ref<pipe::Texture> texture = screen.import_texture(request.description, request.fd, request.layout);
    if (!texture)
        return fail(EGL_BAD_ACCESS, "the buffer, offset or pitch doesn't suit the device");
    return publish(*make_ref<Image>(
        session,
        make_ref<gl::SharedImage>(&screen, gl::surface_image(screen, texture, request.fourcc->has_alpha))));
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
    return answer_list<EGLint, EGLint>(codes, capacity, formats, count);
}

EGLBoolean query_dma_buf_modifiers(Session& session, EGLint format, EGLint capacity, EGLuint64KHR* modifiers,
                                   EGLBoolean* external_only, EGLint* count) {
    const Ref<gl::Device> device = sharing_device(session);
    if (!device)
        return EGL_FALSE;
    const drm::Fourcc* fourcc = drm::find_fourcc(format);
    if (!fourcc)
        return fail(EGL_BAD_PARAMETER, "the format isn't supported");
    if (!answer_list(device->screen->modifiers(fourcc->format), capacity, modifiers, count))
        return EGL_FALSE;
    if (external_only && capacity > 0)
        std::fill_n(external_only, *count, EGL_FALSE);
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

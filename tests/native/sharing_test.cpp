// dma-bufs and native fences, through EGL.
#include "egl/fixture.hpp"
#include "util/unique_fd.hpp"

#include <drm_fourcc.h>
#include <fcntl.h>
#include <poll.h>

#include <gbm.h>
#include <map>

namespace tepui::test {
namespace {

using Attributes = std::map<EGLAttrib, EGLAttrib>;

class Sharing : public GlTest {
protected:
    static GLuint new_texture() {
        GLuint texture = 0;
        glGenTextures(1, &texture);
        glBindTexture(GL_TEXTURE_2D, texture);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
        return texture;
    }

    // Makes the bound texture's upper half green and its lower half blue.
    static void paint_sky(int width, int height) {
        std::vector<Rgba> texels(size_t{1} * width * height, green);
        std::fill_n(texels.begin(), texels.size() / 2, blue);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    }

    Attributes attributes_of(int width, int height, int offset, int stride) const {
        return {{EGL_WIDTH, width},
                {EGL_HEIGHT, height},
                {EGL_LINUX_DRM_FOURCC_EXT, DRM_FORMAT_ABGR8888},
                {EGL_DMA_BUF_PLANE0_FD_EXT, buffer.get()},
                {EGL_DMA_BUF_PLANE0_OFFSET_EXT, offset},
                {EGL_DMA_BUF_PLANE0_PITCH_EXT, stride}};
    }

    // Paints a linear buffer from GBM, and returns what imports it again.
    Attributes export_sky(int width, int height) {
        const UniqueFd node(open("/dev/dri/renderD128", O_RDWR | O_CLOEXEC));
        gbm_device* device = gbm_create_device(node.get());
        gbm_bo* made = gbm_bo_create(device, width, height, GBM_FORMAT_ABGR8888, GBM_BO_USE_LINEAR);
        buffer = UniqueFd(gbm_bo_get_fd(made));
        Attributes attributes = attributes_of(width, height, 0, static_cast<int>(gbm_bo_get_stride(made)));
        gbm_bo_destroy(made);
        gbm_device_destroy(device);
        exported = texture_of(import(attributes));
        paint_sky(width, height);
        glFlush();
        return attributes;
    }

    static EGLImage import(const Attributes& base, Attributes changes = {}) {
        changes.insert(base.begin(), base.end());
        std::vector<EGLAttrib> list;
        for (const auto& [name, value] : changes)
            list.insert(list.end(), {name, value});
        list.push_back(EGL_NONE);
        return eglCreateImage(display(), EGL_NO_CONTEXT, EGL_LINUX_DMA_BUF_EXT, nullptr, list.data());
    }

    static GLuint texture_of(EGLImage image) {
        const GLuint texture = new_texture();
        proc<PFNGLEGLIMAGETARGETTEXTURE2DOESPROC>("glEGLImageTargetTexture2DOES")(GL_TEXTURE_2D, image);
        eglDestroyImage(display(), image);
        return texture;
    }

    // The bottom and top of the texture, as the sampler sees them.
    static std::pair<Rgba, Rgba> look_at(GLuint texture) {
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glBindTexture(GL_TEXTURE_2D, texture);
        use_fragment_shader(
            "varying mediump vec2 uv; uniform sampler2D t; void main() { gl_FragColor = texture2D(t, uv); }");
        draw_quad();
        return {pixel(size - 1, 0), pixel(size - 1, size - 1)};
    }

    static void fill(GLuint texture, Rgba color) {
        GLuint framebuffer = 0;
        glGenFramebuffers(1, &framebuffer);
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
        clear_to(color);
    }

    GLuint exported = 0;
    UniqueFd buffer;
};

TEST_F(Sharing, AnExportedTextureKeepsItsTexelsAndSeesTheImportersWork) {
    exported = new_texture();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 100, 60, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    paint_sky(100, 60);
    EGLImage image = eglCreateImage(display(), context, EGL_GL_TEXTURE_2D,
                                    const_cast<void*>(at_offset(exported)), nullptr);
    int fourcc = 0, planes = 0, fd = -1, stride = 0, offset = 0;
    EGLuint64KHR modifier = 1;
    EXPECT_TRUE(proc<PFNEGLEXPORTDMABUFIMAGEQUERYMESAPROC>("eglExportDMABUFImageQueryMESA")(
        display(), image, &fourcc, &planes, &modifier));
    EXPECT_TRUE(proc<PFNEGLEXPORTDMABUFIMAGEMESAPROC>("eglExportDMABUFImageMESA")(display(), image, &fd,
                                                                                  &stride, &offset));
    eglDestroyImage(display(), image);
    buffer = UniqueFd(fd);
    EXPECT_EQ(std::tuple(fourcc, planes, modifier),
              std::tuple(DRM_FORMAT_ABGR8888, 1, DRM_FORMAT_MOD_LINEAR));
    const GLuint imported = texture_of(import(attributes_of(100, 60, offset, stride)));
    EXPECT_EQ(look_at(imported), std::pair(blue, green));
    fill(imported, red);
    EXPECT_EQ(look_at(exported), std::pair(red, red));
}

TEST_F(Sharing, AnImportMayHaveAnOffsetAWiderPitchAndAnotherFormat) {
    const Attributes whole = export_sky(200, 8);
    const EGLAttrib pitch = whole.at(EGL_DMA_BUF_PLANE0_PITCH_EXT);
    const GLuint part = texture_of(import(whole, {{EGL_WIDTH, 8},
                                                  {EGL_HEIGHT, 4},
                                                  {EGL_DMA_BUF_PLANE0_OFFSET_EXT, 2 * pitch},
                                                  {EGL_LINUX_DRM_FOURCC_EXT, DRM_FORMAT_XRGB8888}}));
    EXPECT_EQ(look_at(part), std::pair(red, green));
    fill(part, white);
    EXPECT_EQ(look_at(part), std::pair(white, white));
    EXPECT_EQ(look_at(exported), std::pair(blue, green));
}

TEST_F(Sharing, EveryFormatCanBeImportedWithEveryModifier) {
    const Attributes big = export_sky(256, 64);
    std::vector<EGLint> formats(64);
    EGLint count = 0;
    ASSERT_TRUE(proc<PFNEGLQUERYDMABUFFORMATSEXTPROC>("eglQueryDmaBufFormatsEXT")(display(), 64,
                                                                                  formats.data(), &count));
    formats.resize(count);
    ASSERT_FALSE(formats.empty());
    for (const EGLint format : formats) {
        std::vector<EGLuint64KHR> modifiers(8);
        std::array<EGLBoolean, 8> is_yuv = {};
        ASSERT_TRUE(proc<PFNEGLQUERYDMABUFMODIFIERSEXTPROC>("eglQueryDmaBufModifiersEXT")(
            display(), format, 8, modifiers.data(), is_yuv.data(), &count));
        modifiers.resize(count);
        EXPECT_EQ(modifiers.back(), DRM_FORMAT_MOD_LINEAR);
        if (is_yuv[0])
            continue;
        for (const uint64_t modifier : modifiers) {
            // One tile is 64 KiB, with rows of 256, 512 or 1024 bytes.
            EGLImage image = EGL_NO_IMAGE;
            for (EGLAttrib pitch = 256; pitch <= 1024 && !image; pitch *= 2) {
                image = import(big, {{EGL_WIDTH, 16},
                                     {EGL_HEIGHT, 16},
                                     {EGL_LINUX_DRM_FOURCC_EXT, format},
                                     {EGL_DMA_BUF_PLANE0_PITCH_EXT, pitch},
                                     {EGL_DMA_BUF_PLANE0_MODIFIER_LO_EXT, modifier & UINT32_MAX},
                                     {EGL_DMA_BUF_PLANE0_MODIFIER_HI_EXT, modifier >> 32}});
            }
            ASSERT_TRUE(image) << std::hex << format << " " << modifier;
            const GLuint texture = texture_of(image);
            if (format == DRM_FORMAT_XRGB2101010 || format == DRM_FORMAT_XBGR2101010)
                continue; // GL can't draw to RGB10
            fill(texture, red);
            EXPECT_EQ(look_at(texture), std::pair(red, red)) << std::hex << format << " " << modifier;
        }
    }
}

TEST_F(Sharing, BadImportsAreRefused) {
    Attributes good = export_sky(64, 64);
    const UniqueFd other(open("/dev/null", O_RDONLY | O_CLOEXEC));
    EXPECT_EGL_ERROR(EGL_BAD_ACCESS, import(good, {{EGL_HEIGHT, 99}}));
    EXPECT_EGL_ERROR(EGL_BAD_ACCESS, import(good, {{EGL_DMA_BUF_PLANE0_OFFSET_EXT, -256}}));
    EXPECT_EGL_ERROR(EGL_BAD_ACCESS, import(good, {{EGL_DMA_BUF_PLANE0_PITCH_EXT, 0}}));
    EXPECT_EGL_ERROR(EGL_BAD_ACCESS, import(good, {{EGL_HEIGHT, 8}, {EGL_DMA_BUF_PLANE0_PITCH_EXT, 260}}));
    EXPECT_EGL_ERROR(EGL_BAD_ACCESS, import(good, {{EGL_DMA_BUF_PLANE0_FD_EXT, other.get()}}));
    EXPECT_EGL_ERROR(EGL_BAD_PARAMETER, import(good, {{EGL_WIDTH, 0}}));
    EXPECT_EGL_ERROR(EGL_BAD_PARAMETER, import(good, {{EGL_DMA_BUF_PLANE0_MODIFIER_LO_EXT, 0}}));
    EXPECT_EGL_ERROR(EGL_BAD_MATCH, import(good, {{EGL_LINUX_DRM_FOURCC_EXT, DRM_FORMAT_C8}}));
    EXPECT_EGL_ERROR(EGL_BAD_MATCH, import(good, {{EGL_DMA_BUF_PLANE0_MODIFIER_LO_EXT, 1},
                                                  {EGL_DMA_BUF_PLANE0_MODIFIER_HI_EXT, 1 << 24}}));
    EXPECT_EGL_ERROR(EGL_BAD_ATTRIBUTE, import(good, {{EGL_DMA_BUF_PLANE1_FD_EXT, buffer.get()}}));
    EXPECT_EGL_ERROR(EGL_BAD_ATTRIBUTE, import(good, {{EGL_SAMPLE_RANGE_HINT_EXT, 0}}));
    good.erase(EGL_WIDTH);
    EXPECT_EGL_ERROR(EGL_BAD_PARAMETER, import(good));
}

TEST_F(Sharing, ANativeFenceTravelsAsASyncFile) {
    const auto duplicate = proc<PFNEGLDUPNATIVEFENCEFDANDROIDPROC>("eglDupNativeFenceFDANDROID");
    clear_to(green);
    EGLSync made = eglCreateSync(display(), EGL_SYNC_NATIVE_FENCE_ANDROID, nullptr);
    const UniqueFd file(duplicate(display(), made));
    const EGLAttrib given[] = {EGL_SYNC_NATIVE_FENCE_FD_ANDROID, duplicate(display(), made), EGL_NONE};
    EGLSync imported = eglCreateSync(display(), EGL_SYNC_NATIVE_FENCE_ANDROID, given);
    EGLAttrib condition = 0;
    eglGetSyncAttrib(display(), imported, EGL_SYNC_CONDITION, &condition);
    EXPECT_EQ(condition, EGL_SYNC_NATIVE_FENCE_SIGNALED_ANDROID);
    EXPECT_TRUE(eglWaitSync(display(), imported, 0));
    EXPECT_EQ(pixel(), green);
    EXPECT_EQ(eglClientWaitSync(display(), imported, 0, EGL_FOREVER), EGL_CONDITION_SATISFIED);
    pollfd signaled = {file.get(), POLLIN};
    EXPECT_EQ(poll(&signaled, 1, 60'000), 1);

    EGLSync plain = eglCreateSync(display(), EGL_SYNC_FENCE, nullptr);
    for (EGLSync sync : {plain, EGL_NO_SYNC}) {
        EXPECT_EQ(duplicate(display(), sync), EGL_NO_NATIVE_FENCE_FD_ANDROID);
        EXPECT_EQ(eglGetError(), EGL_BAD_PARAMETER);
    }
    const UniqueFd other(open("/dev/null", O_RDONLY | O_CLOEXEC));
    const EGLAttrib wrong[] = {EGL_SYNC_NATIVE_FENCE_FD_ANDROID, other.get(), EGL_NONE};
    EXPECT_EGL_ERROR(EGL_BAD_ATTRIBUTE, eglCreateSync(display(), EGL_SYNC_NATIVE_FENCE_ANDROID, wrong));
    for (EGLSync sync : {made, imported, plain})
        eglDestroySync(display(), sync);
}

// Pure green in several encodings, written to the planes behind GL's back.
TEST_F(Sharing, YuvIsConvertedAtEachBinding) {
    constexpr int pitch = 256, height = 8;
    const Attributes whole = export_sky(pitch / 4, 4 * height);
    const auto fill_planes = [&](Rgba luma, Rgba chroma) {
        std::vector<Rgba> texels(size_t{pitch} * height, chroma);
        std::fill_n(texels.begin(), pitch / 4 * height, luma);
        glBindTexture(GL_TEXTURE_2D, exported);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, pitch / 4, 4 * height, GL_RGBA, GL_UNSIGNED_BYTE,
                        texels.data());
        glFinish();
    };
    struct Sample {
        Attributes attributes;
        Rgba luma, chroma;
    };
    const Attributes second = {{EGL_DMA_BUF_PLANE1_FD_EXT, buffer.get()},
                               {EGL_DMA_BUF_PLANE1_OFFSET_EXT, pitch * height},
                               {EGL_DMA_BUF_PLANE1_PITCH_EXT, pitch}};
    use_fragment_shader("#extension GL_OES_EGL_image_external : require\nuniform samplerExternalOES t; void "
                        "main() { gl_FragColor = texture2D(t, vec2(0.5)); }");
    for (auto [attributes, luma, chroma] :
         {Sample{{{EGL_LINUX_DRM_FOURCC_EXT, DRM_FORMAT_NV12}}, {145, 145, 145, 145}, {54, 34, 54, 34}},
          Sample{{{EGL_LINUX_DRM_FOURCC_EXT, DRM_FORMAT_NV21},
                  {EGL_YUV_COLOR_SPACE_HINT_EXT, EGL_ITU_REC709_EXT}},
                 {173, 173, 173, 173},
                 {26, 42, 26, 42}},
          Sample{{{EGL_LINUX_DRM_FOURCC_EXT, DRM_FORMAT_P010}}, {128, 144, 128, 144}, {192, 53, 64, 34}},
          Sample{{{EGL_LINUX_DRM_FOURCC_EXT, DRM_FORMAT_YUYV},
                  {EGL_SAMPLE_RANGE_HINT_EXT, EGL_YUV_FULL_RANGE_EXT}},
                 {150, 44, 150, 21}}}) {
        attributes.insert({{EGL_WIDTH, 16}, {EGL_HEIGHT, height}});
        if (attributes[EGL_LINUX_DRM_FOURCC_EXT] != DRM_FORMAT_YUYV)
            attributes.insert(second.begin(), second.end());
        fill_planes({0, 128, 0, 128}, {128, 128, 128, 128});
        EGLImage image = import(whole, attributes);
        const auto target = proc<PFNGLEGLIMAGETARGETTEXTURE2DOESPROC>("glEGLImageTargetTexture2DOES");
        EXPECT_GL_ERROR(GL_INVALID_OPERATION, target(GL_TEXTURE_2D, image));
        glBindTexture(GL_TEXTURE_EXTERNAL_OES, 100);
        target(GL_TEXTURE_EXTERNAL_OES, image);
        eglDestroyImage(display(), image);
        fill_planes(luma, chroma);
        glBindTexture(GL_TEXTURE_EXTERNAL_OES, 100);
        draw_quad();
        EXPECT_EQ(pixel(), green) << attributes[EGL_LINUX_DRM_FOURCC_EXT];
    }
}

} // namespace
} // namespace tepui::test

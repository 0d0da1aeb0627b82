// dma-bufs and native fences, through EGL.
#include "egl/fixture.hpp"
#include "util/unique_fd.hpp"

#include <drm_fourcc.h>
#include <fcntl.h>
#include <poll.h>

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

    // Shares a texture whose upper half is green and lower half blue, and returns what imports it again.
    Attributes export_sky(int width, int height) {
        exported = new_texture();
        std::vector<Rgba> texels(size_t{1} * width * height, green);
        std::fill_n(texels.begin(), texels.size() / 2, blue);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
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
        return {{EGL_WIDTH, width},
                {EGL_HEIGHT, height},
                {EGL_LINUX_DRM_FOURCC_EXT, fourcc},
                {EGL_DMA_BUF_PLANE0_FD_EXT, fd},
                {EGL_DMA_BUF_PLANE0_OFFSET_EXT, offset},
                {EGL_DMA_BUF_PLANE0_PITCH_EXT, stride}};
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
    const GLuint imported = texture_of(import(export_sky(100, 60)));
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
        ASSERT_TRUE(proc<PFNEGLQUERYDMABUFMODIFIERSEXTPROC>("eglQueryDmaBufModifiersEXT")(
            display(), format, 8, modifiers.data(), nullptr, &count));
        modifiers.resize(count);
        EXPECT_EQ(modifiers.back(), DRM_FORMAT_MOD_LINEAR);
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
    EXPECT_EGL_ERROR(EGL_BAD_MATCH, import(good, {{EGL_LINUX_DRM_FOURCC_EXT, DRM_FORMAT_NV12}}));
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

} // namespace
} // namespace tepui::test

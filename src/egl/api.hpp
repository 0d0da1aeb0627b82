// EGL's functions. The thunks in vendor.cpp have turned handles into the objects that they name: a Session
// stands for an initialised display, and a pointer may be null. `Word` is EGLint or EGLAttrib.
#pragma once

#include "egl/context.hpp"
#include "gl/texture/sibling.hpp"

namespace tepui::egl {

class Sync final : public Object {
public:
    static constexpr EGLenum object_type = EGL_OBJECT_SYNC_KHR;
    static constexpr EGLint bad_handle = EGL_BAD_PARAMETER;

    Sync(Context& context, Ref<pipe::Fence> given, EGLenum sync_type, EGLenum sync_condition)
        : Object(object_type, *context.session), device(context.device), fence(std::move(given)),
          kind(sync_type), condition(sync_condition) {}

    const Ref<gl::Device> device;
    const Ref<pipe::Fence> fence;
    const EGLenum kind;
    const EGLenum condition;
};

class Image final : public Object {
public:
    static constexpr EGLenum object_type = EGL_OBJECT_IMAGE_KHR;
    static constexpr EGLint bad_handle = EGL_BAD_PARAMETER;

    Image(Session& owner, Ref<gl::SharedImage> exported)
        : Object(object_type, owner), shared(std::move(exported)) {}

    const Ref<gl::SharedImage> shared;
};

// vendor.cpp
// libglvnd's __egl_Main.
void* vendor_entry();

// debug.cpp
EGLint debug_message_control(EGLDEBUGPROCKHR callback, const EGLAttrib* list);
EGLBoolean query_debug(EGLint attribute, EGLAttrib* value);
EGLint label_object(EGLDisplay display, EGLenum type, EGLObjectKHR handle, EGLLabelKHR label);

// device.cpp
pipe::Device* find_device(EGLDeviceEXT handle);
EGLBoolean query_devices(EGLint capacity, EGLDeviceEXT* devices, EGLint* count);
EGLBoolean query_device_attrib(EGLDeviceEXT handle, EGLint attribute, EGLAttrib* value);
const char* query_device_string(EGLDeviceEXT handle, EGLint name);

// display.cpp
extern const char* const platform_extensions;
EGLDisplay get_platform_display(EGLenum platform, void* native, const EGLAttrib* list);
EGLBoolean initialize(Display& display, EGLint* major, EGLint* minor);
EGLBoolean terminate(Display& display);
const char* query_string(EGLDisplay handle, EGLint name);
EGLBoolean query_display_attrib(Session& session, EGLint attribute, EGLAttrib* value);

// config.cpp
EGLBoolean get_configs(Session& session, EGLConfig* configs, EGLint capacity, EGLint* count);
EGLBoolean choose_config(Session& session, const EGLint* list, EGLConfig* configs, EGLint capacity,
                         EGLint* count);
EGLBoolean get_config_attrib(Session& session, const Config& config, EGLint attribute, EGLint* value);

// context.cpp
EGLContext create_context(Session& session, const Config* config, Context* share, const EGLint* list,
                          EGLenum bound_api);
EGLBoolean query_context(Session& session, Context& context, EGLint attribute, EGLint* value);
EGLBoolean make_current(Session& session, Context& context, Surface* draw, Surface* read);
EGLBoolean release_current();
EGLBoolean wait_client();
EGLBoolean wait_native(EGLint engine);

// surface_creation.cpp
EGLSurface create_window_surface(Session& session, const Config& config, uintptr_t window,
                                 const std::vector<Attribute>& list);
EGLSurface create_pbuffer_surface(Session& session, const Config& config, const EGLint* list);
EGLSurface create_pixmap_surface(Session& session, const Config& config, void* pixmap, const void* list);
EGLSurface create_pbuffer_from_client_buffer(Session& session, EGLenum type, EGLClientBuffer buffer,
                                             const Config& config, const EGLint* list);
// Lets the native window of a surface that is being destroyed have another.
void forget_window(const Surface& surface);

// surface_calls.cpp
EGLBoolean query_surface(Session& session, Surface& surface, EGLint attribute, EGLint* value);
EGLBoolean surface_attrib(Session& session, Surface& surface, EGLint attribute, EGLint value);
EGLBoolean swap_interval(Session& session, EGLint interval);
EGLBoolean swap_buffers(Session& session, Surface& surface, const EGLint* rects, EGLint count);
EGLBoolean copy_buffers(Session& session, Surface& surface, uintptr_t pixmap);
EGLBoolean bind_tex_image(Session& session, Surface& surface, EGLint buffer);
EGLBoolean release_tex_image(Session& session, Surface& surface, EGLint buffer);

// sync.cpp
template <class Word>
EGLSync create_sync(Session& session, EGLenum type, const Word* list);
template <class Word>
EGLBoolean get_sync_attrib(Session& session, Sync& sync, EGLint attribute, Word* value);
EGLint client_wait_sync(Session& session, Sync& sync, EGLint flags, EGLTime timeout);
EGLBoolean wait_sync(Session& session, Sync& sync, EGLint flags);
EGLint dup_native_fence(Session& session, Sync& sync);

// image.cpp
template <class Word>
EGLImage create_image(Session& session, Context* context, EGLenum target, EGLClientBuffer buffer,
                      const Word* list);
Ref<gl::SharedImage> find_shared_image(void* handle);

// dma_buf.cpp
EGLImage import_dma_buf(Session& session, const std::vector<Attribute>& list);
EGLImage import_gbm_buffer(Session& session, void* buffer);
EGLBoolean query_dma_buf_formats(Session& session, EGLint capacity, EGLint* formats, EGLint* count);
EGLBoolean query_dma_buf_modifiers(Session& session, EGLint format, EGLint capacity, EGLuint64KHR* modifiers,
                                   EGLBoolean* external_only, EGLint* count);
EGLBoolean query_dma_buf_export(Session& session, Image& image, int* fourcc, int* planes,
                                EGLuint64KHR* modifier);
EGLBoolean export_dma_buf(Session& session, Image& image, int* fd, EGLint* stride, EGLint* offset);

} // namespace tepui::egl

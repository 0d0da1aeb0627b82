// The vendor that libglvnd's GLX sees. It has checked contexts and configs before it calls.
#include "glx/vendor.hpp"

#include "glx/api.hpp"

#include <glvnd/libglxabi.h>

namespace tepui::glx {
namespace {

const __GLXapiExports* glvnd = nullptr;

template <auto function>
struct Function;

template <class Result, class... Arguments, Result (*function)(Arguments...)>
struct Function<function> {
    static Result call(Arguments... arguments) {
        try {
            return function(arguments...);
        } catch (const std::bad_alloc&) {
            return Result();
        }
    }

    // Programs call this one, whichever vendor they have.
    static Result dispatch(Arguments... arguments) {
        __GLXvendorInfo* vendor = vendor_for(arguments...);
        const auto target = vendor ? glvnd->fetchDispatchEntry(vendor, index) : nullptr;
        return target ? reinterpret_cast<Result (*)(Arguments...)>(target)(arguments...) : Result();
    }

    static __GLXvendorInfo* vendor_for(auto... /*others*/) { return glvnd->getCurrentDynDispatch(); }
    static __GLXvendorInfo* vendor_for(::Display* display, int screen, auto... /*others*/) {
        return glvnd->getDynDispatch(display, screen);
    }
    static __GLXvendorInfo* vendor_for(::Display* display, XID drawable, int /*value*/) {
        return glvnd->vendorFromDrawable(display, drawable);
    }

    static inline int index = -1;
};

struct Row {
    std::string_view name;
    void* call;
    void* dispatch = nullptr;
    int* dispatch_index = nullptr;
};

template <auto function>
Row core(std::string_view name) noexcept {
    return {name, reinterpret_cast<void*>(Function<function>::call)};
}

template <auto function>
Row extension(std::string_view name) noexcept {
    using F = Function<function>;
    return {name, reinterpret_cast<void*>(F::call), reinterpret_cast<void*>(F::dispatch), &F::index};
}

const Row functions[] = {
    core<choose_configs>("glXChooseFBConfig"),
    core<choose_visual>("glXChooseVisual"),
    core<copy_context>("glXCopyContext"),
    core<create_context>("glXCreateContext"),
    core<create_context_with_attributes>("glXCreateContextAttribsARB"),
    core<create_visual_pixmap>("glXCreateGLXPixmap"),
    core<create_new_context>("glXCreateNewContext"),
    core<create_pbuffer>("glXCreatePbuffer"),
    core<create_pixmap>("glXCreatePixmap"),
    core<create_window>("glXCreateWindow"),
    core<destroy_context>("glXDestroyContext"),
    core<destroy_pixmap>("glXDestroyGLXPixmap"),
    core<destroy_pbuffer>("glXDestroyPbuffer"),
    core<destroy_pixmap>("glXDestroyPixmap"),
    core<destroy_window>("glXDestroyWindow"),
    core<get_client_string>("glXGetClientString"),
    core<get_config>("glXGetConfig"),
    core<get_config_attribute>("glXGetFBConfigAttrib"),
    core<get_configs>("glXGetFBConfigs"),
    core<get_selected_event>("glXGetSelectedEvent"),
    core<visual_of_config>("glXGetVisualFromFBConfig"),
    core<is_direct>("glXIsDirect"),
    core<make_context_current>("glXMakeContextCurrent"),
    core<make_current>("glXMakeCurrent"),
    core<query_context>("glXQueryContext"),
    core<query_drawable>("glXQueryDrawable"),
    core<query_extensions_string>("glXQueryExtensionsString"),
    core<query_server_string>("glXQueryServerString"),
    core<select_event>("glXSelectEvent"),
    core<swap_buffers>("glXSwapBuffers"),
    core<use_x_font>("glXUseXFont"),
    core<wait_gl>("glXWaitGL"),
    core<wait_x>("glXWaitX"),
    extension<get_current_swap_interval>("glXGetSwapIntervalMESA"),
    extension<query_current_renderer_integer>("glXQueryCurrentRendererIntegerMESA"),
    extension<query_current_renderer_string>("glXQueryCurrentRendererStringMESA"),
    extension<query_renderer_integer>("glXQueryRendererIntegerMESA"),
    extension<query_renderer_string>("glXQueryRendererStringMESA"),
    extension<set_swap_interval>("glXSwapIntervalEXT"),
    extension<set_current_swap_interval>("glXSwapIntervalMESA"),
    extension<set_positive_swap_interval>("glXSwapIntervalSGI"),
};

// All null for a function that Tepui lacks.
Row find_function(const GLubyte* name) {
    const Row* found = std::ranges::find(functions, reinterpret_cast<const char*>(name), &Row::name);
    return found != std::end(functions) ? *found : Row{};
}

bool supports_screen(::Display* display, int screen) {
    return find_screen(display, screen) != nullptr;
}

Bool start_vendor(uint32_t version, const __GLXapiExports* exports, __GLXvendorInfo* /*vendor*/,
                  __GLXapiImports* imports) {
    if (GLX_VENDOR_ABI_GET_MAJOR_VERSION(version) != GLX_VENDOR_ABI_MAJOR_VERSION)
        return False;
    glvnd = exports;
    imports->isScreenSupported = [](::Display* display, int screen) -> Bool {
        return Function<supports_screen>::call(display, screen);
    };
    imports->getProcAddress = [](const GLubyte* name) {
        void* own = find_function(name).call;
        return own ? own : reinterpret_cast<void*>(gl::get_proc_address(reinterpret_cast<const char*>(name)));
    };
    imports->getDispatchAddress = [](const GLubyte* name) { return find_function(name).dispatch; };
    imports->setDispatchIndex = [](const GLubyte* name, int index) {
        if (int* slot = find_function(name).dispatch_index)
            *slot = index;
    };
    return True;
}

} // namespace

void* vendor_entry() {
    return reinterpret_cast<void*>(start_vendor);
}

} // namespace tepui::glx

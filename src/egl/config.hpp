// A framebuffer configuration. Its handle is its id, which is its place in the display's list, from 1.
#pragma once

#include "egl/thread.hpp"
#include "gl/frontend.hpp"
#include "wsi/window_system.hpp"

namespace tepui::egl {

struct Config {
    EGLint id = 0;
    EGLint red_size = 0, green_size = 0, blue_size = 0, alpha_size = 0, buffer_size = 0;
    EGLint depth_size = 0, stencil_size = 0;
    EGLint sample_buffers = 0, samples = 0;
    EGLint surface_type = EGL_PBUFFER_BIT;
    EGLint renderable_type = 0;
    EGLint binds_rgb = EGL_FALSE, binds_rgba = EGL_FALSE;
    EGLint max_size = 0, max_pixels = 0;
    EGLint visual_id = 0, visual_type = EGL_NONE;

    pipe::Format color = pipe::Format::none; // of a linear pbuffer
    pipe::Format depth_stencil = pipe::Format::none;

    bool allows_srgb() const { return red_size == 8; }
    // Whether a context of one can draw to a surface of the other.
    bool is_compatible(const Config& other) const {
        return buffer_size == other.buffer_size && depth_size == other.depth_size &&
               stencil_size == other.stencil_size && samples == other.samples;
    }
};

// `connection` is null on platforms without windows.
std::vector<Config> make_configs(const gl::Device& device, const wsi::Connection* connection);

} // namespace tepui::egl

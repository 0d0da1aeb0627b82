#pragma once
// What EGL sees of Tepui's backend for libgbm. Buffers pass between the two as dma-bufs.

#include "wsi/window_system.hpp"

#include <string>

namespace tepui::wsi {

// For gbmint_get_backend to return.
void* gbm_backend_entry();

// The GPU of a gbm_device. Empty if the device is another backend's.
std::string gbm_render_node(void* device);
Ref<Connection> connect_gbm();

struct GbmImage {
    uint32_t fourcc, width, height;
    int fd; // lasts as long as the buffer
    pipe::PlaneLayout layout;
};

// Empty if the gbm_bo is another backend's.
std::optional<GbmImage> gbm_image(void* buffer);

} // namespace tepui::wsi

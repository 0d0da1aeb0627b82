// Weak references, so that the library links while a topic lacks one of its hooks.
#include "gl/hooks.hpp"

namespace tepui::gl {

[[gnu::weak]] void init_textures(Context&) {}
[[gnu::weak]] void init_framebuffers(Context&) {}
[[gnu::weak]] void release_programs(Context&) {}
[[gnu::weak]] bool derive_framebuffer(Context&) {
    return false;
}
[[gnu::weak]] bool derive_program(Context&, Work) {
    return false;
}
[[gnu::weak]] void derive_state_uniforms(Context&) {}
[[gnu::weak]] bool derive_textures(Context&) {
    return true;
}
[[gnu::weak]] void derive_images(Context&) {}
[[gnu::weak]] FeedbackLayout feedback_layout(Context&) {
    return {};
}
[[gnu::weak]] bool get_framebuffer_state(Context&, GLenum, StateWriter&) {
    return false;
}
[[gnu::weak]] bool get_pixel_state(Context&, GLenum, StateWriter&) {
    return false;
}
[[gnu::weak]] bool get_program_state(Context&, GLenum, StateWriter&) {
    return false;
}
[[gnu::weak]] bool get_texture_state(Context&, GLenum, StateWriter&) {
    return false;
}
[[gnu::weak]] bool get_indexed_image_state(Context&, GLenum, GLuint, StateWriter&) {
    return false;
}
[[gnu::weak]] Object* find_program_object(Context&, GLenum, GLuint) {
    return nullptr;
}
[[gnu::weak]] Object* find_image_object(Context&, GLenum, GLuint) {
    return nullptr;
}

} // namespace tepui::gl

// What the core asks of the topics.
#pragma once

#include "gl/draw/derived.hpp"
#include "gl/object.hpp"
#include "gl/state/writer.hpp"

namespace tepui::gl {

class Device;

// Called once the context is otherwise complete.
void init_textures(Context& ctx);
void init_framebuffers(Context& ctx);
// Called when the context first has a drawable.
void choose_default_buffers(Context& ctx);
// Called before the context goes away.
void release_programs(Context& ctx);

// Each derive_ function fills its part of Context::pipe_state when its group is dirty; the core marks the
// pipe's groups. False means that the draw must not happen, with an error raised if GL names one.

// Fills pipe_state.framebuffer and Context::target.
bool derive_framebuffer(Context& ctx);
// Fills pipe_state.program, pipe_state.constants and Context::shaders.
bool derive_program(Context& ctx, Work work);
// Writes GL's state to the constants. Follows each derive_program.
void derive_state_uniforms(Context& ctx);
// Only the part that follows the model-view matrix.
void derive_modelview(Context& ctx);
bool derive_textures(Context& ctx);
void derive_images(Context& ctx);

FeedbackLayout feedback_layout(Context& ctx);

// Each get_ function answers the glGet* queries of its topic, and returns false for others.
// The caller has checked that the context knows `pname`.
bool get_blend_state(Context& ctx, GLenum pname, StateWriter& out);
bool get_buffer_state(Context& ctx, GLenum pname, StateWriter& out);
bool get_debug_state(Context& ctx, GLenum pname, StateWriter& out);
bool get_capability_state(Context& ctx, GLenum pname, StateWriter& out);
bool get_depth_stencil_state(Context& ctx, GLenum pname, StateWriter& out);
bool get_raster_state(Context& ctx, GLenum pname, StateWriter& out);
bool get_framebuffer_state(Context& ctx, GLenum pname, StateWriter& out);
bool get_limit(Context& ctx, GLenum pname, StateWriter& out);
bool get_pixel_state(Context& ctx, GLenum pname, StateWriter& out);
bool get_program_state(Context& ctx, GLenum pname, StateWriter& out);
bool get_texture_state(Context& ctx, GLenum pname, StateWriter& out);

// Likewise for glGet*i_v. A known `pname` with a bad index raises the error and returns true.
bool get_indexed_blend_state(Context& ctx, GLenum pname, GLuint index, StateWriter& out);
bool get_indexed_buffer_state(Context& ctx, GLenum pname, GLuint index, StateWriter& out);
bool get_indexed_image_state(Context& ctx, GLenum pname, GLuint index, StateWriter& out);
bool get_indexed_limit(Context& ctx, GLenum pname, GLuint index, StateWriter& out);
bool get_indexed_vertex_state(Context& ctx, GLenum pname, GLuint index, StateWriter& out);

// For labels. `identifier` is GL_SHADER, GL_PROGRAM or GL_PROGRAM_PIPELINE. Null if there is no such object.
Object* find_program_object(Context& ctx, GLenum identifier, GLuint name);
// Likewise for GL_TEXTURE, GL_SAMPLER, GL_RENDERBUFFER and GL_FRAMEBUFFER.
Object* find_image_object(Context& ctx, GLenum identifier, GLuint name);

} // namespace tepui::gl

// Making textures and framebuffers, and looking at what they hold.
#pragma once

#include "gl/fixture.hpp"

#include <array>

namespace tepui::test {

inline constexpr Rgba yellow = {255, 255, 0, 255};

// Bound, with nearest filtering and no mipmaps.
GLuint make_texture(GLenum target = GL_TEXTURE_2D);
// Defines a square RGBA image of one colour.
void fill_level(GLint level, GLsizei side, Rgba color, GLenum target = GL_TEXTURE_2D);
// Red and green in the first row, blue and white in the second.
GLuint make_quadrant_texture();

// Bound, and empty.
GLuint make_framebuffer();
// Attached to the bound framebuffer, and left bound.
GLuint attach_renderbuffer(GLenum attachment, GLenum format, GLsizei samples = 0,
                           GLsizei side = GlTest::size);
void attach_texture(GLuint texture, GLint level = 0, GLenum attachment = GL_COLOR_ATTACHMENT0);
GLenum framebuffer_status();
void clear_to(Rgba color);

// Draws a GLSL ES expression of `tex` and `uv` over the viewport, and returns the first pixel.
Rgba evaluate(const std::string& sampler_type, const std::string& expression,
              const std::string& header = "#version 300 es");
// The bound 2D texture, stretched over the viewport.
Rgba draw_texture();
// The corner pixels of the read framebuffer, in the order of make_quadrant_texture().
std::array<Rgba, 4> corner_pixels();

} // namespace tepui::test

// Evaluators: Bézier curves and patches, whose points are given as vertices.
#pragma once

#include "gl/types.hpp"

namespace tepui::gl {

// The nine maps of one dimension, and then those of two. Nothing for another token.
std::optional<unsigned> map_index(GLenum target);
// How many numbers glMap reads. Zero if its arguments are bad.
int64_t map_extent(GLenum target, GLint ustride, GLint uorder, GLint vstride, GLint vorder);

} // namespace tepui::gl

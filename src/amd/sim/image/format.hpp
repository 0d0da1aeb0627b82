// The formats of image and buffer descriptors, and of colour buffers.
#pragma once

#include "sim/sampler/texture.hpp"

namespace tepui::amd::sim {

// By the FORMAT field of a descriptor or of a typed buffer instruction. Null for the invalid format, and for
// those that the model lacks.
const tepui::sim::TexelFormat* texel_format(unsigned format);

// By the FORMAT and NUMBER_TYPE fields of a colour buffer. It has no channels if the pair is invalid.
tepui::sim::Codec color_buffer_codec(unsigned format, unsigned number_type);

} // namespace tepui::amd::sim

// One loop for each common change of a word, which is a number or a small texel.
#pragma once

#include "format/transcode.hpp"

namespace tepui::format {

// Null if there is none for the step, between words of these sizes.
WordLoop find_word_loop(const Transcoder::Step& step, unsigned out_bytes, unsigned in_bytes);
// Null if there is none for these whole texels.
WordLoop find_texel_loop(const Description& to, const Description& from);

} // namespace tepui::format

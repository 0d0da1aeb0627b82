// One loop for each common change of a number that fills a word.
#pragma once

#include "format/transcode.hpp"

namespace tepui::format {

// Null if there is none for the step, between words of these sizes.
WordLoop find_word_loop(const Transcoder::Step& step, unsigned out_bytes, unsigned in_bytes);
// Null unless one has its stencil above its depth, and the other below.
WordLoop find_rotation(const Description& to, const Description& from);

} // namespace tepui::format

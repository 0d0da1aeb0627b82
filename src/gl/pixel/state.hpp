#pragma once

namespace tepui::gl {

struct PixelState {};

} // namespace tepui::gl

#pragma once

namespace tepui::gl {

struct TextureState {};

} // namespace tepui::gl

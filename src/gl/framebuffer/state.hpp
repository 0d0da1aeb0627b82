#pragma once

namespace tepui::gl {

struct FramebufferState {};

} // namespace tepui::gl

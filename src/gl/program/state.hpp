#pragma once

namespace tepui::gl {

struct ProgramState {};

} // namespace tepui::gl

// GL's own types and tokens, and the small types that entry points share.
#pragma once

#define GL_GLES_PROTOTYPES 0
#include <GLES3/gl32.h>

#include <GLES2/gl2ext.h>

#include <concepts>
#include <cstdint>
#include <optional>

namespace tepui::gl {

class Context;
class Object;

// A token that has been checked; all of those fit.
using GLenum16 = uint16_t;

// What the name of a glUniform* or glVertexAttrib* function says about its values.
struct ValueShape {
    GLenum16 type;   // GL_FLOAT, GL_INT or GL_UNSIGNED_INT
    uint8_t columns; // 1 for scalars and vectors
    uint8_t rows;
    bool transpose;
};

// The result of a check that has raised an error: false, null or nothing, whichever the caller returns.
struct Failure {
    template <std::same_as<bool> Bool>
    operator Bool() const {
        return false;
    }
    template <class T>
    operator T*() const {
        return nullptr;
    }
    template <class T>
    operator std::optional<T>() const {
        return std::nullopt;
    }
};

} // namespace tepui::gl

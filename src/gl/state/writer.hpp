// Writes the answer to a glGet* query, converted to the type that the program asked for.
#pragma once

#include <type_traits>

#include "gl/types.hpp"

namespace tepui::gl {

// Each way of writing returns true, so that a query can be `case GL_X: return out(x, y);`.
class StateWriter {
public:
    explicit StateWriter(GLboolean* out) : out_(out), type_(Type::boolean) {}
    explicit StateWriter(GLint* out) : out_(out), type_(Type::int32) {}
    explicit StateWriter(GLuint* out) : out_(out), type_(Type::uint32) {}
    explicit StateWriter(GLint64* out) : out_(out), type_(Type::int64) {}
    explicit StateWriter(GLfloat* out) : out_(out), type_(Type::real) {}
    explicit StateWriter(GLdouble* out) : out_(out), type_(Type::wide_real) {}

    int value_bytes() const {
        return type_ == Type::boolean ? 1 : type_ == Type::int64 || type_ == Type::wide_real ? 8 : 4;
    }

    // Takes booleans, integers and floats.
    template <class... Values>
    bool operator()(Values... values) {
        (put(static_cast<std::conditional_t<std::is_floating_point_v<Values>, double, int64_t>>(values)),
         ...);
        return true;
    }

    // For colours and depths, of which an integer query maps [-1, 1] onto the whole of GLint.
    template <class Floats>
    bool normalized(const Floats& values) {
        for (const float value : values)
            put_normalized(value);
        return true;
    }

    template <class Values>
    bool all(const Values& values) {
        for (const auto value : values)
            (*this)(value);
        return true;
    }

    // The name of an object; zero for null.
    bool name(const Object* object);

private:
    enum class Type : uint8_t { boolean, int32, uint32, int64, real, wide_real };

    void put(int64_t value) {
        if (type_ != Type::int32 || !out_ || value != static_cast<GLint>(value))
            return put_converted(value);
        *static_cast<GLint*>(out_) = static_cast<GLint>(value);
        out_ = static_cast<GLint*>(out_) + 1;
    }
    void put_converted(int64_t value);
    void put(double value);
    void put_normalized(float value);
    template <class T>
    void store(T value);

    void* out_;
    Type type_;
};

} // namespace tepui::gl

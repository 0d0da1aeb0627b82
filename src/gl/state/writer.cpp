// GL's rules for converting state between types.
#include "gl/state/writer.hpp"

#include <algorithm>
#include <cmath>

#include "gl/object.hpp"

namespace tepui::gl {

template <class T>
void StateWriter::store(T value) {
    if (out_) {
        *static_cast<T*>(out_) = value;
        out_ = static_cast<T*>(out_) + 1;
    }
}

void StateWriter::put_converted(int64_t value) {
    switch (type_) {
    case Type::boolean: return store<GLboolean>(value != 0);
    case Type::int32: return store(static_cast<GLint>(std::clamp<int64_t>(value, INT32_MIN, INT32_MAX)));
    case Type::uint32: return store(static_cast<GLuint>(std::clamp<int64_t>(value, 0, UINT32_MAX)));
    case Type::int64: return store<GLint64>(value);
    case Type::real: return store(static_cast<GLfloat>(value));
    case Type::wide_real: return store(static_cast<GLdouble>(value));
    }
}

void StateWriter::put(double value) {
    if (type_ == Type::real)
        store(static_cast<GLfloat>(value));
    else if (type_ == Type::wide_real)
        store(value);
    else if (type_ == Type::boolean)
        store<GLboolean>(value != 0);
    else
        put(std::isnan(value) ? 0 : static_cast<int64_t>(std::round(std::clamp(value, -0x1p62, 0x1p62))));
}

void StateWriter::put_normalized(float value) {
    const bool is_integer = type_ < Type::real && type_ != Type::boolean;
    put(is_integer ? std::clamp<double>(value, -1, 1) * INT32_MAX : value);
}

bool StateWriter::name(const Object* object) {
    return (*this)(object ? object->name : 0);
}

} // namespace tepui::gl

// Four-by-four matrices.
#pragma once

#include "gl/types.hpp"
#include "util/lanes.hpp"

namespace tepui::gl {

inline Vec4 operator*(const Vec4& vector, float scale) {
    return {vector[0] * scale, vector[1] * scale, vector[2] * scale, vector[3] * scale};
}

inline Vec4 operator*(const Vec4& a, const Vec4& b) {
    return {a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]};
}

inline Vec4 operator+(const Vec4& a, const Vec4& b) {
    return {a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]};
}

inline float dot(const Vec4& a, const Vec4& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

// These two see x, y and z, and give a w of zero.
inline Vec4 cross(const Vec4& a, const Vec4& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0], 0};
}
Vec4 unit_vector(Vec4 vector);

struct Matrix {
    std::array<Vec4, 4> columns = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

    template <class Number>
    static Matrix from(const Number* values) {
        Matrix matrix;
        for (unsigned i = 0; i < 16; ++i)
            matrix.columns[i / 4][i % 4] = static_cast<float>(values[i]);
        return matrix;
    }

    bool operator==(const Matrix&) const = default;

    Vec4 operator*(const Vec4& vector) const {
        const auto term = [&](size_t i) { return std::bit_cast<Lanes<float, 4>>(columns[i]) * vector[i]; };
        return std::bit_cast<Vec4>(term(0) + term(1) + term(2) + term(3));
    }
    Matrix operator*(const Matrix& right) const {
        return {{*this * right.columns[0], *this * right.columns[1], *this * right.columns[2],
                 *this * right.columns[3]}};
    }

    Matrix transposed() const;
    // The identity, if there is none.
    Matrix inverse() const;
    // The plane that points lie in after this transformation, if they lay in `plane` before.
    Vec4 move_plane(const Vec4& plane) const { return inverse().transposed() * plane; }
};

} // namespace tepui::gl

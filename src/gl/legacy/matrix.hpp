// Four-by-four matrices.
#pragma once

#include "gl/types.hpp"
#include "util/lanes.hpp"

#include <cmath>

namespace tepui::gl {

inline Lanes<float, 4> lanes_of(const Vec4& vector) {
    return std::bit_cast<Lanes<float, 4>>(vector);
}

inline Vec4 operator*(const Vec4& vector, float scale) {
    return std::bit_cast<Vec4>(lanes_of(vector) * scale);
}

inline Vec4 operator*(const Vec4& a, const Vec4& b) {
    return std::bit_cast<Vec4>(lanes_of(a) * lanes_of(b));
}

inline Vec4 operator+(const Vec4& a, const Vec4& b) {
    return std::bit_cast<Vec4>(lanes_of(a) + lanes_of(b));
}

inline float dot(const Vec4& a, const Vec4& b) {
    const Vec4 products = a * b;
    return products[0] + products[1] + products[2] + products[3];
}

// These two see x, y and z, and give a w of zero.
inline Vec4 cross(const Vec4& a, const Vec4& b) {
    const auto rotated = [](Lanes<float, 4> v) { return __builtin_shufflevector(v, v, 1, 2, 0, 3); };
    const Lanes<float, 4> turned = lanes_of(a) * rotated(lanes_of(b)) - rotated(lanes_of(a)) * lanes_of(b);
    return std::bit_cast<Vec4>(__builtin_shufflevector(turned, Lanes<float, 4>{}, 1, 2, 0, 4));
}

inline Vec4 unit_vector(const Vec4& vector) {
    const auto xyz =
        std::bit_cast<Vec4>(__builtin_shufflevector(lanes_of(vector), Lanes<float, 4>{}, 0, 1, 2, 4));
    const float length = std::sqrt(dot(xyz, xyz));
    return length > 0 ? xyz * (1 / length) : xyz;
}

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
        const auto term = [&](size_t i) { return lanes_of(columns[i]) * vector[i]; };
        return std::bit_cast<Vec4>(term(0) + term(1) + term(2) + term(3));
    }
    Matrix operator*(const Matrix& right) const {
        return {{*this * right.columns[0], *this * right.columns[1], *this * right.columns[2],
                 *this * right.columns[3]}};
    }

    Matrix transposed() const;
    // The inverse transpose of the upper left three by three.
    std::array<Vec4, 3> for_normals() const {
        const auto& [x, y, z, place] = columns;
        const float determinant = dot(cross(x, y), z), scale = determinant != 0 ? 1 / determinant : 1;
        return {cross(y, z) * scale, cross(z, x) * scale, cross(x, y) * scale};
    }
    // For GL_RESCALE_NORMAL.
    float normal_scale() const;
    // The identity, if there is none.
    Matrix inverse() const;
    // The plane that points lie in after this transformation, if they lay in `plane` before.
    Vec4 move_plane(const Vec4& plane) const { return inverse().transposed() * plane; }
};

} // namespace tepui::gl

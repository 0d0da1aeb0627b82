#include "gl/legacy/matrix.hpp"

#include <cmath>

namespace tepui::gl {

float Matrix::normal_scale() const {
    const Vec4 row = for_normals()[2];
    return dot(row, row) > 0 ? 1 / std::sqrt(dot(row, row)) : 1;
}

Matrix Matrix::transposed() const {
    Matrix result;
    for (unsigned i = 0; i < 16; ++i)
        result.columns[i / 4][i % 4] = columns[i % 4][i / 4];
    return result;
}

// By cofactors, which pairs of columns share as cross products.
Matrix Matrix::inverse() const {
    const auto upper = [&](unsigned column) { return columns[column] * Vec4{1, 1, 1, 0}; };
    const Vec4 a = upper(0), b = upper(1), c = upper(2), d = upper(3);
    const float x = columns[0][3], y = columns[1][3], z = columns[2][3], w = columns[3][3];
    const Vec4 s = cross(a, b), t = cross(c, d), u = a * y + b * -x, v = c * w + d * -z;
    const float determinant = dot(s, v) + dot(t, u);
    if (determinant == 0)
        return {};
    const auto row = [&](Vec4 start, float last) {
        start[3] = last;
        return start * (1 / determinant);
    };
    return Matrix{{row(cross(b, v) + t * y, -dot(b, t)), row(cross(v, a) + t * -x, dot(a, t)),
                   row(cross(d, u) + s * w, -dot(d, s)), row(cross(u, c) + s * -z, dot(c, s))}}
        .transposed();
}

} // namespace tepui::gl

#include "gallium/drivers/panfrost/tiling.hpp"

#include "util/bits.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace tepui::panfrost {
namespace {

constexpr uint8_t spread[16] = {0, 1, 4, 5, 16, 17, 20, 21, 64, 65, 68, 69, 80, 81, 84, 85};

template <bool stores>
void exchange(std::byte* in_surface, std::byte* in_rows, size_t bytes) {
    std::memcpy(stores ? in_surface : in_rows, stores ? in_rows : in_surface, bytes);
}

template <class Element, bool stores>
class Copier {
public:
    Copier(const ElementSurface& surface, const ElementRows& rows) : surface_(surface), rows_(rows) {}

    // Whole squares of four by four go at once, and the fringe around them one by one.
    void run() const {
        const uint32_t right = rows_.x + rows_.width, bottom = rows_.y + rows_.height;
        const uint32_t first_x = std::min(align_up(rows_.x, 4), right),
                       end_x = std::max(right & ~3U, first_x);
        const uint32_t first_y = std::min(align_up(rows_.y, 4), bottom),
                       end_y = std::max(bottom & ~3U, first_y);
        copy_each(rows_.x, right, rows_.y, first_y);
        copy_each(rows_.x, first_x, first_y, end_y);
        copy_each(end_x, right, first_y, end_y);
        copy_each(rows_.x, right, end_y, bottom);
        for (uint32_t y = first_y; y < end_y; y += 4) {
            for (uint32_t x = first_x; x < end_x; x += 4)
                copy_square(in_surface(x, y), in_rows(x, y));
        }
    }

private:
    std::byte* in_surface(uint32_t x, uint32_t y) const {
        const unsigned shift = surface_.tile_shift, mask = low_bits(shift);
        const size_t index = size_t{x >> shift} << 2 * shift | (spread[x & mask] ^ 3 * spread[y & mask]);
        return surface_.data + size_t{y >> shift} * surface_.row_stride + index * sizeof(Element);
    }

    std::byte* in_rows(uint32_t x, uint32_t y) const {
        return rows_.data + (y - rows_.y) * rows_.stride + (x - rows_.x) * sizeof(Element);
    }

    void copy_each(uint32_t left, uint32_t right, uint32_t top, uint32_t bottom) const {
        for (uint32_t y = top; y < bottom; ++y) {
            for (uint32_t x = left; x < right; ++x)
                exchange<stores>(in_surface(x, y), in_rows(x, y), sizeof(Element));
        }
    }

    void copy_square(std::byte* square, std::byte* corner) const {
        if constexpr (sizeof(Element) <= 4) {
            copy_half(square, square + 4 * sizeof(Element), corner);
            copy_half(square + 12 * sizeof(Element), square + 8 * sizeof(Element), corner + 2 * rows_.stride);
        } else {
#pragma GCC unroll 16
            for (unsigned index = 0; index < 16; ++index) {
                const unsigned x = index % 4, y = index / 4;
                exchange<stores>(square + (spread[x] ^ 3 * spread[y]) * sizeof(Element),
                                 corner + y * rows_.stride + x * sizeof(Element), sizeof(Element));
            }
        }
    }

    // Two rows of four are two quads.
    void copy_half(std::byte* left, std::byte* right, std::byte* upper) const {
        // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from an alias of a dependent type
        typedef Element Four __attribute__((vector_size(4 * sizeof(Element))));
        Four a, b;
        std::memcpy(&a, stores ? upper : left, sizeof a);
        std::memcpy(&b, stores ? upper + rows_.stride : right, sizeof b);
        const Four first =
            stores ? __builtin_shufflevector(a, b, 0, 1, 5, 4) : __builtin_shufflevector(a, b, 0, 1, 4, 5);
        const Four second =
            stores ? __builtin_shufflevector(a, b, 2, 3, 7, 6) : __builtin_shufflevector(a, b, 3, 2, 7, 6);
        std::memcpy(stores ? left : upper, &first, sizeof first);
        std::memcpy(stores ? right : upper + rows_.stride, &second, sizeof second);
    }

    const ElementSurface surface_;
    const ElementRows rows_;
};

template <bool stores>
void copy_elements(const ElementSurface& surface, const ElementRows& rows) {
    switch (surface.tile_shift != 0 ? surface.element_bytes : 0) {
    case 1: return Copier<uint8_t, stores>(surface, rows).run();
    case 2: return Copier<uint16_t, stores>(surface, rows).run();
    case 4: return Copier<uint32_t, stores>(surface, rows).run();
    case 8: return Copier<uint64_t, stores>(surface, rows).run();
    case 16: return Copier<std::array<uint64_t, 2>, stores>(surface, rows).run();
    default:
        for (size_t row = 0; row < rows.height; ++row)
            exchange<stores>(surface.data + (rows.y + row) * surface.row_stride +
                                 size_t{rows.x} * surface.element_bytes,
                             rows.data + row * rows.stride, size_t{rows.width} * surface.element_bytes);
    }
}

} // namespace

void store_elements(const ElementSurface& surface, const ElementRows& rows) {
    copy_elements<true>(surface, rows);
}

void load_elements(const ElementSurface& surface, const ElementRows& rows) {
    copy_elements<false>(surface, rows);
}

} // namespace tepui::panfrost

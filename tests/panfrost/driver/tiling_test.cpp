#include "gallium/drivers/panfrost/tiling.hpp"

#include <gtest/gtest.h>

#include <random>

namespace tepui::panfrost {
namespace {

// By quarters, from the largest.
size_t place_in_tile(uint32_t x, uint32_t y, unsigned shift) {
    constexpr unsigned quarters[2][2] = {{0, 1}, {3, 2}};
    size_t place = 0;
    while (shift-- > 0)
        place = 4 * place + quarters[y >> shift & 1][x >> shift & 1];
    return place;
}

TEST(Tiling, AnyRectangleGoesToItsPlacesAndComesBack) {
    constexpr uint32_t side = 48;
    std::mt19937 random(1);
    for (int round = 0; round < 400; ++round) {
        const uint8_t bytes = 1U << random() % 5, shift = random() % 3 * 2;
        const uint32_t x = random() % side, y = random() % side;
        const uint32_t width = 1 + random() % (side - x), height = 1 + random() % (side - y);
        std::vector<std::byte> rows(size_t{width} * height * bytes), tiles(size_t{side} * side * bytes),
            expected = tiles;
        std::ranges::generate(rows, [&] { return std::byte(random()); });
        const ElementSurface surface{tiles.data(), side * bytes << shift, bytes, shift};
        for (uint32_t index = 0; index < width * height; ++index) {
            const uint32_t across = x + index % width, down = y + index / width;
            const size_t element = (across >> shift << 2 * shift) + place_in_tile(across, down, shift);
            std::copy_n(&rows[size_t{index} * bytes], bytes,
                        &expected[size_t{down >> shift} * surface.row_stride + element * bytes]);
        }
        store_elements(surface, {rows.data(), size_t{width} * bytes, x, y, width, height});
        ASSERT_EQ(tiles, expected) << round;
        std::vector<std::byte> again(rows.size());
        load_elements(surface, {again.data(), size_t{width} * bytes, x, y, width, height});
        ASSERT_EQ(again, rows) << round;
    }
}

} // namespace
} // namespace tepui::panfrost

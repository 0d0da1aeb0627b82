#include "amd/isa/fixture.hpp"

namespace tepui::amd::sim {
namespace {

constexpr auto& field = desc::IMG_RSRC;

// The image is at the start of `data`: linear, 8x8, and so with 64 words a row.
class ImageTest : public ShaderTest {
protected:
    ImageTest() {
        image[0] = data_address >> 8;
        set({{field.FORMAT, ImageFormat::FMT_8_8_8_8_UNORM},
             {field.WIDTH_LO, 3},
             {field.WIDTH_HI, 1},
             {field.HEIGHT, 7},
             {field.RESOURCE_LEVEL, 1},
             {field.TYPE, ImageType::IMG_2D},
             {field.DST_SEL_X, DstSel::X},
             {field.DST_SEL_Y, DstSel::Y},
             {field.DST_SEL_Z, DstSel::Z},
             {field.DST_SEL_W, DstSel::W}});
    }

    void set(std::initializer_list<std::pair<Field, uint32_t>> values) {
        for (const auto& [which, value] : values)
            which.write(image.data(), value);
    }

    // Runs one lane with `inputs` from v0 on, and returns v[8:11].
    std::array<uint32_t, 4> execute(const std::string& instruction, std::initializer_list<uint32_t> inputs) {
        install(instruction + "; s_waitcnt vmcnt(0)");
        Wave& wave = start(1);
        std::ranges::copy(image, &wave.sgpr[16]);
        std::ranges::copy(sampler, &wave.sgpr[24]);
        for (unsigned i = 0; i < 12; ++i)
            wave.vgpr[i][0] = i < inputs.size() ? inputs.begin()[i] : 0;
        core.run(wave);
        return {wave.vgpr[8][0], wave.vgpr[9][0], wave.vgpr[10][0], wave.vgpr[11][0]};
    }

    using Words = std::array<uint32_t, 4>;
    const std::string load = "image_load v[8:11], v[0:1], s[16:23] dmask:15 dim:SQ_RSRC_IMG_2D";
    std::array<uint32_t, 8> image{};
    Words sampler{};
};

TEST_F(ImageTest, StoresAndLoadsThroughItsSelects) {
    set({{field.FORMAT, ImageFormat::FMT_8_8_8_8_UINT},
         {field.DST_SEL_X, DstSel::Z},
         {field.DST_SEL_Z, DstSel::X}});
    execute("image_store v[2:5], v[0:1], s[16:23] dmask:15 dim:SQ_RSRC_IMG_2D", {3, 2, 10, 11, 12, 13});
    EXPECT_EQ(data[2 * 64 + 3], 0x0d0a0b0c);
    set({{field.DST_SEL_W, DstSel::ONE}});
    EXPECT_EQ(execute(load, {3, 2}), (Words{10, 11, 12, 1}));
}

TEST_F(ImageTest, IgnoresWhatIsOutside) {
    data[8] = ~0U;
    EXPECT_EQ(execute(load, {8, 0}), Words{});
    execute("image_store v2, v[0:1], s[16:23] dmask:1 dim:SQ_RSRC_IMG_2D", {8, 0, 0});
    EXPECT_EQ(data[8], ~0U);
}

TEST_F(ImageTest, PacksSixteenBitAddressesAndData) {
    data[2 * 64 + 3] = 0xff0000ff;
    EXPECT_EQ(execute("image_load v[8:9], v0, s[16:23] dmask:15 dim:SQ_RSRC_IMG_2D a16 d16", {0x20003}),
              (Words{0x3c00, 0x3c000000}));
}

TEST_F(ImageTest, AtomicsReturnTheOldValue) {
    set({{field.FORMAT, ImageFormat::FMT_32_UINT}});
    data[1] = 5;
    const std::string exchange =
        "image_atomic_cmpswap v[8:9], v[0:1], s[16:23] dmask:3 dim:SQ_RSRC_IMG_2D glc";
    EXPECT_EQ(execute(exchange, {1, 0, 0, 0, 0, 0, 0, 0, 9, 4})[0], 5);
    EXPECT_EQ(execute(exchange, {1, 0, 0, 0, 0, 0, 0, 0, 9, 5})[0], 5);
    EXPECT_EQ(data[1], 9);
}

TEST_F(ImageTest, GathersAnticlockwiseWithAnOffset) {
    set({{field.FORMAT, ImageFormat::FMT_32_UINT}});
    std::iota(data.begin(), data.end(), 0);
    EXPECT_EQ(execute("image_gather4_lz_o v[8:11], v[0:2], s[16:23], s[24:27] dmask:1 dim:SQ_RSRC_IMG_2D",
                      {0x3f01, as_bits(0.25), as_bits(0.25)}),
              (Words{66, 67, 3, 2}));
}

TEST_F(ImageTest, ACubeHasSixFacesEvenIfItsLastLayerIsItsFirst) {
    set({{field.FORMAT, ImageFormat::FMT_32_UINT}, {field.TYPE, ImageType::IMG_CUBE}});
    std::iota(data.begin(), data.end(), 0);
    const std::string sample = "image_sample_lz v8, v[0:2], s[16:23], s[24:27] dmask:1 dim:SQ_RSRC_IMG_CUBE";
    for (const float cube : {-1, 0, 1})
        EXPECT_EQ(execute(sample, {as_bits(1.5), as_bits(1), as_bits(cube * 8 + 5)})[0], 5 * 8 * 64 + 4);
}

TEST_F(ImageTest, ReadsTheBorderFromItsTable) {
    device->registers.set(reg::TA_CS_BC_BASE_ADDR, (data_address + 4096) >> 8);
    data[1024 + 4] = as_bits(0.5);
    data[1024 + 7] = as_bits(7);
    sampler = {desc::IMG_SAMP.CLAMP_X(TexClamp::CLAMP_BORDER), 0, 0,
               desc::IMG_SAMP.BORDER_COLOR_PTR(1) | desc::IMG_SAMP.BORDER_COLOR_TYPE(BorderColor::REGISTER)};
    EXPECT_EQ(execute("image_sample_lz v[8:11], v[0:1], s[16:23], s[24:27] dmask:15 dim:SQ_RSRC_IMG_2D",
                      {as_bits(-1)}),
              (Words{as_bits(0.5), 0, 0, as_bits(1)}));
}

TEST_F(ImageTest, RefusesWhatItLacks) {
    const auto refusal = [&](Field which, uint32_t value) {
        const auto sound = image;
        set({{which, value}});
        std::string message = fault_of([&] { execute(load, {}); });
        image = sound;
        return message;
    };
    EXPECT_TRUE(mentions(refusal(field.COMPRESSION_EN, 1), "no DCC or HTILE"));
    EXPECT_TRUE(mentions(refusal(field.FORMAT, 161), "FMASK"));
    EXPECT_TRUE(mentions(refusal(field.FORMAT, ImageFormat::FMT_32_32_32_FLOAT), "no image format"));
    EXPECT_TRUE(mentions(refusal(field.TYPE, 0), "buffer's descriptor"));
    EXPECT_TRUE(mentions(refusal(field.BASE_ADDRESS, 1), "0x100"));
}

} // namespace
} // namespace tepui::amd::sim

#include "amd/isa/fixture.hpp"
#include "amd/sim/gfx/graphics.hpp"
#include "amd/sim/gfx/topology.hpp"

#include <cmath>

namespace tepui::amd::sim {
namespace {

// Draws on 8x8 words at the start of `data`, from window positions that are further on in it.
class DrawTest : public ShaderTest {
protected:
    static constexpr uint32_t positions = 1024, indices = 2048, stream = 3072; // in words
    static constexpr uint64_t depth_address = 0x30'0000'0000;

    DrawTest() {
        const auto bytes = [](std::vector<uint32_t>& words) {
            return reinterpret_cast<uint8_t*>(words.data());
        };
        device->memory.bind({{code_address, code.size() * 4, bytes(code)},
                             {data_address, data.size() * 4, bytes(data)},
                             {depth_address, depth_.size() * 4, bytes(depth_)}});
        set_up_rasterizer();
        set_up_shaders();
        registers.set(reg::CB_COLOR_BASE, data_address >> 8);
        set({{reg::CB_COLOR_INFO.FORMAT, ColorFormat::COLOR_32},
             {reg::CB_COLOR_INFO.NUMBER_TYPE, NumberType::FLOAT},
             {reg::CB_COLOR_ATTRIB2.MIP0_WIDTH, 7},
             {reg::CB_COLOR_ATTRIB2.MIP0_HEIGHT, 7},
             {reg::CB_COLOR_CONTROL.MODE, CbMode::NORMAL},
             {reg::CB_COLOR_CONTROL.ROP3, 0xcc},
             {reg::CB_TARGET_MASK.TARGET0_ENABLE, 1},
             {reg::CB_SHADER_MASK.OUTPUT0_ENABLE, 1}});
    }

    void set(std::initializer_list<std::pair<Field, uint32_t>> values) {
        for (const auto& [field, value] : values)
            registers.set(field, value);
    }

    void install_at(Register program, const std::string& source) {
        const uint32_t place = ++programs_; // in units of 256 bytes
        install(source);
        std::copy_n(code.begin(), 64, code.begin() + place * 64);
        registers.set(program, code_address / 256 + place);
    }

    // Each vertex is x, y and z; the pixel shader writes z as an attribute.
    void draw(uint32_t type, std::initializer_list<std::array<float, 3>> vertices, DrawCall call = {}) {
        uint32_t next = positions;
        for (const auto& [x, y, z] : vertices)
            for (const float value : {x, y, z, 1.0F})
                data[next++] = as_bits(value);
        registers.set(reg::VGT_PRIMITIVE_TYPE, type);
        call.count = call.count ? call.count : vertices.size();
        graphics.draw(call);
    }
    void fill(float z) { draw(PrimType::RECTLIST, {{0, 0, z}, {0, 8, z}, {8, 0, z}}); }

    // Rounded to digits.
    std::string row(unsigned y) const {
        std::string text;
        for (unsigned x = 0; x < 8; ++x)
            text += std::to_string(std::lround(std::bit_cast<float>(data[y * 64 + x]) * 10));
        return text;
    }

    void attach_depth() {
        registers.set(reg::DB_Z_READ_BASE, depth_address >> 8);
        registers.set(reg::DB_Z_WRITE_BASE, depth_address >> 8);
        set({{reg::DB_Z_INFO.FORMAT, ZFormat::Z_24},
             {reg::DB_Z_INFO.SW_MODE, SwizzleMode::SW_64KB_Z_X},
             {reg::DB_DEPTH_CONTROL.Z_ENABLE, 1},
             {reg::DB_DEPTH_CONTROL.Z_WRITE_ENABLE, 1},
             {reg::DB_DEPTH_CONTROL.ZFUNC, CompareFunc::GREATER},
             {reg::DB_COUNT_CONTROL.ZPASS_ENABLE, 1}});
    }

    std::string refusal(Field field, uint32_t value) {
        const uint32_t sound = registers[field];
        registers.set(field, value);
        std::string message = fault_of([&] { fill(0.5); });
        registers.set(field, sound);
        return message;
    }

    const std::string fetch =
        "v_lshlrev_b32 v0, 4, v0; global_load_dwordx4 v[4:7], v0, s[0:1]; s_waitcnt vmcnt(0);";
    const std::string vertex_exports = "exp pos0 v4, v5, v6, v7 done; exp param0 v6, off, off, off";
    const std::string interpolate =
        "s_mov_b32 m0, s0; v_interp_p1_f32 v2, v0, attr0.x; v_interp_p2_f32 v2, v1, attr0.x;";
    const std::string color_export = "exp mrt0 v2, off, off, off done vm";
    Registers& registers = device->registers;
    Graphics graphics{*device, core};

private:
    void set_up_rasterizer() {
        for (const Register corner : std::initializer_list<Register>{
                 reg::PA_SC_SCREEN_SCISSOR_BR, reg::PA_SC_WINDOW_SCISSOR_BR, reg::PA_SC_GENERIC_SCISSOR_BR})
            registers.set(corner, 8 << 16 | 8);
        for (const Register ones : std::initializer_list<Register>{
                 reg::GE_MAX_VTX_INDX, reg::PA_SC_AA_MASK_X0Y0_X1Y0, reg::PA_SC_AA_MASK_X0Y1_X1Y1})
            registers.set(ones, ~0U);
        registers.set(reg::PA_SC_EDGERULE, 0xaaa);
        registers.set(reg::PA_SC_VPORT_ZMAX, as_bits(1));
        set({{reg::PA_SC_CLIPRECT_RULE.CLIP_RULE, 0xffff},
             {reg::PA_CL_CLIP_CNTL.CLIP_DISABLE, 1},
             {reg::PA_SU_VTX_CNTL.PIX_CENTER, 1},
             {reg::PA_SU_POINT_SIZE.WIDTH, 8},
             {reg::PA_SU_LINE_CNTL.WIDTH, 8}});
    }

    void set_up_shaders() {
        install_at(reg::SPI_SHADER_PGM_LO_VS, fetch + vertex_exports);
        install_at(reg::SPI_SHADER_PGM_LO_PS, interpolate + color_export);
        registers.set(reg::SPI_SHADER_USER_DATA_VS[0], positions * 4);
        registers.set(reg::SPI_SHADER_USER_DATA_VS[1], data_address >> 32);
        set({{reg::SPI_SHADER_PGM_RSRC1_VS.VGPRS, 3},
             {reg::SPI_SHADER_PGM_RSRC2_VS.USER_SGPR, 2},
             {reg::SPI_SHADER_POS_FORMAT.POS0_EXPORT_FORMAT, 4},
             {reg::SPI_PS_IN_CONTROL.NUM_INTERP, 1},
             {reg::SPI_PS_INPUT_ENA.PERSP_CENTER_ENA, 1},
             {reg::SPI_PS_INPUT_ADDR.PERSP_CENTER_ENA, 1},
             {reg::SPI_SHADER_COL_FORMAT.COL0_EXPORT_FORMAT, ExportFormat::R32}});
    }

    uint32_t programs_ = 0;
    std::vector<uint32_t> depth_ = std::vector<uint32_t>(1 << 14);
};

TEST_F(DrawTest, InterpolatesOverATriangle) {
    draw(PrimType::TRILIST, {{0.5, 0.5, 0.1}, {8.5, 0.5, 0.9}, {0.5, 8.5, 0.1}});
    EXPECT_EQ(row(0), "12345678");
    EXPECT_EQ(row(5), "12300000");
    EXPECT_EQ(graphics.counters.pixel_invocations, 36);
}

TEST_F(DrawTest, FlatAttributesComeFromTheProvokingVertex) {
    set({{reg::SPI_INTERP_CONTROL_0.FLAT_SHADE_ENA, 1}, {reg::SPI_PS_INPUT_CNTL.FLAT_SHADE, 1}});
    const auto strip = [&](bool last) {
        registers.set(reg::PA_SU_SC_MODE_CNTL.PROVOKING_VTX_LAST, last);
        draw(PrimType::TRISTRIP, {{0, 0, 0.1}, {0, 1, 0.2}, {8, 0, 0.3}, {8, 1, 0.4}});
        return row(0);
    };
    EXPECT_EQ(strip(false), "11112222");
    EXPECT_EQ(strip(true), "33334444");
}

TEST_F(DrawTest, RestartsStripsAndReadsMissingIndicesAsZero) {
    data[indices] = 0x03ff0201;
    registers.set(reg::VGT_MULTI_PRIM_IB_RESET_INDX, ~0U);
    registers.set(reg::GE_MULTI_PRIM_IB_RESET_EN.RESET_EN, 1);
    draw(PrimType::LINESTRIP, {{8, 0.5, 0.2}, {0, 0.5, 0.1}, {2, 0.5, 0.1}, {5, 0.5, 0.2}},
         {.count = 5, .index_bytes = 1, .index_address = data_address + indices * 4, .readable_indices = 4});
    EXPECT_EQ(row(0), "11000222");
}

TEST_F(DrawTest, CountsTheSamplesThatPassTheDepthTest) {
    attach_depth();
    fill(0.45F);
    draw(PrimType::RECTLIST, {{0, 0, 0.05}, {0, 8, 0.05}, {8, 0, 0.85}});
    EXPECT_EQ(row(3).substr(4), "5678");
    EXPECT_EQ(graphics.counters.samples_passed, 64 + 32);
    EXPECT_EQ(graphics.counters.pixel_invocations, 64 + 32);
}

TEST_F(DrawTest, DiscardedPixelsLeaveDepthAlone) {
    attach_depth();
    install_at(reg::SPI_SHADER_PGM_LO_PS, interpolate + "v_cmpx_gt_f32 0.5, v2;" + color_export);
    registers.set(reg::DB_SHADER_CONTROL.KILL_ENABLE, 1);
    fill(0.9F);
    fill(0.2F);
    EXPECT_EQ(row(7), "22222222");
    EXPECT_TRUE(mentions(refusal(reg::DB_SHADER_CONTROL.KILL_ENABLE, 0), "KILL_ENABLE"));
}

TEST_F(DrawTest, StreamsOutOnlyWholePrimitivesThatFit) {
    // Each vertex writes what the hardware told its wave: how many to write, and from which offset.
    install_at(reg::SPI_SHADER_PGM_LO_VS, fetch + "v_mov_b32 v8, s2; v_mov_b32 v9, s4; v_mov_b32 v10, 8192;" +
                                              "global_store_dwordx2 v10, v[8:9], s[0:1];" + vertex_exports);
    registers.set(reg::VGT_STRMOUT_BUFFER_SIZE[1], 20);
    set({{reg::VGT_STRMOUT_CONFIG.STREAMOUT_0_EN, 1},
         {reg::VGT_STRMOUT_BUFFER_CONFIG.STREAM_0_BUFFER_EN, 2},
         {reg::VGT_STRMOUT_VTX_STRIDE.STRIDE[1], 2},
         {reg::SPI_SHADER_PGM_RSRC2_VS.SO_EN, 1},
         {reg::SPI_SHADER_PGM_RSRC2_VS.SO_BASE1_EN, 1}});
    graphics.counters.streamout_offsets[1] = 4;
    draw(PrimType::TRIFAN, {}, {.count = 6});
    EXPECT_EQ(data[stream], 6 << 16);
    EXPECT_EQ(data[stream + 1], 4);
    EXPECT_EQ(graphics.counters.streamout_offsets[1], 16);
    EXPECT_EQ(graphics.counters.primitives_written[0], 2);
    EXPECT_EQ(graphics.counters.primitives_needed[0], 4);
}

TEST_F(DrawTest, AGeometryShadersMessagesMakeStrips) {
    // The copy shader finds vertex n at dword 16n of the ring, and takes it for the nth position.
    install_at(reg::SPI_SHADER_PGM_LO_VS, "v_lshrrev_b32 v0, 4, v0;" + fetch + vertex_exports);
    const std::string emit = "s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0);";
    const std::string strips =
        "s_mov_b32 m0, 0;" + emit + emit + "s_sendmsg sendmsg(MSG_GS, GS_OP_CUT, 0);" + emit + emit + emit;
    install_at(reg::SPI_SHADER_PGM_LO_ES, strips + "s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)");
    set({{reg::VGT_SHADER_STAGES_EN.ES_EN, 2},
         {reg::VGT_SHADER_STAGES_EN.GS_EN, 1},
         {reg::VGT_SHADER_STAGES_EN.VS_EN, 2},
         {reg::VGT_GS_OUT_PRIM_TYPE.OUTPRIM_TYPE, GsOutPrim::LINESTRIP},
         {reg::VGT_GS_MAX_VERT_OUT.MAX_VERT_OUT, 4}});
    draw(PrimType::POINTLIST, {{0, 0.5, 0.1}, {2, 0.5, 0.1}, {4, 0.5, 0.3}, {7, 0.5, 0.3}, {8, 0.5, 0.3}},
         {.count = 1});
    EXPECT_EQ(row(0), "11003330");
    install_at(reg::SPI_SHADER_PGM_LO_ES, strips);
    EXPECT_TRUE(mentions(fault_of([&] { fill(0); }), "GS_DONE"));
}

TEST_F(DrawTest, RefusesWhatItLacks) {
    attach_depth();
    EXPECT_TRUE(mentions(refusal(reg::VGT_SHADER_STAGES_EN.PRIMGEN_EN, 1), "no NGG"));
    EXPECT_TRUE(mentions(refusal(reg::VGT_SHADER_STAGES_EN.HS_EN, 1), "no tessellation"));
    EXPECT_TRUE(mentions(refusal(reg::CB_COLOR_INFO.DCC_ENABLE, 1), "no DCC"));
    EXPECT_TRUE(mentions(refusal(reg::CB_COLOR_INFO.COMPRESSION, 1), "no FMASK"));
    EXPECT_TRUE(mentions(refusal(reg::DB_Z_INFO.TILE_SURFACE_ENABLE, 1), "no HTILE"));
}

TEST_F(DrawTest, RefusesStateThatContradictsTheShaders) {
    EXPECT_TRUE(mentions(refusal(reg::SPI_PS_INPUT_ENA.PERSP_CENTER_ENA, 0), "hangs"));
    EXPECT_TRUE(mentions(refusal(reg::SPI_PS_INPUT_CNTL.OFFSET, 1), "SPI_VS_OUT_CONFIG"));
    EXPECT_TRUE(mentions(refusal(reg::PA_CL_VS_OUT_CNTL.VS_OUT_MISC_VEC_ENA, 1), "position exports"));
    EXPECT_TRUE(mentions(refusal(reg::SPI_SHADER_COL_FORMAT.COL0_EXPORT_FORMAT, ExportFormat::FP16_ABGR),
                         "not compressed"));
    EXPECT_TRUE(mentions(refusal(reg::DB_SHADER_CONTROL.Z_EXPORT_ENABLE, 1), "SPI_SHADER_Z_FORMAT"));
    fill(0.3F);
    EXPECT_EQ(row(0), "33333333");
}

TEST(Topology, KeepsWindingAndTheProvokingVertex) {
    const auto all = [](uint32_t type, bool last, uint32_t length, bool geometry = false) {
        const Topology topology(type, last, geometry);
        std::string text;
        for (uint32_t i = 0; i < topology.count(length); ++i) {
            const Primitive primitive = topology.at(i, length);
            for (unsigned k = 0; k < primitive.size; ++k)
                text += static_cast<char>('0' + primitive.vertices[k]);
            text += ' ';
        }
        return text;
    };
    EXPECT_EQ(all(PrimType::LINELOOP, true, 3), "01 12 20 ");
    EXPECT_EQ(all(PrimType::TRIFAN, false, 4), "120 230 ");
    EXPECT_EQ(all(PrimType::POLYGON, true, 4), "120 230 ");
    EXPECT_EQ(all(PrimType::QUADSTRIP, true, 5), "203 013 ");
    EXPECT_EQ(all(PrimType::LINESTRIP_ADJ, true, 5), "12 23 ");
    EXPECT_EQ(all(PrimType::TRISTRIP_ADJ, true, 8), "024 426 ");
    EXPECT_EQ(all(PrimType::TRISTRIP_ADJ, true, 8, true), "012643 256740 ");
}

} // namespace
} // namespace tepui::amd::sim

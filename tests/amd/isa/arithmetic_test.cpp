// One instruction at a time, against values worked out from the instruction set's manual.
#include "fixture.hpp"

#include "amd/sim/shader/lanes.hpp"
#include "util/half.hpp"

#include <cmath>
#include <numbers>
#include <random>

namespace tepui::amd::sim {
namespace {

// An operand's bits.
struct Bits {
    uint64_t value = 0;

    Bits() = default;
    Bits(int bits) : value(static_cast<uint32_t>(bits)) {}
    Bits(unsigned bits) : value(bits) {}
    Bits(int64_t bits) : value(bits) {}
    Bits(uint64_t bits) : value(bits) {}
    Bits(float number) : value(as_bits(number)) {}
    Bits(double number) : value(std::bit_cast<uint64_t>(number)) {}
};

// The sources are in registers 0, 2 and 4 of both files, and the result goes to register 6, which held `old`.
struct Case {
    const char* text;
    std::array<Bits, 3> sources;
    Bits result;
    int scc = -1;
};

constexpr uint32_t old = 0xaaaabbbb, kept = 0xaaaa0000, subnormal = 1, quiet_nan = 0x7fc00000;

class Arithmetic : public ShaderTest {
protected:
    void check(std::initializer_list<Case> cases) {
        std::string source;
        for (const Case& test : cases)
            append(source, ".p2align 8; s_cmp_eq_u32 0, 0; {}; s_cselect_b32 s20, 1, 0; s_endpgm;",
                   test.text);
        install(source);
        for (const Case& test : cases) {
            SCOPED_TRACE(test.text);
            check(test, ~LaneMask{0});
            check(test, LaneMask{1} << lane);
            config.address += 256;
        }
    }

private:
    static constexpr unsigned lane = 37;

    void check(const Case& test, LaneMask exec) {
        Wave& wave = start(exec);
        for (unsigned i = 0; i < 8; ++i) {
            wave.sgpr[i] = (i < 6 ? test.sources[i / 2].value : old) >> i % 2 * 32;
            std::fill_n(wave.vgpr[i], max_lanes, wave.sgpr[i]);
        }
        ASSERT_EQ(fault_of([&] { core.run(wave); }), "");
        const uint64_t result = test.text[0] == 's' ? uint64_t{wave.sgpr[7]} << 32 | wave.sgpr[6]
                                                    : uint64_t{wave.vgpr[7][lane]} << 32 | wave.vgpr[6][lane];
        EXPECT_EQ(fmt::format("{:#x}", result), fmt::format("{:#x}", test.result.value));
        EXPECT_EQ(wave.sgpr[20], test.scc < 0 ? 1 : test.scc);
        EXPECT_TRUE((exec & 1) != 0 || wave.vgpr[6][0] == old);
    }
};

// clang-format off
TEST_F(Arithmetic, ScalarSums) {
    check({
        {"s_add_u32 s6, s0, s2", {-1, 2}, 1, 1},
        {"s_addc_u32 s6, s0, s2", {1, 2}, 4, 0},
        {"s_sub_u32 s6, s0, s2", {1, 2}, -1, 1},
        {"s_subb_u32 s6, s0, s2", {3, 2}, 0, 0},
        {"s_add_i32 s6, s0, s2", {-1, 2}, 1, 0},
        {"s_sub_i32 s6, s0, s2", {0x80000000, 1}, 0x7fffffff, 1},
        {"s_addk_i32 s6, -0x100", {}, old - 0x100, 0},
        {"s_lshl2_add_u32 s6, s0, s2", {0x40000001, 1}, 5, 1},
        {"s_min_i32 s6, s0, s2", {-1, 2}, -1, 1},
        {"s_min_u32 s6, s0, s2", {-1, 2}, 2, 0},
        {"s_max_i32 s6, s0, s2", {-1, 2}, 2, 0},
        {"s_mul_i32 s6, s0, 1000", {-3}, -3000},
        {"s_mul_hi_u32 s6, s0, s2", {-1, 4}, 3},
        {"s_mul_hi_i32 s6, s0, s2", {-1, 4}, -1},
        {"s_abs_i32 s6, s0", {-5}, 5, 1},
        {"s_absdiff_i32 s6, s0, s2", {2, 5}, 3, 1},
        {"s_cmp_lt_i32 s0, s2", {-1, 1}, old, 1},
        {"s_cmp_lt_u32 s0, s2", {-1, 1}, old, 0},
        {"s_cmp_eq_u64 s[0:1], s[2:3]", {0x100000001, 1}, old, 0},
        {"s_cmp_lg_u64 s[0:1], -1", {int64_t{-1}}, old, 0},
        {"s_cmpk_ge_i32 s0, -2", {-3}, old, 0},
        {"s_cmpk_eq_u32 s0, 0xffff", {0xffff}, old, 1},
    });
}

TEST_F(Arithmetic, ScalarBits) {
    check({
        {"s_mov_b64 s[6:7], 1.0", {}, 1.0},
        {"s_movk_i32 s6, 0x8000", {}, 0xffff8000},
        {"s_cselect_b64 s[6:7], -1, 0", {}, int64_t{-1}},
        {"s_andn2_b64 s[6:7], s[0:1], s[2:3]", {0xf0000000f, 0x300000003}, 0xc0000000c, 1},
        {"s_nor_b32 s6, s0, s2", {0xffff, 0xffff0000}, 0, 0},
        {"s_lshl_b32 s6, s0, 33", {0x80000000}, 0, 0},
        {"s_lshl_b64 s[6:7], s[0:1], 33", {1}, 0x200000000, 1},
        {"s_ashr_i32 s6, s0, 4", {-32}, -2, 1},
        {"s_bfe_u32 s6, s0, 0x80004", {0xabcd}, 0xbc, 1},
        {"s_bfe_i32 s6, s0, 0x80004", {0xabcd}, 0xffffffbc, 1},
        {"s_bfe_u64 s[6:7], -1, 0x400000", {}, int64_t{-1}, 1},
        {"s_bfm_b64 s[6:7], 36, 4", {}, 0xfffffffff0},
        {"s_brev_b32 s6, s0", {6}, 0x60000000},
        {"s_bcnt1_i32_b64 s6, s[0:1]", {0x700000001}, 4, 1},
        {"s_bcnt0_i32_b32 s6, s0", {7}, 29, 1},
        {"s_ff1_i32_b64 s6, s[0:1]", {0x200000000}, 33},
        {"s_ff0_i32_b32 s6, s0", {-1}, -1},
        {"s_flbit_i32_b32 s6, s0", {0x10000}, 15},
        {"s_flbit_i32 s6, s0", {0xffff0000}, 16},
        {"s_wqm_b32 s6, s0", {0x80010200}, 0xf00f0f00, 1},
        {"s_quadmask_b32 s6, s0", {0x80010200}, 0x94, 1},
        {"s_bitreplicate_b64_b32 s[6:7], s0", {0x80000001}, 0xc000000000000003},
        {"s_bitset0_b32 s6, 0", {}, old - 1},
        {"s_bitcmp1_b64 s[0:1], 32", {1}, old, 0},
        {"s_sext_i32_i8 s6, s0", {0x180}, -128},
        {"s_pack_lh_b32_b16 s6, s0, s2", {0x11112222, 0x33334444}, 0x33332222},
        {"s_mov_b32 m0, 2; s_movrels_b32 s6, s0", {1, 7}, 7},
        {"s_mov_b64 exec, 6; s_and_saveexec_b64 s[6:7], 1", {}, 6, 0},
        {"s_mov_b64 exec, 6; s_andn1_wrexec_b64 s[6:7], 2", {}, 4, 1},
    });
}

TEST_F(Arithmetic, Floats) {
    check({
        {"v_subrev_f32 v6, s0, v2", {1.0F, 4.0F}, 3.0F},
        {"v_fma_f32 v6, v0, v0, v2", {1 + 0x1p-23F, -1 - 0x1p-22F}, 0x1p-46F},
        {"v_mov_b32 v6, 1.0; v_fmac_f32 v6, v0, v2", {2.0F, 3.0F}, 7.0F},
        {"v_fmamk_f32 v6, v0, 0x41200000, v2", {2.0F, 3.0F}, 23.0F},
        {"v_fmaak_f32 v6, v0, v2, 0x41200000", {2.0F, 3.0F}, 16.0F},
        {"v_mul_legacy_f32 v6, v0, v2", {0.0F, INFINITY}, 0.0F},
        {"v_add_f32 v6, -|v0|, -s2 mul:2", {1.0F, 4.0F}, -10.0F},
        {"v_add_f32 v6, v0, v2 clamp", {1.0F, 4.0F}, 1.0F},
        {"v_add_f32 v6, v0, v2 clamp", {quiet_nan, 4.0F}, 0.0F},
        {"v_mul_f32 v6, v0, v2", {subnormal, 0x1p100F}, 0.0F},
        {"v_mul_f32 v6, v0, v2", {-0x1p-100F, 0x1p-30F}, -0.0F},
        {"v_nop; s_denorm_mode 15; v_mul_f32 v6, v0, v2", {subnormal, 2.0F}, 2},
        {"v_min_f32 v6, v0, v2", {2.0F, quiet_nan}, 2.0F},
        {"v_max_f32 v6, v0, v2", {quiet_nan, 2.0F}, 2.0F},
        {"v_min_f32 v6, v0, v2", {0.0F, -0.0F}, -0.0F},
        {"v_max_f32 v6, v0, v2", {0.0F, -0.0F}, 0.0F},
        {"v_med3_f32 v6, v0, v2, v4", {5.0F, 1.0F, 3.0F}, 3.0F},
        {"v_med3_f32 v6, v0, v2, v4", {quiet_nan, 1.0F, 3.0F}, 1.0F},
        {"v_fract_f32 v6, v0", {-0x1p-40F}, 1 - 0x1p-24F},
        {"v_rndne_f32 v6, v0", {2.5F}, 2.0F},
        {"v_rsq_f32 v6, v0", {16.0F}, 0.25F},
        {"v_exp_f32 v6, v0", {-3.0F}, 0.125F},
        {"v_log_f32 v6, v0", {0.0F}, -INFINITY},
        {"v_sin_f32 v6, v0", {2.75F}, -1.0F},
        {"v_sin_f32 v6, v0", {0.375F}, std::sqrt(0.5F)},
        {"v_cos_f32 v6, v0", {-1.5F}, -1.0F},
        {"v_ldexp_f32 v6, v0, -2", {3.0F}, 0.75F},
        {"v_frexp_mant_f32 v6, v0", {-12.0F}, -0.75F},
        {"v_frexp_exp_i32_f32 v6, v0", {12.0F}, 4},
        {"v_cubeid_f32 v6, v0, v2, v4", {1.0F, -3.0F, 2.0F}, 3.0F},
        {"v_cubesc_f32 v6, v0, v2, v4", {3.0F, 1.0F, 2.0F}, -2.0F},
        {"v_cubetc_f32 v6, v0, v2, v4", {1.0F, -3.0F, 2.0F}, -2.0F},
        {"v_cubema_f32 v6, v0, v2, v4", {2.0F, 2.0F, -2.0F}, -4.0F},
        {"v_fma_f64 v[6:7], v[0:1], -v[2:3], 0.5", {3.0, 0x1p-40}, 0.5 - 0x3p-40},
        {"v_cvt_f64_i32 v[6:7], v0", {-7}, -7.0},
        {"v_cvt_f32_f64 v6, 0x40040000", {}, 2.5F},
    });
}

TEST_F(Arithmetic, Conversions) {
    check({
        {"v_cvt_i32_f32 v6, v0", {-2.9F}, -2},
        {"v_cvt_i32_f32 v6, v0", {3e9F}, 0x7fffffff},
        {"v_cvt_i32_f32 v6, v0", {quiet_nan}, 0},
        {"v_cvt_u32_f32 v6, v0", {3e9F}, 3000000000U},
        {"v_cvt_u32_f32 v6, v0", {-1.0F}, 0},
        {"v_cvt_f32_u32 v6, v0", {0xffffff80}, 0x1p32F},
        {"v_cvt_flr_i32_f32 v6, v0", {-0.5F}, -1},
        {"v_cvt_f32_ubyte2 v6, v0", {0x11fe2233}, 254.0F},
        {"v_cvt_off_f32_i4 v6, v0", {9}, -7.0F / 16},
        {"v_cvt_f16_f32 v6, v0", {1 + 0x3p-11F}, kept | 0x3c02},
        {"v_nop; s_round_mode 12; v_cvt_f16_f32 v6, v0", {1 + 0x3p-11F}, kept | 0x3c01},
        {"v_cvt_f32_f16 v6, -v0", {0x12340001}, -0x1p-24F},
        {"v_cvt_pkrtz_f16_f32 v6, v0, v2", {1e9F, -1.9999F}, 0xbfff7bff},
        {"v_cvt_pknorm_i16_f32 v6, v0, v2", {-2.0F, 1.0F}, 0x7fff8001},
        {"v_cvt_pknorm_u16_f32 v6, v0, v2", {0.5F, quiet_nan}, 0x8000},
        {"v_cvt_pk_i16_i32 v6, v0, v2", {-40000, 5}, 0x58000},
        {"v_cvt_i16_f16 v6, v0", {0xfbff}, kept | 0x8000},
    });
}

TEST_F(Arithmetic, Integers) {
    check({
        {"v_add_nc_u32 v6, v0, v2 clamp", {-2, 5}, -1},
        {"v_sub_nc_i32 v6, v0, v2 clamp", {0x80000001, 5}, 0x80000000},
        {"v_add_co_u32 v6, vcc, v0, v2; v_add_co_ci_u32 v7, vcc, v1, v3, vcc", {0x1ffffffff, 0x100000002}, 0x300000001},
        {"v_sub_co_u32 v6, vcc, v0, v2; v_sub_co_ci_u32 v7, vcc, v1, v3, vcc", {0x300000001, 0x100000002}, 0x1ffffffff},
        {"v_mad_i32_i24 v6, v0, v2, v4", {0x1fffffe, 3, 1}, -5},
        {"v_mad_u32_u24 v6, v0, v2, v4", {0x1000002, 3, 1}, 7},
        {"v_mul_hi_i32 v6, v0, v2", {-1, 4}, -1},
        {"v_mad_u64_u32 v[6:7], null, v0, v2, v[4:5]", {-1, 2, 3}, 0x200000001},
        {"v_ashrrev_i64 v[6:7], 36, v[0:1]", {0x8000000000000000}, 0xfffffffff8000000},
        {"v_bfe_i32 v6, v0, 4, 8", {0xabcd}, 0xffffffbc},
        {"v_bfe_u32 v6, v0, 4, 32", {0xabcd}, 0},
        {"v_bfi_b32 v6, v0, v2, v4", {0xff00, 0x1234, 0x5678}, 0x1278},
        {"v_alignbyte_b32 v6, v0, v2, 5", {0x11223344, 0x55667788}, 0x44556677},
        {"v_perm_b32 v6, v0, v2, v4", {0x11223344, 0x85667788, 0x090c0401}, 0xff004477},
        {"v_ffbh_i32 v6, v0", {-1}, -1},
        {"v_ffbl_b32 v6, v0", {0x50}, 4},
        {"v_med3_i32 v6, v0, v2, v4", {-5, 7, -1}, -1},
        {"v_sad_u8 v6, v0, v2, 1", {0x01ff, 0x0300}, 258},
        {"v_lerp_u8 v6, v0, v2, v4", {0xff01, 0xfe02, 1}, 0xfe02},
        {"v_dot4_i32_i8 v6, v0, v2, 10", {0xff02, 0x0503}, 11},
        {"v_mbcnt_lo_u32_b32 v6, -1, 0; v_mbcnt_hi_u32_b32 v6, -1, v6", {}, 37},
        {"v_cmp_nlt_f32 vcc, v0, v2; v_cndmask_b32 v6, 5, 7, vcc", {quiet_nan, 1.0F}, 7},
        {"v_cmp_lg_f32 vcc, v0, v2; v_cndmask_b32 v6, 5, 7, vcc", {quiet_nan, 1.0F}, 5},
        {"v_cmp_neq_f16 vcc, v0, v2; v_cndmask_b32 v6, 5, 7, vcc", {0x7e00, 0x7e00}, 7},
        {"v_cmp_lt_i16 vcc, v0, v2; v_cndmask_b32 v6, 5, 7, vcc", {0xffff, 0}, 7},
        {"v_cmp_lt_u32 vcc, v0, v2; v_cndmask_b32 v6, 5, 7, vcc", {-1, 0}, 5},
        {"v_cmp_lt_i64 vcc, v[0:1], v[2:3]; v_cndmask_b32 v6, 5, 7, vcc", {int64_t{-1}, 0}, 7},
        {"v_cmp_class_f32 vcc, v0, v2; v_cndmask_b32 v6, 5, 7, vcc", {subnormal, 0x80}, 7},
        {"v_cmp_class_f16 vcc, -v0, v2; v_cndmask_b32 v6, 5, 7, vcc", {0x7c00, 4}, 7},
        {"v_cmpx_eq_u32 v0, v2; v_mov_b32 v6, 0", {1, 2}, old},
    });
}

TEST_F(Arithmetic, HalvesAndSelections) {
    check({
        {"v_add_f16 v6, 1.0, v0", {0x4000}, kept | 0x4200},
        {"v_fma_f16 v6, v0, v2, v4 op_sel:[1,0,0,1]", {0x40000000, 0x4200, 0x3c00}, 0x4700bbbb},
        {"v_sub_nc_u16 v6, v0, v2 clamp", {1, 2}, kept},
        {"v_add_nc_i16 v6, v0, v2 clamp", {0x8000, 0xffff}, kept | 0x8000},
        {"v_ashrrev_i16 v6, 17, v0", {0x8000}, kept | 0xc000},
        {"v_pack_b32_f16 v6, -v0, v2 op_sel:[0,1,0]", {0x7c01, 0x12340000}, 0x1234fc01},
        {"v_pk_mul_f16 v6, v0, v2", {0x40003c00, 0x42004400}, 0x46004400},
        {"v_pk_add_f16 v6, v0, 1.0 op_sel:[1,0] op_sel_hi:[0,0] neg_hi:[1,0]", {0x40004400}, 0xc2004200},
        {"v_mov_b32 v6, v4; v_pk_fmac_f16 v6, v0, v2", {0x40003c00, 0x40003c00, 0x3c004000}, 0x45004200},
        {"v_pk_add_u16 v6, v0, v2 clamp", {0xfffe0001, 0x00050002}, 0xffff0003},
        {"v_pk_max_i16 v6, v0, v2", {0xffff0001, 0x0000ffff}, 1},
        {"v_fma_mix_f32 v6, v0, -v2, 1.0 op_sel:[1,0,0] op_sel_hi:[1,0,0]", {0x40000000, 3.0F}, -5.0F},
        {"v_fma_mixhi_f16 v6, v0, v2, v4", {2.0F, 3.0F, 1.0F}, 0x4700bbbb},
        {"v_dot2_f32_f16 v6, v0, v2, 1.0", {0x40003c00, 0x42004400}, 11.0F},
        {"v_add_nc_u32_sdwa v6, sext(v0), s2 dst_sel:DWORD src0_sel:BYTE_1 src1_sel:WORD_1", {0xff00, 0x50000}, 4},
        {"v_mov_b32_sdwa v6, v0 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE", {0x1280}, 0xaaaa80bb},
        {"v_mov_b32_sdwa v6, v0 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT", {0x1280}, 0xffff8000},
        {"v_mul_f16_sdwa v6, v0, v2 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:WORD_1", {0x40000000, 0x4200}, 0x46000000},
    });
}
// clang-format on

TEST_F(Arithmetic, FunctionsAreWithinAnUlp) {
    install("v_exp_f32 v2, v1; v_log_f32 v3, v1; v_sin_f32 v4, v1; v_cos_f32 v5, v1");
    config.rsrc1 |= reg::COMPUTE_PGM_RSRC1.FLOAT_MODE(0xf0);
    std::mt19937 random(4);
    for (unsigned round = 0; round < 200; ++round) {
        Wave& wave = start();
        for (uint32_t& bits : wave.vgpr[1])
            bits = round % 2 == 0 ? random() : as_bits(std::uniform_real_distribution<float>(-3, 3)(random));
        core.run(wave);
        for (unsigned lane = 0; lane < max_lanes; ++lane) {
            const double x = float_of(wave.vgpr[1][lane]),
                         angle = std::remainder(x, 1) * 2 * std::numbers::pi;
            const double exact[] = {std::exp2(x), std::log2(x), std::sin(angle), std::cos(angle)};
            for (unsigned i = 0; i < 4; ++i) {
                const float result = float_of(wave.vgpr[2 + i][lane]), wanted = exact[i];
                const double tolerance = std::fabs(wanted) * 0x1p-23 + (i < 2 ? 0x1p-149 : 1e-15);
                ASSERT_TRUE(result == wanted || std::fabs(result - wanted) <= tolerance ||
                            (std::isnan(result) && std::isnan(wanted)))
                    << "function " << i << " of " << x << " is " << result;
            }
        }
    }
}

TEST(Halves, ConvertAsTheDriversDo) {
    for (uint32_t half = 0; half < 0x7c00; ++half) {
        const uint32_t bits = as_bits(half_to_float(half));
        const float between = (half_to_float(half) + (half < 0x7bff ? half_to_float(half + 1) : 65536)) / 2;
        ASSERT_EQ(widen_half(half), bits);
        for (const uint32_t near : {bits, as_bits(between) - 1, as_bits(between), as_bits(between) + 1}) {
            ASSERT_EQ(narrow_half(near, ~0U), float_to_half(float_of(near)));
            ASSERT_EQ(narrow_half(near | sign_bit, 0), half | 0x8000);
        }
    }
}

} // namespace
} // namespace tepui::amd::sim

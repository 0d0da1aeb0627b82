// The opcodes of GFX10.3, a list for each encoding: X(name, number, signature). opcodes.hpp explains
// signatures. Left out are those for debuggers and trap handlers, GDS, flat addresses, 64-bit LDS atomics
// and ray tracing.
#pragma once

// clang-format off
#define TEPUI_AMD_SOP2_OPS(X) \
    X(s_add_u32, 0, "u:uu") X(s_sub_u32, 1, "u:uu") X(s_add_i32, 2, "u:uu") X(s_sub_i32, 3, "u:uu") \
    X(s_addc_u32, 4, "u:uu") X(s_subb_u32, 5, "u:uu") X(s_min_i32, 6, "u:uu") X(s_min_u32, 7, "u:uu") \
    X(s_max_i32, 8, "u:uu") X(s_max_u32, 9, "u:uu") X(s_cselect_b32, 10, "u:uu") \
    X(s_cselect_b64, 11, "l:ll") X(s_and_b32, 14, "u:uu") X(s_and_b64, 15, "l:ll") X(s_or_b32, 16, "u:uu") \
    X(s_or_b64, 17, "l:ll") X(s_xor_b32, 18, "u:uu") X(s_xor_b64, 19, "l:ll") X(s_andn2_b32, 20, "u:uu") \
    X(s_andn2_b64, 21, "l:ll") X(s_orn2_b32, 22, "u:uu") X(s_orn2_b64, 23, "l:ll") X(s_nand_b32, 24, "u:uu") \
    X(s_nand_b64, 25, "l:ll") X(s_nor_b32, 26, "u:uu") X(s_nor_b64, 27, "l:ll") X(s_xnor_b32, 28, "u:uu") \
    X(s_xnor_b64, 29, "l:ll") X(s_lshl_b32, 30, "u:uu") X(s_lshl_b64, 31, "l:lu") X(s_lshr_b32, 32, "u:uu") \
    X(s_lshr_b64, 33, "l:lu") X(s_ashr_i32, 34, "u:uu") X(s_ashr_i64, 35, "l:lu") X(s_bfm_b32, 36, "u:uu") \
    X(s_bfm_b64, 37, "l:uu") X(s_mul_i32, 38, "u:uu") X(s_bfe_u32, 39, "u:uu") X(s_bfe_i32, 40, "u:uu") \
    X(s_bfe_u64, 41, "l:lu") X(s_bfe_i64, 42, "l:lu") X(s_absdiff_i32, 44, "u:uu") \
    X(s_lshl1_add_u32, 46, "u:uu") X(s_lshl2_add_u32, 47, "u:uu") X(s_lshl3_add_u32, 48, "u:uu") \
    X(s_lshl4_add_u32, 49, "u:uu") X(s_pack_ll_b32_b16, 50, "u:uu") X(s_pack_lh_b32_b16, 51, "u:uu") \
    X(s_pack_hh_b32_b16, 52, "u:uu") X(s_mul_hi_u32, 53, "u:uu") X(s_mul_hi_i32, 54, "u:uu")

#define TEPUI_AMD_SOPK_OPS(X) \
    X(s_movk_i32, 0, "u:") X(s_cmovk_i32, 2, "u:") X(s_cmpk_eq_i32, 3, ":u") X(s_cmpk_lg_i32, 4, ":u") \
    X(s_cmpk_gt_i32, 5, ":u") X(s_cmpk_ge_i32, 6, ":u") X(s_cmpk_lt_i32, 7, ":u") X(s_cmpk_le_i32, 8, ":u") \
    X(s_cmpk_eq_u32, 9, ":u") X(s_cmpk_lg_u32, 10, ":u") X(s_cmpk_gt_u32, 11, ":u") \
    X(s_cmpk_ge_u32, 12, ":u") X(s_cmpk_lt_u32, 13, ":u") X(s_cmpk_le_u32, 14, ":u") \
    X(s_addk_i32, 15, "u: +") X(s_mulk_i32, 16, "u: +") X(s_getreg_b32, 18, "u:") X(s_setreg_b32, 19, ":u") \
    X(s_setreg_imm32_b32, 21, ":k") X(s_call_b64, 22, "l:") X(s_waitcnt_vscnt, 23, ":u") \
    X(s_waitcnt_vmcnt, 24, ":u") X(s_waitcnt_expcnt, 25, ":u") X(s_waitcnt_lgkmcnt, 26, ":u")

#define TEPUI_AMD_SOP1_OPS(X) \
    X(s_mov_b32, 3, "u:u") X(s_mov_b64, 4, "l:l") X(s_cmov_b32, 5, "u:u") X(s_cmov_b64, 6, "l:l") \
    X(s_not_b32, 7, "u:u") X(s_not_b64, 8, "l:l") X(s_wqm_b32, 9, "u:u") X(s_wqm_b64, 10, "l:l") \
    X(s_brev_b32, 11, "u:u") X(s_brev_b64, 12, "l:l") X(s_bcnt0_i32_b32, 13, "u:u") \
    X(s_bcnt0_i32_b64, 14, "u:l") X(s_bcnt1_i32_b32, 15, "u:u") X(s_bcnt1_i32_b64, 16, "u:l") \
    X(s_ff0_i32_b32, 17, "u:u") X(s_ff0_i32_b64, 18, "u:l") X(s_ff1_i32_b32, 19, "u:u") \
    X(s_ff1_i32_b64, 20, "u:l") X(s_flbit_i32_b32, 21, "u:u") X(s_flbit_i32_b64, 22, "u:l") \
    X(s_flbit_i32, 23, "u:u") X(s_flbit_i32_i64, 24, "u:l") X(s_sext_i32_i8, 25, "u:u") \
    X(s_sext_i32_i16, 26, "u:u") X(s_bitset0_b32, 27, "u:u +") X(s_bitset0_b64, 28, "l:u +") \
    X(s_bitset1_b32, 29, "u:u +") X(s_bitset1_b64, 30, "l:u +") X(s_getpc_b64, 31, "l:") \
    X(s_setpc_b64, 32, ":l") X(s_swappc_b64, 33, "l:l") X(s_and_saveexec_b64, 36, "l:l e") \
    X(s_or_saveexec_b64, 37, "l:l e") X(s_xor_saveexec_b64, 38, "l:l e") \
    X(s_andn2_saveexec_b64, 39, "l:l e") X(s_orn2_saveexec_b64, 40, "l:l e") \
    X(s_nand_saveexec_b64, 41, "l:l e") X(s_nor_saveexec_b64, 42, "l:l e") \
    X(s_xnor_saveexec_b64, 43, "l:l e") X(s_quadmask_b32, 44, "u:u") X(s_quadmask_b64, 45, "l:l") \
    X(s_movrels_b32, 46, "u:u") X(s_movrels_b64, 47, "l:l") X(s_movreld_b32, 48, "u:u") \
    X(s_movreld_b64, 49, "l:l") X(s_abs_i32, 52, "u:u") X(s_andn1_saveexec_b64, 55, "l:l e") \
    X(s_orn1_saveexec_b64, 56, "l:l e") X(s_andn1_wrexec_b64, 57, "l:l e") \
    X(s_andn2_wrexec_b64, 58, "l:l e") X(s_bitreplicate_b64_b32, 59, "l:u") \
    X(s_and_saveexec_b32, 60, "u:u e") X(s_or_saveexec_b32, 61, "u:u e") X(s_xor_saveexec_b32, 62, "u:u e") \
    X(s_andn2_saveexec_b32, 63, "u:u e") X(s_orn2_saveexec_b32, 64, "u:u e") \
    X(s_nand_saveexec_b32, 65, "u:u e") X(s_nor_saveexec_b32, 66, "u:u e") \
    X(s_xnor_saveexec_b32, 67, "u:u e") X(s_andn1_saveexec_b32, 68, "u:u e") \
    X(s_orn1_saveexec_b32, 69, "u:u e") X(s_andn1_wrexec_b32, 70, "u:u e") \
    X(s_andn2_wrexec_b32, 71, "u:u e")

#define TEPUI_AMD_SOPC_OPS(X) \
    X(s_cmp_eq_i32, 0, ":uu") X(s_cmp_lg_i32, 1, ":uu") X(s_cmp_gt_i32, 2, ":uu") X(s_cmp_ge_i32, 3, ":uu") \
    X(s_cmp_lt_i32, 4, ":uu") X(s_cmp_le_i32, 5, ":uu") X(s_cmp_eq_u32, 6, ":uu") X(s_cmp_lg_u32, 7, ":uu") \
    X(s_cmp_gt_u32, 8, ":uu") X(s_cmp_ge_u32, 9, ":uu") X(s_cmp_lt_u32, 10, ":uu") \
    X(s_cmp_le_u32, 11, ":uu") X(s_bitcmp0_b32, 12, ":uu") X(s_bitcmp1_b32, 13, ":uu") \
    X(s_bitcmp0_b64, 14, ":lu") X(s_bitcmp1_b64, 15, ":lu") X(s_cmp_eq_u64, 18, ":ll") \
    X(s_cmp_lg_u64, 19, ":ll")

#define TEPUI_AMD_SOPP_OPS(X) \
    X(s_nop, 0, ":") X(s_endpgm, 1, ":") X(s_branch, 2, ":") X(s_cbranch_scc0, 4, ":") \
    X(s_cbranch_scc1, 5, ":") X(s_cbranch_vccz, 6, ":") X(s_cbranch_vccnz, 7, ":") \
    X(s_cbranch_execz, 8, ":") X(s_cbranch_execnz, 9, ":") X(s_barrier, 10, ":") X(s_waitcnt, 12, ":") \
    X(s_sleep, 14, ":") X(s_setprio, 15, ":") X(s_sendmsg, 16, ":") X(s_trap, 18, ":") \
    X(s_icache_inv, 19, ":") X(s_code_end, 31, ":") X(s_inst_prefetch, 32, ":") X(s_clause, 33, ":") \
    X(s_wait_idle, 34, ":") X(s_waitcnt_depctr, 35, ":") X(s_round_mode, 36, ":") X(s_denorm_mode, 37, ":")

#define TEPUI_AMD_SMEM_OPS(X) \
    X(s_load_dword, 0, "1:") X(s_load_dwordx2, 1, "2:") X(s_load_dwordx4, 2, "4:") \
    X(s_load_dwordx8, 3, "8:") X(s_load_dwordx16, 4, "G:") X(s_buffer_load_dword, 8, "1:") \
    X(s_buffer_load_dwordx2, 9, "2:") X(s_buffer_load_dwordx4, 10, "4:") X(s_buffer_load_dwordx8, 11, "8:") \
    X(s_buffer_load_dwordx16, 12, "G:") X(s_gl1_inv, 31, ":") X(s_dcache_inv, 32, ":") \
    X(s_memtime, 36, "2:") X(s_memrealtime, 37, "2:")

#define TEPUI_AMD_VOP2_OPS(X) \
    X(v_cndmask_b32, 1, "u:uum n") X(v_dot2c_f32_f16, 2, "f:uu +!") X(v_add_f32, 3, "f:ff") \
    X(v_sub_f32, 4, "f:ff") X(v_subrev_f32, 5, "f:ff") X(v_fmac_legacy_f32, 6, "f:ff +") \
    X(v_mul_legacy_f32, 7, "f:ff") X(v_mul_f32, 8, "f:ff") X(v_mul_i32_i24, 9, "i:ii") \
    X(v_mul_hi_i32_i24, 10, "i:ii") X(v_mul_u32_u24, 11, "u:uu") X(v_mul_hi_u32_u24, 12, "u:uu") \
    X(v_dot4c_i32_i8, 13, "i:uu +!") X(v_min_f32, 15, "f:ff") X(v_max_f32, 16, "f:ff") \
    X(v_min_i32, 17, "i:ii") X(v_max_i32, 18, "i:ii") X(v_min_u32, 19, "u:uu") X(v_max_u32, 20, "u:uu") \
    X(v_lshrrev_b32, 22, "u:uu") X(v_ashrrev_i32, 24, "i:ii") X(v_lshlrev_b32, 26, "u:uu") \
    X(v_and_b32, 27, "u:uu") X(v_or_b32, 28, "u:uu") X(v_xor_b32, 29, "u:uu") X(v_xnor_b32, 30, "u:uu") \
    X(v_add_nc_u32, 37, "u:uu") X(v_sub_nc_u32, 38, "u:uu") X(v_subrev_nc_u32, 39, "u:uu") \
    X(v_add_co_ci_u32, 40, "u:uum c") X(v_sub_co_ci_u32, 41, "u:uum c") X(v_subrev_co_ci_u32, 42, "u:uum c") \
    X(v_fmac_f32, 43, "f:ff +") X(v_fmamk_f32, 44, "f:fkf !") X(v_fmaak_f32, 45, "f:ffk !") \
    X(v_cvt_pkrtz_f16_f32, 47, "u:ff") X(v_add_f16, 50, "h:hh") X(v_sub_f16, 51, "h:hh") \
    X(v_subrev_f16, 52, "h:hh") X(v_mul_f16, 53, "h:hh") X(v_fmac_f16, 54, "h:hh +") \
    X(v_fmamk_f16, 55, "h:hkh !") X(v_fmaak_f16, 56, "h:hhk !") X(v_max_f16, 57, "h:hh") \
    X(v_min_f16, 58, "h:hh") X(v_ldexp_f16, 59, "h:hx") X(v_pk_fmac_f16, 60, "h:hh +!")

#define TEPUI_AMD_VOP1_OPS(X) \
    X(v_nop, 0, ":") X(v_mov_b32, 1, "u:u") X(v_readfirstlane_b32, 2, "s:u !") X(v_cvt_i32_f64, 3, "i:d") \
    X(v_cvt_f64_i32, 4, "d:i") X(v_cvt_f32_i32, 5, "f:i") X(v_cvt_f32_u32, 6, "f:u") \
    X(v_cvt_u32_f32, 7, "u:f") X(v_cvt_i32_f32, 8, "i:f") X(v_cvt_f16_f32, 10, "h:f") \
    X(v_cvt_f32_f16, 11, "f:h") X(v_cvt_rpi_i32_f32, 12, "i:f") X(v_cvt_flr_i32_f32, 13, "i:f") \
    X(v_cvt_off_f32_i4, 14, "f:u") X(v_cvt_f32_f64, 15, "f:d") X(v_cvt_f64_f32, 16, "d:f") \
    X(v_cvt_f32_ubyte0, 17, "f:u") X(v_cvt_f32_ubyte1, 18, "f:u") X(v_cvt_f32_ubyte2, 19, "f:u") \
    X(v_cvt_f32_ubyte3, 20, "f:u") X(v_cvt_u32_f64, 21, "u:d") X(v_cvt_f64_u32, 22, "d:u") \
    X(v_trunc_f64, 23, "d:d") X(v_ceil_f64, 24, "d:d") X(v_rndne_f64, 25, "d:d") X(v_floor_f64, 26, "d:d") \
    X(v_fract_f32, 32, "f:f") X(v_trunc_f32, 33, "f:f") X(v_ceil_f32, 34, "f:f") X(v_rndne_f32, 35, "f:f") \
    X(v_floor_f32, 36, "f:f") X(v_exp_f32, 37, "f:f") X(v_log_f32, 39, "f:f") X(v_rcp_f32, 42, "f:f") \
    X(v_rcp_iflag_f32, 43, "f:f") X(v_rsq_f32, 46, "f:f") X(v_rcp_f64, 47, "d:d") X(v_rsq_f64, 49, "d:d") \
    X(v_sqrt_f32, 51, "f:f") X(v_sqrt_f64, 52, "d:d") X(v_sin_f32, 53, "f:f") X(v_cos_f32, 54, "f:f") \
    X(v_not_b32, 55, "u:u") X(v_bfrev_b32, 56, "u:u") X(v_ffbh_u32, 57, "u:u") X(v_ffbl_b32, 58, "u:u") \
    X(v_ffbh_i32, 59, "i:i") X(v_frexp_exp_i32_f64, 60, "i:d") X(v_frexp_mant_f64, 61, "d:d") \
    X(v_fract_f64, 62, "d:d") X(v_frexp_exp_i32_f32, 63, "i:f") X(v_frexp_mant_f32, 64, "f:f") \
    X(v_movreld_b32, 66, "u:u") X(v_movrels_b32, 67, "u:u") X(v_movrelsd_b32, 68, "u:u") \
    X(v_cvt_f16_u16, 80, "h:w") X(v_cvt_f16_i16, 81, "h:x") X(v_cvt_u16_f16, 82, "w:h") \
    X(v_cvt_i16_f16, 83, "x:h") X(v_rcp_f16, 84, "h:h") X(v_sqrt_f16, 85, "h:h") X(v_rsq_f16, 86, "h:h") \
    X(v_log_f16, 87, "h:h") X(v_exp_f16, 88, "h:h") X(v_frexp_mant_f16, 89, "h:h") \
    X(v_frexp_exp_i16_f16, 90, "x:h") X(v_floor_f16, 91, "h:h") X(v_ceil_f16, 92, "h:h") \
    X(v_trunc_f16, 93, "h:h") X(v_rndne_f16, 94, "h:h") X(v_fract_f16, 95, "h:h") X(v_sin_f16, 96, "h:h") \
    X(v_cos_f16, 97, "h:h") X(v_sat_pk_u8_i16, 98, "w:u") X(v_cvt_norm_i16_f16, 99, "x:h") \
    X(v_cvt_norm_u16_f16, 100, "w:h") X(v_swap_b32, 101, "u:u +!")

#define TEPUI_AMD_VOP3_OPS(X) \
    X(v_fma_legacy_f32, 320, "f:fff") X(v_mad_i32_i24, 322, "i:iii") X(v_mad_u32_u24, 323, "u:uuu") \
    X(v_cubeid_f32, 324, "f:fff") X(v_cubesc_f32, 325, "f:fff") X(v_cubetc_f32, 326, "f:fff") \
    X(v_cubema_f32, 327, "f:fff") X(v_bfe_u32, 328, "u:uuu") X(v_bfe_i32, 329, "i:iii") \
    X(v_bfi_b32, 330, "u:uuu") X(v_fma_f32, 331, "f:fff") X(v_fma_f64, 332, "d:ddd") \
    X(v_lerp_u8, 333, "u:uuu") X(v_alignbit_b32, 334, "u:uuu") X(v_alignbyte_b32, 335, "u:uuu") \
    X(v_min3_f32, 337, "f:fff") X(v_min3_i32, 338, "i:iii") X(v_min3_u32, 339, "u:uuu") \
    X(v_max3_f32, 340, "f:fff") X(v_max3_i32, 341, "i:iii") X(v_max3_u32, 342, "u:uuu") \
    X(v_med3_f32, 343, "f:fff") X(v_med3_i32, 344, "i:iii") X(v_med3_u32, 345, "u:uuu") \
    X(v_sad_u8, 346, "u:uuu") X(v_sad_hi_u8, 347, "u:uuu") X(v_sad_u16, 348, "u:uuu") \
    X(v_sad_u32, 349, "u:uuu") X(v_cvt_pk_u8_f32, 350, "u:fuu") X(v_div_fixup_f32, 351, "f:fff") \
    X(v_div_fixup_f64, 352, "d:ddd") X(v_add_f64, 356, "d:dd") X(v_mul_f64, 357, "d:dd") \
    X(v_min_f64, 358, "d:dd") X(v_max_f64, 359, "d:dd") X(v_ldexp_f64, 360, "d:di") \
    X(v_mul_lo_u32, 361, "u:uu") X(v_mul_hi_u32, 362, "u:uu") X(v_mul_hi_i32, 364, "i:ii") \
    X(v_div_scale_f32, 365, "f:fff c") X(v_div_scale_f64, 366, "d:ddd c") X(v_div_fmas_f32, 367, "f:fff") \
    X(v_div_fmas_f64, 368, "d:ddd") X(v_msad_u8, 369, "u:uuu") X(v_mad_u64_u32, 374, "l:uul c") \
    X(v_mad_i64_i32, 375, "l:iil c") X(v_xor3_b32, 376, "u:uuu") X(v_lshlrev_b64, 767, "l:ul") \
    X(v_lshrrev_b64, 768, "l:ul") X(v_ashrrev_i64, 769, "l:ul") X(v_add_nc_u16, 771, "w:ww") \
    X(v_sub_nc_u16, 772, "w:ww") X(v_mul_lo_u16, 773, "w:ww") X(v_lshrrev_b16, 775, "w:ww") \
    X(v_ashrrev_i16, 776, "x:xx") X(v_max_u16, 777, "w:ww") X(v_max_i16, 778, "x:xx") \
    X(v_min_u16, 779, "w:ww") X(v_min_i16, 780, "x:xx") X(v_add_nc_i16, 781, "x:xx") \
    X(v_sub_nc_i16, 782, "x:xx") X(v_add_co_u32, 783, "u:uu c") X(v_sub_co_u32, 784, "u:uu c") \
    X(v_pack_b32_f16, 785, "u:hh") X(v_cvt_pknorm_i16_f16, 786, "u:hh") X(v_cvt_pknorm_u16_f16, 787, "u:hh") \
    X(v_lshlrev_b16, 788, "w:ww") X(v_subrev_co_u32, 793, "u:uu c") X(v_mad_u16, 832, "w:www") \
    X(v_interp_p1ll_f16, 834, "f:f") X(v_interp_p1lv_f16, 835, "f:fh") X(v_perm_b32, 836, "u:uuu") \
    X(v_xad_u32, 837, "u:uuu") X(v_lshl_add_u32, 838, "u:uuu") X(v_add_lshl_u32, 839, "u:uuu") \
    X(v_fma_f16, 843, "h:hhh") X(v_min3_f16, 849, "h:hhh") X(v_min3_i16, 850, "x:xxx") \
    X(v_min3_u16, 851, "w:www") X(v_max3_f16, 852, "h:hhh") X(v_max3_i16, 853, "x:xxx") \
    X(v_max3_u16, 854, "w:www") X(v_med3_f16, 855, "h:hhh") X(v_med3_i16, 856, "x:xxx") \
    X(v_med3_u16, 857, "w:www") X(v_interp_p2_f16, 858, "h:ff") X(v_mad_i16, 862, "x:xxx") \
    X(v_div_fixup_f16, 863, "h:hhh") X(v_readlane_b32, 864, "s:us") X(v_writelane_b32, 865, "u:ss +") \
    X(v_ldexp_f32, 866, "f:fi") X(v_bfm_b32, 867, "u:uu") X(v_bcnt_u32_b32, 868, "u:uu") \
    X(v_mbcnt_lo_u32_b32, 869, "u:uu") X(v_mbcnt_hi_u32_b32, 870, "u:uu") \
    X(v_cvt_pknorm_i16_f32, 872, "u:ff") X(v_cvt_pknorm_u16_f32, 873, "u:ff") \
    X(v_cvt_pk_u16_u32, 874, "u:uu") X(v_cvt_pk_i16_i32, 875, "u:ii") X(v_add3_u32, 877, "u:uuu") \
    X(v_lshl_or_b32, 879, "u:uuu") X(v_and_or_b32, 881, "u:uuu") X(v_or3_b32, 882, "u:uuu") \
    X(v_mad_u32_u16, 883, "u:wwu") X(v_mad_i32_i16, 885, "i:xxi") X(v_sub_nc_i32, 886, "i:ii") \
    X(v_permlane16_b32, 887, "u:uss +") X(v_permlanex16_b32, 888, "u:uss +") X(v_add_nc_i32, 895, "i:ii")

// The types are those of one half.
#define TEPUI_AMD_VOP3P_OPS(X) \
    X(v_pk_mad_i16, 0, "x:xxx") X(v_pk_mul_lo_u16, 1, "w:ww") X(v_pk_add_i16, 2, "x:xx") \
    X(v_pk_sub_i16, 3, "x:xx") X(v_pk_lshlrev_b16, 4, "w:ww") X(v_pk_lshrrev_b16, 5, "w:ww") \
    X(v_pk_ashrrev_i16, 6, "x:xx") X(v_pk_max_i16, 7, "x:xx") X(v_pk_min_i16, 8, "x:xx") \
    X(v_pk_mad_u16, 9, "w:www") X(v_pk_add_u16, 10, "w:ww") X(v_pk_sub_u16, 11, "w:ww") \
    X(v_pk_max_u16, 12, "w:ww") X(v_pk_min_u16, 13, "w:ww") X(v_pk_fma_f16, 14, "h:hhh") \
    X(v_pk_add_f16, 15, "h:hh") X(v_pk_mul_f16, 16, "h:hh") X(v_pk_min_f16, 17, "h:hh") \
    X(v_pk_max_f16, 18, "h:hh") X(v_dot2_f32_f16, 19, "f:hhf") X(v_dot2_i32_i16, 20, "i:xxi") \
    X(v_dot2_u32_u16, 21, "u:wwu") X(v_dot4_i32_i8, 22, "i:uuu") X(v_dot4_u32_u8, 23, "u:uuu") \
    X(v_dot8_i32_i4, 24, "i:uuu") X(v_dot8_u32_u4, 25, "u:uuu") X(v_fma_mix_f32, 32, "f:fff") \
    X(v_fma_mixlo_f16, 33, "h:fff") X(v_fma_mixhi_f16, 34, "h:fff")

#define TEPUI_AMD_DS_OPS(X) \
    X(ds_add_u32, 0, ":1") X(ds_sub_u32, 1, ":1") X(ds_rsub_u32, 2, ":1") X(ds_inc_u32, 3, ":1") \
    X(ds_dec_u32, 4, ":1") X(ds_min_i32, 5, ":1") X(ds_max_i32, 6, ":1") X(ds_min_u32, 7, ":1") \
    X(ds_max_u32, 8, ":1") X(ds_and_b32, 9, ":1") X(ds_or_b32, 10, ":1") X(ds_xor_b32, 11, ":1") \
    X(ds_mskor_b32, 12, ":11") X(ds_write_b32, 13, ":1") X(ds_write2_b32, 14, ":11") \
    X(ds_write2st64_b32, 15, ":11") X(ds_cmpst_b32, 16, ":11") X(ds_cmpst_f32, 17, ":11") \
    X(ds_min_f32, 18, ":1") X(ds_max_f32, 19, ":1") X(ds_add_f32, 21, ":1") X(ds_write_b8, 30, ":1") \
    X(ds_write_b16, 31, ":1") X(ds_add_rtn_u32, 32, "1:1") X(ds_sub_rtn_u32, 33, "1:1") \
    X(ds_rsub_rtn_u32, 34, "1:1") X(ds_inc_rtn_u32, 35, "1:1") X(ds_dec_rtn_u32, 36, "1:1") \
    X(ds_min_rtn_i32, 37, "1:1") X(ds_max_rtn_i32, 38, "1:1") X(ds_min_rtn_u32, 39, "1:1") \
    X(ds_max_rtn_u32, 40, "1:1") X(ds_and_rtn_b32, 41, "1:1") X(ds_or_rtn_b32, 42, "1:1") \
    X(ds_xor_rtn_b32, 43, "1:1") X(ds_mskor_rtn_b32, 44, "1:11") X(ds_wrxchg_rtn_b32, 45, "1:1") \
    X(ds_cmpst_rtn_b32, 48, "1:11") X(ds_cmpst_rtn_f32, 49, "1:11") X(ds_min_rtn_f32, 50, "1:1") \
    X(ds_max_rtn_f32, 51, "1:1") X(ds_swizzle_b32, 53, "1:") X(ds_read_b32, 54, "1:") \
    X(ds_read2_b32, 55, "2:") X(ds_read2st64_b32, 56, "2:") X(ds_read_i8, 57, "1:") X(ds_read_u8, 58, "1:") \
    X(ds_read_i16, 59, "1:") X(ds_read_u16, 60, "1:") X(ds_consume, 61, "1:") X(ds_append, 62, "1:") \
    X(ds_write_b64, 77, ":2") X(ds_write2_b64, 78, ":22") \
    X(ds_write2st64_b64, 79, ":22") X(ds_add_rtn_f32, 85, "1:1") X(ds_read_b64, 118, "2:") \
    X(ds_read2_b64, 119, "4:") X(ds_read2st64_b64, 120, "4:") X(ds_write_b8_d16_hi, 160, ":1") \
    X(ds_write_b16_d16_hi, 161, ":1") X(ds_read_u8_d16, 162, "1:") X(ds_read_u8_d16_hi, 163, "1:") \
    X(ds_read_i8_d16, 164, "1:") X(ds_read_i8_d16_hi, 165, "1:") X(ds_read_u16_d16, 166, "1:") \
    X(ds_read_u16_d16_hi, 167, "1:") X(ds_write_addtid_b32, 176, ":1") X(ds_read_addtid_b32, 177, "1:") \
    X(ds_permute_b32, 178, "1:1") X(ds_bpermute_b32, 179, "1:1") X(ds_write_b96, 222, ":3") \
    X(ds_write_b128, 223, ":4") X(ds_read_b96, 254, "3:") X(ds_read_b128, 255, "4:")

// The low three bits of a comparison's number are the relations that make it true: less, equal, greater.
#define TEPUI_AMD_RELATIONS(X, cmp, type, ne, first, signature) \
    X(cmp##_lt_##type, first + 1, signature) X(cmp##_eq_##type, first + 2, signature) \
    X(cmp##_le_##type, first + 3, signature) X(cmp##_gt_##type, first + 4, signature) \
    X(cmp##_##ne##_##type, first + 5, signature) X(cmp##_ge_##type, first + 6, signature)
#define TEPUI_AMD_INTEGER_RELATIONS(X, cmp, type, first, signature) \
    X(cmp##_f_##type, first, signature) TEPUI_AMD_RELATIONS(X, cmp, type, ne, first, signature) \
    X(cmp##_t_##type, first + 7, signature)
// Those from `nan` on are also true of NaNs.
#define TEPUI_AMD_FLOAT_RELATIONS(X, cmp, type, first, nan, signature) \
    X(cmp##_f_##type, first, signature) TEPUI_AMD_RELATIONS(X, cmp, type, lg, first, signature) \
    X(cmp##_o_##type, first + 7, signature) X(cmp##_u_##type, nan, signature) \
    X(cmp##_nge_##type, nan + 1, signature) X(cmp##_nlg_##type, nan + 2, signature) \
    X(cmp##_ngt_##type, nan + 3, signature) X(cmp##_nle_##type, nan + 4, signature) \
    X(cmp##_neq_##type, nan + 5, signature) X(cmp##_nlt_##type, nan + 6, signature) \
    X(cmp##_tru_##type, nan + 7, signature)
#define TEPUI_AMD_COMPARISONS(X, cmp, base, dst, traits) \
    TEPUI_AMD_FLOAT_RELATIONS(X, cmp, f32, base, base + 8, dst ":ff" traits) \
    TEPUI_AMD_FLOAT_RELATIONS(X, cmp, f64, base + 32, base + 40, dst ":dd" traits) \
    TEPUI_AMD_FLOAT_RELATIONS(X, cmp, f16, base + 200, base + 232, dst ":hh" traits) \
    TEPUI_AMD_INTEGER_RELATIONS(X, cmp, i32, base + 128, dst ":ii" traits) \
    TEPUI_AMD_INTEGER_RELATIONS(X, cmp, u32, base + 192, dst ":uu" traits) \
    TEPUI_AMD_INTEGER_RELATIONS(X, cmp, i64, base + 160, dst ":LL" traits) \
    TEPUI_AMD_INTEGER_RELATIONS(X, cmp, u64, base + 224, dst ":ll" traits) \
    TEPUI_AMD_RELATIONS(X, cmp, i16, ne, base + 136, dst ":xx" traits) \
    TEPUI_AMD_RELATIONS(X, cmp, u16, ne, base + 168, dst ":ww" traits) \
    X(cmp##_class_f32, base + 136, dst ":fu" traits) X(cmp##_class_f64, base + 168, dst ":du" traits) \
    X(cmp##_class_f16, base + 143, dst ":hu" traits)
#define TEPUI_AMD_VOPC_OPS(X) \
    TEPUI_AMD_COMPARISONS(X, v_cmp, 0, "m", "") TEPUI_AMD_COMPARISONS(X, v_cmpx, 16, "", " e")

#define TEPUI_AMD_VINTRP_OPS(X) \
    X(v_interp_p1_f32, 0, "f:f") X(v_interp_p2_f32, 1, "f:f +") X(v_interp_mov_f32, 2, "f:")

// Buffer, global and scratch instructions number their untyped accesses alike.
#define TEPUI_AMD_LOADS_AND_STORES(X, p) \
    X(p##_load_ubyte, 8, "1:") X(p##_load_sbyte, 9, "1:") X(p##_load_ushort, 10, "1:") \
    X(p##_load_sshort, 11, "1:") X(p##_load_dword, 12, "1:") X(p##_load_dwordx2, 13, "2:") \
    X(p##_load_dwordx4, 14, "4:") X(p##_load_dwordx3, 15, "3:") \
    X(p##_store_byte, 24, ":1") X(p##_store_byte_d16_hi, 25, ":1") X(p##_store_short, 26, ":1") \
    X(p##_store_short_d16_hi, 27, ":1") X(p##_store_dword, 28, ":1") X(p##_store_dwordx2, 29, ":2") \
    X(p##_store_dwordx4, 30, ":4") X(p##_store_dwordx3, 31, ":3") \
    X(p##_load_ubyte_d16, 32, "1:") X(p##_load_ubyte_d16_hi, 33, "1:") X(p##_load_sbyte_d16, 34, "1:") \
    X(p##_load_sbyte_d16_hi, 35, "1:") X(p##_load_short_d16, 36, "1:") X(p##_load_short_d16_hi, 37, "1:")
#define TEPUI_AMD_SIZED_ATOMICS(X, p, size, first, one, two) \
    X(p##_atomic_swap##size, first, one) X(p##_atomic_cmpswap##size, first + 1, two) \
    X(p##_atomic_add##size, first + 2, one) X(p##_atomic_sub##size, first + 3, one) \
    X(p##_atomic_smin##size, first + 5, one) X(p##_atomic_umin##size, first + 6, one) \
    X(p##_atomic_smax##size, first + 7, one) X(p##_atomic_umax##size, first + 8, one) \
    X(p##_atomic_and##size, first + 9, one) X(p##_atomic_or##size, first + 10, one) \
    X(p##_atomic_xor##size, first + 11, one) X(p##_atomic_inc##size, first + 12, one) \
    X(p##_atomic_dec##size, first + 13, one) X(p##_atomic_fcmpswap##size, first + 14, two) \
    X(p##_atomic_fmin##size, first + 15, one) X(p##_atomic_fmax##size, first + 16, one)
#define TEPUI_AMD_ATOMICS(X, p) \
    TEPUI_AMD_SIZED_ATOMICS(X, p, , 48, "1:1", "1:2") TEPUI_AMD_SIZED_ATOMICS(X, p, _x2, 80, "2:2", "2:4")
#define TEPUI_AMD_FORMATTED(X, p, d16) \
    X(p##_load_format_x, 0, "1:") X(p##_load_format_xy, 1, "2:") X(p##_load_format_xyz, 2, "3:") \
    X(p##_load_format_xyzw, 3, "4:") X(p##_store_format_x, 4, ":1") X(p##_store_format_xy, 5, ":2") \
    X(p##_store_format_xyz, 6, ":3") X(p##_store_format_xyzw, 7, ":4") \
    X(p##_load_format_d16_x, d16, "1:") X(p##_load_format_d16_xy, d16 + 1, "1:") \
    X(p##_load_format_d16_xyz, d16 + 2, "2:") X(p##_load_format_d16_xyzw, d16 + 3, "2:") \
    X(p##_store_format_d16_x, d16 + 4, ":1") X(p##_store_format_d16_xy, d16 + 5, ":1") \
    X(p##_store_format_d16_xyz, d16 + 6, ":2") X(p##_store_format_d16_xyzw, d16 + 7, ":2")

#define TEPUI_AMD_MUBUF_OPS(X) \
    TEPUI_AMD_FORMATTED(X, buffer, 128) TEPUI_AMD_LOADS_AND_STORES(X, buffer) TEPUI_AMD_ATOMICS(X, buffer) \
    X(buffer_gl0_inv, 113, ":") X(buffer_gl1_inv, 114, ":")
#define TEPUI_AMD_MTBUF_OPS(X) TEPUI_AMD_FORMATTED(X, tbuffer, 8)
#define TEPUI_AMD_GLOBAL_OPS(X) TEPUI_AMD_LOADS_AND_STORES(X, global) TEPUI_AMD_ATOMICS(X, global)
#define TEPUI_AMD_SCRATCH_OPS(X) TEPUI_AMD_LOADS_AND_STORES(X, scratch)

// In the number of a sample or gather, 8 adds a comparison and 16 an offset.
#define TEPUI_AMD_SAMPLES(X, p, lod, number) \
    X(p##lod, number, "1:") X(p##_c##lod, number + 8, "1:") X(p##lod##_o, number + 16, "1:") \
    X(p##_c##lod##_o, number + 24, "1:")
#define TEPUI_AMD_LEVELS(X, p, first) \
    TEPUI_AMD_SAMPLES(X, p, , first) TEPUI_AMD_SAMPLES(X, p, _cl, first + 1) \
    TEPUI_AMD_SAMPLES(X, p, _l, first + 4) TEPUI_AMD_SAMPLES(X, p, _b, first + 5) \
    TEPUI_AMD_SAMPLES(X, p, _b_cl, first + 6) TEPUI_AMD_SAMPLES(X, p, _lz, first + 7)
// The signature says only whether there is a result and data: dmask gives their size.
#define TEPUI_AMD_MIMG_OPS(X) \
    X(image_load, 0, "1:") X(image_load_mip, 1, "1:") X(image_store, 8, ":1") X(image_store_mip, 9, ":1") \
    X(image_get_resinfo, 14, "1:") X(image_get_lod, 96, "1:") \
    X(image_atomic_swap, 15, "1:1") X(image_atomic_cmpswap, 16, "1:1") X(image_atomic_add, 17, "1:1") \
    X(image_atomic_sub, 18, "1:1") X(image_atomic_smin, 20, "1:1") X(image_atomic_umin, 21, "1:1") \
    X(image_atomic_smax, 22, "1:1") X(image_atomic_umax, 23, "1:1") X(image_atomic_and, 24, "1:1") \
    X(image_atomic_or, 25, "1:1") X(image_atomic_xor, 26, "1:1") X(image_atomic_inc, 27, "1:1") \
    X(image_atomic_dec, 28, "1:1") \
    TEPUI_AMD_LEVELS(X, image_sample, 32) TEPUI_AMD_LEVELS(X, image_gather4, 64) \
    TEPUI_AMD_SAMPLES(X, image_sample, _d, 34) TEPUI_AMD_SAMPLES(X, image_sample, _d_cl, 35) \
    X(image_sample_d_g16, 162, "1:") X(image_sample_c_d_g16, 170, "1:") X(image_sample_d_o_g16, 178, "1:") \
    X(image_sample_c_d_o_g16, 186, "1:")

#define TEPUI_AMD_EXP_OPS(X) X(exp, 0, ":")

// E(encoding, list)
#define TEPUI_AMD_ENCODINGS(E) \
    E(sop2, TEPUI_AMD_SOP2_OPS) E(sopk, TEPUI_AMD_SOPK_OPS) E(sop1, TEPUI_AMD_SOP1_OPS) \
    E(sopc, TEPUI_AMD_SOPC_OPS) E(sopp, TEPUI_AMD_SOPP_OPS) E(smem, TEPUI_AMD_SMEM_OPS) \
    E(vop2, TEPUI_AMD_VOP2_OPS) E(vop1, TEPUI_AMD_VOP1_OPS) E(vopc, TEPUI_AMD_VOPC_OPS) \
    E(vop3, TEPUI_AMD_VOP3_OPS) E(vop3p, TEPUI_AMD_VOP3P_OPS) E(vintrp, TEPUI_AMD_VINTRP_OPS) \
    E(ds, TEPUI_AMD_DS_OPS) E(mubuf, TEPUI_AMD_MUBUF_OPS) E(mtbuf, TEPUI_AMD_MTBUF_OPS) \
    E(global, TEPUI_AMD_GLOBAL_OPS) E(scratch, TEPUI_AMD_SCRATCH_OPS) E(mimg, TEPUI_AMD_MIMG_OPS) \
    E(exp, TEPUI_AMD_EXP_OPS)
// clang-format on

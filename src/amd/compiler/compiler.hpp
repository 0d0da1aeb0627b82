// Compiles a lowered shader for GFX10.3, and says how the driver must launch it. See docs/amd-compiler.md.
//
// The code runs with FLOAT_MODE 0xc0 (32-bit subnormals flush), DX10_CLAMP and MEM_ORDERED on and IEEE_MODE
// off. A vertex shader runs as the hardware's VS stage, not as a primitive shader.
#pragma once

#include "compiler/nir/stage.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace tepui::amd::compiler {

// All that a shader reads besides its inputs comes from these arrays of 32-bit words, which the driver keeps.
enum class Table : uint8_t {
    constants,         // the program's blob
    textures,          // by slot: an image descriptor (or a buffer's, in its first half), then a sampler
    images,            // by slot: an image descriptor (or a buffer's, in its first half)
    uniform_buffers,   // by slot: a raw buffer descriptor
    storage_buffers,   // likewise
    vertex_attributes, // by input slot: a structured buffer descriptor, with format, swizzle and stride
    divisors,          // by input slot: the instance divisor
    stream_buffers,    // by transform feedback buffer: a raw buffer descriptor
    workgroup_count,   // x, y, z; always passed by address, so that it may be an indirect buffer
    ring,              // a raw buffer descriptor of the ring that geometry shaders write to
    scratch,           // the scratch ring; always passed by address
};
inline constexpr unsigned table_count = static_cast<unsigned>(Table::scratch) + 1;

inline constexpr unsigned texture_slot_words = 12;
inline constexpr unsigned image_slot_words = 8;
inline constexpr unsigned buffer_slot_words = 4;
// Loads are merged and widened, so this much memory must be readable past a table that is passed by address.
inline constexpr unsigned table_padding_bytes = 64;

// A run of user SGPRs. The compiler passes small tables in registers, which saves an upload and a load.
struct UserData {
    enum class Form : uint8_t {
        words,      // `count` words of the table, from `first_word` on
        address,    // two words: the address of the table's word 0
        descriptor, // four words: a raw buffer descriptor of the whole table; for `constants` only
    };
    Table table = Table::constants;
    Form form = Form::words;
    uint8_t sgpr = 0;
    uint8_t count = 0;
    uint32_t first_word = 0;
};

// A vertex shader's first user SGPRs, which no UserData lists. Indirect draws have the GPU write them.
inline constexpr unsigned base_vertex_sgpr = 0;
inline constexpr unsigned base_instance_sgpr = 1;

// The values of SPI_SHADER_COL_FORMAT's and SPI_SHADER_Z_FORMAT's fields.
enum class ExportFormat : uint8_t { zero, r32, gr32, ar32, fp16, unorm16, snorm16, uint16, sint16, abgr32 };

// The state that code depends on. It has no padding, so it may be compared and hashed as bytes.
struct Key {
    // Vertex shaders; masks of input slots.
    uint32_t instanced = 0; // fetched by instance rather than by vertex
    uint32_t divided = 0;   // of those, the ones whose divisor is not 1
    bool stream_output = false;

    // Fragment shaders; by draw buffer.
    std::array<ExportFormat, 8> colors{};
    uint8_t int8_colors = 0; // masks of the uint16 and sint16 exports that must be clamped to fewer bits
    uint8_t int10_colors = 0;
    bool dual_source = false;

    bool operator==(const Key&) const = default;
};

struct Options {
    Key key;
    // The varying slots that the next stage reads. Others are not exported as parameters.
    uint64_t varyings_read = ~uint64_t{0};
    bool exports_primitive_id = false; // for the fragment shader, where there is no geometry shader
    // A vertex shader is merged with this one. By itself, a geometry shader compiles to its copy shader.
    const nir::Shader* geometry = nullptr;
    uint8_t wave_size = 0; // 32 or 64; 0 lets the compiler choose

    // For tests and debugging: smaller register files (0 for the whole), and the checkers.
    uint16_t max_vgprs = 0;
    uint16_t max_sgprs = 0;
    bool check = false;
};

// In the place of a varying slot: gl_PointCoord, which the rasteriser makes (PT_SPRITE_TEX).
inline constexpr uint8_t point_coord_parameter = 0xff;
inline constexpr unsigned max_parameters = 32;

// Plain data, with the registers that each field is for.
struct Launch {
    uint8_t wave_size = 32;
    uint8_t user_sgprs = 0;     // USER_SGPR
    uint16_t vgprs = 0;         // as allocated: a multiple of 16 for wave32, and of 8 for wave64
    uint32_t scratch_bytes = 0; // of a wave, a multiple of 1024; if not 0, SCRATCH_EN must be set
    bool writes_memory = false;

    // The varying slot of each parameter that a vertex shader exports or a fragment shader reads.
    uint8_t parameter_count = 0;
    std::array<uint8_t, max_parameters> parameters{};

    struct Vertex {
        uint8_t input_vgprs = 0;      // VGPR_COMP_CNT
        uint8_t position_exports = 1; // the position, then the two kinds below, in that order
        bool writes_point_size = false;
        bool writes_layer = false;       // in the export of the point size
        bool reads_primitive_id = false; // VGT_PRIMITIVEID_EN
        uint8_t clip_distances = 0;      // a mask; four to an export
        uint8_t stream_buffers = 0;      // SO_BASEn_EN; SO_EN must be set if this is not 0
    } vertex;

    // Of a merged shader, whose `vertex.input_vgprs` is ES_VGPR_COMP_CNT. All five of its own are filled.
    struct Geometry {
        uint8_t corners = 0; // of an input primitive
        uint8_t output_corners = 0;
        uint8_t group_vertices = 0; // that shared memory has room for
        uint16_t vertex_words = 0;  // VGT_ESGS_RING_ITEMSIZE
        uint16_t output_words = 0;  // VGT_GS_VERT_ITEMSIZE
        uint16_t max_vertices = 0;

        uint32_t ring_words() const {
            return uint32_t{output_words} * max_vertices;
        } // VGT_GSVS_RING_ITEMSIZE
    } geometry;

    struct Fragment {
        uint32_t input_enable = 0;    // SPI_PS_INPUT_ENA and SPI_PS_INPUT_ADDR
        uint32_t flat_parameters = 0; // a mask of those that need FLAT_SHADE
        uint32_t color_formats = 0;   // SPI_SHADER_COL_FORMAT, which leaves out draw buffers with no export
        uint32_t color_mask = 0;      // CB_SHADER_MASK
        ExportFormat depth_format = ExportFormat::zero;
        bool writes_depth = false;
        bool writes_sample_mask = false;
        bool discards = false;
        bool per_sample = false; // must run for each sample
        // SPI_BARYC_CNTL must have FRONT_FACE_ALL_BITS, and POS_FLOAT_LOCATION 2 if `per_sample`, else 0.
    } fragment;

    struct Compute {
        uint8_t workgroup_ids = 0; // TGID_X_EN, TGID_Y_EN, TGID_Z_EN
        uint8_t input_vgprs = 0;   // TIDIG_COMP_CNT
        uint32_t lds_bytes = 0;    // WGP_MODE must be off
    } compute;
};

struct Statistics {
    uint32_t instructions = 0;
    uint32_t code_bytes = 0; // without the padding and constant data that follow the instructions
    uint32_t spills = 0;     // values that left their register file
    uint32_t max_waves = 0;  // on a SIMD, counted as waves of 64
};

struct Binary {
    std::vector<uint32_t> code; // runs at any multiple of 256 bytes; padded for the instruction prefetcher
    std::vector<UserData> user_data; // in the order of their SGPRs
    Launch launch;
    Statistics statistics;
    std::string error; // why there is no code: the shader passes a limit, or a checker found a fault
};

// Only reads the shader, so several variants may be compiled at once. Throws only std::bad_alloc.
Binary compile(const nir::Shader& shader, const Options& options);

// In the syntax of LLVM's assembler.
std::string disassemble(const Binary& binary);

} // namespace tepui::amd::compiler

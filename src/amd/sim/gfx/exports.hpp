// Unpacks a pixel shader's exports.
#pragma once

#include "amd/sim/device.hpp"
#include "amd/sim/shader/wave.hpp"
#include "sim/texel/codec.hpp"

namespace tepui::amd::sim {

inline bool is_compressed(uint32_t export_format) {
    return export_format >= ExportFormat::FP16_ABGR && export_format <= ExportFormat::SINT16_ABGR;
}

// Channels that the format lacks read as 0, 0, 0, 1.0.
inline Texel unpack_export(const ExportedData& data, uint32_t format, unsigned lane) {
    constexpr auto one = std::bit_cast<uint32_t>(1.0F);
    const uint32_t first = data.channels[0][lane];
    const uint32_t second = data.channels[1][lane];
    const Texel halves = Texel{first, first >> 16, second, second >> 16} & 0xffff;
    const auto signed_halves = std::bit_cast<Int4>((halves ^ 0x8000) - 0x8000);
    switch (format) {
    case ExportFormat::R32: return Texel{first, 0, 0, one};
    case ExportFormat::GR32: return Texel{first, second, 0, one};
    case ExportFormat::AR32: return Texel{first, 0, 0, second};
    case ExportFormat::FP16_ABGR: return as_texel(widen_halves(halves));
    case ExportFormat::UNORM16_ABGR: return as_texel(__builtin_convertvector(halves, Float4) / 65535.0F);
    case ExportFormat::SNORM16_ABGR:
        return as_texel(__builtin_convertvector(signed_halves, Float4) / 32767.0F);
    case ExportFormat::UINT16_ABGR: return halves;
    case ExportFormat::SINT16_ABGR: return std::bit_cast<Texel>(signed_halves);
    default: return Texel{first, second, data.channels[2][lane], data.channels[3][lane]};
    }
}

inline void check_export(const Wave& wave, unsigned target, uint32_t format) {
    if (wave.exports[target].compressed != is_compressed(format))
        fault("export target {} is {}compressed, which its format {} contradicts", target,
              is_compressed(format) ? "not " : "", format);
}

} // namespace tepui::amd::sim

#include "amd/sim/gfx/pixel_inputs.hpp"

namespace tepui::amd::sim {
namespace {

// The bits of SPI_PS_INPUT_ENA.
enum PixelInput : uint8_t {
    perspective_sample,
    perspective_center,
    perspective_centroid,
    pull_model,
    linear_sample,
    linear_center,
    linear_centroid,
    line_stipple,
    position_x,
    position_y,
    position_z,
    position_w,
    front_face,
    ancillary,
    sample_coverage,
    pixel_position,
};

// As POS_FLOAT_LOCATION counts them.
enum class Location : uint8_t { center, centroid, sample };

constexpr uint32_t default_attribute = 0x20; // in SPI_PS_INPUT_CNTL's OFFSET

Plane sprite_plane(const Registers& registers, unsigned channel) {
    constexpr auto& control = reg::SPI_INTERP_CONTROL_0;
    const std::array choices = {control.PNT_SPRITE_OVRD_X, control.PNT_SPRITE_OVRD_Y,
                                control.PNT_SPRITE_OVRD_Z, control.PNT_SPRITE_OVRD_W};
    const Plane t = registers[control.PNT_SPRITE_TOP_1] ? Plane{1, 0, -1} : Plane{0, 0, 1};
    return std::array<Plane, 4>{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, t}}[registers[choices[channel]] % 4];
}

class RegisterLoader {
public:
    RegisterLoader(const Registers& registers, const SamplePattern& pattern, bool shades_samples,
                   std::span<const Quad> quads)
        : registers_(registers), pattern_(pattern), shades_samples_(shades_samples), quads_(quads) {}

    void load(unsigned input, Lanes* rows) const {
        switch (input) {
        case perspective_sample:
        case linear_sample: return load_weights(Location::sample, input < pull_model, rows);
        case perspective_center:
        case linear_center: return load_weights(Location::center, input < pull_model, rows);
        case perspective_centroid:
        case linear_centroid: return load_weights(Location::centroid, input < pull_model, rows);
        case pull_model: return load_pull_model(rows);
        case line_stipple: fault("the model has no LINE_STIPPLE_TEX input");
        case front_face:
        case ancillary:
        case sample_coverage:
        case pixel_position:
            return for_each_pixel(Location::center, [&](const Quad& quad, unsigned lane, Point) {
                rows[0][lane] = integer_input(input, quad, lane % 4);
            });
        default: return load_position(input, rows[0]);
        }
    }

private:
    static uint32_t bits_of(double value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); }

    Point centroid(const Quad& quad, unsigned pixel) const {
        const unsigned coverage = quad.rasterized[pixel];
        for (unsigned rank = 0; rank < pattern_.count && coverage != low_bits(pattern_.count); ++rank) {
            const unsigned sample = registers_[reg::PA_SC_CENTROID_PRIORITY[rank / 8]] >> rank % 8 * 4 & 0xf;
            if (coverage >> sample & 1)
                return pattern_.positions[pixel][sample];
        }
        return pixel_center;
    }

    template <class Visit>
    void for_each_pixel(Location location, Visit visit) const {
        for (unsigned lane = 0; lane < quads_.size() * 4; ++lane) {
            const Quad& quad = quads_[lane / 4];
            Point offset = pixel_center;
            if (location != Location::center && shades_samples_)
                offset = pattern_.positions[lane % 4][quad.sample];
            else if (location == Location::centroid)
                offset = centroid(quad, lane % 4);
            visit(quad, lane, offset);
        }
    }

    void load_weights(Location location, bool perspective, Lanes* rows) const {
        for_each_pixel(location, [&](const Quad& quad, unsigned lane, Point offset) {
            const Interpolation& planes = quad.facet->interpolation;
            const double w = perspective ? 1 / quad.evaluate(planes.inverse_w, lane % 4, offset) : 0;
            rows[0][lane] = bits_of(quad.evaluate(planes.i_over_w, lane % 4, offset) *
                                    (perspective ? w : planes.second_w));
            rows[1][lane] = bits_of(quad.evaluate(planes.j_over_w, lane % 4, offset) *
                                    (perspective ? w : planes.third_w));
        });
    }

    void load_pull_model(Lanes* rows) const {
        for_each_pixel(Location::center, [&](const Quad& quad, unsigned lane, Point offset) {
            const Interpolation& planes = quad.facet->interpolation;
            rows[0][lane] = bits_of(quad.evaluate(planes.i_over_w, lane % 4, offset));
            rows[1][lane] = bits_of(quad.evaluate(planes.j_over_w, lane % 4, offset));
            rows[2][lane] = bits_of(quad.evaluate(planes.inverse_w, lane % 4, offset));
        });
    }

    void load_position(unsigned input, Lanes& row) const {
        const auto location = static_cast<Location>(registers_[reg::SPI_BARYC_CNTL.POS_FLOAT_LOCATION]);
        const double corner = registers_[reg::SPI_BARYC_CNTL.POS_FLOAT_ULC] ? -0.5 : 0;
        const Gradient axis = input == position_x ? Gradient{corner, 1, 0} : Gradient{corner, 0, 1};
        for_each_pixel(location, [&](const Quad& quad, unsigned lane, Point offset) {
            const Interpolation& planes = quad.facet->interpolation;
            const Gradient& plane = input == position_w   ? planes.inverse_w
                                    : input == position_z ? planes.z
                                                          : axis;
            const double value = quad.evaluate(plane, lane % 4, offset);
            row[lane] = bits_of(input == position_w ? 1 / value : value);
        });
    }

    uint32_t integer_input(unsigned input, const Quad& quad, unsigned pixel) const {
        const bool front = quad.facet->interpolation.front;
        switch (input) {
        case front_face:
            return registers_[reg::SPI_BARYC_CNTL.FRONT_FACE_ALL_BITS] ? front : bits_of(front ? 1 : -1);
        case ancillary: return quad.sample << 8 | quad.facet->layer << 16;
        case sample_coverage:
            return (registers_[reg::DB_SHADER_CONTROL.PRE_SHADER_DEPTH_COVERAGE_ENABLE]
                        ? quad.alive
                        : quad.rasterized)[pixel];
        default: return quad.x_of(pixel) | quad.y_of(pixel) << 16;
        }
    }

    static constexpr Point pixel_center = {subpixels / 2, subpixels / 2};

    const Registers& registers_;
    const SamplePattern& pattern_;
    bool shades_samples_;
    std::span<const Quad> quads_;
};

} // namespace

void check_pixel_inputs(const Registers& registers) {
    const uint32_t enabled = registers[reg::SPI_PS_INPUT_ENA];
    if (!(enabled & low_bits(line_stipple + 1)))
        fault("SPI_PS_INPUT_ENA enables no interpolation weights, which hangs the GPU");
    if (enabled >> position_w & 1 && !(enabled & low_bits(linear_sample)))
        fault("SPI_PS_INPUT_ENA has POS_W_FLOAT without any perspective weights");
    if (enabled & ~registers[reg::SPI_PS_INPUT_ADDR])
        fault("SPI_PS_INPUT_ENA enables inputs that SPI_PS_INPUT_ADDR lacks");

    constexpr auto& control = reg::SPI_PS_INPUT_CNTL;
    const uint32_t count = registers[reg::SPI_PS_IN_CONTROL.NUM_INTERP];
    const uint32_t exported = registers[reg::SPI_VS_OUT_CONFIG.NO_PC_EXPORT]
                                  ? 0
                                  : registers[reg::SPI_VS_OUT_CONFIG.VS_EXPORT_COUNT] + 1;
    if (count > max_attributes)
        fault("a pixel shader has {} attributes", count);
    for (unsigned i = 0; i < count; ++i) {
        const uint32_t offset = registers[control.OFFSET[i]];
        if (registers[control.FP16_INTERP_MODE[i]])
            fault("the model has no packed 16-bit attributes");
        if (offset < default_attribute && offset >= exported && !registers[control.PT_SPRITE_TEX[i]])
            fault("attribute {} reads parameter {}, and SPI_VS_OUT_CONFIG has {}", i, offset, exported);
    }
}

void set_up_attributes(const Registers& registers, const ShadedPrimitive& primitive, Facet& facet) {
    constexpr auto& control = reg::SPI_PS_INPUT_CNTL;
    const bool sprite = primitive.size == 1 && registers[reg::SPI_INTERP_CONTROL_0.PNT_SPRITE_ENA];
    for (unsigned i = 0; i < registers[reg::SPI_PS_IN_CONTROL.NUM_INTERP]; ++i) {
        const uint32_t bits = registers[control[i]];
        const uint32_t offset = control.OFFSET.get(bits);
        const bool flat = control.FLAT_SHADE.get(bits) && registers[reg::SPI_INTERP_CONTROL_0.FLAT_SHADE_ENA];
        for (unsigned channel = 0; channel < 4; ++channel) {
            Plane& plane = facet.attributes[i * 4 + channel];
            const auto at = [&](unsigned vertex) {
                const ExportedData& parameter = primitive.wave->exports[export_target::param0 + offset];
                return std::bit_cast<float>(parameter.channels[channel][primitive.lanes[vertex]]);
            };
            if (sprite && control.PT_SPRITE_TEX.get(bits))
                plane = sprite_plane(registers, channel);
            else if (offset >= default_attribute)
                plane = {control.DEFAULT_VAL.get(bits) & (channel == 3 ? 1 : 2) ? 1.0F : 0.0F, 0, 0};
            else if (flat || primitive.size == 1)
                plane = {at(primitive.provoking), 0, 0};
            else
                plane = {at(0), at(1) - at(0), primitive.size == 3 ? at(2) - at(0) : 0};
        }
    }
}

// SPI_PS_INPUT_ADDR gives each input its registers, and SPI_PS_INPUT_ENA says which are filled.
void load_pixel_registers(const Registers& registers, const SamplePattern& pattern, bool shades_samples,
                          std::span<const Quad> quads, Wave& wave) {
    const RegisterLoader loader(registers, pattern, shades_samples, quads);
    Lanes* rows = wave.vgpr;
    for (unsigned input : SetBits(registers[reg::SPI_PS_INPUT_ADDR] & 0xffff)) {
        if (registers[reg::SPI_PS_INPUT_ENA] >> input & 1)
            loader.load(input, rows);
        rows += input == pull_model ? 3 : input < line_stipple ? 2 : 1;
    }
}

} // namespace tepui::amd::sim

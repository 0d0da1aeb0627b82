#include "amd/sim/image/sampling.hpp"

#include "amd/sim/image/operands.hpp"
#include "sim/sampler/cube.hpp"

#include <algorithm>
#include <cmath>

namespace tepui::amd::sim {
namespace {

// The opcodes of sample and gather4 are made of these parts.
struct SampleOpcode {
    static constexpr unsigned first_sample = 32, first_gather = 64, get_lod = 96, half_gradients = 128;
    enum Lod : uint8_t {
        implicit,
        clamped,
        gradients,
        gradients_clamped,
        given,
        biased,
        biased_clamped,
        zero
    };

    unsigned number;

    Lod lod() const { return static_cast<Lod>(number % 8); }
    bool compares() const { return number & 8; }
    bool has_offset() const { return number & 16; }
    bool gathers() const { return number >= first_gather && number < get_lod; }
    bool has_bias() const { return lod() == biased || lod() == biased_clamped; }
    bool has_gradients() const { return lod() == gradients || lod() == gradients_clamped; }
    bool has_clamp() const {
        return lod() == clamped || lod() == gradients_clamped || lod() == biased_clamped;
    }
    bool uses_quad() const { return lod() <= clamped || has_bias(); }
};

using Gradients = std::array<std::array<LaneValues, 3>, 2>;

Gradients read_gradients(AddressReader& reader, SampleOpcode opcode, unsigned dim) {
    Gradients parts;
    for (unsigned direction = 0; opcode.has_gradients() && direction < 2; ++direction) {
        reader.align();
        for (unsigned axis = 0; axis < gradient_count(dim); ++axis)
            parts[direction][axis] = reader.next(opcode.number & SampleOpcode::half_gradients);
    }
    return parts;
}

// The members are in the order of the registers.
struct SampleAddress {
    SampleAddress(AddressReader reader, SampleOpcode opcode, const ImageInstruction& instruction)
        : offset(opcode.has_offset() ? reader.next(false) : LaneValues()),
          bias(opcode.has_bias() ? reader.next(instruction.a16) : LaneValues()),
          reference(opcode.compares() ? reader.next(false) : LaneValues()),
          gradients(read_gradients(reader, opcode, instruction.dim)), at(reader, instruction),
          lod(opcode.lod() == SampleOpcode::given ? reader.next(instruction.a16) : LaneValues()),
          clamp(opcode.has_clamp() ? reader.next(instruction.a16) : LaneValues()) {}

    LaneValues offset, bias, reference;
    Gradients gradients;
    Coordinates at;
    LaneValues lod, clamp;
};

class WaveSampler {
public:
    WaveSampler(const ImageInstruction& instruction, const ImageView& image, const SamplerState& state,
                Port& port)
        : instruction_(instruction), image_(image), opcode_{instruction.opcode},
          address_(AddressReader(instruction), opcode_, instruction), sampler_(image.texture, state, port) {}

    // Results may overwrite addresses, so a quad reads all of its own first.
    void run_quad(unsigned first_lane) {
        const unsigned active = instruction_.exec >> first_lane & 0xf;
        std::array<Lookup, 4> lookups;
        for (unsigned i : SetBits(opcode_.uses_quad() ? 0xf : active))
            locate(lookups[i], first_lane + i);
        if (opcode_.uses_quad())
            measure_quad(lookups);
        for (unsigned i : SetBits(active)) {
            complete(lookups[i], first_lane + i);
            run_lane(lookups[i], first_lane + i);
        }
    }

private:
    void locate(Lookup& lookup, unsigned lane) const {
        const Texture& texture = image_.texture;
        lookup.position =
            Float4{address_.at.x.real(lane), address_.at.y.real(lane), address_.at.z.real(lane)};
        if (texture.shape == Shape::volume || !image_.layered)
            return;
        const auto layers = static_cast<int>(texture.levels[0].depth);
        const auto layer = static_cast<int>(std::lrint(saturate(lookup.position[2], -0x1p24F, 0x1p24F)));
        lookup.position[2] = 0;
        lookup.layer = std::clamp(layer, 0, layers - 1);
        if (texture.shape != Shape::cube)
            return;
        // On a face, coordinates run from 1 to 2. Each cube of an array takes eight numbers, and clamping
        // the cube leaves the face as it is.
        lookup.position -= Float4{1, 1};
        lookup.layer = std::clamp(layer >> 3, 0, layers / 6 - 1) * 6 + std::min(layer & 7, 5);
    }

    void measure_quad(std::array<Lookup, 4>& quad) const {
        for (unsigned i = 0; i < 4; ++i) {
            const unsigned face = quad[i].layer % 6;
            const auto position = [&](const Lookup& other) {
                if (image_.texture.shape != Shape::cube || other.layer % 6 == face)
                    return other.position;
                const CubePoint point =
                    seen_from(face, {other.layer % 6, other.position[0], other.position[1]});
                return Float4{point.s, point.t};
            };
            if (i > 0 && quad[i].layer == quad[0].layer)
                quad[i].footprint = quad[0].footprint;
            else
                quad[i].footprint = sampler_.footprint(position(quad[1]) - position(quad[0]),
                                                       position(quad[2]) - position(quad[0]));
        }
    }

    void complete(Lookup& lookup, unsigned lane) const {
        if (opcode_.has_gradients()) {
            const auto along = [&](const std::array<LaneValues, 3>& parts) {
                return Float4{parts[0].real(lane), parts[1].real(lane), parts[2].real(lane)};
            };
            lookup.footprint = sampler_.footprint(along(address_.gradients[0]), along(address_.gradients[1]));
        }
        lookup.footprint.lod += address_.bias.real(lane) + address_.lod.real(lane);
        lookup.min_lod = address_.clamp.real(lane);
        if (opcode_.has_offset()) {
            const uint32_t packed = address_.offset.integer(lane);
            lookup.offset = std::bit_cast<Int4>(Texel{packed << 26, packed << 18, packed << 10}) >> 26;
        }
        if (opcode_.compares())
            lookup.reference =
                as_floats(image_.texture.format->codec.clamp(Texel{address_.reference.integer(lane)}))[0];
    }

    void run_lane(const Lookup& lookup, unsigned lane) const {
        const bool integer = image_.texture.format->codec.is_integer();
        if (opcode_.number == SampleOpcode::get_lod) {
            const float used = saturate<float>(sampler_.lod(lookup), 0, image_.texture.level_count - 1);
            const float wanted = std::max(sampler_.biased_lod(lookup), -128.0F);
            put_data(instruction_, lane, as_texel(Float4{used, wanted}), instruction_.dmask, false);
        } else if (opcode_.gathers()) {
            const auto texels = sampler_.gather(lookup);
            const auto of = [&](unsigned i) {
                return image_.select(texels[i])[std::countr_zero(instruction_.dmask) % 4];
            };
            put_data(instruction_, lane, Texel{of(2), of(3), of(1), of(0)}, 0xf, integer);
        } else {
            put_data(instruction_, lane, image_.select(sampler_.sample(lookup)), instruction_.dmask, integer);
        }
    }

    const ImageInstruction& instruction_;
    const ImageView& image_;
    SampleOpcode opcode_;
    SampleAddress address_;
    Sampler sampler_;
};

} // namespace

bool uses_sampler(unsigned opcode) {
    const unsigned plain = opcode & ~SampleOpcode::half_gradients;
    if (opcode != plain)
        return plain >= SampleOpcode::first_sample && plain < SampleOpcode::first_gather;
    return opcode >= SampleOpcode::first_sample && opcode <= SampleOpcode::get_lod;
}

void sample_image(const ImageInstruction& instruction, const ImageView& image, SamplerState state,
                  Port& port) {
    const SampleOpcode opcode{instruction.opcode};
    if (opcode.gathers() && !std::has_single_bit(instruction.dmask))
        fault("a gather must name one channel, and its DMASK is {:#x}", instruction.dmask);
    if (!image.texture.format) {
        for (unsigned lane : SetBits(instruction.exec))
            put_data(instruction, lane, opcode.gathers() ? Texel{} : image.select(Texel{}),
                     opcode.gathers() ? 0xf : instruction.dmask, false);
        return;
    }
    if (image.samples > 1)
        fault("a multisampled image can't be sampled");
    if (!opcode.compares())
        state.compare.reset();
    state.normalized &= !instruction.unorm;
    WaveSampler sampler(instruction, image, state, port);
    for (unsigned lane = 0; lane < ImageInstruction::row_length; lane += 4)
        if (instruction.exec >> lane & 0xf)
            sampler.run_quad(lane);
}

} // namespace tepui::amd::sim

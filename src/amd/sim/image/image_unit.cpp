#include "amd/sim/image/image_unit.hpp"

#include "amd/sim/image/memory_port.hpp"
#include "amd/sim/image/operands.hpp"
#include "amd/sim/image/sampling.hpp"

#include <algorithm>

namespace tepui::amd::sim {
namespace {

enum ImageOpcode : uint8_t {
    image_load = 0,
    image_load_mip,
    image_store = 8,
    image_store_mip,
    image_resinfo = 14,
    atomic_swap,
    atomic_compare_swap,
    atomic_add,
    atomic_subtract,
    atomic_signed_min = 20,
    atomic_min,
    atomic_signed_max,
    atomic_max,
    atomic_and,
    atomic_or,
    atomic_xor,
    atomic_increment,
    atomic_decrement,
};

uint32_t after_atomic(unsigned opcode, uint32_t old, uint32_t value, uint32_t expected) {
    switch (opcode) {
    case atomic_swap: return value;
    case atomic_compare_swap: return old == expected ? value : old;
    case atomic_add: return old + value;
    case atomic_subtract: return old - value;
    case atomic_signed_min: return std::min<int32_t>(old, value);
    case atomic_min: return std::min(old, value);
    case atomic_signed_max: return std::max<int32_t>(old, value);
    case atomic_max: return std::max(old, value);
    case atomic_and: return old & value;
    case atomic_or: return old | value;
    case atomic_xor: return old ^ value;
    case atomic_increment: return old >= value ? 0 : old + 1;
    case atomic_decrement: return old == 0 || old > value ? value : old - 1;
    default: fault("the model has no image opcode {}", opcode);
    }
}

// The instructions that name a texel by its integer coordinates. Outside the image they read zero and write
// nothing.
class TexelAccess {
public:
    TexelAccess(const ImageInstruction& instruction, const ImageView& image, Port& port)
        : instruction_(instruction), image_(image), port_(port), reader_(instruction),
          at_(reader_, instruction) {
        if (instruction.opcode == image_load_mip || instruction.opcode == image_store_mip)
            level_ = reader_.next(instruction.a16);
    }

    [[gnu::flatten]] void load() const {
        const TexelFormat* format = image_.texture.format;
        for (unsigned lane : SetBits(instruction_.exec)) {
            const Place at = place(lane);
            const Texel texel =
                at.level ? format->read(port_, *at.level, at.x, at.y, at.z, at.sample) : Texel{};
            put_data(instruction_, lane, image_.select(texel), instruction_.dmask,
                     format && format->codec.is_integer());
        }
    }

    [[gnu::flatten]] void store() const {
        const TexelFormat* format = image_.texture.format;
        if (!format)
            return;
        if (format->block)
            fault("a compressed image can't be stored to");
        const StoreData data(instruction_, image_.selects, format->codec.number());
        for (unsigned lane : SetBits(instruction_.exec))
            if (uint8_t* bytes = reach(lane))
                format->codec.encode(data.at(lane), bytes);
    }

    void atomic() const {
        const TexelFormat* format = image_.texture.format;
        if ((format && format->element_bytes != 4) ||
            instruction_.dmask != (instruction_.opcode == atomic_compare_swap ? 3 : 1))
            fault("the model has only 32-bit image atomics");
        for (unsigned lane : SetBits(instruction_.exec)) {
            uint32_t old = 0;
            if (uint8_t* bytes = reach(lane)) {
                const uint32_t* data = instruction_.data + lane;
                const uint32_t expected = instruction_.dmask == 3 ? data[ImageInstruction::row_length] : 0;
                std::memcpy(&old, bytes, sizeof old);
                const uint32_t result = after_atomic(instruction_.opcode, old, *data, expected);
                std::memcpy(bytes, &result, sizeof result);
            }
            if (instruction_.glc)
                instruction_.data[lane] = old;
        }
    }

private:
    struct Place {
        const Surface* level; // null if outside
        uint32_t x, y, z, sample;
    };

    Place place(unsigned lane) const {
        const Texture& texture = image_.texture;
        const uint32_t level = level_.integer(lane);
        Place at = {nullptr, at_.x.integer(lane), texture.shape == Shape::line ? 0 : at_.y.integer(lane),
                    image_.layered ? at_.z.integer(lane) : 0,
                    at_.sample.integer(lane) & (image_.samples - 1)};
        if (level < texture.level_count && texture.levels[level].contains(at.x, at.y, at.z))
            at.level = &texture.levels[level];
        return at;
    }

    uint8_t* reach(unsigned lane) const {
        const Place at = place(lane);
        return at.level ? port_.at(at.level->address(at.x, at.y, at.z, at.sample)) : nullptr;
    }

    const ImageInstruction& instruction_;
    const ImageView& image_;
    Port& port_;
    AddressReader reader_;
    Coordinates at_;
    LaneValues level_;
};

void report_size(const ImageInstruction& instruction, const ImageView& image) {
    const LaneValues wanted = AddressReader(instruction).next(instruction.a16);
    const Texture& texture = image.texture;
    for (unsigned lane : SetBits(instruction.exec)) {
        Texel size = {0, 0, 0, texture.level_count};
        if (wanted.integer(lane) < texture.level_count) {
            const Surface& level = texture.levels[wanted.integer(lane)];
            size[0] = level.width;
            size[1] = texture.shape == Shape::line ? level.depth : level.height;
            size[2] = level.depth; // of a cube array, in faces
        }
        put_data(instruction, lane, size, instruction.dmask, true);
    }
}

} // namespace

struct ImageUnit::Parts {
    Device& device;
    MemoryPort port{device.memory};
    // Decoding depends only on the words, and words of zero decode to the empty view.
    std::array<ImageView, 64> recent{};

    const ImageView& view(const ImageInstruction& instruction) {
        ImageWords words{};
        std::copy_n(instruction.image, instruction.r128 ? 4 : 8, words.begin());
        ImageView& slot = recent[(words[0] ^ words[1] ^ words[3] ^ words[4]) * 0x9e3779b1U >> 26];
        if (slot.words != words)
            slot = decode_image(words, device.chip);
        return slot;
    }
};

ImageUnit::ImageUnit(Device& device) : parts_(new Parts{device}) {}
ImageUnit::~ImageUnit() = default;

void ImageUnit::execute(const ImageInstruction& instruction, Client writer) {
    const unsigned opcode = instruction.opcode;
    if (instruction.tfe)
        fault("the model has no partly resident images (TFE)");
    const ImageView& image = parts_->view(instruction);
    const bool stores = opcode == image_store || opcode == image_store_mip;
    const bool atomic = opcode >= atomic_swap && opcode <= atomic_decrement;
    MemoryPort& port = parts_->port;
    port.open(stores || atomic  ? writer
              : instruction.glc ? Client::coherent
                                : Client::vector,
              stores || atomic);

    if (uses_sampler(opcode)) {
        const bool compute = writer == Client::compute_store;
        const SamplerState state = image.texture.format
                                       ? decode_sampler(instruction.sampler, image, parts_->device, compute)
                                       : SamplerState{};
        sample_image(instruction, image, state, port);
    } else if (opcode <= image_load_mip) {
        TexelAccess(instruction, image, port).load();
    } else if (stores) {
        TexelAccess(instruction, image, port).store();
    } else if (atomic) {
        TexelAccess(instruction, image, port).atomic();
    } else if (opcode == image_resinfo) {
        report_size(instruction, image);
    } else {
        fault("the model has no image opcode {}", opcode);
    }
}

} // namespace tepui::amd::sim

// Scalar loads, and buffer, global and scratch instructions.
#include "amd/sim/image/format.hpp"
#include "amd/sim/shader/addressing.hpp"
#include "amd/sim/shader/transfer.hpp"

namespace tepui::amd::sim {
namespace {

constexpr unsigned first_untyped = 8, first_atomic = 48, first_wide_atomic = 80;

void run_scalar_load(WaveState& wave, const Step& step) {
    const Instruction& in = step.in;
    const uint32_t* base = &wave.sgpr[in.memory.base];
    const uint64_t offset = (int64_t{in.imm} + wave.scalar(in.memory.soffset)) & ~3LL;
    const unsigned dwords = dwords_of(in.info().dst, 0);
    uint64_t inside = dwords;
    if (in.op >= Op::s_buffer_load_dword) {
        const uint64_t size =
            uint64_t{desc::BUF_RSRC.NUM_RECORDS.read(base)} * std::max(desc::BUF_RSRC.STRIDE.read(base), 1U);
        inside = offset < size ? std::min(inside, div_round_up(size - offset, 4)) : 0;
    }
    const uint8_t* data = nullptr;
    if (inside != 0)
        data = wave.device.memory.read((base_address(base) & ~3ULL) + offset, inside * 4,
                                       in.memory.glc ? Client::coherent : Client::scalar);
    for (unsigned i = 0; i < dwords && in.dst != operand::null; ++i)
        std::memcpy(&wave.sgpr[in.dst + i], i < inside ? data + 4 * i : zero_bytes, 4);
    wave.counters.issue(WaitCounters::Queue::scalar, step, wave.all_lanes);
}

void run_clock(WaveState& wave, const Step& step) {
    wave.set_scalar(step.in.dst, ++wave.clock, true);
    wave.counters.issue(WaitCounters::Queue::scalar, step, wave.all_lanes);
}

// clang-format off
Transfer transfer_of(const OpInfo& info) {
    using enum Transfer::Half;
    constexpr Transfer loads[] = {{1}, {1, true}, {2}, {2, true}, {4}, {8}, {16}, {12}};
    constexpr Transfer stores[] = {{1}, {1, false, high}, {2}, {2, false, high}, {4}, {8}, {16}, {12}};
    constexpr Transfer half_loads[] = {{1, false, low}, {1, false, high}, {1, true, low}, {1, true, high},
                                       {2, false, low}, {2, false, high}};
    return (info.number < 24 ? loads : info.number < 32 ? stores : half_loads)[info.number % 8];
}

Atomic memory_atomic(const OpInfo& info) {
    using enum Atomic;
    constexpr Atomic by_number[] = {swap, cmpswap, add, sub, sub, smin, umin, smax, umax, bit_and, bit_or,
                                    bit_xor, inc, dec, fcmpswap, fmin, fmax};
    return by_number[(info.number - first_atomic) % 32];
}
// clang-format on

// The route to memory. Every instruction that writes asks for it, so helper lanes are caught here.
Client client_of(const WaveState& wave, const Instruction& in, bool is_private) {
    if (is_private)
        return Client::coherent;
    if (in.info().sources == 0)
        return in.memory.glc ? Client::coherent : Client::vector;
    wave.check_store();
    return store_client(wave.config->stage);
}

template <class Addressing>
void run_transfer(WaveState& wave, const Step& step) {
    const Instruction& in = step.in;
    const Addressing addressing(wave, in);
    const Transfer transfer = transfer_of(in.info());
    const Client client = client_of(wave, in, addressing.is_private());
    const bool loads = in.info().sources == 0;
    const unsigned dwords = div_round_up<unsigned>(transfer.bytes, 4),
                   bytes = std::min<unsigned>(transfer.bytes, 4);
    Memory& memory = wave.device.memory;
    for (const unsigned lane : SetBits(wave.active())) {
        const auto position = addressing.position(lane);
        for (unsigned i = 0; i < dwords; ++i) { // each dword has its own range check
            const uint64_t address = addressing.address(position, 4 * i);
            if (loads)
                transfer.load(wave.row(in.dst + i)[lane],
                              address != out_of_range ? memory.read(address, bytes, client) : zero_bytes);
            else if (address != out_of_range)
                transfer.store(wave.row(in.src[0] + i)[lane], memory.write(address, bytes, client));
        }
    }
    if (loads)
        wave.counters.issue(WaitCounters::Queue::loads, step, wave.active());
}

template <class Addressing>
void run_atomic(WaveState& wave, const Step& step) {
    const Instruction& in = step.in;
    const Addressing addressing(wave, in);
    const Atomic atomic = memory_atomic(in.info());
    const Client client = client_of(wave, in, addressing.is_private());
    const unsigned dwords = in.info().number >= first_wide_atomic ? 2 : 1;
    const Operand other = in.src[0] + dwords_of(in.info().src[0], 0) - dwords;
    for (const unsigned lane : SetBits(wave.active())) {
        const auto read = [&](Operand code) {
            return wave.row(code)[lane] | (dwords == 2 ? uint64_t{wave.row(code + 1)[lane]} << 32 : 0);
        };
        uint64_t old = 0;
        if (const uint64_t address = addressing.address(addressing.position(lane), 0);
            address != out_of_range) {
            if (address % (4 * dwords) != 0)
                fault("an atomic's address {:#x} is not aligned", address);
            uint8_t* memory = wave.device.memory.write(address, 4 * dwords, client);
            old = dwords == 2 ? apply_atomic<uint64_t>(atomic, memory, read(in.src[0]), read(other))
                              : apply_atomic<uint32_t>(atomic, memory, read(in.src[0]), read(other));
        }
        for (unsigned i = 0; i < dwords && in.memory.glc; ++i)
            wave.row(in.dst + i)[lane] = old >> 32 * i;
    }
    if (in.memory.glc)
        wave.counters.issue(WaitCounters::Queue::loads, step, wave.active());
}

// Loads and stores that convert, by the descriptor's format and swizzle or by the instruction's format.
class FormattedAccess {
public:
    FormattedAccess(WaveState& wave, const Instruction& in)
        : wave_(wave), in_(in), addressing_(wave, in), client_(client_of(wave, in, addressing_.is_private())),
          channels_(in.info().number % 4 + 1), halves_(in.info().number >= 8) {
        const auto& fields = desc::BUF_RSRC;
        const uint32_t* words = &wave.sgpr[in.memory.base];
        const bool typed = in.info().encoding == Encoding::mtbuf;
        const unsigned number = typed ? in.memory.format : fields.FORMAT.read(words);
        const TexelFormat* format = texel_format(number);
        if (!format && number != 0)
            fault("the model lacks buffer format {}", number);
        codec_ = format ? &format->codec : nullptr;
        if (!typed)
            selects_ = {fields.DST_SEL_X.read(words), fields.DST_SEL_Y.read(words),
                        fields.DST_SEL_Z.read(words), fields.DST_SEL_W.read(words)};
    }

    void load(unsigned lane) const {
        uint32_t choices[8] = {0, codec_ ? codec_->one() : 0}; // in the order of DstSel
        if (const uint64_t address = locate(lane); address != out_of_range) {
            const Texel texel = codec_->decode(wave_.device.memory.read(address, codec_->bytes(), client_));
            std::memcpy(&choices[DstSel::X], &texel, sizeof texel);
        }
        for (unsigned i = 0; i < channels_; ++i) {
            const uint32_t value = choices[selects_[i]];
            if (!halves_) {
                wave_.row(in_.dst + i)[lane] = value;
                continue;
            }
            const uint32_t half = codec_ && codec_->is_integer() ? value & 0xffff : narrow_half(value, ~0U);
            uint32_t& pair = wave_.row(in_.dst + i / 2)[lane];
            pair = i % 2 == 0 ? (pair & 0xffff0000) | half : (pair & 0xffff) | half << 16;
        }
    }

    void store(unsigned lane) const {
        const uint64_t address = locate(lane);
        if (address == out_of_range)
            return;
        Texel texel{};
        for (unsigned i = channels_; i-- > 0;)
            if (selects_[i] >= DstSel::X)
                texel[selects_[i] - DstSel::X] = data(i, lane);
        codec_->encode(texel, wave_.device.memory.write(address, codec_->bytes(), client_));
    }

private:
    uint64_t locate(unsigned lane) const {
        const uint64_t address = codec_ ? addressing_.address(addressing_.position(lane), 0) : out_of_range;
        if (address != out_of_range && address % 4 != 0 &&
            address % std::bit_floor(codec_->bytes() / codec_->channels()) != 0)
            fault("the address {:#x} is not aligned for its format", address);
        return address;
    }

    uint32_t data(unsigned channel, unsigned lane) const {
        if (!halves_)
            return wave_.row(in_.src[0] + channel)[lane];
        const auto half =
            static_cast<uint16_t>(wave_.row(in_.src[0] + channel / 2)[lane] >> channel % 2 * 16);
        return codec_->number() == Number::sint ? static_cast<int16_t>(half)
               : codec_->is_integer()           ? half
                                                : widen_half(half);
    }

    WaveState& wave_;
    const Instruction& in_;
    BufferAddressing addressing_;
    Client client_;
    unsigned channels_;
    bool halves_;
    const Codec* codec_; // null for an unbound buffer
    std::array<uint32_t, 4> selects_ = {DstSel::X, DstSel::Y, DstSel::Z, DstSel::W};
};

void run_formatted(WaveState& wave, const Step& step) {
    const bool loads = step.in.info().sources == 0;
    if (wave.active() != 0) {
        const FormattedAccess access(wave, step.in);
        for (const unsigned lane : SetBits(wave.active()))
            loads ? access.load(lane) : access.store(lane);
    }
    if (loads)
        wave.counters.issue(WaitCounters::Queue::loads, step, wave.active());
}

} // namespace

Handler memory_handler(const Instruction& in) {
    const OpInfo& info = in.info();
    if (info.dst == Type::none && info.sources == 0) // invalidations: no wave sees another's caches here
        return [](WaveState&, const Step&) {};
    if (in.memory.lds || in.memory.tfe || in.memory.soffset == operand::literal)
        return nullptr;
    switch (info.encoding) {
    case Encoding::smem: return in.base_dwords() != 0 ? run_scalar_load : run_clock;
    case Encoding::scratch: return run_transfer<ScratchAddressing>;
    case Encoding::global:
        return info.is_atomic() ? run_atomic<GlobalAddressing> : run_transfer<GlobalAddressing>;
    case Encoding::mtbuf: return run_formatted;
    default:
        return info.number % 128 < first_untyped ? run_formatted
               : info.is_atomic()                ? run_atomic<BufferAddressing>
                                                 : run_transfer<BufferAddressing>;
    }
}

} // namespace tepui::amd::sim

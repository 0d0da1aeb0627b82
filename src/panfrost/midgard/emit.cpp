// From scheduled instructions and their places to bundles, tags and branch offsets.
#include "panfrost/midgard/passes.hpp"

#include "util/bits.hpp"

namespace tepui::mali::compiler {
namespace {

constexpr uint8_t all_lanes = 0xff, z_mask = 3 << 4, w_mask = 3 << 6;
constexpr int32_t discard_offset = 2; // not a distance

// Lanes that don't matter repeat one that does, so that they read nothing more.
class Swizzle {
public:
    void set(unsigned lane, unsigned from) {
        bits_ = (is_set_ ? bits_ & ~(3 << 2 * lane) : from * 0x55) | from << 2 * lane;
        is_set_ = true;
    }
    operator uint8_t() const { return bits_; }

private:
    uint8_t bits_ = identity_swizzle;
    bool is_set_ = false;
};

Alu move_register(uint8_t number, uint8_t mask) {
    return {.dest = number, .mask = mask, .modifier = modifier::keep_low, .sources = {{{}, {number}}}};
}

// Running it again gives the same: nothing that it reads from earlier bundles is written in it.
bool is_repeatable(const Bundle& bundle) {
    std::array<uint8_t, 32> from_earlier{}, first_stage{}, written{}; // as Place::parts, by register
    for (unsigned unit = 0; unit < unit_count; ++unit) {
        const std::optional<Alu>& alu = bundle.units[unit];
        if (unit == vadd)
            first_stage = written;
        for (uint8_t lane = 0; alu && lane < 4; ++lane) {
            written[alu->dest] |= alu->writes_lane(lane) ? Place{0, lane, alu->shrink}.parts() : 0;
            for (unsigned index = 0; index < (alu->immediate ? 1 : 2); ++index) {
                const Alu::Source& source = alu->sources[index];
                const Place from{source.reg, uint8_t(swizzled(source.swizzle, lane)),
                                 !source.widens()                     ? Shrink::none
                                 : source.expand == Expand::widen_low ? Shrink::low
                                                                      : Shrink::high};
                const bool is_unchanged =
                    alu->op == AluOp::imov && source.reg == alu->dest && from.lane == lane;
                if (info(alu->op).reads(index) && (alu->writes_lane(lane) || info(alu->op).reduces) &&
                    !is_unchanged)
                    from_earlier[source.reg] |= from.parts() & ~first_stage[source.reg];
            }
        }
    }
    for (unsigned number = 0; number < reg::pipeline; ++number) {
        if ((from_earlier[number] & written[number]) != 0)
            return false;
    }
    return true;
}

class Emitter {
public:
    Emitter(const Program& program, const Places& places, nir::Stage stage)
        : program_(program), places_(places), is_fragment_(stage == nir::Stage::fragment) {}

    void run(const Model& model, Binary& binary) {
        std::vector<uint32_t> first_bundles;
        first_bundles.reserve(program_.blocks.size());
        bundles_.reserve(program_.blocks.back().ends_at / 4 + 2);
        for (const Block& block : program_.blocks) {
            first_bundles.push_back(bundles_.size());
            const std::span<const Instr> instrs = block.instrs;
            for (size_t first = 0, end = 0; first < instrs.size(); first = end) {
                while (end < instrs.size() && instrs[end].bundle == instrs[first].bundle)
                    ++end;
                add_bundle(instrs.subspan(first, end - first), block.loop_depth != 0);
            }
        }
        if (bundles_.empty())
            bundles_.emplace_back();
        if (last_sample_)
            bundles_[*last_sample_].texture.helpers = TextureWord::end;
        const uint32_t body = bundles_.size();
        for (Link& link : links_)
            link.to = first_bundles[link.to] < body ? first_bundles[link.to] : the_end;
        add_retries(body);
        encode_all(model, binary);
        binary.launch.work_registers = work_registers_;
    }

private:
    static constexpr uint32_t the_end = ~0U;
    struct Link {
        uint32_t from, to;
    };

    unsigned lane_of(Cell cell) const {
        return cell.kind() == Cell::constant ? pool_.lane_of(program_.constants[cell.index()])
               : cell.is_temporary()         ? places_[cell.index()].lane
                                             : cell.index() % 4;
    }

    [[gnu::always_inline]] uint8_t register_of(const Cells& cells) {
        const Cell cell = first_of(cells);
        if (cell.kind() == Cell::constant)
            return reg::constants;
        const unsigned number = cell.is_temporary() ? places_[cell.index()].number : cell.index() / 4;
        if (cell.is_fixed_work() || (cell.is_temporary() && number < reg::pipeline))
            work_registers_ = std::max(work_registers_, number + 1);
        return number < texture_results ? number : number - texture_results + reg::texture;
    }

    Shrink half_of(const Cells& cells) const {
        const Cell cell = first_of(cells);
        return cell.is_temporary() ? places_[cell.index()].half : Shrink::none;
    }

    // `dest` gives the lane in which each of the sources' lanes is worked on.
    Alu operation(const Instr& instr, AluOp op, unsigned first_source, const Cells& dest) {
        Alu alu{.op = op, .dest = register_of(dest), .mask = 0, .shrink = half_of(dest)};
        alu.modifier = info(op).result == 'f' ? instr.clamp : modifier::keep_low;
        for (const unsigned lane : EachLane(lanes_of(dest)))
            alu.mask |= 3 << 2 * lane_of(dest[lane]);
        if (first_of(instr.sources[first_source + 1]).kind() == Cell::constant)
            alu.immediate = instr.immediate(program_.constants, first_source + 1);
        for (unsigned index = 0; index < (alu.immediate ? 1 : 2); ++index) {
            const Cells& cells = instr.sources[first_source + index];
            if (!first_of(cells))
                continue;
            Swizzle swizzle;
            for (const unsigned lane : EachLane(lanes_of(cells) & (info(op).reduces ? 15 : lanes_of(dest))))
                swizzle.set(info(op).reduces ? lane : lane_of(dest[lane]), lane_of(cells[lane]));
            alu.sources[index] = {.reg = register_of(cells),
                                  .swizzle = swizzle,
                                  .modifier = instr.source_modifiers[first_source + index]};
            if (const Shrink half = half_of(cells); half != Shrink::none)
                alu.sources[index].expand = half == Shrink::low ? Expand::widen_low : Expand::widen_high;
        }
        if (op == AluOp::imov && alu.sources[1].widens()) {
            alu.op = AluOp::fmov;
            alu.modifier = 0;
        }
        return alu;
    }

    // A register's eight halves are reached four at a time.
    Alu convert_halves(const Instr& instr) {
        const Cells& from = instr.sources[1];
        Alu alu{.op = AluOp::fmov, .dest = register_of(instr.dest), .mask = 0};
        Swizzle swizzle;
        const unsigned packed = lane_of(instr.form == Instr::pack_halves ? instr.dest[0] : from[0]);
        for (const unsigned half : EachLane(lanes_of(instr.form == Instr::pack_halves ? from : instr.dest))) {
            const unsigned place = packed % 2 * 2 + half;
            const unsigned lane = instr.form == Instr::pack_halves ? place : lane_of(instr.dest[half]);
            swizzle.set(lane, instr.form == Instr::pack_halves ? lane_of(from[half]) : place);
            alu.mask |= 3 << 2 * lane;
        }
        alu.sources[1] = {register_of(from), swizzle};
        if (instr.form == Instr::pack_halves)
            alu.shrink = packed < 2 ? Shrink::low : Shrink::high;
        else
            alu.sources[1].expand = packed < 2 ? Expand::widen_low : Expand::widen_high;
        return alu;
    }

    Alu test(const Instr& instr) {
        Cells lanes;
        for (const unsigned lane : EachLane(lanes_of(instr.sources[Instr::test_b]))) {
            lanes[lane] =
                Cell::in_register(reg::condition, instr.test_unit == vmul ? lane_of(instr.dest[lane]) : 3);
            if (instr.test_unit != vmul)
                break;
        }
        return operation(instr, instr.test, Instr::test_a, lanes);
    }

    void add_writeout(Bundle& bundle, const Instr& instr) {
        work_registers_ = std::max(work_registers_, 2U);
        // A blend shader returns to r1.w.
        Alu& address = bundle.units[smul].emplace(move_register(1, w_mask));
        if (!program_.is_blend) {
            address.op = AluOp::iadd;
            address.sources[0] = {reg::condition, 0};
            address.immediate = 0;
        }
        if (instr.target != 0)
            bundle.units[sadd].emplace(move_register(1, z_mask)).immediate =
                static_cast<uint16_t>(instr.target);
        if (const Cells& depth = instr.sources[Instr::depth]; first_of(depth)) {
            const Instr hand_over = move(whole_register(1), depth);
            bundle.units[vadd] = operation(hand_over, AluOp::imov, 0, hand_over.dest);
        }
        bundle.branch = {.op = Branch::writeout};
        writeouts_.push_back({uint32_t(bundles_.size() - 1), &instr});
    }

    void add_arithmetic(Bundle& bundle, const Instr& instr) {
        if (instr.form == Instr::select || instr.when != Branch::always)
            bundle.units[instr.test_unit] = test(instr);
        switch (instr.form) {
        case Instr::branch:
            links_.push_back({uint32_t(bundles_.size() - 1), instr.target});
            bundle.branch = {.condition = instr.when};
            return;
        case Instr::discard:
            bundle.branch = {.op = Branch::discard, .condition = instr.when, .offset = discard_offset};
            return;
        case Instr::pack_halves:
        case Instr::unpack_halves: bundle.units[instr.unit] = convert_halves(instr); return;
        case Instr::writeout: add_writeout(bundle, instr); return;
        default: break;
        }
        const bool is_vector_select = instr.form == Instr::select && instr.test_unit == vmul;
        bundle.units[instr.unit] =
            operation(instr, is_vector_select ? AluOp::icsel_v : instr.op, 0, instr.dest);
    }

    // For both pipes that have a mask and a swizzle of their results.
    std::pair<unsigned, uint8_t> result_lanes(const Instr& instr) {
        unsigned mask = 0;
        Swizzle swizzle;
        for (const unsigned lane : EachLane(lanes_of(instr.dest))) {
            mask |= 1U << lane_of(instr.dest[lane]);
            swizzle.set(lane_of(instr.dest[lane]), lane);
        }
        return {mask, swizzle};
    }

    static uint8_t in_place(const Cells& cells) {
        Swizzle swizzle;
        for (const unsigned lane : EachLane(lanes_of(cells)))
            swizzle.set(lane, lane);
        return swizzle;
    }

    MemoryWord memory_word(const Instr& instr) {
        MemoryWord word = instr.memory;
        const MemoryInfo& op = info(word.op());
        const Cells &data = instr.sources[Instr::data], &address = instr.sources[Instr::address];
        if (op.stores()) {
            word.reg = register_of(data) - reg::memory;
            word.mask = op.form == MemoryInfo::store && op.bytes < 16 ? 15 : lanes_of(data);
            word.swizzle = in_place(data);
        } else {
            const auto [mask, swizzle] = result_lanes(instr);
            word.reg = register_of(instr.dest);
            word.mask = mask;
            word.swizzle = instr.keeps_lanes() ? in_place(data) : swizzle;
        }
        if (instr.keeps_lanes() || address[0]) {
            word.base = register_of(address[0] ? address : data) - reg::memory;
            word.wide = op.form != MemoryInfo::load_tile;
        }
        if (address[2]) {
            word.index = register_of(address) - reg::memory;
            word.index_component = 2;
        }
        if (address[3])
            word.swizzle = (register_of(address) - reg::memory) << 2 | 3;
        return word;
    }

    TextureWord texture_word(const Instr& instr) {
        TextureWord word = instr.texture;
        const Cells &place = instr.sources[Instr::coordinates], &extras = instr.sources[Instr::extras];
        const auto [mask, swizzle] = result_lanes(instr);
        word.helpers = TextureWord::run;
        word.source_full = word.dest_full = 1;
        word.source = register_of(place) % 2;
        word.source_swizzle = in_place(place);
        word.dest = register_of(instr.dest) % 2;
        word.mask = mask;
        word.swizzle = swizzle;
        const unsigned named = first_of(extras) ? 1 | register_of(extras) % 2 << 1 : 0;
        word.offset_in_register = bool(extras[0]);
        word.lod_in_register = bool(extras[3]);
        if (extras[0])
            word.offset = named | in_place(keep_lanes(extras, 7)) << 3;
        if (extras[3])
            word.lod = named | 3 << 3;
        return word;
    }

    void add_bundle(std::span<const Instr> instrs, bool is_in_loop) {
        Bundle& bundle = bundles_.emplace_back();
        if (instrs[0].pipe == Pipe::memory) {
            bundle.tag = tag::memory;
            for (size_t index = 0; index < instrs.size(); ++index)
                bundle.memory[index] = memory_word(instrs[index]);
        } else if (instrs[0].is_alu()) {
            pool_ = {};
            for (const Instr& instr : instrs)
                pool_.add(instr, program_.constants);
            for (const Instr& instr : instrs)
                add_arithmetic(bundle, instr);
            bundle.constants = pool_.count != 0 ? std::optional(pool_.words) : std::nullopt;
        } else if (instrs[0].texture.op == TextureWord::barrier) {
            bundle = {.tag = tag::barrier, .texture = instrs[0].texture};
        } else {
            bundle = {.tag = is_fragment_ ? tag::texture : tag::texture_alone,
                      .texture = texture_word(instrs[0])};
            last_sample_ = is_fragment_ && !is_in_loop ? std::optional(bundles_.size() - 1) : std::nullopt;
        }
    }

    // A writeout that finds the tile buffer busy runs again, or else goes to a loop after the code that only
    // writes r0 and r1 again.
    void add_retries(uint32_t body) {
        ends_.push_back(body - 1);
        for (const auto& [from, instr] : writeouts_) {
            if (is_repeatable(bundles_[from])) {
                links_.push_back({from, from});
                continue;
            }
            const uint32_t retry = bundles_.size();
            Bundle again{.branch = bundles_[from].branch};
            again.units[lut] = move_register(0, all_lanes);
            again.units[smul] = bundles_[from].units[smul];
            if (instr->target != 0)
                again.units[sadd] = bundles_[from].units[sadd];
            if (first_of(instr->sources[Instr::depth]))
                again.units[vadd] = move_register(1, bundles_[from].units[vadd]->mask);
            bundles_.push_back(again);
            links_.insert(links_.end(), {{from, retry}, {retry, retry}});
            if (from + 1 == body) {
                ends_.push_back(retry);
            } else {
                bundles_.push_back({.branch = Branch{}});
                links_.push_back({retry + 1, from + 1});
            }
        }
    }

    void encode_all(const Model& model, Binary& binary) {
        std::vector<int32_t> starts{0};
        starts.reserve(bundles_.size() + 1);
        for (Bundle& bundle : bundles_) {
            const bool uses_tile = bundle.branch && bundle.branch->op == Branch::writeout;
            if (bundle.tag == 0)
                bundle.tag = (uses_tile && !model.lacks_writeout_tags ? tag::alu_writeout : tag::alu) +
                             bundle.alu_quadwords() - 1;
            starts.push_back(starts.back() + quadwords_of(bundle.tag));
            binary.statistics.instructions +=
                bundle.is_alu()
                    ? std::ranges::count_if(bundle.units, [](const auto& unit) { return unit.has_value(); }) +
                          bundle.branch.has_value()
                : bundle.tag == tag::memory ? 1 + (bundle.memory[1].op() != MemoryOp::nop)
                                            : 1;
        }
        const auto tag_at = [&](size_t index) {
            return index < bundles_.size() ? bundles_[index].tag : tag::end;
        };
        for (size_t index = 0; index < bundles_.size(); ++index)
            bundles_[index].next_tag = tag_at(index + 1);
        for (const uint32_t index : ends_)
            bundles_[index].next_tag = tag::end;
        for (const auto [from, to] : links_) {
            Branch& branch = bundles_[from].branch.value();
            branch.target_tag = tag_at(to);
            branch.offset = starts[std::min<size_t>(to, bundles_.size())] - starts[from + 1];
        }
        binary.code.reserve(starts.back() + 1);
        for (const Bundle& bundle : bundles_)
            encode(bundle, binary.code);
        binary.code.emplace_back();
        binary.launch.first_tag = tag_at(0);
        binary.statistics.bundles = bundles_.size();
        binary.statistics.quadwords = starts.back();
    }

    const Program& program_;
    const Places& places_;
    const bool is_fragment_;
    ConstantPool pool_;
    std::vector<Bundle> bundles_;
    std::vector<Link> links_; // to blocks at first, and then to bundles
    std::vector<std::pair<uint32_t, const Instr*>> writeouts_;
    std::vector<uint32_t> ends_;
    std::optional<size_t> last_sample_; // after which helper invocations have nothing to do
    unsigned work_registers_ = 1;
};

} // namespace

void emit(const Program& program, const Places& places, const Model& model, nir::Stage stage,
          Binary& binary) {
    Emitter(program, places, stage).run(model, binary);
    binary.launch.stack_bytes = program.stack_bytes;
    binary.statistics.spills = program.spills;
}

} // namespace tepui::mali::compiler

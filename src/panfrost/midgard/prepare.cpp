// Brings the shared IR to what the hardware does. passes.hpp says what is left.
#include "panfrost/midgard/passes.hpp"

#include "compiler/nir/analysis/offsets.hpp"
#include "compiler/nir/passes/narrow_mediump.hpp"
#include "compiler/nir/replay.hpp"
#include "panfrost/midgard/regroup.hpp"
#include "util/bits.hpp"

#include <map>

namespace tepui::mali::compiler {
namespace {

using nir::Id;
using nir::Op;
using nir::SystemValue;
using nir::Value;

class Preparer : public nir::Replay {
public:
    Preparer(nir::Builder& builder, const nir::Function& function, const Options& options, Binary& binary)
        : Replay(builder, function), shader_(builder.shader()), options_(options), binary_(binary),
          regrouper_(builder), uses_(function.size()) {
        for (const nir::Instr& instr : function.body) {
            for (const Value value : function.sources(instr)) {
                ++uses_[value.id()].all;
                uses_[value.id()].dots += instr.op == Op::fdot;
                uses_[value.id()].lanes |= value.lane_mask();
            }
        }
        for (const Id sum : shader_.exactness_known ? coordinates_to_split(function) : std::vector<Id>())
            uses_[sum].is_split = true;
        if (is_fragment() && std::ranges::any_of(function.body, &nir::Instr::relaxed))
            is_narrow_ = nir::find_narrow_instrs(function);
    }

    void run() {
        for (const unsigned slot : SetBits(shader_.info.outputs_written))
            outputs_[slot] = b.local(4);
        run_inlined({});
        b.flags = 0;
        if (is_fragment())
            write_fragment();
        else if (options_.captures)
            capture();
        else
            write_vertex();
    }

private:
    bool is_fragment() const { return shader_.stage() == nir::Stage::fragment; }
    bool is_narrow(Id id) const { return !is_narrow_.empty() && is_narrow_[id]; }
    Value word(uint32_t bits) { return b.imm_uint(bits); }
    Value real(float value) { return b.imm_float(value); }

    Value given(DriverValue value, unsigned components, unsigned slot = 0) {
        return b.memory(Op::load_uniform, components, {.base = 4 * word_of(binary_.uniforms, value, slot)});
    }

    Value instr(Id id) override {
        const nir::Instr& old = source[id];
        if (old.shape.bits == 16)
            throw Refusal("16-bit values are not supported");
        nir::Instr now = mapped(id);
        // The steps within these cancel or magnify what is rounded.
        const bool is_delicate = old.op == Op::ffract || old.op == Op::fmod || old.op == Op::fpow;
        if (!is_narrow(id) || is_delicate)
            now.flags = b.flags &= ~nir::flag_relaxed;
        if (nir::info(old.op).payload == nir::Payload::tex)
            return texture(now);
        if (nir::info(old.op).payload == nir::Payload::image)
            return image(now);
        switch (old.op) {
        case Op::load_system_value: return system_value(now);
        case Op::store_output: return hold_output(now);
        case Op::ssbo_size: return given(DriverValue::storage_buffer, 3, now.memory.slot)[2];
        case Op::load_ssbo:
        case Op::store_ssbo:
        case Op::atomic_ssbo: return access_buffer(now);
        case Op::load_shared:
        case Op::store_shared:
        case Op::atomic_shared: return access_within(now, shader_.info.compute.shared_bytes);
        case Op::load_deref:
        case Op::store_deref: return access_array(now);
        case Op::vec: {
            const Value joined =
                shader_.exactness_known
                    ? regrouper_.as_one_operation(std::span(now.src).first(now.shape.components))
                    : Value();
            return joined ? joined : b.emit(now);
        }
        default: return nir::is_alu(old.op) ? arithmetic(id, now) : b.emit(now);
        }
    }

    // Of a scalar that has far more bits than it was promised.
    bool is_rough_fraction(Value old) const {
        const nir::Instr& fraction = source.def(old);
        return fraction.op == Op::ffract && fraction.relaxed() && old.components() == 1 &&
               source.def(fraction.src[0]).relaxed() && source.def(fraction.src[0]).shape.components == 1;
    }

    Value regrouped(const nir::Instr& old, const nir::Instr& now) {
        for (const unsigned side : {0, 1}) {
            const Value inner = now.src[side], other = now.src[1 - side];
            const auto [all, dots, lanes, is_split] = uses_[old.src[side].id()];
            if (!inner || !other || source.def(old.src[side]).exact())
                continue;
            Value result;
            const uint8_t flags = b.flags;
            if (!is_narrow(old.src[side].id())) // its parts may be beyond 16 bits
                b.flags &= ~nir::flag_relaxed;
            if (old.op == Op::fdot && inner.components() > 2 && all == dots && dots <= 2 && inner != other)
                result = regrouper_.scale_after_dot(inner, other);
            else if (old.op == Op::fmul && all == 1 && is_rough_fraction(old.src[side]) &&
                     regrouper_.is_known_ahead(other))
                result = regrouper_.scaled_fraction(map(source.def(old.src[side]).src[0]), other);
            else if ((old.op == Op::fadd || old.op == Op::fmul) && all == 1)
                result = regrouper_.reassociate(old.op, inner, other);
            else if (old.op == Op::fsub && side == 0 && all == 1)
                result = regrouper_.reassociate(Op::fadd, inner, b.fneg(other));
            b.flags = flags;
            if (result)
                return result;
        }
        return {};
    }

    // A mix by 1 - t is the opposite mix by t.
    nir::Instr forwards(const nir::Instr& old, nir::Instr mix) {
        const nir::Instr& weight = source.def(old.src[2]);
        if (weight.op == Op::fsub && !weight.exact() &&
            source.uniform_constant(weight.src[0]) == std::bit_cast<uint32_t>(1.0F))
            mix.src = {mix.src[1], mix.src[0], map(weight.src[1].through(old.src[2]))};
        return mix;
    }

    // What both arms end with is done once, after the choice.
    Value select(Value condition, Value old_a, Value old_b, unsigned room = 4) {
        const nir::Instr &first = source.def(old_a), &second = source.def(old_b);
        if (room == 0 || first.op != second.op || first.flags != second.flags || first.op < Op::fneg ||
            first.op > Op::fcos || uses_[old_a.id()].all != 1 || uses_[old_b.id()].all != 1) {
            const bool are_alone = uses_[old_a.id()].all == 1 && uses_[old_b.id()].all == 1;
            const Value pair = are_alone ? regrouper_.as_pair(map(old_a), map(old_b)) : Value();
            return pair ? b.bcsel(condition, pair[0], pair[1]) : b.bcsel(condition, map(old_a), map(old_b));
        }
        const Value chosen =
            select(condition, first.src[0].through(old_a), second.src[0].through(old_b), room - 1);
        nir::Instr last(first.op, b.shape(chosen), {chosen});
        last.flags = first.flags & ~nir::flag_relaxed;
        const Value expanded = expand_arithmetic(b, last);
        return expanded ? expanded : b.emit(last);
    }

    Value arithmetic(Id id, const nir::Instr& now) {
        const nir::Instr& old = source[id];
        if (uses_[id].is_split)
            return add_lane_by_lane(b, now.src[0], now.src[1]);
        if (old.op == Op::bcsel)
            return select(now.src[0], old.src[1], old.src[2]);
        const bool is_free = shader_.exactness_known && !old.exact();
        if (const Value better = is_free ? regrouped(old, now) : Value())
            return better;
        const Value expanded = expand_arithmetic(b, is_free && old.op == Op::flrp ? forwards(old, now) : now);
        const Value result = expanded ? expanded : b.emit(now);
        return is_free && (old.op == Op::fadd || old.op == Op::ffma)
                   ? regrouper_.as_dots(result, uses_[id].lanes)
                   : result;
    }

    Value is_helper() { return b.ieq(b.load_system_value(SystemValue::sample_mask_in), word(0)); }

    Value system_value(const nir::Instr& load) {
        switch (SystemValue{load.io.slot}) {
        case SystemValue::helper_invocation: return is_helper();
        case SystemValue::vertex_id: return b.iadd(b.emit(load), given(DriverValue::vertices, 1));
        case SystemValue::point_coord: { // the hardware's runs against the window's y
            const Value place = b.emit(load);
            return b.vec({place[0], b.fadd(real(1), b.fneg(place[1]))});
        }
        case SystemValue::num_workgroups: return given(DriverValue::workgroup_count, 3);
        case SystemValue::local_invocation_index: {
            const auto [width, height, depth] = shader_.info.compute.local_size;
            const Value place = b.load_system_value(SystemValue::local_invocation_id);
            const Value row = depth == 1 ? place[1] : b.iadd(place[1], b.imul(place[2], word(height)));
            return height * depth == 1 ? place[0] : b.iadd(place[0], b.imul(row, word(width)));
        }
        default: return b.emit(load);
        }
    }

    Value hold_output(const nir::Instr& store) {
        const nir::Local local = outputs_[store.io.slot];
        std::array<Value, 4> parts;
        for (unsigned lane = 0; lane < 4; ++lane) {
            const unsigned from = lane - store.io.component;
            parts[lane] = from < store.src[0].components() ? b.channel(store.src[0], from)
                                                           : b.channel(b.get(local), lane);
        }
        b.set(local, b.vec(parts));
        return {};
    }

    Value output(unsigned slot) {
        return b.channels(b.get(outputs_[slot]), 0, std::bit_width(shader_.info.outputs[slot].components));
    }

    // The tiler takes window coordinates, and the reciprocal of w. The way to them depends on the position's
    // own expression alone, so equal expressions in two shaders still agree.
    Value window_position(Value clip) {
        const Value scale = given(DriverValue::viewport_scale, 3),
                    offset = given(DriverValue::viewport_offset, 3);
        if (auto product = regrouper_.as_product(clip);
            product && product->count + bool(product->addend) == 4) {
            product = product->addend ? regrouper_.without_addend(*product) : product;
            const Value vertex = regrouper_.vector(*product), last_row = regrouper_.row(*product, 3);
            const Value inverse = b.frcp(b.fdot(last_row, vertex));
            const auto along = [&](unsigned axis) {
                const Value row = b.fadd(b.fmul(regrouper_.row(*product, axis), scale[axis]),
                                         b.fmul(last_row, offset[axis]));
                return b.fmul(b.fdot(row, vertex), inverse);
            };
            return b.vec({along(0), along(1), along(2), inverse});
        }
        const Value place = b.channels(clip, 0, 3), inverse = b.frcp(b.channel(clip, 3));
        const Value scaled = regrouper_.is_known_ahead(inverse) ? b.fmul(place, b.fmul(scale, inverse))
                                                                : b.fmul(b.fmul(place, scale), inverse);
        return b.vec({b.fadd(scaled, offset), inverse});
    }

    void capture() {
        const Value instance = b.load_system_value(SystemValue::instance_id);
        const Value vertex = b.iadd(b.imul(instance, given(DriverValue::vertices, 2)[1]),
                                    b.load_system_value(SystemValue::vertex_id));
        for (const nir::XfbOutput& run : shader_.info.xfb) {
            if (outputs_[run.slot] == nir::Local::none)
                continue;
            nir::Instr store(Op::store_ssbo, {},
                             {b.imul(vertex, word(shader_.info.xfb_strides[run.buffer])),
                              b.channels(b.get(outputs_[run.slot]), run.component, run.count)});
            store.memory.base = run.offset;
            store.memory.slot = first_stream_slot + run.buffer;
            access_buffer(store);
        }
    }

    void write_vertex() {
        const uint64_t wanted = options_.varyings_read | low_bits(nir::varying_point_size + 1);
        for (const unsigned slot : SetBits(shader_.info.outputs_written & wanted)) {
            b.store_output(slot == nir::varying_position ? window_position(b.get(outputs_[slot]))
                           : slot == nir::varying_point_size
                               ? b.fmin(b.fmax(output(slot), real(1)), real(max_point_size))
                               : output(slot),
                           slot);
        }
    }

    // Depth is tested at the first writeout, so a shader that has nothing to write still makes one.
    void write_fragment() {
        const nir::ShaderInfo& info = shader_.info;
        if (outputs_[nir::result_sample_mask] != nir::Local::none)
            throw Refusal("a sample mask can't be written");
        for (const unsigned slot : {nir::result_depth, nir::result_stencil, nir::result_dual_source}) {
            if (outputs_[slot] != nir::Local::none &&
                (slot != nir::result_dual_source || options_.key.dual_source))
                b.store_output(output(slot), slot);
        }
        const bool broadcasts = info.fragment.broadcast_color && info.outputs_written & 1;
        const uint8_t targets = options_.key.color_targets & (broadcasts ? 0xff : info.outputs_written);
        for (const unsigned target : SetBits<uint32_t>(targets))
            b.store_output(output(broadcasts ? 0 : target), target);
        if (targets == 0)
            b.store_output(real(0), nir::result_color0);
    }

    Value unless_helper(const nir::Instr& effect) {
        if (!is_fragment())
            return b.emit(effect);
        const nir::Local result = b.local(1);
        b.begin_if(b.inot(is_helper()));
        const Value old = b.emit(effect);
        if (old)
            b.set(result, old);
        b.end_if();
        return effect.shape.components != 0 ? b.get(result) : Value();
    }

    static uint32_t bytes_of(const nir::Instr& access) {
        return 4 * (access.src[1] ? access.src[1].components() : access.shape.components);
    }

    // The base goes into the offset, where it is clamped too.
    void clamp_offset(nir::Instr& access, Value last) {
        const Value base = word(std::exchange(access.memory.base, 0));
        const Value offset = access.src[0];
        access.src[0] = b.umin(!offset ? base : base == word(0) ? offset : b.iadd(offset, base), last);
    }

    Value access_buffer(nir::Instr access) {
        const Value size = given(DriverValue::storage_buffer, 3, access.memory.slot)[2];
        const Value bytes = word(bytes_of(access));
        clamp_offset(access, b.iand(b.isub(b.umax(size, bytes), bytes), word(~3U)));
        return access.op == Op::load_ssbo ? b.emit(access) : unless_helper(access);
    }

    Value access_within(nir::Instr access, uint32_t size, uint32_t start = 0) {
        clamp_offset(access, word(std::max(size, bytes_of(access)) - bytes_of(access)));
        access.memory.base = start;
        return b.emit(access);
    }

    // Constant arrays lie among the uniforms, and others on the stack.
    Value access_array(const nir::Instr& access) {
        Value root = access.src[0];
        while (b.def(root).op != Op::deref_var)
            root = b.def(root).src[0];
        const nir::Variable& variable = shader_.variables[b.def(root).deref.index];
        const bool is_constant = variable.mode == nir::Mode::constant;
        const uint32_t size = 4 * variable.type->scalars;
        const auto [home, is_new] = homes_.try_emplace(b.def(root).deref.index);
        uint32_t& stack = binary_.launch.stack_bytes;
        if (is_new) // three words are loaded as four
            home->second = is_constant ? 4 * binary_.uniforms.append(variable.initializer)
                                       : std::exchange(stack, stack + align_up(size + 4, 16));

        const nir::Offset place = nir::build_offset(b, access.src[0], {nir::Unit::scalars});
        const Value offset = place.dynamic ? b.ishl(place.dynamic, word(2)) : Value();
        const auto at = [&](Op op, nir::Shape shape, unsigned lane, Value data) {
            nir::Instr reach(op, shape, {offset, data});
            reach.memory.base = 4 * (place.constant + lane);
            if (is_constant) {
                reach.memory.base += home->second;
                return b.emit(reach);
            }
            reach.memory.slot = stack_slot;
            return access_within(reach, size, home->second);
        };
        if (access.op == Op::load_deref) {
            const Value words =
                at(is_constant ? Op::load_uniform : Op::load_shared, access.shape.components, 0, {});
            return access.shape.bits == 1 ? b.ine(words, word(0)) : words;
        }
        const Value data = b.shape(access.src[1]).bits == 1 ? b.b2i(access.src[1]) : access.src[1];
        if (access.memory.write_mask == low_bits(data.components()))
            return at(Op::store_shared, {}, 0, data);
        for (const unsigned lane : SetBits<uint32_t>(access.memory.write_mask))
            at(Op::store_shared, {}, lane, b.channel(data, lane));
        return {};
    }

    Value texture_size(const nir::Instr& query) {
        const nir::SamplerKind kind = query.tex.kind;
        const Value size = given(DriverValue::texture_size, kind.size_components(), query.tex.slot);
        const Value level = query.src[nir::tex_level];
        return !level ? size
                      : b.blend(size, b.umax(b.ushr(size, level), word(1)),
                                low_bits(kind.size_components() - kind.arrayed));
    }

    // The gradient of the place on a cube's face, from that of the direction.
    Value on_face(Value direction, Value gradient) {
        const Value size = b.fabs(direction);
        const Value x = b.channel(size, 0), y = b.channel(size, 1), z = b.channel(size, 2);
        const auto major_last = [&](Value v) {
            return b.bcsel(b.fge(z, b.fmax(x, y)), v,
                           b.bcsel(b.fge(y, x), b.swizzle(v, {0, 2, 1}), b.swizzle(v, {1, 2, 0})));
        };
        const Value point = major_last(direction), change = major_last(gradient);
        const Value inverse = b.frcp(b.channel(point, 2));
        const Value drift = b.fmul(b.channels(point, 0, 2), b.fmul(b.channel(change, 2), inverse));
        return b.fmul(b.fadd(b.channels(change, 0, 2), b.fneg(drift)), b.fmul(inverse, real(0.5F)));
    }

    Value level_from_gradients(const nir::Instr& sample) {
        const nir::SamplerKind kind = sample.tex.kind;
        const auto squared_length = [&](Value gradient) {
            if (kind.dim == nir::Dim::cube)
                gradient = on_face(b.channels(sample.src[nir::tex_coord], 0, 3), gradient);
            const unsigned axes = gradient.components();
            if (kind.dim != nir::Dim::rect)
                gradient = b.fmul(gradient, b.u2f(given(DriverValue::texture_size, axes, sample.tex.slot)));
            const Value short_sum = expand_arithmetic(b, nir::Instr(Op::fdot, 1, {gradient, gradient}));
            return short_sum ? short_sum : b.fdot(gradient, gradient);
        };
        const Value longer =
            b.fmax(squared_length(sample.src[nir::tex_level]), squared_length(sample.src[nir::tex_ddy]));
        return b.fmul(b.flog2(longer), real(0.5F));
    }

    Value texture(nir::Instr sample) {
        if (sample.op == Op::tex_size)
            return texture_size(sample);
        if (sample.op == Op::tex_grad) {
            sample.src[nir::tex_level] = level_from_gradients(sample);
            sample.src[nir::tex_ddy] = {};
            sample.op = Op::tex_lod;
        }
        return b.emit(sample);
    }

    Value image(nir::Instr access) {
        const nir::SamplerKind kind = access.image.kind;
        if (access.op == Op::image_size)
            return given(DriverValue::image_size, kind.size_components(), access.image.slot);
        // No image is 65,536 wide, so what is out of bounds stays so.
        const Value place = b.umin(access.src[nir::image_coord], word(0xffff));
        const unsigned count = place.components();
        const Value low =
            count == 1 ? place : b.ior(b.channel(place, 0), b.ishl(b.channel(place, 1), word(16)));
        access.src[nir::image_coord] = b.vec({low, count == 3 ? b.channel(place, 2) : word(0)});
        return access.op == Op::image_load ? b.emit(access) : unless_helper(access);
    }

    nir::Shader& shader_;
    const Options& options_;
    Binary& binary_;
    Regrouper regrouper_;
    struct Uses {
        uint32_t all = 0, dots = 0;
        uint8_t lanes = 0;
        bool is_split = false;
    };
    std::vector<Uses> uses_;      // by old id
    std::vector<bool> is_narrow_; // likewise; or empty
    std::array<nir::Local, nir::max_io_slots> outputs_{};
    std::map<uint32_t, uint32_t> homes_; // by variable, in bytes
};

} // namespace

uint32_t word_of(Uniforms& uniforms, DriverValue value, unsigned slot) {
    for (const Uniforms::Given& given : uniforms.given) {
        if (given.value == value && given.slot == slot)
            return given.word;
    }
    uniforms.given.push_back({value, static_cast<uint8_t>(slot), uniforms.append(nir::Constant{})});
    return uniforms.given.back().word;
}

std::unique_ptr<nir::Shader> prepare(const nir::Shader& shader, const Options& options, Binary& binary) {
    if (shader.stage() > nir::Stage::vertex && shader.stage() < nir::Stage::fragment)
        throw Refusal("Midgard has no such stage");
    binary.uniforms.blob_words = align_up(shader.info.uniform_bytes, 16) / 4;
    // Only derefs need the variables and their types.
    const nir::Function& function = shader.main();
    std::unique_ptr<nir::Shader> prepared;
    if (std::ranges::any_of(function.body, nir::is_deref, &nir::Instr::op)) {
        prepared = shader.clone();
    } else {
        prepared = std::make_unique<nir::Shader>(shader.stage());
        prepared->info = shader.info;
        prepared->exactness_known = shader.exactness_known;
        prepared->functions.emplace_back();
    }
    prepared->algebraic_rules = false; // they would undo the expansions
    nir::Builder builder(*prepared, 2 * function.size());
    Preparer(builder, function, options, binary).run();
    builder.finish(prepared->main());
    return prepared;
}

} // namespace tepui::mali::compiler

// Checks a shader without trusting any id or enumerator in it. Structure comes first, so that later checks
// can follow links.
#include "compiler/nir/validate.hpp"

#include "compiler/nir/attributes.hpp"
#include "util/bits.hpp"
#include "util/text.hpp"

namespace tepui::nir {
namespace {

struct EnumChecker {
    bool ok = true;

    template <class T>
    T operator()(std::string_view /*name*/, T value, std::type_identity_t<T> /*usual*/ = {}) {
        if constexpr (std::is_enum_v<T>)
            ok &= !spelling(value).empty();
        return value;
    }
};

template <class T>
bool enums_in_range(T object) {
    EnumChecker checker;
    visit_attributes(object, checker);
    return checker.ok;
}

bool is_valid_shape(Shape shape) {
    return shape.components >= 1 && shape.components <= 4 &&
           (shape.bits == 1 || shape.bits == 16 || shape.bits == 32);
}

class FunctionChecker {
public:
    FunctionChecker(const Shader& shader, const Function& function)
        : shader_(shader), f_(function), visible_(function.size()) {}

    std::string run() {
        require(f_.size() <= max_instrs && f_[0].op == Op::nop && !f_[0].shape.components,
                "instruction 0 must be a nop");
        for (id_ = 1; id_ < f_.size() && !fault_; ++id_)
            structure();
        require(open_.empty(), "an if or a loop has no end");
        if (!fault_)
            for (id_ = 1; id_ < f_.size() && !fault_; ++id_)
                instruction();
        if (!fault_)
            return {};
        const Op op =
            fault_id_ < f_.size() && f_[fault_id_].op <= Op::end_primitive ? f_[fault_id_].op : Op::nop;
        return fmt::format("in {}, instruction {} ({}): {}", f_.name, fault_id_, name(op), fault_);
    }

private:
    struct Open {
        Id begin;
        Id last;        // the latest marker
        size_t loop_at; // the innermost loop's place in open_, plus one
        uint32_t breaks = 0;
        uint32_t continues = 0;
    };

    bool require(bool holds, const char* rule) {
        if (!holds && !fault_) {
            fault_ = rule;
            fault_id_ = id_;
        }
        return !fault_;
    }

    bool follows(std::initializer_list<Op> markers) {
        return require(!open_.empty() && f_[open_.back().last].flow.link == id_ &&
                           std::find(markers.begin(), markers.end(), f_[open_.back().last].op) !=
                               markers.end(),
                       "the marker doesn't match the one before");
    }

    void jump_structure(const Instr& instr) {
        if (!require(!open_.empty() && open_.back().loop_at, "a jump must be in a loop"))
            return;
        Open& loop = open_[open_.back().loop_at - 1];
        const bool breaks = instr.op == Op::jump_break;
        require(instr.flow.link == loop.begin, "a jump must name the innermost loop");
        require(instr.flow.edge == (breaks ? loop.breaks++ : loop.continues++),
                "edges must be numbered in order");
        require(breaks || (loop.last == loop.begin &&
                           f_[std::min(f_[loop.begin].flow.link, f_.size() - 1)].op == Op::loop_continue),
                "a continue needs a continue region ahead");
    }

    // Returns the number of edges that meet at a marker.
    uint32_t marker_structure(const Instr& instr) {
        switch (instr.op) {
        case Op::if_begin: open_.push_back({id_, id_, open_.empty() ? 0 : open_.back().loop_at}); return 0;
        case Op::loop_begin: open_.push_back({id_, id_, open_.size() + 1}); return 2;
        case Op::if_else:
        case Op::loop_continue:
            if (!follows({instr.op == Op::if_else ? Op::if_begin : Op::loop_begin}))
                return 0;
            open_.back().last = id_;
            return instr.op == Op::if_else ? 0 : open_.back().continues + 1;
        default: break;
        }
        if (!(instr.op == Op::if_end ? follows({Op::if_else}) : follows({Op::loop_begin, Op::loop_continue})))
            return 0;
        const Open closed = open_.back();
        open_.pop_back();
        require(instr.flow.link == closed.begin, "an end must name its beginning");
        return instr.op == Op::if_end ? 2 : closed.breaks;
    }

    void structure() {
        const Instr& instr = f_[id_];
        if (!require(instr.op != Op::nop && instr.op <= Op::end_primitive && enums_in_range(instr),
                     "unknown opcode or attribute"))
            return;
        const bool has_result =
            instr.op == Op::call ? instr.shape != Shape() : has_trait(instr.op, op_result);
        require(has_result ? is_valid_shape(instr.shape) : instr.shape == Shape(),
                "the result's shape is impossible");
        if (info(instr.op).payload == Payload::list)
            require(uint64_t{instr.list.first} + instr.list.count <= f_.lists.size(),
                    "the sources are out of range");

        const Op before = f_[id_ - 1].op;
        const bool is_marker = has_trait(instr.op, op_flow) && !is_jump(instr.op);
        require(!is_jump(before) || (is_marker && instr.op != Op::if_begin && instr.op != Op::loop_begin),
                "a jump must end its region");
        if (instr.op == Op::constant || instr.op == Op::undef)
            require(id_ == 1 || before == Op::constant || before == Op::undef, "constants must come first");
        if (instr.op == Op::phi)
            require(edges_ > 0 && instr.list.count == edges_ && !instr.home,
                    "a phi follows a marker, and has a source for each edge");
        else
            edges_ = is_marker ? marker_structure(instr) : 0;
        if (instr.op == Op::jump_break || instr.op == Op::jump_continue)
            jump_structure(instr);
    }

    bool usable(Value value) {
        return require(value.id() < f_.size() && visible_[value.id()], "a source is not visible here") &&
               require(value.lane_mask() <= low_bits(f_.def(value).shape.components),
                       "a swizzle is out of range");
    }

    void edge(Id marker, uint32_t index) {
        for (Id phi = marker + 1; phi < f_.size() && f_[phi].op == Op::phi; ++phi) {
            const std::span<const Value> sources = f_.sources(f_[phi]);
            const Value value = sources[std::min<size_t>(index, sources.size() - 1)];
            if (usable(value))
                require(f_.shape(value) == f_[phi].shape && !is_pointer(value),
                        "a phi's sources must be values of its shape");
        }
    }

    // Hides what the current region defined. A loop's own phis last until its end.
    void end_region() {
        for (; scoped_.size() > region_starts_.back(); scoped_.pop_back())
            visible_[scoped_.back()] = false;
    }

    void flow(const Instr& instr) {
        switch (instr.op) {
        case Op::if_begin: expect(0, {1, 1}); break;
        case Op::loop_begin: edge(id_, 0); break;
        case Op::if_else: edge(instr.flow.link, 0); return end_region();
        case Op::loop_continue: {
            edge(id_, UINT32_MAX);
            const Id begin = f_[instr.flow.link].flow.link;
            const size_t phis = f_.after_phis(begin) - begin - 1;
            region_starts_.back() += phis;
            end_region();
            region_starts_.back() -= phis;
            return;
        }
        case Op::if_end:
        case Op::loop_end:
            edge(instr.op == Op::if_end ? id_ : instr.flow.link, 1);
            end_region();
            return region_starts_.pop_back();
        case Op::jump_break: return edge(f_.end_of(instr.flow.link), instr.flow.edge);
        case Op::jump_continue: return edge(f_[instr.flow.link].flow.link, instr.flow.edge);
        default: return expect(0, f_.result);
        }
        region_starts_.push_back(scoped_.size());
    }

    Shape shape(unsigned source) const {
        return f_[id_].src[source] ? f_.shape(f_[id_].src[source]) : Shape();
    }
    void expect(unsigned source, Shape wanted) {
        require(shape(source) == wanted, "a source has the wrong shape");
    }
    void allow(unsigned source, Shape wanted) { expect(source, f_[id_].src[source] ? wanted : Shape()); }
    // Texture coordinates and I/O may be narrowed to 16 bits.
    void expect_width(unsigned source, unsigned width) {
        expect(source, width ? Shape(width, shape(source).bits == 16 ? 16 : 32) : Shape());
    }

    bool is_pointer(Value value) const {
        return info(f_.def(value).op).payload == Payload::deref && f_.def(value).deref.type;
    }

    const Type* pointee(unsigned source) {
        const Value value = f_[id_].src[source];
        return require(is_pointer(value), "a source must be a deref")
                   ? shader_.types[f_.def(value).deref.type]
                   : void_type();
    }

    void alu(const Instr& instr) {
        const OpInfo& op = info(instr.op);
        const Shape last = shape(op.source_count - 1);
        for (unsigned i = 0; i < op.source_count; ++i) {
            const int kind = op.sources[i] | 32;
            expect(i, {last.components, kind == 'b' ? 1U : last.bits});
            require(kind != 'f' || last.bits > 1, "a boolean is not a float");
        }
        constexpr std::array on_booleans = {Op::inot,  Op::iand, Op::ior, Op::ixor, Op::ieq, Op::ine,
                                            Op::bcsel, Op::b2f,  Op::b2i, Op::ball, Op::bany};
        require(last.bits > 1 ||
                    std::find(on_booleans.begin(), on_booleans.end(), instr.op) != on_booleans.end(),
                "this doesn't take booleans");
        if (instr.op == Op::f2f16 || instr.op == Op::f2f32)
            require(last.bits != instr.shape.bits, "the size doesn't change");
        if (op.result == 'u' && op.sources[0] == 'F')
            expect(0, name(instr.op).ends_with("4x8") ? 4 : 2);
        if (op.sources[0] == 'U')
            expect(0, 1);
    }

    void deref(const Instr& instr) {
        if (!require(instr.deref.type < shader_.types.size() && (instr.deref.type || instr.op == Op::param),
                     "there is no such type"))
            return;
        const Type* type = shader_.types[instr.deref.type];
        require(!instr.deref.type || instr.shape == Shape(1), "a deref is one 32-bit component");
        if (instr.op == Op::deref_var) {
            const uint32_t index = instr.deref.index;
            require(index < shader_.variables.size() && shader_.variables[index].type == type &&
                        shader_.variables[index].mode == instr.deref.mode,
                    "a deref must have its variable's type and mode");
        } else if (instr.op != Op::param && instr.op != Op::deref_cast) {
            require(step_type(pointee(0), instr) == type, "the type doesn't follow from the parent's");
            require(fault_ || f_.def(instr.src[0]).deref.mode == instr.deref.mode,
                    "the mode must be the parent's");
            allow(1, 1);
        }
    }

    void memory(const Instr& instr) {
        if (instr.op == Op::atomic_deref || instr.op == Op::atomic_ssbo || instr.op == Op::atomic_shared) {
            expect(1, 1);
            expect(2, instr.memory.atomic == AtomicOp::compare_exchange ? 1 : Shape());
            require(instr.shape == Shape(1), "an atomic gives one 32-bit component");
        }
        switch (instr.op) {
        case Op::load_deref: require(pointee(0)->is_leaf(), "only scalars and vectors are loaded"); break;
        case Op::store_deref:
            require(pointee(0)->is_leaf() && shape(1) == shape_of(pointee(0)),
                    "the value must be of the deref's type");
            require(instr.memory.write_mask <= low_bits(instr.src[1].components()), "the mask is too wide");
            break;
        case Op::copy_deref: require(pointee(0) == pointee(1), "a copy's types must be the same"); break;
        case Op::atomic_deref: pointee(0); break;
        default:
            allow(0, 1);
            require(instr.memory.slot < max_buffer_slots && instr.memory.base % 4 == 0,
                    "the slot or base is impossible");
            require((instr.src[1] ? shape(1) : instr.shape).bits == 32, "memory holds 32-bit components");
        }
    }

    void io(const Instr& instr) {
        if (instr.op == Op::load_system_value)
            return;
        const Shape moved = has_trait(instr.op, op_result) ? instr.shape : shape(0);
        require(instr.io.slot < max_io_slots && instr.io.component + moved.components <= 4 && moved.bits > 1,
                "the value doesn't fit a slot");
        if (instr.op == Op::load_input || instr.op == Op::load_output)
            expect(0, reads_primitives(shader_.stage()) ? 1 : Shape());
    }

    void texture(const Instr& instr) {
        const SamplerKind kind = instr.tex.kind;
        if (instr.src[tex_deref])
            require(pointee(tex_deref) == sampler_type(kind), "the kind must be the sampler's");
        const bool samples = instr.op != Op::tex_size && instr.op != Op::tex_fetch;
        expect_width(tex_coord, instr.op == Op::tex_size ? 0 : kind.texture_coords());
        expect_width(tex_compare, samples && kind.shadow ? 1 : 0);
        if (instr.src[tex_level])
            expect_width(tex_level, instr.op == Op::tex_grad || instr.op == Op::tex_gather ? kind.axes() : 1);
        expect_width(tex_ddy, instr.op == Op::tex_grad ? kind.axes() : 0);
    }

    void image(const Instr& instr) {
        require(instr.image.slot < max_image_slots, "there is no such slot");
        if (instr.src[image_deref])
            require(pointee(image_deref) == image_type(instr.image.kind), "the kind must be the image's");
        allow(image_coord, instr.image.kind.image_coords());
        allow(image_sample, 1);
        allow(image_data, instr.op == Op::image_store ? 4 : 1);
        expect(image_compare, instr.op == Op::image_atomic && instr.image.atomic == AtomicOp::compare_exchange
                                  ? 1
                                  : Shape());
    }

    void other(const Instr& instr) {
        if (instr.op == Op::call)
            require(instr.callee < shader_.functions.size() &&
                        shader_.functions[instr.callee].result == instr.shape,
                    "a call must have its function's result");
        else if (instr.op == Op::discard)
            expect(0, {1, 1});
        else if (instr.op == Op::array_length)
            require(pointee(0)->is_array(), "the source must be an array");
        for (unsigned i = 0; i < instr.shape.components; ++i)
            if (instr.op == Op::vec)
                expect(i, {1, instr.shape.bits});
            else if (instr.op == Op::constant)
                require(instr.constant[i] <= low_bits(instr.shape.bits), "a constant has too many bits");
    }

    void sources(const Instr& instr) {
        const OpInfo& op = info(instr.op);
        const std::span<const Value> all = f_.sources(instr);
        for (size_t i = 0; i < all.size(); ++i)
            if (all[i] || op.payload == Payload::list || op.sources[i] != '?')
                usable(all[i]);
        for (size_t i = all.size();
             i < instr.src.size() && op.payload != Payload::list && instr.op != Op::constant; ++i)
            require(!instr.src[i], "too many sources");
    }

    void result(const Instr& instr) {
        const Payload payload = info(instr.op).payload;
        const bool sampled = payload == Payload::tex || payload == Payload::image;
        if (!sampled && !is_alu(instr.op) && instr.op != Op::vec && instr.op != Op::load_deref &&
            instr.op != Op::load_system_value)
            return;
        const Shape wanted = implied_shape(shader_, f_, instr);
        require(instr.shape == wanted || (sampled && instr.shape == Shape(wanted.components, 16)),
                "the result has the wrong shape");
    }

    void instruction() {
        const Instr& instr = f_[id_];
        if (instr.op != Op::phi)
            sources(instr);
        if (fault_)
            return;
        switch (info(instr.op).payload) {
        case Payload::flow: flow(instr); break;
        case Payload::deref: deref(instr); break;
        case Payload::memory: memory(instr); break;
        case Payload::io: io(instr); break;
        case Payload::tex: texture(instr); break;
        case Payload::image: image(instr); break;
        default: is_alu(instr.op) ? alu(instr) : other(instr);
        }
        if (!fault_)
            result(instr);
        if (instr.shape.components) {
            visible_[id_] = true;
            scoped_.push_back(id_);
        }
    }

    const Shader& shader_;
    const Function& f_;
    Id id_ = 0;
    const char* fault_ = nullptr;
    Id fault_id_ = 0;
    std::vector<Open> open_;
    uint32_t edges_ = 0; // that meet where a phi may now follow
    std::vector<bool> visible_;
    std::vector<Id> scoped_;
    std::vector<size_t> region_starts_; // in scoped_
};

const char* declaration_fault(const Shader& shader) {
    const ShaderInfo& info = shader.info;
    if (shader.entry >= shader.functions.size() && !shader.functions.empty())
        return "there is no such entry function";
    if (spelling(info.stage).empty() || !enums_in_range(info) || info.clip_distances > 8)
        return "a setting of the stage is out of range";
    for (unsigned slot = 0; slot < max_io_slots; ++slot)
        if (!enums_in_range(info.inputs[slot]) || !enums_in_range(info.outputs[slot]))
            return "a setting of an input or an output is out of range";
    for (const XfbOutput& output : info.xfb)
        if (output.slot >= max_io_slots || output.component + output.count > 4 ||
            output.buffer >= max_xfb_buffers)
            return "a captured output is out of range";
    for (const Variable& variable : shader.variables) {
        if (spelling(variable.mode).empty() || !enums_in_range(variable))
            return "a setting of a variable is out of range";
        if (variable.type && !variable.initializer.empty() &&
            variable.initializer.size() != variable.type->scalars)
            return "an initialiser must have a word for each scalar";
    }
    return nullptr;
}

} // namespace

std::string validate(const Shader& shader) {
    if (const char* fault = declaration_fault(shader))
        return fault;
    for (const Function& function : shader.functions) {
        std::string fault = function.body.empty() ? "" : FunctionChecker(shader, function).run();
        if (!fault.empty())
            return fault;
    }
    return {};
}

} // namespace tepui::nir

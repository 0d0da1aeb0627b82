// The sweep, and the typing of values. Integers are unsigned except where an interface says otherwise, since
// SPIR-V's signed operations accept them.
#include "compiler/spirv/translator.hpp"

#include "util/bits.hpp"

namespace tepui::spirv {

Translator::Translator(const nir::Shader& shader, const Options& options)
    : shader_(shader), info_(shader.info), f_(shader.main()), options_(options), m_(f_.size()),
      defs_(f_.size()), phi_sources_(f_.lists.size()) {}

// Finds how each value is read, so that those which only carry bits can be given the kind that needs no cast.
void Translator::note_uses() {
    for (Id id = f_.size(); id-- > 1;) {
        const Instr& instr = f_[id];
        const nir::OpInfo& op = nir::info(instr.op);
        uint8_t usual = used_as_integer;
        if (instr.op == Op::vec || instr.op == Op::phi || instr.op == Op::bcsel)
            usual = defs_[id].uses;
        else if (instr.op == Op::store_output)
            usual = outputs_[instr.io.slot].kind == Kind::float32 ? used_as_float : used_as_integer;
        else if (instr.op == Op::store_deref)
            usual = shader_.types[f_.def(instr.src[0]).deref.type]->base == Kind::float32 ? used_as_float
                                                                                          : used_as_integer;
        else if ((op.sources[0] | 32) == 'f' || (instr.op >= Op::tex && instr.op <= Op::tex_grad))
            usual = used_as_float;
        for (const Value source : f_.sources(instr))
            defs_[source.id()].uses |= usual;
    }
}

// Bits that are ever read as an integer travel as one, since a device may flush floats that look subnormal.
Kind Translator::carrier(Id id, Kind otherwise) const {
    if (f_[id].shape.bits == 1)
        return Kind::boolean;
    const uint8_t uses = defs_[id].uses;
    return uses == used_as_float ? Kind::float32 : uses ? Kind::uint32 : otherwise;
}

Kind Translator::kind_of(Value value) const {
    return f_.def(value).shape.bits == 1 ? Kind::boolean : defs_[value.id()].kind;
}

Word Translator::cast(Word id, Kind from, Kind to, unsigned width) {
    return from == to ? id : m_.compute(spv::OpBitcast, m_.type(to, width), {id});
}

Word Translator::use(Value value, Kind kind) {
    const Instr& instr = f_.def(value);
    const unsigned count = value.components();
    Def& def = defs_[value.id()];
    if (instr.op == Op::constant || instr.op == Op::undef) {
        const bool whole = value == f_.value(value.id());
        if (whole && def.id && def.kind == kind)
            return def.id;
        nir::Constant bits{};
        for (unsigned i = 0; i < count; ++i)
            bits[i] = f_.constant(value, i);
        const Word id = m_.constant(kind, std::span(bits).first(count));
        if (whole)
            def = {id, kind};
        return id;
    }
    if (count == def.width && def.first == 0 && value.in_order())
        return cast(def.id, def.kind, kind, count);

    std::array<Word, 6> operands = {def.id, def.id, def.id, def.id};
    const Word type = m_.type(def.kind, count);
    Word id = 0;
    if (def.width == 1) {
        id = m_.compute(spv::OpCompositeConstruct, type, std::span(operands).first(count));
    } else if (count == 1) {
        id = m_.compute(spv::OpCompositeExtract, type, {def.id, def.first + value.lane(0)});
    } else {
        for (unsigned i = 0; i < count; ++i)
            operands[2 + i] = def.first + value.lane(i);
        id = m_.compute(spv::OpVectorShuffle, type, std::span(operands).first(2 + count));
    }
    return cast(id, def.kind, kind, count);
}

void Translator::define(Id id, Word result, Kind kind, unsigned width, unsigned first) {
    assert(f_[id].shape.bits != 16);
    defs_[id] = {result, kind, static_cast<uint8_t>(width), static_cast<uint8_t>(first), defs_[id].uses};
}

// Casts once here, instead of at every use.
void Translator::define_loaded(Id id, Word result, Kind kind, unsigned width, unsigned first) {
    const Kind wanted = carrier(id, kind);
    define(id, cast(result, kind, wanted, width), wanted, width, first);
}

void Translator::define_parts(Id id, const std::array<Word, 4>& scalars, Kind kind) {
    const unsigned count = f_[id].shape.components;
    const Word whole = count == 1 ? scalars[0]
                                  : m_.compute(spv::OpCompositeConstruct, m_.type(kind, count),
                                               std::span(scalars).first(count));
    define_loaded(id, whole, kind, count);
}

void Translator::instruction(Id id) {
    const Instr& instr = f_[id];
    if (nir::is_alu(instr.op))
        return alu(id);
    switch (instr.op) {
    case Op::vec: return vec(id);
    case Op::phi: return phi(id);
    case Op::load_deref:
    case Op::store_deref:
    case Op::copy_deref: return access_variable(id);
    case Op::load_input: return load_port(id, inputs_[instr.io.slot], spv::StorageClassInput);
    case Op::load_output: return load_port(id, outputs_[instr.io.slot], spv::StorageClassOutput);
    case Op::load_patch:
        return load_port(id, patch_port(instr.io.slot),
                         info_.stage == nir::Stage::tess_control ? spv::StorageClassOutput
                                                                 : spv::StorageClassInput);
    case Op::store_patch: return store_port(patch_port(instr.io.slot), instr.src[0], instr.io.component);
    case Op::store_output: return store_output(instr);
    case Op::load_system_value: return load_system_value(id);
    case Op::load_uniform:
    case Op::load_ubo: return load_uniform(id);
    case Op::discard: return discard(instr.src[0]);
    case Op::barrier: return barrier(instr.barrier);
    case Op::emit_vertex: store_default_point_size(); return m_.code.add(spv::OpEmitVertex, {});
    case Op::end_primitive: return m_.code.add(spv::OpEndPrimitive, {});
    default: break;
    }
    switch (nir::info(instr.op).payload) {
    case nir::Payload::flow: return flow(id);
    case nir::Payload::memory: return access_words(id);
    case nir::Payload::tex: return texture(id);
    case nir::Payload::image: return image(id);
    default:
        assert(instr.op == Op::constant || instr.op == Op::undef ||
               nir::is_deref(instr.op)); // made where used
    }
}

void Translator::tessellation_modes() {
    const nir::ShaderInfo::Tessellation& layout = info_.tessellation;
    m_.require(spv::CapabilityTessellation);
    if (info_.stage == nir::Stage::tess_control)
        return m_.mode(spv::ExecutionModeOutputVertices, {layout.vertices});
    m_.mode(layout.domain == nir::Domain::quads      ? spv::ExecutionModeQuads
            : layout.domain == nir::Domain::isolines ? spv::ExecutionModeIsolines
                                                     : spv::ExecutionModeTriangles);
    m_.mode(layout.spacing == nir::PointSpacing::fractional_even  ? spv::ExecutionModeSpacingFractionalEven
            : layout.spacing == nir::PointSpacing::fractional_odd ? spv::ExecutionModeSpacingFractionalOdd
                                                                  : spv::ExecutionModeSpacingEqual);
    m_.mode(layout.winding == nir::Winding::cw ? spv::ExecutionModeVertexOrderCw
                                               : spv::ExecutionModeVertexOrderCcw);
    if (layout.point_mode)
        m_.mode(spv::ExecutionModePointMode);
}

void Translator::execution_modes() {
    if (info_.stage == nir::Stage::fragment) {
        m_.mode(spv::ExecutionModeOriginUpperLeft);
        if (info_.fragment.early_tests)
            m_.mode(spv::ExecutionModeEarlyFragmentTests);
        if (info_.outputs_written >> nir::result_depth & 1)
            m_.mode(spv::ExecutionModeDepthReplacing);
    } else if (nir::is_tessellation(info_.stage)) {
        tessellation_modes();
    } else if (info_.stage == nir::Stage::compute) {
        const auto& size = info_.compute.local_size;
        m_.mode(spv::ExecutionModeLocalSize,
                {std::max(size[0], 1U), std::max(size[1], 1U), std::max(size[2], 1U)});
    } else if (info_.stage == nir::Stage::geometry) {
        constexpr std::array by_primitive = {
            spv::ExecutionModeInputPoints,     spv::ExecutionModeInputPoints,
            spv::ExecutionModeInputLines,      spv::ExecutionModeInputLinesAdjacency,
            spv::ExecutionModeTriangles,       spv::ExecutionModeInputTrianglesAdjacency,
            spv::ExecutionModeOutputLineStrip, spv::ExecutionModeOutputTriangleStrip};
        const nir::ShaderInfo::Geometry& geometry = info_.geometry;
        m_.require(spv::CapabilityGeometry);
        m_.mode(by_primitive[static_cast<unsigned>(geometry.input)]);
        m_.mode(geometry.output == nir::Primitive::points
                    ? spv::ExecutionModeOutputPoints
                    : by_primitive[static_cast<unsigned>(geometry.output)]);
        m_.mode(spv::ExecutionModeOutputVertices, {std::max<Word>(geometry.max_vertices, 1)});
        m_.mode(spv::ExecutionModeInvocations, {geometry.invocations});
    }
}

std::vector<Word> Translator::run() {
    execution_modes();
    declare_interface();
    note_uses();

    const Word first_block = m_.new_id();
    start_block(first_block);
    if (info_.stage != nir::Stage::geometry)
        store_default_point_size();
    for (Id id = 1; id < f_.size(); id = f_[id].op == Op::loop_begin ? f_.after_phis(id) : id + 1)
        instruction(id); // a loop_begin makes its own phis
    if (block_)
        m_.code.add(spv::OpReturn, {});

    for (const unsigned slot : SetBits(info_.storage_buffers_used))
        decorate_access(storage_buffers_[slot], info_.storage_buffers_written >> slot & 1);
    for (const unsigned slot : SetBits(info_.images_used))
        decorate_access(images_[slot], info_.images_written >> slot & 1);
    // SPIR-V numbers its execution models as NIR does its stages.
    return m_.finish(static_cast<spv::ExecutionModel>(info_.stage), first_block);
}

std::vector<uint32_t> translate(const nir::Shader& shader, const Options& options) {
    return Translator(shader, options).run();
}

} // namespace tepui::spirv

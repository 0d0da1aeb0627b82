// The built-ins with effects: atomics, images, barriers and a geometry shader's output.
#include "compiler/glsl/builtins/overload.hpp"

namespace tepui::glsl {
namespace memory {
namespace {

using nir::AtomicOp;
using nir::BaseType;
using nir::Op;
using nir::Value;
using enum Extension;

// The table names the signed minimum and maximum.
AtomicOp atomic_operation(const BuiltinCall& call) {
    const AtomicOp op = call.overload->atomic;
    if (call.result->base != BaseType::uint32)
        return op;
    return op == AtomicOp::imin ? AtomicOp::umin : op == AtomicOp::imax ? AtomicOp::umax : op;
}

bool compares(const Overload& overload) {
    return overload.atomic == AtomicOp::compare_exchange;
}

Value atomic(Expansion& call) {
    return call.builder.atomic(atomic_operation(call.call), call[0], call.arguments.back().value(),
                               compares(*call.call.overload) ? call[1] : Value());
}

// A decrement returns the new value, the others the old.
template <int32_t step>
Value step_counter(Expansion& call) {
    nir::Builder& b = call.builder;
    const Value old = b.atomic(AtomicOp::add, call[0], b.imm_int(step));
    return step < 0 ? b.iadd(old, b.imm_int(step)) : old;
}

Value access_image(Expansion& call) {
    const Overload& overload = *call.call.overload;
    nir::Instr::Image image{};
    image.format = call.arguments[0].format;
    image.access = call.arguments[0].access;
    std::array<Value, 5> sources = {call[0]};
    if (overload.op != Op::image_size)
        sources[nir::image_coord] = call[1];
    if (overload.op == Op::image_store || overload.op == Op::image_atomic)
        sources[nir::image_data] = call.arguments.back().value();
    if (overload.op == Op::image_atomic) {
        image.atomic = atomic_operation(call.call);
        sources[nir::image_compare] = compares(overload) ? call[call.arguments.size() - 2] : Value();
    }
    return call.builder.image(overload.op, image, sources);
}

bool describe_image_call(const Overload& overload, std::span<const Operand> arguments,
                         const Language& language, BuiltinCall& call) {
    if (arguments[0].type->base != BaseType::image)
        return false;
    const nir::SamplerKind kind = arguments[0].type->sampler;
    call.parameters[0] = arguments[0].type;
    if (overload.op == Op::image_size) {
        call.result = nir::vector_type(BaseType::int32, kind.size_components());
        return true;
    }
    call.parameters[1] = nir::vector_type(BaseType::int32, kind.image_coords());
    const nir::Type* texel = nir::vector_type(kind.result, overload.op == Op::image_atomic ? 1 : 4);
    size_t count = 2;
    if (kind.dim == nir::Dim::multisample)
        call.parameters[count++] = nir::vector_type(BaseType::int32, 1);
    call.parameters[count++] = overload.op != Op::image_load ? texel : nullptr;
    call.parameters[count] = compares(overload) ? texel : nullptr;
    call.result = overload.op == Op::image_store ? nir::void_type() : texel;
    return overload.op != Op::image_atomic || kind.result != BaseType::float32 ||
           (overload.atomic == AtomicOp::exchange && language.at_least(0, 450));
}

std::string check(const BuiltinCall& call, std::span<const Operand> arguments, const nir::Builder&,
                  const Limits&) {
    using enum nir::ImageFormat;
    const Op op = call.overload->op;
    const bool both = op == Op::atomic_deref || op == Op::image_atomic;
    if (!both && op != Op::image_load && op != Op::image_store)
        return {};
    const Operand& target = arguments[0];
    if (op != Op::image_load && (target.access & nir::access_readonly))
        return "this call writes to a readonly variable";
    if (op != Op::image_store && (target.access & nir::access_writeonly))
        return "this call reads from a writeonly variable";
    if (op == Op::atomic_deref && target.mode != nir::Mode::storage_buffer &&
        target.mode != nir::Mode::shared)
        return "an atomic function needs a buffer or shared variable";
    if (op == Op::image_atomic && target.format != r32i && target.format != r32ui && target.format != r32f &&
        target.format != none)
        return "an atomic function needs an image of format r32i, r32ui or r32f";
    return {};
}

template <uint8_t memory, bool control, bool workgroup>
Value barrier(Expansion& call) {
    call.builder.barrier({memory, control, workgroup});
    return {};
}

Value geometry_output(Expansion& call) {
    call.builder.emit(nir::Instr(call.call.overload->op));
    return {};
}

constexpr Since with_atomics = {310, 430, arb_compute_shader | arb_shader_storage_buffer_object};
constexpr Since with_counters = {310, 420, arb_shader_atomic_counters};
constexpr Since with_images = {310, 420, arb_shader_image_load_store};
constexpr Since with_compute = {310, 430, arb_compute_shader};

constexpr uint16_t highp_effect = never_folds | computes_highp | returns_highp;
constexpr uint8_t all_memory = nir::memory_buffer | nir::memory_shared | nir::memory_image;

constexpr Overload on_memory(std::string_view name, AtomicOp op) {
    const std::string_view signatures = op == AtomicOp::compare_exchange ? "i:*iii u:*uuu" : "i:*ii u:*uu";
    return {name, signatures, with_atomics, atomic, highp_effect, Op::atomic_deref, op};
}

constexpr Overload on_image(std::string_view name, AtomicOp op) {
    return {name,
            "",
            {320, 420, arb_shader_image_load_store | oes_shader_image_atomic},
            access_image,
            highp_effect,
            Op::image_atomic,
            op};
}

constexpr Overload rows[] = {
    on_memory("atomicAdd", AtomicOp::add),
    on_memory("atomicMin", AtomicOp::imin),
    on_memory("atomicMax", AtomicOp::imax),
    on_memory("atomicAnd", AtomicOp::iand),
    on_memory("atomicOr", AtomicOp::ior),
    on_memory("atomicXor", AtomicOp::ixor),
    on_memory("atomicExchange", AtomicOp::exchange),
    on_memory("atomicCompSwap", AtomicOp::compare_exchange),
    {"atomicCounter", "u:a", with_counters, step_counter<0>, highp_effect},
    {"atomicCounterIncrement", "u:a", with_counters, step_counter<1>, highp_effect},
    {"atomicCounterDecrement", "u:a", with_counters, step_counter<-1>, highp_effect},

    {"imageLoad", "", with_images, access_image, never_folds | precision_of_first, Op::image_load},
    {"imageStore", "", with_images, access_image, highp_effect, Op::image_store},
    {"imageSize", "", {310, 430, arb_shader_image_size}, access_image, highp_effect, Op::image_size},
    on_image("imageAtomicAdd", AtomicOp::add),
    on_image("imageAtomicMin", AtomicOp::imin),
    on_image("imageAtomicMax", AtomicOp::imax),
    on_image("imageAtomicAnd", AtomicOp::iand),
    on_image("imageAtomicOr", AtomicOp::ior),
    on_image("imageAtomicXor", AtomicOp::ixor),
    on_image("imageAtomicExchange", AtomicOp::exchange),
    on_image("imageAtomicCompSwap", AtomicOp::compare_exchange),

    {"barrier", "v:", with_compute, barrier<nir::memory_shared, true, true>, never_folds | only_compute},
    {"barrier",
     "v:",
     {never, 400, arb_tessellation_shader},
     barrier<0, true, true>,
     never_folds | only_control},
    {"memoryBarrier",
     "v:",
     {310, 420, arb_compute_shader | arb_shader_image_load_store | arb_shader_storage_buffer_object},
     barrier<all_memory, false, false>,
     never_folds},
    {"memoryBarrierBuffer memoryBarrierAtomicCounter", "v:", with_compute,
     barrier<nir::memory_buffer, false, false>, never_folds},
    {"memoryBarrierImage", "v:", with_compute, barrier<nir::memory_image, false, false>, never_folds},
    {"memoryBarrierShared", "v:", with_compute, barrier<nir::memory_shared, false, true>,
     never_folds | only_compute},
    {"groupMemoryBarrier", "v:", with_compute, barrier<all_memory, false, true>, never_folds | only_compute},

    {"EmitVertex", "v:", {never, 150}, geometry_output, never_folds | only_geometry, Op::emit_vertex},
    {"EndPrimitive", "v:", {never, 150}, geometry_output, never_folds | only_geometry, Op::end_primitive},
};

constexpr auto sorted = sort_overloads<rows>();

} // namespace
} // namespace memory

constinit const OverloadFamily memory_family = {memory::sorted, memory::describe_image_call, memory::check};

} // namespace tepui::glsl

// Decides what crosses from one stage to the next, and where. An output that nothing reads is dropped with
// the code that computes it, a constant one is handed to its reader, and the rest are packed into few slots.
// Locations in the source serve only for matching: even separate programs are packed, once they are combined.
#include <algorithm>

#include "compiler/glsl/linker/linker.hpp"
#include "util/bits.hpp"

namespace tepui::glsl {

using nir::Mode;
using nir::Variable;

namespace {

constexpr uint32_t generic_varying_slots = nir::max_io_slots - nir::varying_generic0;
constexpr uint32_t patch_kind = 0; // their bits travel as they are, in slots of their own

// A rectangle of the varying slots. Either end may be absent.
struct Varying {
    Variable* output;
    Variable* input;
    uint32_t height;
    uint32_t width;
    uint32_t kind;                 // only varyings of one kind may share a slot
    uint32_t tight_scalars = 0;    // zero unless all its vectors are alike
    bool is_captured_copy = false; // of the output's clip distances
};

// A basic type's rows, or those of a record's only member.
uint32_t common_rows(const nir::Type* type) {
    type = type->without_arrays();
    return type->is_basic() ? type->rows : type->fields.size() == 1 ? common_rows(type->fields[0].type) : 0;
}

Varying make_varying(Variable* output, Variable* input, const nir::Type* type) {
    if (output && input) {
        output->qualifiers.interpolation = input->qualifiers.interpolation;
        output->qualifiers.sampling = input->qualifiers.sampling;
    }
    nir::Qualifiers qualifiers = (input ? input : output)->qualifiers;
    const nir::Type* element = type->without_arrays();
    for (; element->is_record() && common_rows(element) != 0;
         element = element->fields[0].type->without_arrays()) {
        qualifiers.interpolation =
            std::max(qualifiers.interpolation, element->fields[0].qualifiers.interpolation);
        qualifiers.sampling = std::max(qualifiers.sampling, element->fields[0].qualifiers.sampling);
    }
    const auto interpolation = std::max(qualifiers.interpolation, nir::Interpolation::smooth);
    const uint32_t kind =
        static_cast<uint32_t>(interpolation) << 16 | static_cast<uint32_t>(qualifiers.sampling) << 8 |
        (interpolation == nir::Interpolation::flat ? 0 : static_cast<uint32_t>(element->base));
    return {output,
            input,
            type->slots,
            element->is_basic() ? element->rows : 4U,
            (input ? input : output)->qualifiers.patch ? patch_kind : kind,
            element->is_basic() ? type->scalars : 0};
}

void put_varying(const Varying& varying, uint32_t slot, uint32_t component, bool is_tight) {
    const auto place = static_cast<int32_t>(nir::varying_generic0 + slot);
    for (Variable* end : {varying.output, varying.input}) {
        if (end && varying.is_captured_copy) {
            end->captured_slot = place;
        } else if (end) {
            end->slot = place;
            end->component = static_cast<uint8_t>(component);
            end->is_tight = is_tight;
        }
    }
}

class VaryingPacker {
public:
    explicit VaryingPacker(uint32_t slots) : slots_(slots) {}

    // Takes the first place that fits.
    bool place(const Varying& varying) {
        for (uint32_t slot = 0; varying.height <= slots_ - slot; ++slot) {
            for (uint32_t component = 0; component + varying.width <= 4; ++component) {
                if (try_place(varying, slot, component))
                    return true;
            }
        }
        return false;
    }

private:
    struct Row {
        uint32_t taken = 0;
        uint32_t kind = 0;
    };

    bool try_place(const Varying& varying, uint32_t slot, uint32_t component) {
        const uint32_t mask = low_bits(varying.width) << component;
        const std::span rows = std::span(rows_).subspan(slot, varying.height);
        const auto is_free = [&](Row row) {
            return !row.taken || (!(row.taken & mask) && row.kind == varying.kind);
        };
        if (!std::ranges::all_of(rows, is_free))
            return false;
        for (Row& row : rows)
            row = {row.taken | mask, varying.kind};
        put_varying(varying, slot, component, false);
        return true;
    }

    const uint32_t slots_;
    std::array<Row, generic_varying_slots> rows_{};
};

// Lets vectors straddle slots, which costs instructions but leaves no gap within a kind. Returns the first
// varying that doesn't fit.
const Varying* pack_tightly(std::span<Varying> varyings, uint32_t slots) {
    const auto group = [](const Varying& v) { return v.tight_scalars != 0 ? v.kind : UINT32_MAX; };
    std::ranges::stable_sort(varyings, {}, group);
    uint64_t next = 0;
    for (const Varying& varying : varyings) {
        if (&varying != varyings.data() && group(varying) != group((&varying)[-1]))
            next = align_up<uint64_t>(next, 4);
        put_varying(varying, next / 4, next % 4, varying.tight_scalars != 0);
        next += varying.tight_scalars != 0 ? varying.tight_scalars : uint64_t{varying.height} * 4;
        if (next > uint64_t{slots} * 4)
            return &varying;
    }
    return nullptr;
}

void pack_varyings(Linker& linker, std::span<Varying> varyings, uint32_t slots) {
    std::ranges::stable_sort(varyings, std::greater(),
                             [](const Varying& v) { return std::pair(v.width, v.height); });
    VaryingPacker packer(slots);
    if (std::ranges::all_of(varyings, [&](const Varying& varying) { return packer.place(varying); }))
        return;
    if (const Varying* misfit = pack_tightly(varyings, slots))
        linker.error("'{}' does not fit: the limit is {} varying vectors",
                     external_name(*(misfit->output ? misfit->output : misfit->input)), slots);
}

uint64_t builtin_slots(const Variable& variable) {
    const nir::Type* type = variable.type;
    const bool is_texture_coords = variable.slot == nir::varying_tex0 && type->is_array();
    return (is_texture_coords ? uint64_t{0xff} : uint64_t{1}) << variable.slot;
}

// The slots of built-in outputs that something after the producer reads.
uint64_t wanted_builtins(const LinkedStage* consumer) {
    if (!consumer)
        return ~uint64_t{0};
    uint64_t wanted = 0;
    for (const Variable* input : consumer->variables(Mode::input)) {
        if (input->builtin && input->slot >= 0 && consumer->use_of(*input).read)
            wanted |= builtin_slots(*input);
    }
    // Programs expect the attributes that make a position to be active.
    if (consumer->stage() != nir::Stage::fragment)
        return wanted | 1U << nir::varying_position;
    const uint64_t colors = wanted >> nir::varying_color0 & 3;
    return wanted | colors << nir::varying_back_color0 | low_bits(nir::varying_color0);
}

// Removes the stores to outputs without a slot, and so whatever only they needed.
void drop_unplaced_outputs(LinkedStage& stage) {
    const auto is_dropped = [&](const Variable& variable) {
        return variable.type && variable.mode == Mode::output && variable.slot < 0 &&
               stage.use_of(variable).written;
    };
    if (std::ranges::none_of(stage.nir->variables, is_dropped))
        return;
    nir::Function& main = stage.nir->main();
    for (nir::Instr& instr : main.body) {
        if (instr.op != nir::Op::store_deref && instr.op != nir::Op::copy_deref)
            continue;
        const nir::Instr* root = &main.def(instr.src[0]);
        while (root->op == nir::Op::deref_member || root->op == nir::Op::deref_array)
            root = &main.def(root->src[0]);
        if (root->op == nir::Op::deref_var && is_dropped(stage.nir->variables[root->deref.index]))
            instr = nir::Instr();
    }
    nir::compact(main);
    stage.uses = nir::find_variable_uses(*stage.nir);
}

// Returns, for each variable of the producer, the input that needs it at run time.
std::vector<Variable*> find_readers(const Boundary& boundary) {
    std::vector<Variable*> readers(boundary.producer->nir->variables.size());
    for (const Connection connection : boundary.connections) {
        nir::Shader& consumer = *boundary.consumer->nir;
        Variable& input = consumer.variables[connection.input];
        if (!boundary.consumer->uses[connection.input].read)
            continue;
        const std::optional<nir::Constant>& constant = boundary.producer->uses[connection.output].constant;
        if (constant && input.type->is_leaf())
            input.initializer =
                consumer.arena.copy(std::span<const uint32_t>(constant->data(), input.type->rows));
        else
            readers[connection.output] = &input;
    }
    return readers;
}

std::vector<Varying> choose_outputs(Linker& linker, const Boundary& boundary) {
    const LinkedStage& producer = *boundary.producer;
    const std::vector<Variable*> readers = find_readers(boundary);
    const uint64_t builtins = wanted_builtins(boundary.consumer);
    const bool feeds_captures = &producer == linker.last_vertex_stage();
    std::vector<Varying> varyings;
    for (Variable* output : producer.variables(Mode::output)) {
        const uint32_t id = producer.id_of(*output);
        const bool captured =
            feeds_captures && std::ranges::count(linker.program->captures, id, &Capture::variable) > 0;
        if (output->builtin && captured && output->slot == nir::varying_clip_distance0)
            varyings.push_back({.output = output,
                                .height = div_round_up(output->type->length, 4U),
                                .width = 4,
                                .kind = 1,
                                .is_captured_copy = true});
        // A control shader reads its own outputs.
        const bool is_kept = captured || producer.uses[id].read;
        if (output->builtin &&
            (is_kept || output->qualifiers.patch || (output->slot >= 0 && builtin_slots(*output) & builtins)))
            continue;
        output->slot = -1;
        if (!output->builtin && producer.uses[id].written && (is_kept || readers[id] || !boundary.consumer))
            varyings.push_back(make_varying(output, readers[id], vertex_type(producer.stage(), *output)));
    }
    return varyings;
}

} // namespace

void prune_and_place_varyings(Linker& linker, const Boundary& boundary) {
    std::vector<Varying> varyings;
    if (LinkedStage* consumer = boundary.consumer) {
        for (Variable* input : consumer->variables(Mode::input)) {
            if (input->builtin)
                continue;
            input->slot = -1;
            if (!boundary.producer && consumer->use_of(*input).read)
                varyings.push_back(make_varying(nullptr, input, vertex_type(consumer->stage(), *input)));
        }
    }
    if (boundary.producer)
        varyings = choose_outputs(linker, boundary);
    const bool has_position =
        !boundary.consumer || boundary.consumer->stage() == nir::Stage::fragment ||
        (boundary.producer &&
         std::ranges::count(boundary.producer->variables(Mode::output), nir::varying_position,
                            [](const Variable* v) { return v->builtin ? v->slot : -1; }) != 0);
    const std::span<Varying> of_patch =
        std::ranges::stable_partition(varyings, [](const Varying& v) { return v.kind != patch_kind; });
    pack_varyings(linker, std::span(varyings).first(varyings.size() - of_patch.size()),
                  std::min(linker.limits.varying_vectors + !has_position, generic_varying_slots));
    for (const Varying& varying : std::span(varyings).first(varyings.size() - of_patch.size())) {
        const int32_t slot = (varying.output ? varying.output : varying.input)->slot;
        uint8_t& vectors = linker.reflection.facts.varying_vectors;
        vectors =
            std::max<int32_t>(vectors, slot - nir::varying_generic0 + static_cast<int32_t>(varying.height));
    }
    pack_varyings(linker, of_patch, linker.limits.patch_components / 4);
    if (boundary.producer && !linker.failed())
        drop_unplaced_outputs(*boundary.producer);
}

} // namespace tepui::glsl

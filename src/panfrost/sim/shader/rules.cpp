// The rules that a shader can be seen to break without running it.
#include "panfrost/sim/gpu.hpp"

#include "util/bits.hpp"

namespace tepui::mali::sim {
namespace {

constexpr uint16_t all_bytes = 0xffff, w_bytes = 0xf000;

template <class... Args>
void require_that(bool holds, fmt::format_string<Args...> pattern, Args... arguments) {
    if (!holds)
        throw_job_fault(JobStatus::bad_encoding, pattern, fmt::make_format_args(arguments...));
}

bool is_pipeline(unsigned number) {
    return number == reg::pipeline || number == reg::pipeline + 1;
}

uint16_t bytes_written(const Step& step, unsigned number, unsigned units) {
    uint16_t bytes = 0;
    for (const Operation& operation : step.operations)
        bytes |= operation.dest == number && units >> operation.unit & 1 ? operation.bytes_written : 0;
    return bytes;
}

void check_operation(Step& step, const Operation& operation) {
    const unsigned first_stage = 1 << vmul | 1 << sadd, every_unit = low_bits(unit_count);
    for (const Operation::Operand& source : std::span(operation.sources).first(2)) {
        if (source.is_constant)
            continue;
        const unsigned number =
            source.reg < texture_results ? source.reg : source.reg - texture_results + reg::texture;
        step.reads |= 1U << number;
        require_that(number != reg::memory + 1 && number != 30, "arithmetic can't read r{}", number);
        if (is_pipeline(number))
            require_that(operation.unit >= vadd &&
                             !(source.bytes_read & ~bytes_written(step, number, first_stage)),
                         "{} reads r{}, which the first stage of this bundle doesn't write",
                         unit_names[operation.unit], number);
    }
    if (is_select(operation.op)) {
        const Unit from = is_vector_select(operation.op) ? vmul : sadd;
        require_that(!(operation.sources[2].bytes_read & ~bytes_written(step, reg::condition, 1 << from)),
                     "a select's condition must be in r31, from {} in the same bundle", unit_names[from]);
    }
    const unsigned same_stage = operation.unit < vadd ? first_stage : every_unit - first_stage;
    require_that(operation.dest != 30, "there is no r30");
    require_that(is_pipeline(operation.dest) ||
                     !(operation.bytes_written &
                       bytes_written(step, operation.dest, same_stage - (1 << operation.unit))),
                 "two units of one stage write the same part of r{}", operation.dest);
    step.writes |= 1U << operation.dest;
}

void check_branch(Step& step, const Branch& branch) {
    constexpr unsigned every_unit = low_bits(unit_count);
    require_that(std::popcount(unsigned{branch.op}) == 1 || branch.op >= Branch::wait_for_tile,
                 "there is no branch of kind {}", +branch.op);
    require_that(branch.call_mode <= 1, "calls and returns are not modelled");
    require_that(branch.op != Branch::jump || branch.compact, "only a compact branch can be a plain jump");
    if (branch.condition != Branch::always) {
        require_that(branch.condition == Branch::if_true || branch.condition == Branch::if_false,
                     "a branch on several conditions is not modelled");
        require_that(bytes_written(step, reg::condition, 1 << smul) == w_bytes,
                     "a branch's condition must be in r31.w, from smul in the same bundle");
    }
    if (branch.op == Branch::writeout) {
        require_that(bytes_written(step, 0, every_unit) == all_bytes,
                     "a writeout's bundle must write all of r0");
        step.r1_bytes = bytes_written(step, 1, every_unit);
    }
}

void check_alu_bundle(const Gpu& gpu, Step& step) {
    const Bundle& bundle = step.bundle;
    const bool uses_tile = bundle.branch && bundle.branch->op >= Branch::wait_for_tile;
    if (gpu.model.lacks_writeout_tags)
        require_that(bundle.tag < tag::alu_writeout, "{} has no tag {}", gpu.model.name, bundle.tag);
    else
        require_that((bundle.tag >= tag::alu_writeout) == uses_tile,
                     "the upper tags are for writeouts and waits for the tile buffer, and only for those");
    for (const Operation& operation : step.operations)
        check_operation(step, operation);
    if (bundle.branch)
        check_branch(step, *bundle.branch);
}

void check_memory_word(Step& step, const MemoryWord& word) {
    const MemoryInfo& op = info(word.op());
    require_that(op.name != nullptr, "the load or store opcode {:#x} is not modelled", +word.opcode);
    if (op.stores()) {
        require_that(word.reg <= MemoryWord::r27, "only r26 and r27 can be stored");
    } else if (op.form != MemoryInfo::none) {
        require_that(word.reg < 30 && !is_pipeline(word.reg), "a load can't write r{}", +word.reg);
        step.writes |= 1U << word.reg;
    }
}

void check_texture_word(const Bundle& bundle) {
    const TextureWord& word = bundle.texture;
    require_that((word.op == TextureWord::barrier) == (bundle.tag == tag::barrier),
                 "only a barrier has a barrier's tag");
    if (word.op == TextureWord::barrier)
        return;
    constexpr uint32_t modes =
        1 << TextureWord::plain | 3 << TextureWord::shadow | 15 << TextureWord::gather_x;
    if (word.op == TextureWord::derivative)
        require_that(word.mode <= 1 && bundle.tag == tag::texture,
                     "a derivative needs an axis, and the tag 3");
    else
        require_that((word.op == TextureWord::implicit_lod || word.op == TextureWord::explicit_lod ||
                      word.op == TextureWord::fetch) &&
                         modes >> word.mode & 1,
                     "the texture opcode {} with the mode {} is not modelled", +word.op, +word.mode);
    require_that(word.type != 0 && word.helpers != 0 && !(word.dest_full && word.dest_upper) &&
                     !(word.source_full && word.source_upper),
                 "a field of the texture word has a reserved value");
}

void check_step(const Step& step, const desc::RendererState& state, Role role) {
    const uint32_t work = low_bits(state.work_registers), nameable = low_bits(reg::last_uniform + 1);
    const uint32_t uniforms = role == Role::blend ? 0 : nameable - (nameable >> state.uniform_registers);
    if (const uint32_t outside = nameable & ((step.writes & ~work) | (step.reads & ~work & ~uniforms)))
        refuse(JobStatus::bad_operand, "r{} is used, and the state has {} work registers and {} uniforms",
               std::countr_zero(outside), state.work_registers, state.uniform_registers);

    const Bundle& bundle = step.bundle;
    const auto needs = [](bool is_set, const char* what) {
        if (!is_set)
            bad_data("the shader {}, and its state or its stage doesn't allow that", what);
    };
    if (bundle.branch && bundle.branch->op >= Branch::discard)
        needs(role != Role::compute, "discards, or uses the tile buffer");
    if (bundle.branch && bundle.branch->op == Branch::discard)
        needs(state.discards || state.reads_tile_buffer || state.early_z, "discards");
    if (bundle.tag == tag::barrier)
        needs(state.has_barrier && role == Role::compute, "has a barrier");
    else if (bundle.tag == tag::texture)
        needs(role == Role::fragment, "has a texture bundle for quads");
    if (bundle.tag == tag::texture && step.waits)
        needs(state.has_barrier, "takes a derivative");
    for (const MemoryWord& word : bundle.memory) {
        const MemoryInfo::Form form = info(word.op()).form;
        if (form == MemoryInfo::load_tile || form == MemoryInfo::load_special)
            needs(role != Role::compute, "reads a fragment's state");
        if (form == MemoryInfo::load_tile)
            needs(role == Role::blend || state.reads_tile_buffer, "reads the tile buffer");
        if (form == MemoryInfo::store_varying)
            needs(role == Role::compute, "stores a varying");
    }
}

} // namespace

void check_bundle(const Gpu& gpu, Step& step) {
    if (step.bundle.is_alu()) {
        check_alu_bundle(gpu, step);
        return require_that(!gpu.model.aliases_textures ||
                                ((step.reads | step.writes) >> reg::texture & 3) == 0,
                            "{} has no r28 and r29", gpu.model.name);
    }
    if (step.bundle.tag < tag::barrier && gpu.model.aliases_textures)
        step.writes |= 1U << step.bundle.texture.dest;
    if (step.bundle.tag != tag::memory)
        return check_texture_word(step.bundle);
    for (const MemoryWord& word : step.bundle.memory)
        check_memory_word(step, word);
}

void check_overlap(const Step& step) {
    if (step.bundle.tag >= tag::memory)
        return;
    const Step* later = step.next;
    for (unsigned count = 0; count < step.bundle.texture.overlap; ++count, later = later->next) {
        require_that(later && later->bundle.tag >= tag::memory && !later->bundle.branch,
                     "only arithmetic, loads and stores can overlap a texture instruction");
        require_that(!(later->reads & (step.writes | 1U << (reg::texture + step.bundle.texture.dest))),
                     "the bundle at {:#x} reads a texture's result while it overlaps it", later->address);
    }
}

void check_state(const Program& program, const desc::RendererState& state, Role role) {
    if (state.work_registers > 16 || state.uniform_registers > 16 ||
        state.work_registers + state.uniform_registers > reg::last_uniform + 1)
        bad_data("{} work registers and {} uniforms don't fit", state.work_registers,
                 state.uniform_registers);
    for (const Step& step : program.steps) {
        try {
            check_step(step, state, role);
        } catch (Fault& fault) {
            fault.context += step.describe();
            throw;
        }
    }
}

} // namespace tepui::mali::sim

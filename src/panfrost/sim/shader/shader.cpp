// Each thread has its own program counter, and runs alone until it needs its neighbours.
#include "panfrost/sim/shader/shader.hpp"

#include <algorithm>

namespace tepui::mali::sim {
namespace {

// A stage's units all read before any of them writes.
void run_stage(std::span<const Operation> operations, Registers& registers) {
    std::array<Texel, 9> results;
    for (size_t index = 0; index < operations.size(); ++index)
        results[index] = operations[index].compute(operations[index], registers);
    for (size_t index = 0; index < operations.size(); ++index) {
        Texel& dest = registers[operations[index].dest];
        dest ^= (dest ^ results[index]) & operations[index].write_mask;
    }
}

} // namespace

Shader::Shader(Gpu& gpu, const desc::Draw& descriptor, FragmentPort* fragments)
    : draw(descriptor), state(gpu.memory.read<desc::RendererState>(draw.state)),
      program(Program::at(gpu, state.shader)),
      attributes(gpu, draw.attributes, draw.attribute_buffers, state.attribute_count),
      varyings(gpu, draw.varyings, draw.varying_buffers, state.varying_count), textures(gpu, draw, state),
      gpu_(gpu), fragments_(fragments), uniform_buffers_(state.uniform_buffer_count) {
    check_state(program, state, fragments ? Role::fragment : Role::compute);
    if (state.uniform_registers != 0 && draw.push_uniforms % sizeof(Texel) != 0)
        bad_data("the uniforms at {:#x} are misaligned", draw.push_uniforms);
    for (unsigned index = 0; index < state.uniform_registers; ++index)
        uniforms_[index] = gpu.memory.load<Texel>(draw.push_uniforms + index * sizeof(Texel), "the uniforms");
}

void Shader::load_uniforms(Thread& thread) const {
    for (unsigned index = 0; index < state.uniform_registers; ++index)
        thread.registers[reg::last_uniform - index] = uniforms_[index];
}

void Shader::start(Thread& thread) const {
    std::fill_n(thread.registers.begin(), state.work_registers, Texel{} + poison);
    std::fill(thread.registers.begin() + reg::memory, thread.registers.end(), Texel{} + poison);
    thread.texture_sources = gpu_.model.aliases_textures ? reg::memory : reg::texture;
    thread.step = program.entry();
    thread.is_discarded = thread.has_ended_helpers = false;
    thread.stack.clear();
}

void Shader::start_workgroup() {
    shared_.clear();
}

const Step* Shader::follow_branch(Thread& thread, const Step& step, const Branch& branch) {
    if (!(branch.condition >> (thread.registers[reg::condition][3] & 1) & 1))
        return step.next;
    switch (branch.op) {
    case Branch::discard: thread.is_discarded = true; return nullptr;
    case Branch::wait_for_tile: return step.next;
    case Branch::writeout: return fragments_->write_out(thread, step) ? step.next : step.target;
    default: gpu_.watchdog.spend(16); return step.target;
    }
}

void Shader::advance(Thread& thread) {
    const Step* step = thread.step;
    try {
        while (step && !step->waits) {
            const Bundle& bundle = step->bundle;
            ++step->runs;
            if (bundle.is_alu()) {
                run_stage(std::span(step->operations).first(step->first_stage), thread.registers);
                run_stage(std::span(step->operations).subspan(step->first_stage), thread.registers);
            } else if (bundle.tag == tag::memory) {
                load_and_store(thread, bundle);
            } else {
                texture(thread, *step, {});
            }
            step = bundle.branch ? follow_branch(thread, *step, *bundle.branch) : step->next;
        }
    } catch (Fault& fault) {
        fault.context += step->describe();
        throw;
    }
    thread.step = step;
}

void Shader::run(std::span<Thread> threads) {
    while (true) {
        // Those that are furthest behind go first, so that the others are met again.
        const Step* first = nullptr;
        for (Thread& thread : threads) {
            advance(thread);
            if (thread.step && (!first || thread.step->address < first->address))
                first = thread.step;
        }
        if (!first)
            return;
        for (Thread& thread : threads) {
            if (thread.step != first)
                continue;
            ++first->runs;
            thread.step = first->next;
            if (first->bundle.tag == tag::barrier)
                continue;
            try {
                texture(thread, *first, threads);
            } catch (Fault& fault) {
                fault.context += first->describe();
                throw;
            }
        }
    }
}

} // namespace tepui::mali::sim

#include "amd/sim/shader/shader.hpp"

#include "amd/hw/disassemble.hpp"

namespace tepui::amd::sim {
namespace {

constexpr size_t max_steps = 1 << 20;

void raise_problem(WaveState&, const Step& step) {
    fault("{}", step.problem);
}

bool falls_through(const Step& step) {
    const Op op = step.in.op;
    return step.problem.empty() && op != Op::s_endpgm && op != Op::s_branch && op != Op::s_setpc_b64;
}

Handler prepare(Step& step) {
    const Instruction& in = step.in;
    const OpInfo& info = in.info();
    if (info.is_scalar_alu())
        return control_handler(in) ? control_handler(in) : scalar_handler(in);
    if (const Handler handler = cross_lane_handler(in))
        return handler;
    switch (info.encoding) {
    case Encoding::ds: return lds_handler(in);
    case Encoding::mimg: return run_image;
    case Encoding::exp: return run_export;
    default: return info.is_vector_alu() ? prepare_vector(step) : memory_handler(in);
    }
}

void find_registers(Step& step, unsigned wave_size) {
    const Instruction& in = step.in;
    for_each_operand(in, wave_size, [&](Operand first, unsigned count, bool written) {
        (written ? step.writes : step.reads).add(first, count);
    });
    if (in.info().writes_exec)
        step.writes.add(operand::exec, wave_size / 32);
    if (in.op == Op::exp) // it reads EXEC as late as its data
        step.reads.add(operand::exec, wave_size / 32);
    if (in.op == Op::s_cbranch_vccz || in.op == Op::s_cbranch_vccnz)
        step.reads.add(operand::vcc, wave_size / 32);
    if (in.op == Op::v_swap_b32)
        step.writes.add(in.src[0]);
}

} // namespace

unsigned Shader::vgpr_count() const {
    return std::min((reg::COMPUTE_PGM_RSRC1.VGPRS.get(config.rsrc1) + 1) * 256 / config.wave_size, 256U);
}

bool Shader::matches(const ShaderConfig& launch) const {
    if (launch.rsrc1 != config.rsrc1 || launch.wave_size != config.wave_size)
        return false;
    return std::ranges::all_of(runs_, [&](const Run& run) {
        const size_t bytes = run.code.size() * 4;
        const uint8_t* code = memory_.try_read(run.steps.front().address, bytes, Client::instruction);
        return code && run.steps.back().problem.empty() && std::memcmp(code, run.code.data(), bytes) == 0;
    });
}

const Step& Shader::step_at(uint64_t address) {
    for (const Run& run : runs_) {
        if (address < run.steps.front().address || address > run.steps.back().address)
            continue;
        const Step& step = *std::ranges::lower_bound(run.steps, address, {}, &Step::address);
        if (step.address != address)
            fault("a jump to {:#x} lands inside an instruction", address);
        return step;
    }
    runs_.push_back(decode_run(address));
    size_ += runs_.back().steps.size();
    return runs_.back().steps.front();
}

// Whatever is wrong with an instruction is a fault only when a wave reaches it.
Shader::Run Shader::decode_run(uint64_t address) const {
    constexpr uint64_t prefetch_bytes = 3 * 64;
    Run run;
    run.steps.reserve(32);
    const uint64_t end = address + memory_.extent(address);
    do {
        Step& step = run.steps.emplace_back();
        step.address = address;
        try {
            uint32_t words[Instruction::max_dwords] = {memory_.load<uint32_t>(address, Client::instruction)};
            if (end - address < prefetch_bytes)
                fault("the instruction prefetcher runs off the end of the shader's mapping");
            if (size_ + run.steps.size() > max_steps)
                fault("the shader has more than {} instructions", max_steps);
            std::memcpy(words, memory_.read(address, 4, Client::instruction), sizeof words);
            step.dwords = decode(words, step.in);
            if (step.dwords == 0)
                fault("{:#010x} {:#010x} is no instruction that the model knows", words[0], words[1]);
            run.code.insert(run.code.end(), words, words + step.dwords);
            check_rules(run.steps, *this);
            if (!(step.run = prepare(step)))
                fault("the model lacks {} in this form", step.in.info().name);
            find_registers(step, config.wave_size);
        } catch (const Fault& problem) {
            step.problem = problem.message;
            step.run = raise_problem;
        }
        address = step.next_address();
    } while (falls_through(run.steps.back()));
    return run;
}

std::string Shader::surroundings(const Step& step) const {
    constexpr uint64_t bytes_before = 48, bytes_after = 16;
    std::string text = fmt::format("in the wave{} {} shader at {:#x}:\n", config.wave_size,
                                   shader_stage_names[static_cast<unsigned>(config.stage)], config.address);
    for (const Run& run : runs_) {
        if (!std::ranges::any_of(run.steps, [&](const Step& other) { return &other == &step; }))
            continue;
        for (const Step& other : run.steps)
            if (other.address + bytes_before >= step.address && other.address <= step.address + bytes_after)
                append(text, "  {} {:#x}: {}\n", &other == &step ? '>' : ' ', other.address,
                       other.dwords != 0 ? to_text(other.in, config.wave_size) : "?");
    }
    return text;
}

} // namespace tepui::amd::sim

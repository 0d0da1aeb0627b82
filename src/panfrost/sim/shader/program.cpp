#include "panfrost/sim/gpu.hpp"

namespace tepui::mali::sim {
namespace {

class Decoder {
public:
    Decoder(Gpu& gpu, Program& program) : gpu_(gpu), program_(program) {}

    void decode_from(uint64_t pointer) {
        const Step* from = nullptr;
        try {
            reach(pointer & ~uint64_t{15}, pointer & 15);
            // NOLINTNEXTLINE(modernize-loop-convert): it grows
            for (size_t index = 0; index < program_.steps.size(); ++index) {
                from = &program_.steps[index];
                link(program_.steps[index]);
            }
            print();
            for (Step& step : program_.steps) {
                from = &step;
                prepare(step);
            }
            for (const Step& step : program_.steps)
                check_overlap(*(from = &step));
        } catch (Fault& fault) {
            fault.context += from ? from->describe() : "";
            append(fault.context, "in the shader at {:#x}\n", pointer);
            throw;
        }
    }

private:
    void print() const {
        if (print_jobs) {
            for (const auto& [address, step] : steps_)
                debug_print(step->describe());
        }
    }

    const Step* reach(uint64_t address, uint8_t expected_tag) {
        if (expected_tag == tag::end)
            return nullptr;
        const Step*& step = steps_[address];
        if (!step)
            step = &fetch(address);
        if (step->bundle.tag != expected_tag)
            refuse(JobStatus::tag_mismatch, "the bundle at {:#x} has the tag {}, and {} was announced",
                   address, step->bundle.tag, expected_tag);
        return step;
    }

    Step& fetch(uint64_t address) {
        gpu_.watchdog.spend(16);
        std::array<Quadword, 4> code;
        const unsigned size = quadwords_of(*gpu_.memory.at(address, 1, Access::execute, "a shader") & 15);
        const uint64_t bytes = size * sizeof(Quadword);
        std::memcpy(code.data(), gpu_.memory.at(address, bytes, Access::execute, "a shader"), bytes);
        if ((address + bytes) % code_segment < bytes)
            refuse(JobStatus::bad_program_counter, "the bundle at {:#x} reaches a 16 MiB boundary", address);
        Step& step = program_.steps.emplace_back();
        step.address = address;
        if (const char* error = decode(std::span(code).first(size), step.bundle))
            refuse(JobStatus::bad_encoding, "the bundle at {:#x} is invalid: {}", address, error);
        return step;
    }

    void prepare(Step& step) {
        const Bundle& bundle = step.bundle;
        for (unsigned unit = 0; unit < unit_count; ++unit) {
            if (const std::optional<Alu>& alu = bundle.units[unit])
                add_operations(step, Unit(unit), *alu);
            if (unit == sadd)
                step.first_stage = step.operations.size();
        }
        check_bundle(gpu_, step);
        const bool differentiates =
            bundle.tag == tag::texture &&
            (bundle.texture.op == TextureWord::implicit_lod || bundle.texture.op == TextureWord::derivative);
        step.waits = differentiates || bundle.tag == tag::barrier;
        program_.needs_helpers |= differentiates;
        program_.has_barrier |= bundle.tag == tag::barrier;
    }

    void link(Step& step) {
        const std::optional<Branch>& branch = step.bundle.branch;
        if (branch && branch->op != Branch::discard)
            step.target =
                reach(step.next_address() + int64_t{branch->offset} * sizeof(Quadword), branch->target_tag);
        if (!branch || branch->condition != Branch::always || branch->op > Branch::discard)
            step.next = reach(step.next_address(), step.bundle.next_tag);
    }

    Gpu& gpu_;
    Program& program_;
    std::map<uint64_t, const Step*> steps_;
};

} // namespace

std::string Step::describe() const {
    std::string text =
        fmt::format("  bundle {:#x}, tag {}, next {}:\n", address, bundle.tag, bundle.next_tag);
    const std::string lines = disassemble(bundle);
    for (size_t start = 0; start < lines.size(); start = lines.find('\n', start) + 1)
        append(text, "    {}\n", lines.substr(start, lines.find('\n', start) - start));
    return text;
}

const Program& Program::at(Gpu& gpu, uint64_t pointer) {
    const auto [entry, is_new] = gpu.programs.try_emplace(pointer);
    if (is_new)
        Decoder(gpu, entry->second).decode_from(pointer);
    return entry->second;
}

} // namespace tepui::mali::sim

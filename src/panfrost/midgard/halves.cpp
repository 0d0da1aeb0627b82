// Arithmetic can widen a source from 16 bits and narrow its result, at no cost. So a mediump result that only
// arithmetic on floats writes and reads may take half a cell. A group is all halves or has none.
#include "panfrost/midgard/passes.hpp"

namespace tepui::mali::compiler {
namespace {

bool can_widen(const Instr& reader, unsigned source) {
    if (!reader.is_alu() || reader.form == Instr::writeout)
        return false;
    if (source >= Instr::test_a)
        return info(reader.test).reads_floats();
    return reader.form == Instr::plain && (reader.is_move() || info(reader.op).reads_floats());
}

} // namespace

Halves find_halves(const Program& program, const Groups& groups) {
    enum Verdict : uint8_t { relaxed = 1, whole = 2 };
    std::vector<uint8_t> verdicts(program.temporaries);
    for (const Block& block : program.blocks) {
        for (const Instr& instr : block.instrs) {
            const bool narrows = instr.is_relaxed && instr.is_alu() && instr.form == Instr::plain &&
                                 info(instr.op).result == 'f';
            if (const Cell result = first_of(instr.dest); result.is_temporary())
                verdicts[groups.of(result.index())] |= narrows ? relaxed : whole;
            for (unsigned index = 0; index < instr.source_count(); ++index) {
                if (const Cell cell = first_of(instr.sources[index]);
                    cell.is_temporary() && !can_widen(instr, index))
                    verdicts[groups.of(cell.index())] |= whole;
            }
        }
    }
    if (std::ranges::find(verdicts, relaxed) == verdicts.end())
        return {};
    Halves halves(program.temporaries);
    for (uint32_t cell = 0; cell < program.temporaries; ++cell)
        halves[cell] = verdicts[groups.of(cell)] == relaxed;
    return halves;
}

} // namespace tepui::mali::compiler

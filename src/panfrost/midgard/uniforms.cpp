#include "panfrost/midgard/uniforms.hpp"

#include "compiler/nir/evaluate.hpp"
#include "util/bits.hpp"

namespace tepui::mali::compiler {

uint32_t Uniforms::append(std::span<const uint32_t> words) {
    const uint32_t first = size();
    tail.insert(tail.end(), words.begin(), words.end());
    tail.resize(align_up(tail.size(), 4));
    return first;
}

void Uniforms::compute(std::span<uint32_t> words) const {
    for (const Step& step : steps) {
        const unsigned count = nir::info(step.instr.op).source_count;
        std::array<nir::Constant, 4> sources{};
        for (unsigned index = 0; index < count; ++index) {
            const uint32_t kept = step.boolean_sources >> index & 1 ? 1 : ~0U;
            for (unsigned lane = 0; lane < 4; ++lane)
                sources[index][lane] = words[step.sources[index][lane]] & kept;
        }
        const unsigned last_bits = step.boolean_sources >> (count - 1) & 1 ? 1 : 32;
        const nir::Constant result =
            step.instr.op == nir::Op::vec
                ? nir::Constant{sources[0][0], sources[1][0], sources[2][0], sources[3][0]}
                : nir::evaluate(step.instr, last_bits, std::span(sources).first(count));
        for (unsigned lane = 0; lane < step.instr.shape.components; ++lane)
            words[step.dest + lane] = step.instr.shape.bits == 1 ? 0 - result[lane] : result[lane];
    }
}

} // namespace tepui::mali::compiler

#include "panfrost/midgard/uniforms.hpp"

#include "compiler/nir/evaluate.hpp"
#include "util/bits.hpp"

#include <cstring>

namespace tepui::mali::compiler {

uint32_t Uniforms::append(std::span<const uint32_t> words) {
    const uint32_t first = size();
    tail.insert(tail.end(), words.begin(), words.end());
    tail.resize(align_up(tail.size(), 4));
    return first;
}

void Uniforms::compute(std::span<uint32_t> words) const {
    using Floats [[gnu::vector_size(16)]] = float;
    for (const Step& step : steps) {
        const auto floats = [&](unsigned source) {
            const std::array<uint16_t, 4>& from = step.sources[source];
            return std::bit_cast<Floats>(
                nir::Constant{words[from[0]], words[from[1]], words[from[2]], words[from[3]]});
        };
        const nir::Op op = step.instr.op;
        if (op == nir::Op::fadd || op == nir::Op::fmul || op == nir::Op::vec) {
            const Floats result = op == nir::Op::vec    ? floats(0)
                                  : op == nir::Op::fadd ? floats(0) + floats(1)
                                                        : floats(0) * floats(1);
            std::memcpy(&words[step.dest], &result, sizeof result);
            continue;
        }
        const unsigned count = nir::info(step.instr.op).source_count;
        std::array<nir::Constant, 4> sources{};
        for (unsigned index = 0; index < count; ++index) {
            const uint32_t kept = step.boolean_sources >> index & 1 ? 1 : ~0U;
            for (unsigned lane = 0; lane < 4; ++lane)
                sources[index][lane] = words[step.sources[index][lane]] & kept;
        }
        const unsigned last_bits = step.boolean_sources >> (count - 1) & 1 ? 1 : 32;
        const nir::Constant result = nir::evaluate(step.instr, last_bits, std::span(sources).first(count));
        for (unsigned lane = 0; lane < step.instr.shape.components; ++lane)
            words[step.dest + lane] = step.instr.shape.bits == 1 ? 0 - result[lane] : result[lane];
    }
}

} // namespace tepui::mali::compiler

// A linked program as bytes, for the cache and for program binaries.
#include "compiler/nir/serialize.hpp"
#include "compiler/glsl/link.hpp"
#include "compiler/nir/shader.hpp"
#include "util/blob.hpp"

namespace tepui::glsl {

namespace {

// `program` is const for writing.
template <class Program, class Visit>
void for_each_sequence(Program& program, const Visit& visit) {
    auto& reflection = program.reflection;
    for (auto& interface : reflection.interfaces)
        visit(interface);
    visit(reflection.names);
    visit(reflection.members);
    visit(reflection.constants);
    visit(reflection.state);
    visit(reflection.idle_locations);
    visit(program.captures);
}

} // namespace

void serialize(const LinkedProgram& program, BlobWriter& out) {
    out.write(program.reflection.facts);
    for_each_sequence(program, [&](const auto& sequence) { out.write_sequence(sequence); });
    for (const auto& shader : program.shaders) {
        out.write(shader != nullptr);
        if (shader)
            nir::serialize(*shader, out);
    }
}

std::unique_ptr<LinkedProgram> deserialize(BlobReader& in) {
    auto program = std::make_unique<LinkedProgram>();
    program->reflection.facts = in.read<ProgramFacts>();
    for_each_sequence(*program, [&](auto& sequence) { in.read_sequence(sequence); });
    for (auto& shader : program->shaders) {
        if (in.read<uint8_t>() == 0)
            continue;
        shader = nir::deserialize(in);
        if (!shader)
            return nullptr;
    }
    return in.failed() ? nullptr : std::move(program);
}

} // namespace tepui::glsl

#include "llvm.hpp"

#include "amd/hw/disassemble.hpp"
#include "util/text.hpp"

#include <cstring>
#include <elf.h>
#include <sstream>
#include <stdexcept>

namespace tepui::amd::llvm {
namespace {

std::string run_mc(const char* options, const std::string& input, unsigned wave_size) {
    FILE* file = std::tmpfile();
    std::fputs(input.c_str(), file);
    std::rewind(file);
    const std::string command =
        fmt::format("llvm-mc-19 -triple=amdgcn -mcpu=gfx1030 -mattr=+wavefrontsize{} {} </dev/fd/{}",
                    wave_size, options, fileno(file));
    FILE* pipe = popen(command.c_str(), "r");
    std::string output;
    char block[4096];
    while (const size_t size = std::fread(block, 1, sizeof block, pipe))
        output.append(block, size);
    const int status = pclose(pipe);
    std::fclose(file);
    if (status != 0 && output.empty())
        throw std::runtime_error("llvm-mc-19 failed");
    return output;
}

template <class T>
T read_at(const std::string& bytes, size_t offset) {
    T value{};
    bytes.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
    return value;
}

} // namespace

Code assemble(const std::string& source, unsigned wave_size) {
    const std::string object = run_mc("-filetype=obj -o -", source, wave_size);
    const auto header = read_at<Elf64_Ehdr>(object, 0);
    Code code;
    for (unsigned i = 0; i < header.e_shnum; ++i) {
        const auto section = read_at<Elf64_Shdr>(object, header.e_shoff + i * sizeof(Elf64_Shdr));
        for (size_t at = 0; (section.sh_flags & SHF_EXECINSTR) != 0 && at < section.sh_size; at += 4)
            code.push_back(read_at<uint32_t>(object, section.sh_offset + at));
    }
    return code;
}

std::vector<std::string> disassemble(const std::vector<Code>& instructions, unsigned wave_size) {
    std::string input;
    for (const Code& code : instructions) {
        input += '[';
        for (const uint32_t word : code)
            append(input, "{} {} {} {} ", word & 255, word >> 8 & 255, word >> 16 & 255, word >> 24);
        input += "]\n[0 0 150 191]\n"; // s_ttracedata, to keep count
    }
    std::istringstream output(run_mc("-disassemble 2>/dev/null", input, wave_size));
    std::vector<std::string> texts(1);
    for (std::string line; std::getline(output >> std::ws, line);) {
        line.erase(line.find_last_not_of(' ') + 1);
        if (const size_t gap = line.find("  "); gap != line.npos)
            line.erase(gap, 1);
        if (line == "s_ttracedata")
            texts.emplace_back();
        else if (line != ".text")
            texts.back() += line;
    }
    texts.resize(instructions.size());
    return texts;
}

std::string disagreements(const std::vector<Code>& instructions, unsigned wave_size) {
    const std::vector<std::string> expected = disassemble(instructions, wave_size);
    std::string report;
    for (size_t i = 0; i < instructions.size(); ++i) {
        std::string text = amd::disassemble(instructions[i], wave_size);
        text.erase(std::min(text.find(" ;"), text.size() - 1));
        if (text != expected[i])
            append(report, "{}  <>  {}\n", text, expected[i]);
    }
    return report;
}

} // namespace tepui::amd::llvm

// Reads the shader listings that radeonsi prints, and compares Tepui's and LLVM's text for each instruction.
#include "llvm.hpp"

#include "amd/hw/instruction.hpp"

#include <iostream>
#include <set>
#include <sstream>

using namespace tepui::amd;

// A lane mask in an odd register can't be a pair.
static bool is_wave32_only(const llvm::Code& code) {
    Instruction in;
    decode(code, in);
    const OpInfo& info = in.info();
    return (info.dst == Type::mask && in.dst % 2 != 0) || (info.src[2] == Type::mask && in.src[2] % 2 != 0) ||
           in.carry % 2 != 0;
}

int main() {
    std::set<llvm::Code> distinct;
    for (std::string line; std::getline(std::cin, line);) {
        const size_t comment = line.rfind(" ; ");
        std::istringstream words(line.starts_with('\t') && comment != line.npos ? line.substr(comment + 3)
                                                                                : "");
        llvm::Code code;
        for (uint32_t word = 0; words >> std::hex >> word;)
            code.push_back(word);
        if (!code.empty())
            distinct.insert(code);
    }
    std::vector<llvm::Code> instructions(distinct.begin(), distinct.end());
    std::string report = llvm::disagreements(instructions, 32);
    std::erase_if(instructions, is_wave32_only);
    report += llvm::disagreements(instructions, 64);
    std::cout << report << distinct.size() << " distinct instructions\n";
    return !distinct.empty() && report.empty() ? 0 : 1;
}

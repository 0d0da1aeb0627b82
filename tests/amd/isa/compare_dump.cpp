// Reads the shader listings that radeonsi prints, and compares Tepui's and LLVM's text for each instruction.
#include "llvm.hpp"

#include <iostream>
#include <set>
#include <sstream>

int main() {
    using namespace tepui::amd;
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
    const std::vector<llvm::Code> instructions(distinct.begin(), distinct.end());
    const std::string report = llvm::disagreements(instructions, 32) + llvm::disagreements(instructions, 64);
    std::cout << report << instructions.size() << " distinct instructions\n";
    return !instructions.empty() && report.empty() ? 0 : 1;
}

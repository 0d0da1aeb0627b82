#include "panfrost/hw/opcodes.hpp"

#include <array>

namespace tepui::mali {
namespace {

constexpr uint8_t add = 1 << vadd | 1 << sadd, mul = 1 << vmul | 1 << smul, table = 1 << lut;
constexpr uint8_t vector = 1 << vmul | 1 << vadd, second = 1 << vadd | 1 << smul;
constexpr uint8_t most = add | mul, all = most | table;

constexpr AluInfo describe(const char* name, uint8_t units, const char* types) {
    return {name, units, types[0], {types[1], types[2]}, static_cast<uint8_t>(types[3] ? types[3] - '0' : 0)};
}

constexpr auto memory_infos = [] {
    std::array<MemoryInfo, 256> infos{};
#define X(name, number, form, bytes) infos[number] = {#name, MemoryInfo::form, bytes};
    TEPUI_MALI_MEMORY_OPS(X)
#undef X
    return infos;
}();

} // namespace

constexpr std::array<AluInfo, 256> alu_infos = [] {
    std::array<AluInfo, 256> infos{};
#define X(name, number, units, types) infos[number] = describe(#name, units, types);
    TEPUI_MALI_ALU_OPS(X)
#undef X
    return infos;
}();

const MemoryInfo& info(MemoryOp op) {
    return memory_infos[static_cast<uint8_t>(op)];
}

} // namespace tepui::mali

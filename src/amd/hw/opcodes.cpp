#include "amd/hw/opcodes.hpp"

#include <initializer_list>

namespace tepui::amd {
namespace {

struct TableRow {
    const char* name;
    uint16_t number;
    const char* signature;
};

constexpr OpInfo describe(Encoding encoding, const TableRow& row) {
    OpInfo info{row.name, encoding, row.number};
    const char* letter = row.signature;
    if (*letter != ':')
        info.dst = static_cast<Type>(*letter++);
    while (*++letter > ' ')
        info.src[info.sources++] = static_cast<Type>(*letter);
    for (; *letter != 0; ++letter) {
        info.reads_dst |= *letter == '+';
        info.carries |= *letter == 'c';
        info.writes_exec |= *letter == 'e';
        info.float_modifiers |= *letter == 'n';
        info.lacks_vop3 |= *letter == '!';
    }
    return info;
}

constexpr OpTable describe_all() {
    OpTable table;
    unsigned count = 0;
    const auto add = [&](Encoding encoding, std::initializer_list<TableRow> rows) {
        for (const TableRow& row : rows)
            table.infos[count++] = describe(encoding, row);
    };
#define TEPUI_AMD_ROW(name, number, signature) {#name, number, signature},
#define TEPUI_AMD_ROWS(encoding, list) add(Encoding::encoding, {list(TEPUI_AMD_ROW)});
    TEPUI_AMD_ENCODINGS(TEPUI_AMD_ROWS)
    return table;
}

// By encoding and number: one more than the opcode, or zero.
struct OpIndex {
    static constexpr unsigned numbers = 1024;
    uint16_t entries[static_cast<unsigned>(Encoding::count)][numbers]{};

    OpIndex() {
        uint16_t position = 0;
        for (const OpInfo& info : op_table.infos)
            entries[static_cast<unsigned>(info.encoding)][info.number] = ++position;
    }
};

} // namespace

constinit const OpTable op_table = describe_all();

unsigned dwords_of(Type type, unsigned wave_size) {
    const auto letter = static_cast<char>(type);
    switch (type) {
    case Type::none: return 0;
    case Type::f64:
    case Type::i64:
    case Type::u64: return 2;
    case Type::mask: return wave_size / 32;
    default: return letter == 'G' ? 16 : letter <= '8' ? letter - '0' : 1;
    }
}

std::optional<Op> find_op(Encoding encoding, unsigned number) {
    static const OpIndex index;
    const unsigned entry =
        number < OpIndex::numbers ? index.entries[static_cast<unsigned>(encoding)][number] : 0;
    return entry != 0 ? std::optional(static_cast<Op>(entry - 1)) : std::nullopt;
}

std::optional<Op> find_op(std::string_view name) {
    for (const OpInfo& info : op_table.infos)
        if (name == info.name)
            return static_cast<Op>(&info - op_table.infos);
    return std::nullopt;
}

} // namespace tepui::amd

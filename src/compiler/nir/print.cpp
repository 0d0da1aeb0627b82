// Writes the text form. Values are numbered afresh, and constants are written where they are used, so equal
// code gives equal text.
#include "compiler/nir/text.hpp"

#include "compiler/nir/attributes.hpp"
#include "util/half.hpp"
#include "util/text.hpp"

#include <map>

namespace tepui::nir {
namespace {

struct AttributeWriter {
    std::string& text;

    template <class T>
    T operator()(std::string_view name, T value, std::type_identity_t<T> usual = {}) {
        if (value == usual)
            return value;
        if constexpr (std::is_enum_v<T>)
            append(text, " {}={}", name, spelling(value));
        else if constexpr (std::is_same_v<T, bool>)
            append(text, " {}", name);
        else
            append(text, " {}={}", name, int64_t{value});
        return value;
    }
};

// Tells equal names apart with "#1", "#2" and so on.
class Labeller {
public:
    std::string operator()(std::string_view name) {
        const auto plain = [](char c) {
            return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
        };
        const bool bare = !name.empty() && std::all_of(name.begin(), name.end(), plain);
        std::string label = bare ? std::string(name) : fmt::format("\"{}\"", name);
        if (const unsigned earlier = seen_[name]++)
            append(label, "#{}", earlier);
        return label;
    }

private:
    std::map<std::string_view, unsigned> seen_;
};

std::string shape_text(Shape shape) {
    return shape.components > 1 ? fmt::format("{}x{}", shape.bits, shape.components)
                                : std::to_string(shape.bits);
}

// `kind` is from the opcode table. Without one, bits that make a float of everyday size are shown as one.
std::string literal_text(uint32_t word, unsigned bits, char kind) {
    if (bits == 1)
        return word ? "true" : "false";
    const std::string_view suffix = bits == 16 ? "h" : "";
    const uint32_t wide =
        bits == 16 ? std::bit_cast<uint32_t>(half_to_float(static_cast<uint16_t>(word))) : word;
    const uint32_t exponent = wide >> 23 & 0xff;
    const bool normal = exponent > 0 && exponent < 255;
    const bool is_float = kind == 'f' ? normal || wide << 1 == 0
                                      : kind != 'i' && kind != 'u' && exponent > 96 && exponent < 160;
    if (is_float) {
        const std::string text = fmt::format("{}", std::bit_cast<float>(wide));
        return fmt::format("{}{}{}", text, text.find_first_of(".e") == std::string::npos ? ".0" : "", suffix);
    }
    if (word + 0x10000 < 0x20000)
        return fmt::format("{}{}", static_cast<int32_t>(word), suffix);
    return fmt::format("{:#x}", word);
}

class Printer {
public:
    explicit Printer(const Shader& shader) : shader_(shader) {
        Labeller type_labels;
        Labeller variable_labels;
        Labeller function_labels;
        for (uint32_t id = TypeTable::static_count; id < shader.types.size(); ++id)
            types_.push_back(shader.types[id]->is_record() ? "@" + type_labels(shader.types[id]->name) : "");
        for (const Variable& variable : shader.variables)
            variables_.push_back(variable.type ? "$" + variable_labels(variable.name) : "$?");
        for (const Function& function : shader.functions)
            functions_.push_back("@" + function_labels(function.name));
    }

    std::string whole() {
        header();
        for (uint32_t id = TypeTable::static_count; id < shader_.types.size(); ++id)
            if (shader_.types[id]->is_record())
                record(shader_.types[id]);
        for (size_t id = 0; id < variables_.size(); ++id)
            if (shader_.variables[id].type)
                variable(shader_.variables[id], variables_[id]);
        for (size_t id = 0; id < functions_.size(); ++id) {
            const Function& function = shader_.functions[id];
            append(text_, "function {}{}{}", functions_[id],
                   function.result.components ? ":" + shape_text(function.result) : "",
                   id == shader_.entry && id > 0 ? " entry" : "");
            if (!function.body.empty()) {
                text_ += " {\n";
                body(function, 1);
                text_ += "}";
            }
            text_ += "\n";
        }
        return std::move(text_);
    }

    std::string only(const Function& function) {
        body(function, 0);
        return std::move(text_);
    }

private:
    template <class T>
    static std::string attributes(T object) {
        std::string text;
        AttributeWriter writer{text};
        visit_attributes(object, writer);
        return text;
    }

    void header() {
        const ShaderInfo& info = shader_.info;
        append(text_, "shader {}{}{}\n", name(info.stage), attributes(info),
               shader_.exactness_known ? " exactness_known" : "");
        for (const auto* slots : {&info.inputs, &info.outputs})
            for (unsigned slot = 0; slot < max_io_slots; ++slot)
                if (const std::string text = attributes((*slots)[slot]); !text.empty())
                    append(text_, "{} slot={}{}\n", slots == &info.inputs ? "input" : "output", slot, text);
        for (const XfbOutput& output : info.xfb)
            append(text_, "xfb{}\n", attributes(output));
    }

    std::string type_text(const Type* type) const {
        const Type* base = type->without_arrays();
        const std::string text = type_name(type);
        return base->is_record() ? types_[base->id - TypeTable::static_count] + text.substr(base->name.size())
                                 : text;
    }

    void record(const Type* type) {
        append(text_, "{} {} {{\n", type->base == BaseType::block ? "block" : "struct", type_text(type));
        for (const Field& field : type->fields)
            append(text_, "    {} {}{}\n", type_text(field.type), Labeller()(field.name),
                   attributes(field.qualifiers));
        text_ += "}\n";
    }

    void variable(const Variable& variable, const std::string& label) {
        append(text_, "var {} {} {}", spelling(variable.mode), type_text(variable.type), label);
        for (size_t i = 0; i < variable.initializer.size(); ++i)
            append(text_, "{}{}", i ? ", " : " = (", literal_text(variable.initializer[i], 32, 'x'));
        append(text_, "{}{}\n", variable.initializer.empty() ? "" : ")", attributes(variable));
    }

    std::string operand(const Function& function, Value value, char kind) const {
        if (!value)
            return "_";
        if (value.id() >= function.size())
            return "%?";
        const Instr& def = function.def(value);
        if (def.op == Op::undef)
            return "undef:" + shape_text(function.shape(value));
        std::string text;
        if (def.op == Op::constant) {
            for (unsigned i = 0; i < value.components(); ++i)
                append(text, "{}{}", i ? ", " : "",
                       literal_text(function.constant(value, i), def.shape.bits, kind));
            return value.components() > 1 ? "(" + text + ")" : text;
        }
        append(text, "%{}", numbers_[value.id()]);
        for (unsigned i = 0; value != function.value(value.id()) && i < value.components(); ++i)
            append(text, "{}{}", i ? "" : ".", "xyzw"[value.lane(i)]);
        return text;
    }

    std::string operands(const Function& function, const Instr& instr) const {
        std::string text;
        if (instr.op == Op::deref_var)
            text = " " + variables_.at(instr.deref.index);
        else if (instr.op == Op::call)
            text = " " + functions_.at(instr.callee);
        else if (instr.op == Op::deref_cast || (instr.op == Op::param && instr.deref.type))
            text = " <" + type_text(shader_.types[instr.deref.type]) + ">";
        std::span<const Value> sources = function.sources(instr);
        while (!sources.empty() && !sources.back())
            sources = sources.first(sources.size() - 1);
        for (size_t i = 0; i < sources.size(); ++i) {
            const char kind = is_alu(instr.op) ? static_cast<char>(info(instr.op).sources[i] | 32) : 'x';
            append(text, "{} {}", text.empty() ? "" : ",", operand(function, sources[i], kind));
        }
        return text;
    }

    std::string statement(const Function& function, Id id) const {
        const Instr& instr = function[id];
        const std::string rest = operands(function, instr) + attributes(instr);
        switch (instr.op) {
        case Op::if_begin: return "if" + rest + " {";
        case Op::if_else: return "} else {";
        case Op::loop_begin: return "loop" + rest + " {";
        case Op::loop_continue: return "} continue {";
        case Op::if_end:
        case Op::loop_end: return "}";
        case Op::jump_break: return "break";
        case Op::jump_continue: return "continue";
        case Op::jump_return: return "return" + rest;
        default: break;
        }
        if (!instr.shape.components)
            return std::string(name(instr.op)) + rest;
        const bool implied = instr.op != Op::call && instr.shape == implied_shape(shader_, function, instr);
        return fmt::format("%{}{} = {}{}", numbers_[id], implied ? "" : ":" + shape_text(instr.shape),
                           name(instr.op), rest);
    }

    void body(const Function& function, unsigned depth) {
        const auto unlisted = [](Op op) { return op == Op::nop || op == Op::constant || op == Op::undef; };
        numbers_.clear();
        unsigned count = 0;
        for (const Instr& instr : function.body)
            numbers_.push_back(instr.shape.components && !unlisted(instr.op) ? ++count : 0);
        for (Id id = 1; id < function.size(); ++id) {
            if (unlisted(function[id].op) ||
                (function[id].op == Op::if_else && function[id].flow.link == id + 1))
                continue;
            const std::string line = statement(function, id);
            depth -= line.front() == '}' && depth > 0;
            append(text_, "{:{}}{}\n", "", depth * 4, line);
            depth += line.back() == '{';
        }
    }

    const Shader& shader_;
    std::vector<std::string> types_, variables_, functions_; // labels
    std::vector<unsigned> numbers_;
    std::string text_;
};

} // namespace

std::string print(const Shader& shader) {
    return Printer(shader).whole();
}

std::string print(const Shader& shader, const Function& function) {
    return Printer(shader).only(function);
}

} // namespace tepui::nir

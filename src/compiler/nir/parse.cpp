// Reads the text form, a line at a time. It checks only what it needs to go on; the validator does the rest.
#include "compiler/nir/text.hpp"

#include "compiler/nir/scanner.hpp"
#include "compiler/nir/validate.hpp"
#include "util/text.hpp"

#include <map>

namespace tepui::nir {
namespace {

constexpr size_t max_text_bytes = 16 << 20;
using LabelTable = std::map<std::string_view, uint32_t>;

// The declarations of a shader.
class TextDeclarations {
public:
    TextDeclarations(Scanner& scanner, Shader& target) : in(scanner), shader(target) {}

    uint32_t find(const LabelTable& table, std::string_view label) {
        const auto found = table.find(label);
        if (found != table.end())
            return found->second;
        in.fail(fmt::format("'{}' is not declared", label));
        return 0;
    }

    void declare(LabelTable& table, std::string_view label, uint32_t id) {
        if (!table.emplace(label, id).second)
            in.fail(fmt::format("'{}' is declared twice", label));
    }

    template <class T>
    void attributes(T& object) {
        in.read_attributes();
        visit_attributes(object, in);
    }

    const Type* type() {
        const Type* result =
            shader.types[in.accept('@') ? find(records_, in.label()) : static_type(in.word())];
        std::vector<uint32_t> lengths;
        for (; in.accept('['); in.expect(']'))
            lengths.push_back(in.peek() == ']' ? 0 : in.number(UINT32_MAX));
        check_depth(result->depth + lengths.size());
        for (; !lengths.empty() && !in.failed(); lengths.pop_back())
            result = shader.types.array(result, lengths.back());
        return result;
    }

    void record(BaseType base) {
        in.expect('@');
        const std::string_view label = in.label();
        in.expect('{');
        std::vector<Field> fields;
        while (in.next_line() && in.peek() != '}') {
            Field& field = fields.emplace_back();
            field.type = type();
            field.name = Scanner::label_name(in.label());
            attributes(field.qualifiers);
            check_depth(field.type->depth + 1);
            in.end_line();
        }
        in.expect('}');
        declare(records_, label, shader.types.record(base, Scanner::label_name(label), fields)->id);
    }

    void variable() {
        Variable variable;
        variable.mode = in.enumerator<Mode>();
        variable.type = type();
        in.expect('$');
        const std::string_view label = in.label();
        std::vector<uint32_t> words;
        if (in.accept('=')) {
            for (in.expect('('); words.empty() || in.accept(',');)
                words.push_back(in.literal().word);
            in.expect(')');
        }
        attributes(variable);
        variable.name = Scanner::label_name(label);
        variable.initializer = words;
        declare(variables, label, shader.add_variable(variable));
    }

    void io_slot(std::array<IoSlot, max_io_slots>& slots) {
        IoSlot settings;
        attributes(settings);
        const uint32_t slot = in("slot", 0U);
        if (slot < max_io_slots)
            slots[slot] = settings;
        else
            in.fail("there is no such slot");
    }

    Scanner& in;
    Shader& shader;
    LabelTable variables;
    LabelTable functions;
    std::vector<std::string_view> callees; // Instr::callee indexes this until all functions are known

private:
    uint32_t static_type(std::string_view name) {
        for (uint32_t id = 0; id < TypeTable::static_count; ++id)
            if (type_name(shader.types[id]) == name)
                return id;
        in.fail(fmt::format("'{}' is not a type", name));
        return 0;
    }

    void check_depth(size_t depth) {
        if (depth > max_type_depth)
            in.fail(fmt::format("types may nest {} deep at most", max_type_depth));
    }

    LabelTable records_;
};

// One function's instructions. Constants are appended as they are met, and moved to the front at the end.
class TextBody {
public:
    TextBody(TextDeclarations& declarations, Function& function)
        : declarations_(declarations), in_(declarations.in), function_(function) {}

    void parse() {
        function_.body.emplace_back();
        for (in_.end_line(); in_.next_line(); in_.end_line()) {
            if (!in_.accept('}'))
                statement();
            else if (open_.empty())
                return finish();
            else
                close();
        }
        in_.expect('}');
    }

private:
    struct Open {
        Id begin;
        Id last; // the latest marker
        Id loop; // the innermost one
        size_t loop_at;
        std::array<uint32_t, 2> jumps{}; // breaks and continues so far
    };
    struct Forward {
        size_t source; // in Function::lists
        std::string_view name;
    };

    Id add(const Instr& instr) {
        if (function_.size() == max_instrs - 1)
            in_.fail(fmt::format("a function may have {} instructions at most", max_instrs));
        else
            function_.body.push_back(instr);
        return function_.size() - 1;
    }

    Value constant() {
        Instr instr(Op::constant);
        const bool vector = in_.accept('(');
        do {
            const Scanner::Literal literal = in_.literal();
            instr.shape.bits = static_cast<uint8_t>(literal.bits);
            instr.constant[instr.shape.components++] = literal.word;
        } while (vector && instr.shape.components < 4 && in_.accept(','));
        if (vector)
            in_.expect(')');
        const auto [entry, fresh] =
            constants_.try_emplace({instr.shape.bits * 8U + instr.shape.components, instr.constant});
        if (fresh)
            entry->second = add(instr);
        return function_.value(entry->second);
    }

    Value swizzled(Value whole) {
        if (!in_.accept('.'))
            return whole;
        const std::string_view letters = in_.word();
        if (letters.empty() || letters.size() > 4 ||
            letters.find_first_not_of("xyzw") != std::string_view::npos) {
            in_.fail("expected one to four of x, y, z and w");
            return {};
        }
        unsigned lanes = 0;
        for (size_t i = 0; i < letters.size(); ++i)
            lanes |= static_cast<unsigned>(std::string_view("xyzw").find(letters[i]) << 2 * i);
        return {whole.id(), static_cast<unsigned>(letters.size()), lanes};
    }

    Value operand(const Instr& user) {
        if (in_.accept('_'))
            return {};
        if (in_.accept_word("undef"))
            return function_.value(add(Instr(Op::undef, in_.accept(':') ? in_.shape() : Shape(1))));
        if (!in_.accept('%'))
            return constant();
        const std::string_view name = in_.word();
        if (user.op == Op::phi && !values_.contains(name)) {
            forward_.push_back({function_.lists.size(), name});
            return swizzled(Value(1, std::max<unsigned>(user.shape.components, 1)));
        }
        const Id id = declarations_.find(values_, name);
        return id ? swizzled(function_.value(id)) : Value();
    }

    // What a deref or a call names before its sources.
    bool subject(Instr& instr) {
        if (instr.op == Op::deref_var) {
            in_.expect('$');
            instr.deref.index = declarations_.find(declarations_.variables, in_.label());
        } else if (instr.op == Op::call) {
            in_.expect('@');
            instr.callee = static_cast<uint32_t>(declarations_.callees.size());
            declarations_.callees.push_back(in_.label());
        } else if ((instr.op == Op::deref_cast || instr.op == Op::param) && in_.accept('<')) {
            instr.deref.type = declarations_.type()->id;
            in_.expect('>');
        } else {
            return false;
        }
        return true;
    }

    void operands(Instr& instr) {
        const OpInfo& op = info(instr.op);
        const bool listed = op.payload == Payload::list;
        if (listed)
            instr.list.first = static_cast<uint32_t>(function_.lists.size());
        bool more = subject(instr) ? in_.accept(',') : listed || op.sources[0] == 'x' || is_alu(instr.op);
        more |= op.sources[0] == '?' && in_.at_value();
        for (unsigned i = 0; more; ++i, more = in_.accept(',')) {
            const Value value = operand(instr);
            if (listed) {
                function_.lists.push_back(value);
                ++instr.list.count;
            } else if (i < op.source_count) {
                instr.src[i] = value;
            } else {
                in_.fail("too many sources");
            }
        }
        declarations_.attributes(instr);
    }

    void derive_type(Instr& instr) {
        const Shader& shader = declarations_.shader;
        if (instr.op == Op::deref_var) {
            instr.deref.type = shader.variables[instr.deref.index].type->id;
            instr.deref.mode = shader.variables[instr.deref.index].mode;
            return;
        }
        const bool steps = is_deref(instr.op) && instr.op != Op::deref_cast;
        if (!steps && instr.op != Op::load_deref)
            return;
        const Instr& parent = function_.def(instr.src[0]);
        if (info(parent.op).payload != Payload::deref)
            return in_.fail("the first source must be a deref");
        if (!steps)
            return;
        const Type* type = step_type(shader.types[parent.deref.type], instr);
        instr.deref.type = type ? type->id : 0;
        instr.deref.mode = parent.deref.mode;
    }

    Op opcode() {
        constexpr std::array<std::pair<std::string_view, Op>, 5> keywords = {{{"if", Op::if_begin},
                                                                              {"loop", Op::loop_begin},
                                                                              {"break", Op::jump_break},
                                                                              {"continue", Op::jump_continue},
                                                                              {"return", Op::jump_return}}};
        const std::string_view word = in_.word();
        for (const auto& [keyword, op] : keywords)
            if (word == keyword)
                return op;
        for (unsigned i = 1; i < op_count; ++i) {
            const auto op = static_cast<Op>(i);
            if (name(op) == word && !has_trait(op, op_flow) && op != Op::constant && op != Op::undef)
                return op;
        }
        in_.fail(fmt::format("'{}' is not an operation", word));
        return Op::nop;
    }

    void statement() {
        std::string_view result;
        Instr instr;
        if (in_.accept('%')) {
            result = in_.word();
            instr.shape = in_.accept(':') ? in_.shape() : Shape();
            in_.expect('=');
        }
        instr.op = opcode();
        operands(instr);
        if (!in_.failed())
            derive_type(instr);
        if (in_.failed())
            return;
        if (!instr.shape.components)
            instr.shape = implied_shape(declarations_.shader, function_, instr);
        if (result.empty() != !instr.shape.components)
            return in_.fail(result.empty() ? "the result needs a name" : "this has no result of known shape");
        const Id id = add(instr);
        if (!result.empty())
            declarations_.declare(values_, result, id);
        if (has_trait(instr.op, op_flow))
            link(id);
    }

    void link(Id id) {
        Instr& instr = function_[id];
        const Open outer = open_.empty() ? Open{} : open_.back();
        if (!is_jump(instr.op)) {
            in_.expect('{');
            open_.push_back(instr.op == Op::loop_begin ? Open{id, id, id, open_.size()}
                                                       : Open{id, id, outer.loop, outer.loop_at});
        } else if (instr.op != Op::jump_return) {
            if (!outer.loop)
                return in_.fail("there is no loop to jump in");
            instr.flow.link = outer.loop;
            instr.flow.edge = open_[outer.loop_at].jumps[instr.op == Op::jump_continue]++;
        }
    }

    void add_marker(Op op) {
        const Id id = add(Instr(op));
        function_[std::exchange(open_.back().last, id)].flow.link = id;
    }

    void close() {
        const Open& open = open_.back();
        const bool is_if = function_[open.begin].op == Op::if_begin;
        if (open.last == open.begin && in_.accept_word(is_if ? "else" : "continue")) {
            in_.expect('{');
            return add_marker(is_if ? Op::if_else : Op::loop_continue);
        }
        if (is_if && open.last == open.begin)
            add_marker(Op::if_else);
        add_marker(is_if ? Op::if_end : Op::loop_end);
        function_[open.last].flow.link = open.begin;
        open_.pop_back();
    }

    void finish() {
        for (const Forward& use : forward_)
            function_.lists[use.source] =
                function_.lists[use.source].with_id(declarations_.find(values_, use.name));
        std::vector<Id> moved(function_.size());
        std::vector<Instr> body(1);
        for (const bool front : {true, false})
            for (Id id = 1; id < function_.size(); ++id)
                if (front == (function_[id].op == Op::constant || function_[id].op == Op::undef)) {
                    moved[id] = static_cast<Id>(body.size());
                    body.push_back(function_[id]);
                }
        function_.body = std::move(body);
        for (Instr& instr : function_.body)
            renumber(function_, instr, [&](Id id) { return moved[id]; });
    }

    TextDeclarations& declarations_;
    Scanner& in_;
    Function& function_;
    LabelTable values_;
    std::map<std::pair<unsigned, Constant>, Id> constants_;
    std::vector<Forward> forward_;
    std::vector<Open> open_;
};

void parse_function(TextDeclarations& declarations) {
    Scanner& in = declarations.in;
    Shader& shader = declarations.shader;
    in.expect('@');
    const std::string_view label = in.label();
    const uint32_t id =
        shader.add_function(Scanner::label_name(label), in.accept(':') ? in.shape() : Shape());
    declarations.declare(declarations.functions, label, id);
    if (in.accept_word("entry"))
        shader.entry = id;
    if (in.accept('{'))
        TextBody(declarations, shader.functions[id]).parse();
}

void parse_declaration(TextDeclarations& declarations) {
    ShaderInfo& info = declarations.shader.info;
    const std::string_view keyword = declarations.in.word();
    if (keyword == "function")
        parse_function(declarations);
    else if (keyword == "var")
        declarations.variable();
    else if (keyword == "struct" || keyword == "block")
        declarations.record(keyword == "block" ? BaseType::block : BaseType::structure);
    else if (keyword == "input" || keyword == "output")
        declarations.io_slot(keyword == "input" ? info.inputs : info.outputs);
    else if (keyword == "xfb")
        declarations.attributes(info.xfb.emplace_back());
    else
        declarations.in.fail("expected function, var, struct, block, input, output or xfb");
}

} // namespace

std::unique_ptr<Shader> parse(std::string_view text, std::string& error) {
    Scanner in(text);
    if (text.size() > max_text_bytes)
        in.fail(fmt::format("the text may be {} bytes long at most", max_text_bytes));
    if (!in.next_line() || !in.accept_word("shader"))
        in.fail("expected 'shader' and a stage");
    auto shader = std::make_unique<Shader>(in.enumerator<Stage>());
    TextDeclarations declarations(in, *shader);
    declarations.attributes(shader->info);
    shader->exactness_known = in("exactness_known", false);
    for (in.end_line(); in.next_line(); in.end_line())
        parse_declaration(declarations);

    for (Function& function : shader->functions)
        for (Instr& instr : function.body)
            if (instr.op == Op::call)
                instr.callee = declarations.find(declarations.functions, declarations.callees[instr.callee]);
    if (!in.failed())
        if (const std::string fault = validate(*shader); !fault.empty())
            in.fail(fault);
    error = in.error();
    return in.failed() ? nullptr : std::move(shader);
}

} // namespace tepui::nir

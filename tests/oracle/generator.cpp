// Statements, functions and the program around them. All that a program computes ends up in the buffer:
// variables are hashed when they go out of scope.
#include "generator.hpp"

#include "expressions.hpp"
#include "util/text.hpp"

#include <bit>
#include <optional>
#include <utility>

namespace tepui::oracle {
namespace {

constexpr unsigned invocations = 4;
constexpr unsigned slice_words = 32;
constexpr unsigned max_nesting = 4;
// Of statements run by one call of a function, roughly.
constexpr unsigned max_work = 100;

constexpr const char* preamble = R"(#version 310 es
#ifdef GL_EXT_control_flow_attributes
#extension GL_EXT_control_flow_attributes : enable
#define UNROLL [[unroll]]
#define DONT_UNROLL [[dont_unroll]]
#else
#define UNROLL
#define DONT_UNROLL
#endif
#define ME gl_LocalInvocationIndex
layout(local_size_x = 4) in;
layout(std140, row_major, binding = 0) uniform Given {
    ivec4 whole[4]; vec4 real[4]; mat3x2 turn; uvec2 bits; bool flag;
} given;
struct Slice { uvec4 vectors[4]; int scalars[8]; ivec3 triple; uint counter; uvec2 pair; uint hash; };
layout(std430, binding = 0) buffer Slices { Slice slices[4]; };
layout(std430, binding = 0) buffer Raw { uint raw[]; };
shared uint scratch[4];
struct Record { vec2 point; int items[3]; bvec2 flags; };
const int table[5] = int[](3, -7, 100, 0, 41);
Record state;
ivec4 numbers;
vec4 reals;
uvec4 words;
uint hash;
void keep(uvec4 v) { hash = hash * 31u + (v.x ^ v.y * 3u ^ v.z * 5u ^ v.w * 7u); }
)";

constexpr const char* ending = R"(void main() {
    hash = 1u;
    words = (uvec4(given.bits.x) + ME * uvec4(1u, 77u, 0u, 0x9e3779b9u)) * uvec4(1u, 1u, 0x85ebca6bu, 0xc2b2ae35u);
    numbers = ivec4(words.wzxw) >> ivec4(29, 28, 0, 3);
    reals = vec4((words.wzww >> uvec4(8u, 12u, 16u, 20u)) & 15u) - 8.0;
    state = Record(reals.wy, int[](numbers.y, 5, numbers.w), bvec2(numbers.x & 1, numbers.y & 1));
    run();
    keep(uvec4(ivec2(state.point), state.flags));
    keep(uvec4(state.items[0], state.items[1], state.items[2], 0));
    keep(uvec4(numbers) + words.yzwx + uvec4(ivec4(reals)).zwxy);
    slices[ME].hash = hash;
}
)";

std::vector<Place> record_places(const std::string& name) {
    return {{name + ".point", {Kind::real, 2}},
            {name + ".items[{}]", {Kind::signed_int}, {3}},
            {name + ".flags", {Kind::boolean, 2}}};
}

// A program gets only some of the places in memory: each access costs a CPU driver far more than arithmetic.
std::vector<Place> global_places(Dice& dice) {
    const Place in_memory[] = {
        {"given.whole[{}]", {Kind::signed_int, 4}, {4}, false},
        {"given.real[{}]", {Kind::real, 4}, {4}, false},
        {"given.turn[{}]", {Kind::real, 2}, {3}, false},
        {"given.flag", {Kind::boolean}, {}, false},
        {"slices[ME].triple", {Kind::signed_int, 3}},
        {"slices[ME].scalars[{}]", {Kind::signed_int}, {8}},
        {"slices[ME].vectors[{}]", {Kind::unsigned_int, 4}, {4}},
    };
    std::vector<Place> places = record_places("state");
    places.push_back({"table[{}]", {Kind::signed_int}, {5}, false});
    places.push_back({"numbers", {Kind::signed_int, 4}});
    places.push_back({"reals", {Kind::real, 4}});
    places.push_back({"words", {Kind::unsigned_int, 4}});
    for (const Place& place : in_memory) {
        if (dice.one_in(5))
            places.push_back(place);
    }
    if (places.back().text.starts_with("slices"))
        places.push_back({"raw[int(ME) * 32 + {}]", {Kind::unsigned_int}, {30}});
    return places;
}

class Generator {
public:
    explicit Generator(uint32_t seed) : dice_(seed) { values_.scope = globals_; }

    Program program();

private:
    struct Function {
        std::string name;
        std::optional<Type> result;
        std::vector<Type> inputs = {};
        bool changes_record = false; // Through a last, inout parameter.
        unsigned work = 0;
    };

    void line(const std::string& text) { append(source_, "{:{}}{}\n", "", 4 * nesting_, text); }
    std::string fresh(char prefix) { return fmt::format("{}{}", prefix, names_++); }
    std::string values(Type type, unsigned count, unsigned depth);
    std::string record();

    void function(const std::string& name, bool is_entry);
    void block(unsigned statements);
    void statement();
    void declare();
    void assign();
    void touch_memory();
    void call();
    void jump();
    void branch();
    void select();
    void loop();
    std::string loop_header(Place& counter, unsigned trips, std::string& closing);
    void crowd_registers();

    Dice dice_;
    Expressions values_{dice_};
    std::vector<Place> globals_ = global_places(dice_);
    std::string source_ = preamble;
    std::vector<Function> functions_;
    Function current_;
    std::vector<std::string> records_ = {"state"};
    unsigned names_ = 0;
    unsigned nesting_ = 0;
    unsigned repeats_ = 1; // How often the statement being written may run.
    unsigned budget_ = 0;  // Statements left for this function.
    bool in_loop_ = false;
    bool in_switch_ = false;
};

std::string Generator::values(Type type, unsigned count, unsigned depth) {
    std::string list;
    for (unsigned i = 0; i < count; i++)
        append(list, "{}{}", i == 0 ? "" : ", ", values_.value(type, depth));
    return list;
}

std::string Generator::record() {
    if (dice_.one_in(2))
        return records_[dice_.below(records_.size())];
    const std::string point = values({Kind::real, 2}, 1, 1);
    const std::string items = values({Kind::signed_int}, 3, 0);
    return fmt::format("Record({}, int[]({}), {})", point, items, values({Kind::boolean, 2}, 1, 1));
}

void Generator::declare() {
    const std::string name = fresh('v');
    const Type type = values_.any_type();
    const unsigned length = dice_.between(2, 6);
    std::vector<Place> places;
    switch (dice_.below(10)) {
    case 0:
        line(fmt::format("Record {} = {};", name, record()));
        records_.push_back(name);
        places = record_places(name);
        break;
    case 1:
        line(fmt::format("mat2x3 {} = mat2x3({});", name, values({Kind::real, 3}, 2, 1)));
        places = {{name + "[{}]", {Kind::real, 3}, {2}}};
        break;
    case 2: {
        const std::string first = values(type, 2, 0);
        line(fmt::format("{0} {1}[2][2] = {0}[][]({0}[]({2}), {0}[]({3}));", type.name(), name, first,
                         values(type, 2, 0)));
        places = {{name + "[{}][{}]", type, {2, 2}}};
        break;
    }
    case 3:
    case 4:
        line(fmt::format("{0} {1}[{2}] = {0}[]({3});", type.name(), name, length, values(type, length, 0)));
        places = {{name + "[{}]", type, {length}}};
        break;
    default:
        line(fmt::format("{} {} = {};", type.name(), name, values_.value(type, 2)));
        places = {{name, type}};
    }
    values_.scope.insert(values_.scope.end(), places.begin(), places.end());
}

void Generator::assign() {
    const Place* place = &values_.any_place();
    while (!place->writable)
        place = &values_.any_place();
    std::string target = values_.element(*place, 2);
    Type type = place->type;
    if (type.width > 1 && dice_.one_in(2)) {
        const unsigned from = std::exchange(type.width, dice_.between(1, type.width));
        target += type.width == 1 && dice_.one_in(2) ? "[" + values_.index(from, 1) + "]"
                                                     : values_.swizzle(from, type.width, true);
    }
    const bool integer = type.kind == Kind::signed_int || type.kind == Kind::unsigned_int;
    if (integer && dice_.one_in(8))
        return line(target + dice_.pick({"++;", "--;"}));
    const char* operation = integer ? dice_.pick({"=", "=", "+=", "-=", "^=", "*="}) : "=";
    line(fmt::format("{} {} {};", target, operation, values_.value(type, 2)));
}

// Whole-record copies and atomics.
void Generator::touch_memory() {
    if (!dice_.one_in(3)) {
        const std::string target = records_[dice_.below(records_.size())];
        const std::string source = record();
        return line(dice_.one_in(3) ? fmt::format("{}.items = {}.items;", target, source)
                                    : fmt::format("{} = {};", target, source));
    }
    const std::string name = fresh('v');
    const std::string operand = values_.value({Kind::unsigned_int}, 1);
    if (dice_.one_in(3))
        line(fmt::format("scratch[ME] = words.y; atomicAdd(scratch[ME], {}); words.y = scratch[ME];",
                         operand));
    const char* operation = dice_.pick({"Add", "Min", "Max", "And", "Or", "Xor", "Exchange"});
    line(fmt::format("uint {} = {}; {} = atomic{}({}, {});", name, operand, name, operation,
                     dice_.pick({"slices[ME].counter", "raw[ME * 32u + 27u]", "slices[ME].vectors[0].y"}),
                     name));
    values_.scope.push_back({name, {Kind::unsigned_int}});
}

void Generator::call() {
    if (functions_.empty())
        return assign();
    const Function& callee = functions_[dice_.below(functions_.size())];
    if (current_.work + repeats_ * callee.work > max_work)
        return assign();
    current_.work += repeats_ * callee.work;
    budget_ -= std::min(budget_, 2U);
    std::string arguments;
    for (const Type type : callee.inputs)
        append(arguments, "{}{}", arguments.empty() ? "" : ", ", values_.value(type, 1));
    // It may be `state`, which the callee can also reach directly: GLSL copies in and out.
    if (callee.changes_record)
        append(arguments, "{}{}", arguments.empty() ? "" : ", ", records_[dice_.below(records_.size())]);
    std::string text = fmt::format("{}({})", callee.name, arguments);
    if (!callee.result)
        return line(text + ";");
    const std::string name = fresh('v');
    const std::string otherwise = values_.value(*callee.result, 0);
    if (dice_.one_in(3))
        text = fmt::format("{} ? {} : {}", values_.condition(), text, otherwise);
    line(fmt::format("{} {} = {};", callee.result->name(), name, text));
    values_.scope.push_back({name, *callee.result});
}

void Generator::jump() {
    std::string leave = "return" + (current_.result ? " " + values_.value(*current_.result, 1) : "");
    if (in_loop_ && !dice_.one_in(4))
        leave = dice_.pick({"break", "continue"});
    else if (in_switch_ && !dice_.one_in(4))
        leave = "break";
    else if (nesting_ == 1 && !dice_.one_in(3))
        return assign();
    line(nesting_ > 2 && dice_.one_in(5) ? leave + ";"
                                         : fmt::format("if ({}) {};", values_.condition(), leave));
}

void Generator::branch() {
    line(fmt::format("if ({}) {{", values_.condition()));
    block(dice_.between(1, 3));
    if (dice_.one_in(2)) {
        line("} else {");
        block(dice_.between(1, 3));
    }
    line("}");
}

void Generator::select() {
    const bool was_in_switch = std::exchange(in_switch_, true);
    const unsigned cases = dice_.between(1, 4);
    const unsigned default_at = dice_.below(cases + 1);
    line(fmt::format("switch ({} & 3) {{", values_.value({Kind::signed_int}, 1)));
    for (unsigned i = 0; i < cases; i++) {
        line(i == default_at ? "default: {" : fmt::format("case {}: {{", i));
        block(dice_.between(1, 2));
        line(dice_.one_in(3) ? "}" : "} break;");
    }
    line("}");
    in_switch_ = was_in_switch;
}

// The counter's step is on the first or last line, so that neither `continue` nor reduction can lose it.
std::string Generator::loop_header(Place& counter, unsigned trips, std::string& closing) {
    const std::string limit =
        dice_.one_in(3) ? fmt::format("({} + 1)", values_.index(trips, 2)) : std::to_string(trips);
    const std::string name = counter.text;
    const auto header = [&](const char* pattern) { return fmt::format(fmt::runtime(pattern), name, limit); };
    // A limit that the body could change is still never above `trips`.
    switch (dice_.below(10)) {
    case 0: return header("for (int {0} = {1} - 1; {0} >= 0; --{0}) {{");
    case 1: return header("for (int {0} = 0; {1} > {0}; {0} += 2) {{");
    case 2: return header("for (int {0} = 0; ; {0}++) {{ if ({0} >= {1}) break;");
    case 3: closing = "} }"; return header("{{ int {0} = -1; while (++{0} < {1}) {{");
    case 4: closing = header("}} while (++{0} < {1}); }}"); return header("{{ int {0} = 0; do {{");
    case 5: closing = "} while (false); }"; return header("{{ int {0} = 0; do {{");
    case 6:
        counter = {name, {Kind::real}, {}, false};
        return header("for (float {0} = 0.0; {0} < float({1}); {0} += 1.0) {{");
    case 7:
        return fmt::format("for (int {0} = 0; {0} < {1} && {2}; {0}++) {{", name, limit, values_.condition());
    default:
        return dice_.pick({"", "", "UNROLL ", "DONT_UNROLL "}) +
               header("for (int {0} = 0; {0} < {1}; {0}++) {{");
    }
}

void Generator::loop() {
    const unsigned trips = dice_.one_in(50) ? 40 : dice_.between(1, 4);
    if (repeats_ > 1 && repeats_ * trips > 9)
        return branch();
    Place counter = {fresh('i'), {Kind::signed_int}, {}, false, trips};
    std::string closing = "}";
    line(loop_header(counter, trips, closing));
    values_.scope.push_back(counter);
    const bool was_in_loop = std::exchange(in_loop_, true);
    repeats_ *= trips;
    block(dice_.between(1, 4));
    repeats_ /= trips;
    in_loop_ = was_in_loop;
    values_.scope.pop_back();
    line(closing);
}

// A chain of many vectors, each of which stays live until the end of the block hashes it.
void Generator::crowd_registers() {
    const unsigned count = dice_.between(16, 40);
    for (unsigned i = 0; i < count; i++) {
        const std::string name = fresh('v');
        line(fmt::format("uvec4 {0} = words{1} * {2}u + hash; words ^= {0} >> 7;", name,
                         values_.swizzle(4, 4, true), 2 * i + 3));
        values_.scope.push_back({name, {Kind::unsigned_int, 4}});
    }
}

void Generator::statement() {
    budget_ -= std::min(budget_, 1U);
    current_.work += repeats_;
    const bool may_nest = nesting_ < max_nesting && budget_ > 0;
    switch (dice_.below(may_nest ? 20 : 13)) {
    case 0:
    case 1:
    case 2: return declare();
    case 3: return touch_memory();
    case 4:
    case 5: return call();
    case 6:
    case 7: return jump();
    case 13:
    case 14:
    case 15: return loop();
    case 16:
    case 17:
    case 18: return branch();
    case 19: return select();
    default: return assign();
    }
}

void Generator::block(unsigned statements) {
    const size_t outer_places = values_.scope.size();
    const size_t outer_records = records_.size();
    nesting_++;
    if (nesting_ == 1 && current_.name == "run" && dice_.one_in(40))
        crowd_registers();
    for (unsigned i = 0; i < statements && (i == 0 || budget_ > 0); i++)
        statement();
    for (size_t i = outer_places; i < values_.scope.size(); i++) {
        const Place& place = values_.scope[i];
        const std::string whole =
            fmt::format("{}({})", Type{Kind::signed_int, place.type.width}.name(), values_.element(place, 1));
        constexpr const char* padding[] = {"", ", 0, 0, 0", ", 0, 0", ", 0", ""};
        line(fmt::format("keep(uvec4({}{}));", whole, padding[place.type.width]));
    }
    nesting_--;
    values_.scope.resize(outer_places);
    records_.resize(outer_records);
}

void Generator::function(const std::string& name, bool is_entry) {
    current_ = {name, is_entry || dice_.one_in(4) ? std::nullopt : std::optional(values_.any_type())};
    std::string parameters;
    for (unsigned count = is_entry ? 0 : dice_.below(4); count > 0; count--) {
        const Place parameter = {fresh('p'), values_.any_type()};
        append(parameters, "{}{} {}", parameters.empty() ? "" : ", ", parameter.type.name(), parameter.text);
        current_.inputs.push_back(parameter.type);
        values_.scope.push_back(parameter);
    }
    current_.changes_record = !is_entry && dice_.one_in(3);
    if (current_.changes_record) {
        append(parameters, "{}inout Record shown", parameters.empty() ? "" : ", ");
        records_.emplace_back("shown");
        for (const Place& place : record_places("shown"))
            values_.scope.push_back(place);
    }
    line(fmt::format("{} {}({}) {{", current_.result ? current_.result->name() : "void", name, parameters));
    budget_ = is_entry ? dice_.between(5, 14) : dice_.between(2, 5);
    block(budget_);
    line(current_.result ? fmt::format("    return {}; }}", values_.value(*current_.result, 2)) : "}");
    values_.scope = globals_;
    records_.resize(1);
    functions_.push_back(current_);
}

Program Generator::program() {
    for (unsigned count = dice_.below(3); count > 0; count--)
        function(fresh('f'), false);
    function("run", true);

    Program program = {source_ + ending};
    // Small numbers make comparisons come out both ways; large ones make arithmetic wrap.
    const auto any_word = [&] { return dice_.one_in(2) ? dice_.below(9) - 2 : dice_.below(size_t{1} << 32); };
    constexpr unsigned first_float = 16;
    constexpr unsigned end_of_floats = 40;
    for (unsigned i = 0; i < end_of_floats + 4; i++) {
        const bool is_float = i >= first_float && i < end_of_floats;
        program.uniforms.push_back(is_float ? std::bit_cast<uint32_t>(float(dice_.below(17)) - 8)
                                            : any_word());
    }
    program.uniforms[end_of_floats + 2] = dice_.below(2);
    for (unsigned i = 0; i < invocations * slice_words; i++)
        program.storage.push_back(any_word());
    return program;
}

} // namespace

Program generate(uint32_t seed) {
    return Generator(seed).program();
}

} // namespace tepui::oracle

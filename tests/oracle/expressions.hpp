// Random GLSL expressions that have exactly one right value.
//
// Integers wrap, and every divisor, shift and index is forced into range. Floats only ever hold whole numbers
// whose size is tracked and kept far below 2^24, so no order of evaluation and no fused operation can round.
// Expressions have no side effects.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

namespace tepui::oracle {

// The same choices with every C++ library, which std's distributions do not promise.
class Dice {
public:
    explicit Dice(uint32_t seed) : engine_(seed) {}

    unsigned below(size_t count) { return unsigned(engine_() % count); }
    unsigned between(unsigned low, unsigned high) { return low + below(high - low + 1); }
    bool one_in(unsigned count) { return below(count) == 0; }
    const char* pick(std::initializer_list<const char*> choices) {
        return choices.begin()[below(choices.size())];
    }

private:
    std::mt19937 engine_;
};

enum class Kind : uint8_t { real, signed_int, unsigned_int, boolean };

struct Type {
    Kind kind;
    unsigned width = 1;

    std::string name() const;
    bool operator==(const Type&) const = default;
};

// A float that is stored anywhere is at most this large.
inline constexpr unsigned stored_float_bound = 64;

// Something that holds values of one type. Each "{}" in its text stands for an index.
struct Place {
    std::string text;
    Type type;
    std::vector<unsigned> lengths = {};
    bool writable = true;
    unsigned counts_to = 0; // For a loop counter that stays in [0, counts_to).
};

class Expressions {
public:
    explicit Expressions(Dice& dice) : dice_(dice) {}

    std::vector<Place> scope; // The innermost last.

    Type any_type();
    // A value that may be stored.
    std::string value(Type type, unsigned depth);
    std::string condition() { return value({Kind::boolean}, 2); }
    // An int from 0 to count - 1.
    std::string index(unsigned count, unsigned depth);
    // One element of a place.
    std::string element(const Place& place, unsigned depth);
    const Place& any_place();
    // `width` components of a value that is `from` wide, all different if `distinct`.
    std::string swizzle(unsigned from, unsigned width, bool distinct);

private:
    struct Term {
        std::string text;
        double bound = 0; // Of a float's size.
    };

    Term term(Type type, unsigned depth);
    Term literal(Type type);
    Term read(Type type, unsigned depth);
    Term convert(Type type, unsigned depth);
    Term assemble(Type type, unsigned depth);
    Term real(Type type, unsigned depth);
    Term bounded(Type type, unsigned depth, double limit);
    Term integer(Type type, unsigned depth);
    Term boolean(Type type, unsigned depth);
    Term fill(std::string_view pattern, Type type, unsigned depth);

    Dice& dice_;
};

} // namespace tepui::oracle

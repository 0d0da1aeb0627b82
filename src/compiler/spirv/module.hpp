// A SPIR-V module with one function, written section by section. Types and constants are made on demand.
#pragma once

#include "compiler/nir/type.hpp"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.hpp>

#include <initializer_list>

namespace tepui::spirv {

using Word = uint32_t;
using Words = std::initializer_list<Word>;
using Kind = nir::BaseType; // one of the four scalar types

// Of one instruction, besides its type and its result.
inline constexpr uint32_t max_operands = 0xffff - 3;

class Section {
public:
    // An instruction whose operands are `first` followed by `rest`.
    void add(spv::Op op, Words first, std::span<const Word> rest = {}) {
        const size_t length = 1 + first.size() + rest.size();
        if (size_ + length > capacity_)
            reserve((size_ + length) * 2 + 64);
        Word* out = &words_[std::exchange(size_, size_ + length)];
        *out++ = static_cast<Word>(length) << 16 | op;
        for (const Word word : first)
            *out++ = word;
        for (const Word word : rest)
            *out++ = word;
    }

    void reserve(size_t capacity);
    size_t size() const { return size_; }
    Word& operator[](size_t at) { return words_[at]; }
    std::span<const Word> words() const { return {words_.get(), size_}; }

private:
    std::unique_ptr<Word[]> words_; // NOLINT(*-avoid-c-arrays): a vector would clear what it reserves
    size_t size_ = 0;
    size_t capacity_ = 0;
};

class Module {
public:
    explicit Module(size_t expected_instructions);

    Word new_id() { return next_id_++; }
    void require(spv::Capability capability);
    void mode(spv::ExecutionMode mode, Words operands = {}) {
        modes_.add(spv::OpExecutionMode, {main_id, mode}, operands);
    }
    void decorate(Word target, spv::Decoration decoration, Words operands = {}) {
        decorations_.add(spv::OpDecorate, {target, decoration}, operands);
    }

    Word type(Kind kind, unsigned components = 1);
    Word unique_type(spv::Op op, Words operands); // the same id for the same operands
    Word new_type(spv::Op op, std::span<const Word> operands);
    Word new_type(spv::Op op, Words operands) { return new_type(op, std::span(operands)); }
    Word array_type(Word element, uint32_t length) {
        return new_type(spv::OpTypeArray, {element, uint(length)});
    }
    Word pointer_type(spv::StorageClass storage, Word pointee);
    Word block_type(Word array, uint32_t stride); // a buffer that holds one new array type

    Word scalar(Kind kind, uint32_t bits);
    Word uint(uint32_t value) { return scalar(Kind::uint32, value); }
    Word constant(Kind kind, std::span<const uint32_t> bits);
    Word splat(Kind kind, unsigned components, uint32_t bits);
    Word composite(Word type, std::span<const Word> parts);

    Word variable(spv::StorageClass storage, Word type, Word initializer = 0);

    // An instruction of the function that has a result.
    Word compute(spv::Op op, Word type, std::span<const Word> operands);
    Word compute(spv::Op op, Word type, Words operands) { return compute(op, type, std::span(operands)); }
    Word extended(GLSLstd450 op, Word type, std::span<const Word> operands);
    Word extended(GLSLstd450 op, Word type, Words operands) {
        return extended(op, type, std::span(operands));
    }

    // `first_block` is the label that `code` starts with.
    std::vector<Word> finish(spv::ExecutionModel model, Word first_block);

    Section code;

private:
    static constexpr Word main_id = 1;
    static constexpr Word glsl_id = 2;

    struct KnownType {
        spv::Op op;
        Word id;
        std::array<Word, 7> operands;
    };
    struct KnownPointer {
        Word key;
        Word id;
    };
    struct KnownScalar {
        uint32_t bits;
        Word id : 30;
        Word kind : 2;
    };

    Word next_id_ = 3;
    std::vector<spv::Capability> capabilities_;
    Section modes_, decorations_, globals_, locals_;
    std::vector<Word> interface_;
    std::array<std::array<Word, 4>, 4> vector_types_{};
    std::vector<KnownType> types_;
    // Caches: SPIR-V allows a constant or a pointer type to be declared again.
    std::array<KnownScalar, 128> scalars_{};
    std::array<KnownPointer, 32> pointers_{};
};

} // namespace tepui::spirv

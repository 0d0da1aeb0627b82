// Declarations, and the joining of the sections.
#include "compiler/spirv/module.hpp"

namespace tepui::spirv {

void Section::reserve(size_t capacity) {
    auto larger = std::make_unique_for_overwrite<Word[]>(capacity); // NOLINT(*-avoid-c-arrays)
    std::copy_n(words_.get(), size_, larger.get());
    words_ = std::move(larger);
    capacity_ = capacity;
}

Module::Module(size_t expected_instructions) {
    code.reserve(expected_instructions * 12 + 32);
    globals_.reserve(250);
    interface_.reserve(32);
    require(spv::CapabilityShader);
}

void Module::require(spv::Capability capability) {
    if (std::find(capabilities_.begin(), capabilities_.end(), capability) == capabilities_.end())
        capabilities_.push_back(capability);
}

Word Module::new_type(spv::Op op, std::span<const Word> operands) {
    const Word id = new_id();
    globals_.add(op, {id}, operands);
    return id;
}

Word Module::type(Kind kind, unsigned components) {
    Word& id = vector_types_[static_cast<unsigned>(kind)][components - 1];
    if (id)
        return id;
    if (components > 1)
        return id = new_type(spv::OpTypeVector, {type(kind), components});
    if (kind == Kind::float32)
        return id = new_type(spv::OpTypeFloat, {32});
    if (kind == Kind::boolean)
        return id = new_type(spv::OpTypeBool, {});
    return id = new_type(spv::OpTypeInt, {32, kind == Kind::int32});
}

Word Module::unique_type(spv::Op op, Words operands) {
    KnownType wanted{op, 0, {}};
    std::copy(operands.begin(), operands.end(), wanted.operands.begin());
    for (const KnownType& known : types_)
        if (known.op == op && known.operands == wanted.operands)
            return known.id;
    wanted.id = new_type(op, operands);
    types_.push_back(wanted);
    return wanted.id;
}

Word Module::pointer_type(spv::StorageClass storage, Word pointee) {
    const Word key = pointee << 4 | storage;
    KnownPointer& known = pointers_[key * 0x9e3779b1 >> 27];
    if (known.key != key)
        known = {key, new_type(spv::OpTypePointer, {storage, pointee})};
    return known.id;
}

Word Module::block_type(Word array, uint32_t stride) {
    const Word block = new_type(spv::OpTypeStruct, {array});
    decorate(array, spv::DecorationArrayStride, {stride});
    decorate(block, spv::DecorationBlock);
    decorations_.add(spv::OpMemberDecorate, {block, 0, spv::DecorationOffset, 0});
    return block;
}

Word Module::scalar(Kind kind, uint32_t bits) {
    const auto kind_index = static_cast<Word>(kind);
    KnownScalar& known = scalars_[(bits + kind_index * 0x1234567) * 0x9e3779b1 >> 25];
    if (known.id && known.bits == bits && known.kind == kind_index)
        return known.id;
    const Word result_type = type(kind);
    known = {bits, new_id(), kind_index};
    if (kind == Kind::boolean)
        globals_.add(bits ? spv::OpConstantTrue : spv::OpConstantFalse, {result_type, known.id});
    else
        globals_.add(spv::OpConstant, {result_type, known.id, bits});
    return known.id;
}

Word Module::composite(Word type, std::span<const Word> parts) {
    const Word id = new_id();
    globals_.add(spv::OpConstantComposite, {type, id}, parts);
    return id;
}

Word Module::constant(Kind kind, std::span<const uint32_t> bits) {
    std::array<Word, 4> parts{};
    for (size_t i = 0; i < bits.size(); ++i)
        parts[i] = scalar(kind, bits[i]);
    if (bits.size() == 1)
        return parts[0];
    return composite(type(kind, static_cast<unsigned>(bits.size())), std::span(parts).first(bits.size()));
}

Word Module::splat(Kind kind, unsigned components, uint32_t bits) {
    const std::array<uint32_t, 4> all = {bits, bits, bits, bits};
    return constant(kind, std::span(all).first(components));
}

Word Module::variable(spv::StorageClass storage, Word type, Word initializer) {
    const Word pointer = pointer_type(storage, type);
    const Word id = new_id();
    const bool local = storage == spv::StorageClassFunction;
    (local ? locals_ : globals_)
        .add(spv::OpVariable, {pointer, id, storage}, {&initializer, initializer ? 1U : 0U});
    if (!local)
        interface_.push_back(id);
    return id;
}

Word Module::compute(spv::Op op, Word type, std::span<const Word> operands) {
    code.add(op, {type, next_id_}, operands);
    return new_id();
}

Word Module::extended(GLSLstd450 op, Word type, std::span<const Word> operands) {
    code.add(spv::OpExtInst, {type, next_id_, glsl_id, op}, operands);
    return new_id();
}

std::vector<Word> Module::finish(spv::ExecutionModel model, Word first_block) {
    constexpr Word version_1_5 = 0x00010500;
    constexpr auto glsl_name = std::bit_cast<std::array<Word, 4>>(std::array<char, 16>{"GLSL.std.450"});
    constexpr auto main_name = std::bit_cast<std::array<Word, 2>>(std::array<char, 8>{"main"});

    Section head;
    for (const spv::Capability capability : capabilities_)
        head.add(spv::OpCapability, {capability});
    head.add(spv::OpExtInstImport, {glsl_id}, glsl_name);
    head.add(spv::OpMemoryModel, {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
    head.add(spv::OpEntryPoint, {model, main_id, main_name[0], main_name[1]}, interface_);

    // The first block holds the function's variables and nothing else.
    const Word void_type = new_type(spv::OpTypeVoid, {});
    const Word signature = new_type(spv::OpTypeFunction, {void_type});
    globals_.add(spv::OpFunction, {void_type, main_id, spv::FunctionControlMaskNone, signature});
    globals_.add(spv::OpLabel, {new_id()});
    locals_.add(spv::OpBranch, {first_block});
    code.add(spv::OpFunctionEnd, {});

    const std::array sections = {&head, &modes_, &decorations_, &globals_, &locals_, &code};
    size_t size = 5;
    for (const Section* section : sections)
        size += section->size();
    std::vector<Word> words;
    words.reserve(size);
    words.assign({spv::MagicNumber, version_1_5, 0, next_id_, 0});
    for (const Section* section : sections)
        words.insert(words.end(), section->words().begin(), section->words().end());
    return words;
}

} // namespace tepui::spirv

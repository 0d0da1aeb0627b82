// The state of one translation. It is a single forward sweep; its parts are spread over this folder by topic.
#pragma once

#include "compiler/nir/shader.hpp"
#include "compiler/spirv/module.hpp"
#include "compiler/spirv/spirv.hpp"

namespace tepui::spirv {

using nir::Id;
using nir::Instr;
using nir::Op;
using nir::Value;

class ImageOperands;

class Translator {
public:
    Translator(const nir::Shader& shader, const Options& options);
    std::vector<Word> run();

private:
    // Where a NIR result is: components of a SPIR-V value, from `first` on.
    struct Def {
        Word id = 0;
        Kind kind = Kind::uint32;
        uint8_t width = 0;
        uint8_t first = 0;
        uint8_t uses = 0; // mask of Use
    };
    enum Use : uint8_t { used_as_float = 1, used_as_integer = 2 };

    // translate.cpp: values. NIR's are untyped, so each use asks for the kind that it needs.
    void note_uses();
    Kind carrier(Id id, Kind otherwise = Kind::uint32) const;
    Kind kind_of(Value value) const;
    Word use(Value value, Kind kind);
    Word cast(Word id, Kind from, Kind to, unsigned width);
    void define(Id id, Word result, Kind kind) { define(id, result, kind, f_[id].shape.components, 0); }
    void define(Id id, Word result, Kind kind, unsigned width, unsigned first);
    void define_loaded(Id id, Word result, Kind kind, unsigned width, unsigned first = 0);
    void define_parts(Id id, const std::array<Word, 4>& scalars, Kind kind);
    void instruction(Id id);
    void execution_modes();
    void tessellation_modes();

    // alu.cpp
    void alu(Id id);
    Word special_alu(const Instr& instr, Kind kind, Word type);
    void vec(Id id);

    // flow.cpp
    struct Construct {
        Word header = 0; // of a loop
        Word next = 0;   // an if's else arm; where a loop's continues go
        Word latch = 0;  // a loop's continue target
        Word merge = 0;
        size_t phis_at = 0; // where a loop's phis start in the code
        size_t loop = 0;    // the innermost loop's place in the stack
    };
    void flow(Id id);
    void begin_if(Id id);
    void begin_loop(Id id);
    void end_loop(Id id);
    void phi(Id id);
    void discard(Value condition);
    void start_block(Word label);
    void take_edge(Id marker, uint32_t edge, Word target);

    // interface.cpp
    struct Port {
        std::array<Word, 4> variables{}; // one for the slot or, if split, one for each component
        Kind kind = Kind::float32;
        uint8_t width = 0;
        uint8_t first_element = 0;
        bool split = false;
        bool array = false; // a built-in array, of which the slot is elements from first_element on
    };
    Word port_variable(spv::StorageClass storage, Word type);
    void declare_builtin(Port& port, spv::StorageClass storage, unsigned slot,
                         const nir::ShaderInfo& producer);
    void declare_varying(Port& port, spv::StorageClass storage, unsigned slot,
                         const nir::ShaderInfo& producer);
    void declare_input(unsigned slot);
    void declare_result(unsigned slot);
    void declare_interface();
    void declare_capture();
    Word port_pointer(const Port& port, spv::StorageClass storage, Word vertex,
                      std::optional<unsigned> component);
    Port& patch_port(unsigned slot);
    void load_port(Id id, const Port& port, spv::StorageClass storage);
    void store_port(const Port& port, Value value, unsigned first, Word vertex = 0);
    void store_output(const Instr& instr);
    void store_default_point_size();
    Word system_value(unsigned index, unsigned width);
    void load_system_value(Id id);

    // memory.cpp
    struct Resource {
        Word variable = 0;
        Word type = 0;      // of an image or a sampled image
        uint8_t access = 0; // of all its uses
    };
    void bind(Word variable, uint32_t set, uint32_t binding);
    void decorate_access(const Resource& resource, bool written);
    Word variable_type(const nir::Type* type);
    Word initializer(const nir::Type* type, std::span<const uint32_t> words);
    Word deref_pointer(Value deref);
    void access_variable(Id id);
    Word clamped(Value index, uint32_t length);
    Word element_index(const Instr& instr, uint32_t extra, unsigned shift, uint32_t length);
    void load_uniform(Id id);
    Word storage_buffer(const Instr& instr);
    Word word_pointer(const Instr& instr, unsigned component);
    void access_words(Id id);
    Word atomic(nir::AtomicOp op, Word pointer, spv::Scope scope, Kind kind, Value data, Value compare);
    void barrier(Instr::Barrier barrier);

    // texture.cpp
    Word image_type(nir::SamplerKind kind, bool storage, nir::ImageFormat format);
    Word query_size(Word image, nir::SamplerKind kind, Word level);
    void add_texture_operands(ImageOperands& operands, const Instr& instr, Word scale);
    void texture(Id id);
    void image(Id id);

    const nir::Shader& shader_;
    const nir::ShaderInfo& info_;
    const nir::Function& f_;
    const Options& options_;
    Module m_;
    std::vector<Def> defs_;

    Word block_ = 0; // the label of the open block; 0 after a jump
    std::vector<Construct> constructs_;
    std::vector<std::array<Word, 2>>
        phi_sources_; // beside Function::lists: a value, and the block it is from

    std::array<Port, nir::max_io_slots> inputs_;
    std::array<Port, nir::max_io_slots> outputs_;
    std::vector<Port> patch_;
    std::vector<Port> broadcast_; // the outputs past the first that gl_FragColor goes to
    std::array<Word, nir::system_value_count + 1> system_values_{}; // the last is the base instance

    std::vector<Word> variables_;
    std::vector<Word> variable_types_;
    std::vector<Word> chain_;
    Word blob_ = 0;
    Word shared_ = 0;
    std::array<Word, nir::max_buffer_slots> uniform_buffers_{};
    std::array<Resource, nir::max_buffer_slots> storage_buffers_;
    std::array<Resource, nir::max_texture_slots> textures_;
    std::array<Resource, nir::max_image_slots> images_;
};

} // namespace tepui::spirv

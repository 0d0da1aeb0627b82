// Programs, and the code and commands that they turn into for each state that they depend on.
#pragma once

#include "amd/compiler/compiler.hpp"
#include "gallium/drivers/radeon/queue.hpp"
#include "gallium/pipe/screen.hpp"
#include "util/blob.hpp"

namespace tepui::radeon {

using amd::compiler::Key;
using amd::compiler::Table;
using Tables = Flags<Table>;

// What a program reads from the state block, and what else the driver needs of its shaders' info.
struct Interface {
    uint64_t textures = 0; // masks of slots
    uint64_t uniform_buffers = 0;
    uint64_t storage_buffers = 0;
    uint64_t storage_buffers_written = 0;
    uint64_t varyings = 0; // that the fragment shader reads
    uint32_t images = 0;
    uint32_t attributes = 0;
    uint32_t constants_bytes = 0;
    std::array<uint32_t, pipe::max_stream_output_buffers> stream_strides = {};
    std::array<uint32_t, 3> local_size = {};
    bool early_tests = false;
};

// One stage, compiled for one key and placed in GPU memory.
struct Shader {
    Key key;
    amd::compiler::Binary binary;
    Ref<Storage> code;
};

// A run of user SGPRs of any stage, ready to be written.
struct UserData {
    uint32_t header;
    uint32_t offset; // of the first register
    uint16_t first_word;
    uint8_t count;
    Table table;
    amd::compiler::UserData::Form form;
};

// All the stages for one key. Immutable.
struct Pipeline {
    Pipeline(const Interface& interface, const Shader& compute);
    // With a geometry shader, `merged` comes first and `vertex` is its copy shader.
    Pipeline(const Interface& interface, const Shader* merged, const Shader& vertex, const Shader& fragment);

    Key key;
    std::array<Storage*, 2> code = {};
    Storage* merged_code = nullptr;
    amd::Register first_user_data = amd::reg::SPI_SHADER_USER_DATA_VS; // of the shader that fetches vertices
    std::vector<uint32_t> shader_commands;
    std::vector<uint32_t> context_commands; // apart, since many pipelines have the same
    uint64_t context_hash = 0;
    std::vector<UserData> user_data;
    Tables by_address;
    uint32_t scratch_bytes = 0;    // of a wave
    uint32_t exported_targets = 0; // four bits each
    uint32_t dispatch_initiator = 0;
    bool per_sample = false;
    const Pipeline* next = nullptr; // of the same program

private:
    void add_stage(const Shader& shader, amd::Register user_data_registers);
};

class Program final : public pipe::Program {
public:
    // Both leave the likeliest pipeline ready.
    Program(Queue& queue, const pipe::ProgramSource& source);
    Program(Queue& queue, BlobReader& blob);

    void serialize(BlobWriter& blob) const override;

    // Compiles what is missing. Safe on any thread.
    const Pipeline& pipeline(Queue& queue, const Key& state) {
        const Key key = masked(state, relevant_);
        for (const Pipeline* known = pipelines_.load(std::memory_order_acquire); known; known = known->next) {
            if (words_of(known->key) == words_of(key))
                return *known;
        }
        return add_pipeline(queue, key);
    }

    const Interface& interface() const { return interface_; }

    aux::UseStamp used;

private:
    struct Stage {
        Key relevant; // a mask
        Bytes source; // serialised, for later keys
        std::list<Shader> shaders;
    };
    using KeyWords = std::array<uint32_t, sizeof(Key) / 4>;

    static KeyWords words_of(const Key& key) { return std::bit_cast<KeyWords>(key); }
    static Key masked(const Key& key, const Key& mask) {
        KeyWords words = words_of(key);
        for (size_t i = 0; i < words.size(); ++i)
            words[i] &= words_of(mask)[i];
        return std::bit_cast<Key>(words);
    }

    const Shader& compile(Queue& queue, Stage& stage, const nir::Shader& shader, const nir::Shader* geometry,
                          const Key& key) const;
    const Shader& shader_for(Queue& queue, Stage& stage, const Key& state) const;
    const Pipeline& add_pipeline(Queue& queue, const Key& key);
    bool has_geometry() const { return stages_.size() == 3; }

    std::atomic<const Pipeline*> pipelines_ = nullptr;
    Key relevant_; // a mask
    Interface interface_;
    Key likely_;
    mutable std::mutex mutex_; // guards the rest
    std::vector<Stage> stages_;
    std::list<Pipeline> owned_pipelines_;
};

} // namespace tepui::radeon

// A shader with all that one Draw descriptor binds to it, and the threads that run it.
#pragma once

#include "panfrost/sim/attributes.hpp"
#include "panfrost/sim/textures.hpp"

namespace tepui::mali::sim {

struct Thread {
    Registers registers{};
    const Step* step = nullptr; // null once it has ended
    Texel local_id{}, group_id{}, global_id{};
    uint32_t vertex = 0;
    uint8_t lane = 0;                       // in its quad
    uint8_t texture_sources = reg::texture; // the first of two registers
    bool is_helper = false;
    bool is_discarded = false;
    bool has_ended_helpers = false;
    std::vector<uint8_t> stack;
};

// What a fragment shader asks of the pipeline round it.
class FragmentPort {
public:
    virtual Texel varying(const Thread& thread, const Attribute& attribute, uint32_t index, int32_t how) = 0;
    virtual uint32_t coverage(const Thread& thread) const = 0;
    virtual uint32_t sample_index() const = 0;
    virtual Texel read_tile(const Thread& thread, unsigned target, uint32_t sample, bool is_raw) = 0;
    // False if the tile buffer is busy, and the thread has to try again.
    virtual bool write_out(Thread& thread, const Step& step) = 0;

protected:
    ~FragmentPort() = default;
};

class Shader {
public:
    Shader(Gpu& gpu, const desc::Draw& descriptor, FragmentPort* fragments);

    const desc::Draw draw;
    const desc::RendererState state;
    const Program& program;
    AttributeTable attributes, varyings;
    TextureTable textures;

    // A thread keeps its uniforms from one start to the next.
    void load_uniforms(Thread& thread) const;
    void start(Thread& thread) const;
    void start_workgroup();
    // To their ends: a quad, or a workgroup.
    void run(std::span<Thread> threads);
    // To its end, or to a step that waits.
    void advance(Thread& thread);

private:
    static constexpr uint32_t poison = 0x7fd57fd5; // a NaN in both sizes

    const Step* follow_branch(Thread& thread, const Step& step, const Branch& branch);

    // load_store.cpp
    void load_and_store(Thread& thread, const Bundle& bundle);
    Texel execute(Thread& thread, const MemoryWord& word);
    Texel access_memory(Thread& thread, const MemoryWord& word, Texel data);
    Texel access_attribute(Thread& thread, const MemoryWord& word, Texel data);
    Texel load_uniform(const Thread& thread, const MemoryWord& word);
    uint8_t* reach(Thread& thread, uint64_t address, unsigned bytes, Access access);
    void note_side_effect(const Thread& thread) const;
    const desc::LocalStorage& local_storage();

    // texturing.cpp. The quad is empty for an instruction that takes no derivative.
    void texture(Thread& thread, const Step& step, std::span<const Thread> quad);
    Texel sample(const Thread& thread, const TextureWord& word, std::span<const Thread> quad);

    Gpu& gpu_;
    FragmentPort* fragments_;
    std::array<Texel, 16> uniforms_{}; // from r23 down
    std::vector<std::optional<desc::UniformBuffer>> uniform_buffers_;
    std::optional<desc::LocalStorage> local_storage_;
    std::vector<uint8_t> shared_;
};

// Arm doesn't say how `cubemap` packs a face and a place on it into two words. This is the model's own way.
Texel pack_cube_point(Float4 direction);

} // namespace tepui::mali::sim

// A context. Its functions are spread over context.cpp, draw.cpp, dispatch.cpp and texture_transfer.cpp.
#pragma once

#include "gallium/auxiliary/blitter.hpp"
#include "gallium/auxiliary/index_ranges.hpp"
#include "gallium/drivers/panfrost/pass.hpp"
#include "gallium/drivers/panfrost/screen.hpp"
#include "gallium/drivers/panfrost/stage_bindings.hpp"
#include "gallium/native/context.hpp"

namespace tepui::panfrost {

class Query final : public pipe::Query {
public:
    explicit Query(pipe::QueryKind of) : kind(of) {}

    const pipe::QueryKind kind;
    // Each core's count of samples. Those of single-sampled passes, which count four to a pixel, come second.
    Ref<Storage> counters;
    uint64_t primitives = 0;
    Ref<Fence> fence; // follows its end, once its result has been asked for
};

// The CPU counts how far the buffers are filled.
class StreamOutput final : public pipe::StreamOutput {
public:
    std::array<pipe::BufferRange, pipe::max_stream_output_buffers> left = {};
    std::array<Ref<pipe::Buffer>, pipe::max_stream_output_buffers> buffers;
};

class Context final : public native::Context {
public:
    explicit Context(Screen& screen);
    ~Context() override;

    void draw(const pipe::State& state, pipe::DirtyMask dirty, const pipe::Draw& draw) override;
    void dispatch(const pipe::State& state, pipe::DirtyMask dirty, const pipe::Dispatch& dispatch) override;
    void memory_barrier() override;

    void clear(const pipe::Framebuffer& framebuffer, const pipe::Clear& clear) override;
    void invalidate(const pipe::Framebuffer& framebuffer, pipe::AttachmentMask attachments) override;
    void blit(const pipe::Blit& blit) override;
    void generate_mipmaps(pipe::Texture& texture, unsigned base, unsigned last) override;
    void copy_texture(const pipe::TextureRegion& dst, const pipe::TextureRegion& src) override;

    pipe::Pixels upload(const pipe::TextureRegion& region) override;
    void end_upload(const pipe::TextureRegion& region) override;
    pipe::Pixels download(const pipe::TextureRegion& region) override;
    void copy_to_texture(const pipe::TextureRegion& dst, const pipe::BufferPixels& src) override;
    void copy_from_texture(const pipe::BufferPixels& dst, const pipe::TextureRegion& src) override;
    void copy_buffer(pipe::Buffer& dst, size_t dst_offset, pipe::Buffer& src, size_t src_offset,
                     size_t size) override;

    Ref<pipe::Query> create_query(pipe::QueryKind kind) override { return make_ref<Query>(kind); }
    void begin_query(pipe::Query& query) override;
    void end_query(pipe::Query& query) override;
    std::optional<uint64_t> query_result(pipe::Query& asked, pipe::Effort effort) override;
    uint64_t timestamp() override;

    Ref<pipe::StreamOutput> create_stream_output(std::span<const pipe::BufferRange> buffers) override;

    void flush() override { batches_.submit_all(); }
    Ref<pipe::Fence> fence() override;
    void wait_on_gpu(pipe::Fence& awaited) override;

private:
    // context.cpp
    Pass& pass_for(const pipe::Framebuffer& framebuffer);
    void copy_memory(const Place& dst, const Place& src, size_t size) override;
    void write_memory(const Place& dst, const void* data, size_t size) override;
    void finish_with(const Storage& storage) override;

    // draw.cpp
    void draw_indirect(const pipe::State& state, pipe::Draw draw);
    void draw_with_stray_indices(const pipe::State& state, pipe::Draw draw, uint32_t last_index);
    void note_vertices(const JobValues& job);
    void update_state(Pass& pass, const pipe::State& state);
    void update_blends(Pass& pass, const pipe::State& state);
    void update_pipeline(Pass& pass, const pipe::State& state);
    void update_fragment_state(Pass& pass, const pipe::State& state);
    void update_occlusion(Pass& pass, const pipe::State& state);
    void cover_draw(Pass& pass, const pipe::State& state, const pipe::Draw& draw);
    void add_draw(Pass& pass, const pipe::State& state, const pipe::Draw& draw, int32_t index_bias);

    // dispatch.cpp
    Batch& computing_batch(pipe::StreamOutput* purpose);
    ComputeJob prepare_job(Batch& batch, const pipe::State& state, const Shader& shader,
                           const JobValues& values);
    desc::LocalStorage allocate_storage(Batch& batch, const Shader& shader,
                                        const std::array<uint32_t, 3>& groups);
    void capture(const pipe::State& state, const pipe::Draw& draw);

    // texture_transfer.cpp
    void move_texture(Texture& texture, Backing backing);
    bool can_move(const Storage& storage) const;
    bool should_untile(const pipe::TextureRegion& region) const;
    void untile(Texture& texture, bool keeps_texels);
    bool free_for_writing(Texture& texture, const pipe::TextureRegion& region);
    void draw_copy(const pipe::TextureRegion& dst, const pipe::TextureRegion& src);
    Ref<pipe::Texture> staging_texture(const pipe::TextureRegion& region);

    Screen& screen_;
    Queue& queue_;
    Preloader preloader_;
    Batches batches_;
    aux::Blitter blitter_;
    aux::IndexRanges index_ranges_;
    std::vector<uint32_t> uniform_words_;

    // What the next draw's jobs are, as far as the state settles them.
    ComputeJob vertex_;
    TilerJob tiler_;
    JobValues job_;
    const Pipeline* pipeline_ = nullptr;
    Blends blends_;
    uint8_t bound_targets_ = 0;
    desc::RendererState fixed_functions_;
    pipe::Rect visible_;
    bool is_covered_ = false; // it isn't empty, and the pass has all of it

    Ref<pipe::StreamOutput> computing_for_;
    Ref<Storage> shared_memory_;
    Ref<Query> occlusion_, primitives_;
    std::vector<std::byte> uploaded_, downloaded_;
    Ref<Storage> read_in_place_; // by the last download
    Ref<pipe::Texture> staging_; // of the upload in progress
};

} // namespace tepui::panfrost

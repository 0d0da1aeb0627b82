// A context. Its functions are spread over context.cpp, draw.cpp and texture_transfer.cpp.
#pragma once

#include "gallium/auxiliary/blitter.hpp"
#include "gallium/drivers/radeon/query.hpp"
#include "gallium/drivers/radeon/screen.hpp"
#include "gallium/drivers/radeon/stream_output.hpp"
#include "gallium/drivers/radeon/targets.hpp"
#include "gallium/native/context.hpp"

namespace tepui::radeon {

struct CopySide;

class Context final : public native::Context {
public:
    explicit Context(Screen& screen);
    ~Context() override;

    void draw(const pipe::State& state, pipe::DirtyMask dirty, const pipe::Draw& draw) override;
    void dispatch(const pipe::State& state, pipe::DirtyMask dirty, const pipe::Dispatch& dispatch) override;
    void memory_barrier() override;

    void clear(const pipe::Framebuffer& framebuffer, const pipe::Clear& clear) override;
    // Targets are drawn to in place, so there is no load or store to save.
    void invalidate(const pipe::Framebuffer&, pipe::AttachmentMask) override {}
    void blit(const pipe::Blit& blit) override;
    void generate_mipmaps(pipe::Texture& texture, unsigned base, unsigned last) override;
    void copy_texture(const pipe::TextureRegion& dst, const pipe::TextureRegion& src) override;

    pipe::Pixels upload(const pipe::TextureRegion& region) override;
    pipe::Pixels download(const pipe::TextureRegion& region) override;
    void copy_to_texture(const pipe::TextureRegion& dst, const pipe::BufferPixels& src) override;
    void copy_from_texture(const pipe::BufferPixels& dst, const pipe::TextureRegion& src) override;

    void copy_buffer(pipe::Buffer& dst, size_t dst_offset, pipe::Buffer& src, size_t src_offset,
                     size_t size) override;

    Ref<pipe::Query> create_query(pipe::QueryKind kind) override;
    void begin_query(pipe::Query& query) override;
    void end_query(pipe::Query& query) override;
    std::optional<uint64_t> query_result(pipe::Query& asked, pipe::Effort effort) override;
    uint64_t timestamp() override;

    Ref<pipe::StreamOutput> create_stream_output(std::span<const pipe::BufferRange> buffers) override;

    void flush() override;
    Ref<pipe::Fence> fence() override;
    void wait_on_gpu(pipe::Fence& awaited) override;

private:
    // What the last draw of this batch left in the registers.
    struct Bound {
        static constexpr uint64_t unknown = UINT64_MAX;
        const Pipeline* pipeline = nullptr;
        uint64_t context_hash = 0;
        uint32_t mode = UINT32_MAX; // topology, index size and restart
        uint64_t base_vertex = unknown;
        uint64_t instances = unknown;
        amd::Register first_user_data = reg::SPI_SHADER_USER_DATA_VS; // which takes the base vertex
        bool has_ring = false;
        pipe::Framebuffer framebuffer;
    };

    // context.cpp. Whatever records commands calls prepare() first, and may find a new batch after it.
    void prepare(size_t extra_words = 0) {
        if (!recorder_.has_room(extra_words))
            start_batch(extra_words);
    }
    void start_batch(size_t extra_words);
    void copy_memory(const Place& dst, const Place& src, size_t size) override;
    void write_memory(const Place& dst, const void* data, size_t size) override;
    void finish_with(const Storage& storage) override;
    // After work of another kind, the next draw must look for a barrier, and hand over its tables again.
    void interrupt_draws() {
        dirty_ |= pipe::Dirty::framebuffer;
        bound_.pipeline = nullptr;
    }

    // draw.cpp
    void update_state(const pipe::State& state);
    void update_targets(const pipe::State& state);
    void update_key(const pipe::State& state, pipe::DirtyMask dirty);
    pipe::DirtyMask update_pipeline(const pipe::State& state);
    void update_fixed_function(const pipe::State& state, pipe::DirtyMask dirty);
    void update_stream_output(const pipe::State& state);
    void use_pipeline(const Pipeline& pipeline);
    void use_scratch(uint32_t bytes_a_wave);
    void use_ring();
    void set_draw_mode(const pipe::Draw& draw);
    void draw_indirect(const pipe::Draw& draw);
    void launch(const Pipeline& pipeline, const pipe::Dispatch& dispatch);

    // texture_transfer.cpp
    void copy_elements(const CopySide& dst, const CopySide& src, const pipe::Box& size);

    Screen* const screen_;
    Queue& queue_;
    Bound bound_;
    Key key_;
    Targets targets_;
    Recorder recorder_;
    Bindings bindings_;
    Queries queries_;
    Ref<StreamOutput> stream_output_; // while it is started
    aux::Blitter blitter_;

    Ref<Storage> scratch_;
    uint32_t scratch_bytes_ = 0; // of a wave
    Ref<Storage> ring_;          // of geometry shaders
    BufferDescriptor ring_descriptor_ = {};
    Ref<Storage> downloaded_;
};

} // namespace tepui::radeon

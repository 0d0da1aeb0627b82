// Zink's context. Its methods are spread by topic over context.cpp, draw.cpp, dynamic_state.cpp,
// bindings.cpp, buffer_transfer.cpp and texture_transfer.cpp.
#pragma once

#include "gallium/auxiliary/blitter.hpp"
#include "gallium/drivers/zink/program.hpp"
#include "gallium/drivers/zink/render_pass.hpp"

namespace tepui::zink {

class Screen;

class Context final : public pipe::Context {
public:
    explicit Context(Screen& screen);
    ~Context() override;

    void draw(const pipe::State& state, pipe::DirtyMask dirty, const pipe::Draw& draw) override;
    void draw_runs(const pipe::State& state, pipe::DirtyMask dirty, pipe::Draw each,
                   std::span<pipe::Run> runs) override;
    void dispatch(const pipe::State& state, pipe::DirtyMask dirty, const pipe::Dispatch& dispatch) override;
    void memory_barrier() override;

    void clear(const pipe::Framebuffer& framebuffer, const pipe::Clear& clear) override;
    void invalidate(const pipe::Framebuffer& framebuffer, pipe::AttachmentMask attachments) override;
    void blit(const pipe::Blit& blit) override;
    void generate_mipmaps(pipe::Texture& texture, unsigned base, unsigned last) override;
    void copy_texture(const pipe::TextureRegion& dst, const pipe::TextureRegion& src) override;
    pipe::Pixels upload(const pipe::TextureRegion& region) override;
    pipe::Pixels download(const pipe::TextureRegion& region) override;
    void copy_to_texture(const pipe::TextureRegion& dst, const pipe::BufferPixels& src) override;
    void copy_from_texture(const pipe::BufferPixels& dst, const pipe::TextureRegion& src) override;

    void discard_buffer(pipe::Buffer& buffer) override;
    void write_buffer(pipe::Buffer& buffer, size_t offset, size_t size, const void* data) override;
    const std::byte* read_buffer(pipe::Buffer& buffer, size_t offset, size_t size) override;
    void copy_buffer(pipe::Buffer& dst, size_t dst_offset, pipe::Buffer& src, size_t src_offset,
                     size_t size) override;
    std::byte* map_buffer(pipe::Buffer& buffer, size_t offset, size_t size, pipe::MapFlags flags) override;
    void flush_mapped_range(pipe::Buffer& buffer, size_t offset, size_t size) override;
    void unmap_buffer(pipe::Buffer& buffer) override;
    pipe::StreamSlice stream(size_t size, size_t alignment) override;

    Ref<pipe::Query> create_query(pipe::QueryKind kind) override;
    void begin_query(pipe::Query& query) override;
    void end_query(pipe::Query& query) override;
    std::optional<uint64_t> query_result(pipe::Query& query, pipe::Effort effort) override;
    uint64_t timestamp() override;
    Ref<pipe::StreamOutput> create_stream_output(std::span<const pipe::BufferRange> buffers) override;

    void flush() override;
    Ref<pipe::Fence> fence() override;
    void wait_on_gpu(pipe::Fence& fence) override;

    // Submits, leaving a swapchain's image ready to show once `ready` is signalled.
    uint64_t flush_for_present(Texture& image, VkSemaphore ready);

private:
    // context.cpp
    void submit(VkSemaphore to_signal = VK_NULL_HANDLE);
    void finish();
    void flush_if_large();
    void flush_staged_if_idle();
    void end_pass();
    void select_framebuffer(const pipe::Framebuffer& framebuffer);

    // draw.cpp
    void adopt(const pipe::State& state);
    void use_program(Program& program);
    void bind_constants_and_resources(const pipe::State& state, const Program& program);
    void prepare_draw(const pipe::State& state);
    void update_vertex_layout(const pipe::State& state);
    void update_fixed_state(const pipe::State& state);
    const FixedState* find_fixed_state();
    void bind_pipeline_and_pass(const pipe::State& state, Program& program);
    void bind_vertex_buffers(const pipe::State& state);
    void bind_index_buffer(VkBuffer buffer, VkDeviceSize offset, uint32_t index_size);
    uint32_t bind_indices(const pipe::Draw& draw);
    void draw_indirect(const pipe::Draw& draw);

    // dynamic_state.cpp
    pipe::TargetBlend effective_blend(const pipe::State& state, unsigned index) const;
    void record_dynamic_state(const pipe::State& state);
    void record_viewport(const pipe::State& state);
    void record_blend(const pipe::State& state);

    // bindings.cpp
    void bind_constants(const pipe::State& state, const Program& program);
    void bind_resources(const pipe::State& state, const Program& program);
    VkDescriptorBufferInfo buffer_descriptor(const pipe::BufferRange& range, pipe::Dirty group);
    VkDescriptorImageInfo image_descriptor(const pipe::TextureView* view, VkSampler sampler);

    // buffer_transfer.cpp
    VkCommandBuffer begin_transfer(const Operand& dst, const Operand* src);
    void copy_memory(const Location& dst, const Location& src, size_t size);
    bool move_around(Buffer& buffer, size_t offset, size_t size);
    void write_staged(Buffer& buffer, size_t offset, const Location& staged, size_t size);
    void replace_storage(Buffer& buffer);
    bool move_contents_by_cpu(Buffer& buffer, size_t limit);
    bool is_writable_now(const Buffer& buffer, size_t offset, size_t size) const;
    void wait_for_writes(const Storage& storage);
    Location readback_memory(Ref<Storage>& kept, size_t size);

    // texture_transfer.cpp
    bool blit_by_transfer(const pipe::Blit& blit);
    bool can_scale(const pipe::Surface& surface) const;
    bool scale_by_transfer(const pipe::Blit& blit);
    void record_scaling(Texture& to, Texture& from, const VkImageBlit& region, pipe::Filter filter);

    const Ref<Screen> screen_;
    Gpu& gpu_;
    PipelineFactory& pipelines_;
    const Commands vk_;
    const OptionalFeatures has_;
    const float max_line_width_;
    const uint32_t binding_alignment_; // enough for any use of a buffer
    Recorder recorder_;
    Queries queries_;
    RenderPass pass_;
    aux::Blitter blitter_;
    uint64_t last_submission_ = 0;

    // What the main command buffer has been told. Dirty groups may differ from the state block.
    const pipe::State* state_ = nullptr;
    pipe::DirtyMask dirty_;
    struct Bound {
        VkPipeline pipeline = VK_NULL_HANDLE;
        uint32_t assembly = ~0U; // topology and restart
        VkBuffer index_buffer = VK_NULL_HANDLE;
        uint32_t index_size = 0;
        VkBuffer constants_buffer = VK_NULL_HANDLE;
        VkDescriptorSet constants_set = VK_NULL_HANDLE;
        bool has_vertex_layout = false;
    } bound_;
    pipe::VertexLayout vertex_layout_; // from which, with the next, `vertex_input_` was resolved
    AttributeUse attribute_use_;
    ResolvedVertexInput vertex_input_;
    uint8_t colors_written_ = 0;

    PipelineKey key_;
    const FixedState* fixed_state_ = nullptr; // null when `key_` has changed
    tsl::robin_map<PipelineKey, const FixedState*, BytewiseHash> known_states_; // saves the factory's lock
    std::array<const FixedState*, 2> recent_states_ = {};

    // Memory that small orphaned buffers share.
    Ref<Storage> orphan_storage_;
    size_t orphan_storage_used_ = 0;
    // Buffers behind stream(); the last has room. The others wait for the draw that they were filled for.
    std::vector<Ref<Buffer>> streams_;
    size_t stream_used_ = 0;
    size_t streamed_bytes_ = 0; // since the last flush
    Ref<Storage> downloaded_;
    Ref<Storage> read_back_;
};

} // namespace tepui::zink

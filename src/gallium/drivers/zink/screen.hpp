// Zink's screen.
#pragma once

#include "gallium/auxiliary/blit_programs.hpp"
#include "gallium/drivers/zink/pipeline.hpp"
#include "gallium/drivers/zink/texture.hpp"

namespace tepui::zink {

class Screen final : public pipe::Screen {
public:
    explicit Screen(Ref<Gpu> gpu);
    ~Screen() override;

    pipe::FormatSupport format_support(pipe::Format format) const override { return gpu->support(format); }
    std::unique_ptr<pipe::Context> create_context() override;
    Ref<pipe::Buffer> create_buffer(size_t size, pipe::BufferAccess access) override;
    Ref<pipe::Texture> create_texture(const pipe::TextureDescription& description) override;
    Ref<pipe::Sampler> create_sampler(const pipe::SamplerDescription& description) override;
    Ref<pipe::Program> create_program(const pipe::ProgramSource& source) override;
    Ref<pipe::Program> load_program(BlobReader& blob) override;
    Ref<pipe::Swapchain> create_swapchain(const pipe::NativeWindow& window, pipe::Format format,
                                          bool opaque) override;

    std::span<const uint64_t> modifiers(pipe::Format format) const override;
    Ref<pipe::Texture> create_shared_texture(const pipe::TextureDescription& description,
                                             uint64_t modifier) override;
    Ref<pipe::Texture> import_texture(const pipe::TextureDescription& description, int fd,
                                      const pipe::PlaneLayout& layout) override;
    std::optional<pipe::DmaBuf> export_texture(const pipe::Surface& surface, pipe::Context* user) override;
    Ref<pipe::Fence> import_sync_file(int fd) override;

    const Ref<Gpu> gpu;
    const Ref<PipelineFactory> pipelines;
    aux::BlitPrograms blit_programs;

private:
    using SamplerKey = std::array<uint32_t, sizeof(pipe::SamplerDescription) / sizeof(uint32_t)>;

    tsl::robin_map<pipe::Format, std::vector<uint64_t>> modifiers_;
    // Equal samplers are shared, since a device may allow as few as 4,000.
    std::mutex samplers_mutex_;
    tsl::robin_map<SamplerKey, Ref<Sampler>, BytewiseHash> samplers_;
    size_t samplers_before_sweep_ = 0;
};

} // namespace tepui::zink

// An opened GPU. Its functions are spread over screen.cpp and sharing.cpp.
#pragma once

#include "gallium/auxiliary/blit_programs.hpp"
#include "gallium/drivers/radeon/copy_programs.hpp"
#include "gallium/drivers/radeon/sampler.hpp"

namespace tepui::radeon {

class Texture;

class Screen final : public pipe::Screen {
public:
    explicit Screen(const Ref<Connection>& connection);
    ~Screen() override;

    pipe::FormatSupport format_support(pipe::Format format) const override;
    std::unique_ptr<pipe::Context> create_context() override;
    Ref<pipe::Buffer> create_buffer(size_t size, pipe::BufferAccess access) override;
    Ref<pipe::Texture> create_texture(const pipe::TextureDescription& description) override;
    Ref<pipe::Sampler> create_sampler(const pipe::SamplerDescription& description) override;
    Ref<pipe::Program> create_program(const pipe::ProgramSource& source) override;
    Ref<pipe::Program> load_program(BlobReader& blob) override;

    std::span<const uint64_t> modifiers(pipe::Format format) const override;
    Ref<pipe::Texture> create_shared_texture(const pipe::TextureDescription& description,
                                             uint64_t modifier) override;
    Ref<pipe::Texture> import_texture(const pipe::TextureDescription& description, int fd,
                                      const pipe::PlaneLayout& layout) override;
    Ref<pipe::Fence> import_sync_file(int fd) override;
    std::optional<pipe::DmaBuf> export_texture(const pipe::Surface& surface, pipe::Context* user) override;

    const Chip& chip;
    const Ref<Queue> queue;
    const Ref<BorderColors> border_colors;
    const std::vector<uint32_t> preamble;
    aux::BlitPrograms blit_programs;
    CopyPrograms copy_programs;

private:
    static std::array<uint64_t, 3> modifiers_of(const Chip& chip);
    void move_to_own_block(Texture& texture);

    const std::array<uint64_t, 3> modifiers_;
};

} // namespace tepui::radeon

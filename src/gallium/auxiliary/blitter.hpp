// Blits, masked clears and mipmaps, as draws. The blitter has a state block of its own, so it has nothing
// to save or restore.
#pragma once

#include "gallium/auxiliary/blit_programs.hpp"

namespace tepui::aux {

struct PlainCopy {
    pipe::TextureRegion dst;
    pipe::TextureRegion src;
};

// The regions of a blit that neither scales, mirrors, converts nor reads outside its source.
// Its sample counts may still differ.
std::optional<PlainCopy> as_plain_copy(const pipe::Blit& blit);

class Blitter {
public:
    Blitter(BlitPrograms& programs, pipe::Context& context);

    void blit(const pipe::Blit& blit);
    // Obeys the write masks.
    void clear(const pipe::Framebuffer& framebuffer, const pipe::Clear& clear,
               pipe::AttachmentMask attachments);
    void generate_mipmaps(pipe::Texture& texture, unsigned base, unsigned last);

private:
    void aim(const pipe::Framebuffer& framebuffer, const pipe::Rect& area);
    BlitKey read_from(const pipe::Blit& blit, pipe::Aspect aspect, float slice);
    void blit_slice(const pipe::Blit& blit, float slice);
    void copy_stencil(BlitKey key);
    void replace_depth();
    void replace_stencil(uint8_t value, uint8_t write_mask);
    void draw(const BlitKey& key);

    BlitPrograms& programs_;
    pipe::Context& context_;
    std::array<Ref<pipe::Sampler>, 2> samplers_; // by filter
    pipe::VertexInput no_vertices_;
    BlitConstants constants_ = {};
    pipe::State state_;
};

} // namespace tepui::aux

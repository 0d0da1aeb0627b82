// The objects that several contexts may share.
//
// Pipe state holds raw pointers into these objects. Whoever replaces or frees something that derived state
// may point to, other than by changing a binding of its own context, calls changed(). Every context of
// the group then derives that kind of state again before its next draw.
#pragma once

#include "gl/device.hpp"
#include "gl/object.hpp"

namespace tepui::gl {

class Buffer;
class DisplayList;
class Renderbuffer;
class Sampler;
class ShaderObject; // a shader or a program, which share their names
class Sync;
class Texture;

enum class Shared : uint8_t {
    buffers,  // a buffer's storage
    textures, // a texture's or renderbuffer's storage, or anything that its views depend on
    samplers, // the sampling state of a texture or a sampler
    programs, // a program's executable
};
inline constexpr unsigned shared_kind_count = 4;

class ShareGroup : public RefCounted {
public:
    explicit ShareGroup(Ref<Device> owner) : device(std::move(owner)) {}

    void changed(Shared kind) {
        epochs_[static_cast<unsigned>(kind)].fetch_add(1, std::memory_order_relaxed);
        total_.fetch_add(1, std::memory_order_release);
    }
    uint64_t epoch() const { return total_.load(std::memory_order_acquire); }
    uint64_t epoch(Shared kind) const {
        return epochs_[static_cast<unsigned>(kind)].load(std::memory_order_relaxed);
    }

    const Ref<Device> device;
    std::atomic<uint32_t> mapped_buffers = 0;
    std::mutex mutex; // for changes that span objects; the name tables lock themselves

private:
    std::atomic<uint64_t> total_ = 0;
    std::array<std::atomic<uint64_t>, shared_kind_count> epochs_ = {};

public:
    NameTable<Buffer> buffers;
    NameTable<Texture> textures;
    NameTable<Sampler> samplers;
    NameTable<Renderbuffer> renderbuffers;
    NameTable<ShaderObject> programs;
    NameTable<Sync> syncs;
    NameTable<DisplayList> lists;
};

} // namespace tepui::gl

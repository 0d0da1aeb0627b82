// Vulkan's header, the commands that are called without the loader's trampoline, and error handling.
#pragma once

#include <vulkan/vulkan_core.h>

#include <new>
#include <vector>

namespace tepui::zink {

// Those of the draw path, and those of extensions, which the loader doesn't export.
// clang-format off
#define TEPUI_ZINK_COMMANDS(X) \
    X(CmdBeginTransformFeedbackEXT) X(CmdBindDescriptorSets) X(CmdBindIndexBuffer) X(CmdBindPipeline) \
    X(CmdBindTransformFeedbackBuffersEXT) X(CmdBindVertexBuffers2) X(CmdDraw) X(CmdDrawIndexed) \
    X(CmdEndTransformFeedbackEXT) X(CmdPushConstants) X(CmdPushDescriptorSetWithTemplateKHR) \
    X(CmdSetColorBlendEnableEXT) X(CmdSetColorBlendEquationEXT) X(CmdSetColorWriteMaskEXT) \
    X(CmdSetVertexInputEXT) X(GetMemoryFdKHR) X(GetMemoryFdPropertiesKHR) X(GetSemaphoreFdKHR) \
    X(ImportSemaphoreFdKHR) X(CmdDrawMultiEXT) X(CmdDrawIndirect) X(CmdSetLineStippleEXT) \
    X(CmdDrawMultiIndexedEXT)
// clang-format on

struct Commands {
#define TEPUI_ZINK_DECLARE(name) PFN_vk##name name = nullptr;
    TEPUI_ZINK_COMMANDS(TEPUI_ZINK_DECLARE)
#undef TEPUI_ZINK_DECLARE
};

// For calls that create or allocate: every way in which they can fail means too little of something.
inline void check(VkResult result) {
    if (result < 0)
        throw std::bad_alloc();
}

// Puts `next` at the front of the chain that hangs from `head`.
template <class Head, class Next>
void chain(Head& head, Next& next) {
    next.pNext = const_cast<void*>(head.pNext);
    head.pNext = &next;
}

// The whole list from one of Vulkan's count-then-fill functions; empty if it fails. It guesses instead of
// counting, since for extensions each call makes the loader read every driver's and layer's files.
template <class Item, uint32_t guess = 16, class Function, class... Args>
std::vector<Item> enumerate(Function function, Args... arguments) {
    std::vector<Item> items;
    VkResult result = VK_INCOMPLETE;
    for (uint32_t room = guess; result == VK_INCOMPLETE; room *= 2) {
        uint32_t count = room;
        items.resize(room);
        result = function(arguments..., &count, items.data());
        items.resize(result < 0 ? 0 : count);
    }
    return items;
}

// Owns a handle that `destroy(device, handle, nullptr)` ends.
template <class Handle, auto destroy>
class Owned {
public:
    Owned() = default;
    Owned(VkDevice device, Handle handle) : device_(device), handle_(handle) {}
    template <class Create, class Info>
    Owned(VkDevice device, Create create, const Info& info) : device_(device) {
        check(create(device, &info, nullptr, &handle_));
    }
    Owned(Owned&& other) noexcept { *this = std::move(other); }
    Owned& operator=(Owned&& other) noexcept {
        std::swap(device_, other.device_);
        std::swap(handle_, other.handle_);
        return *this;
    }
    ~Owned() {
        if (handle_)
            destroy(device_, handle_, nullptr);
    }

    operator Handle() const { return handle_; }
    const Handle* address() const { return &handle_; }

private:
    VkDevice device_ = VK_NULL_HANDLE;
    Handle handle_ = VK_NULL_HANDLE;
};

using OwnedSemaphore = Owned<VkSemaphore, vkDestroySemaphore>;

} // namespace tepui::zink

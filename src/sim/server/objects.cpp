#include "sim/server/objects.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace tepui::sim {

Fence Fence::pending() {
    Fence fence;
    fence.points_.push_back(std::make_shared<Point>());
    return fence;
}

void Fence::signal(int error) {
    *points_.front() = {true, error};
}

bool Fence::has_signalled() const {
    return std::ranges::all_of(points_, [](const auto& point) { return point->signalled; });
}

int Fence::error() const {
    const auto failed = std::ranges::find_if(points_, [](const auto& point) { return point->error != 0; });
    return failed == points_.end() ? 0 : (*failed)->error;
}

void Fence::merge(const Fence& other) {
    std::erase_if(points_, [](const auto& point) { return point->signalled; });
    for (const auto& point : other.points_) {
        if (!point->signalled && std::ranges::find(points_, point) == points_.end())
            points_.push_back(point);
    }
}

Fence Fence::without(const Fence& other) const {
    Fence rest = *this;
    std::erase_if(rest.points_,
                  [&](const auto& point) { return std::ranges::count(other.points_, point) != 0; });
    return rest;
}

void SyncObject::set(uint64_t point, Fence fence) {
    if (point == 0)
        fences_.clear();
    if (!fences_.empty() && !fences_.rbegin()->second.has_signalled())
        fence.merge(fences_.rbegin()->second);
    fences_[std::max(point, last_point(false))] = std::move(fence);
    while (fences_.size() > 1 && std::next(fences_.begin())->second.has_signalled())
        fences_.erase(fences_.begin());
}

const Fence* SyncObject::find(uint64_t point) const {
    const auto found = fences_.lower_bound(point == 0 ? last_point(false) : point);
    return found == fences_.end() ? nullptr : &found->second;
}

uint64_t SyncObject::last_point(bool signalled) const {
    uint64_t last = 0;
    for (const auto& [point, fence] : fences_) {
        if (!signalled || fence.has_signalled())
            last = point;
    }
    return last;
}

Buffer::Buffer(uint64_t size)
    : file_(memfd_create("tepui-buffer", MFD_CLOEXEC | MFD_ALLOW_SEALING)), size_(size) {
    // Sealed, because a client that truncated it would crash the server.
    require(file_ && ftruncate(file_.get(), static_cast<off_t>(size)) == 0 &&
                fcntl(file_.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0,
            ENOMEM);
    data_ = static_cast<uint8_t*>(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0));
    require(data_ != MAP_FAILED, ENOMEM);
}

Buffer::~Buffer() {
    munmap(data_, size_);
}

void Buffer::poison() {
    constexpr uint64_t most = 4 << 20; // pages cost time, and large buffers are often left unused
    static const std::vector<uint32_t> pattern(16384, 0xffc0dead); // a NaN, and no valid address or packet
    const uint64_t end = std::min(size_, most);
    for (uint64_t offset = 0; offset < end; offset += pattern.size() * 4) {
        require(pwrite(file_.get(), pattern.data(), std::min(pattern.size() * 4, end - offset),
                       static_cast<off_t>(offset)) > 0,
                ENOMEM);
    }
}

} // namespace tepui::sim

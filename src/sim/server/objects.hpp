// What a DRM device shares among its clients: fences, sync objects and buffers.
#pragma once

#include "sim/server/call.hpp"

#include <map>
#include <memory>

namespace tepui::sim {

// The end of some jobs. A fence of no jobs has signalled.
class Fence {
public:
    static Fence pending();

    void signal(int error);
    bool has_signalled() const;
    int error() const;
    // Makes this fence wait for `other` too.
    void merge(const Fence& other);
    Fence without(const Fence& other) const;

private:
    struct Point {
        bool signalled = false;
        int error = 0;
    };
    std::vector<std::shared_ptr<Point>> points_;
};

class SyncObject {
public:
    // Point 0 is the binary use: it replaces the timeline when set, and stands for its last point.
    void set(uint64_t point, Fence fence);
    void reset() { fences_.clear(); }
    // Null until the point is submitted.
    const Fence* find(uint64_t point) const;
    uint64_t last_point(bool signalled) const;

private:
    std::map<uint64_t, Fence> fences_;
};

class Buffer {
public:
    explicit Buffer(uint64_t size);
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    virtual ~Buffer();

    uint64_t size() const { return size_; }
    uint8_t* data() const { return data_; }
    int descriptor() const { return file_.get(); }
    // Fills it with what no program would mistake for its own data.
    void poison();

    bool exportable = true, mappable = true;
    // For implicit synchronisation: the jobs that use it, and those of them that write.
    Fence users, writers;

private:
    UniqueFd file_;
    uint64_t size_;
    uint8_t* data_;
};

// Small numbers that name an open file's objects. A freed number is the first to be used again.
template <class T>
class Handles {
public:
    uint32_t add(std::shared_ptr<T> object) {
        while (first_free_ < objects_.size() && objects_[first_free_])
            ++first_free_;
        objects_.resize(std::max(objects_.size(), first_free_ + 1));
        objects_[first_free_] = std::move(object);
        return first_free_;
    }
    std::shared_ptr<T> get(uint64_t handle, int error) const {
        require(handle < objects_.size() && objects_[handle], error);
        return objects_[handle];
    }
    void remove(uint32_t handle) {
        get(handle, EINVAL);
        objects_[handle].reset();
        first_free_ = std::min<size_t>(first_free_, handle);
    }
    uint32_t find_or_add(const std::shared_ptr<T>& object) {
        for (uint32_t handle = 1; handle < objects_.size(); ++handle) {
            if (objects_[handle] == object)
                return handle;
        }
        return add(object);
    }

private:
    std::vector<std::shared_ptr<T>> objects_;
    size_t first_free_ = 1;
};

} // namespace tepui::sim

// GL objects and the tables that map their names to them.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <mutex>
#include <string>

#include "gl/types.hpp"
#include "util/ref.hpp"

namespace tepui::gl {

// The name table and each binding own a reference, so an object outlives its name while it is bound.
class Object : public RefCounted {
public:
    explicit Object(GLuint name) : name(name) {}

    // Whether `name` still means this object. If so, a bind to that name needs no look-up.
    bool answers_to(GLuint wanted) const {
        return name == wanted && !deleted.load(std::memory_order_relaxed);
    }

    const GLuint name;
    std::atomic<bool> deleted = false; // set when the name is removed from its table
    std::string label;
};

// A radix tree of names. Nodes are only ever added, so look-ups take no lock.
class UntypedNameTable {
public:
    UntypedNameTable() = default;
    UntypedNameTable(const UntypedNameTable&) = delete;
    UntypedNameTable& operator=(const UntypedNameTable&) = delete;
    ~UntypedNameTable();

    // Reserves an unused name.
    GLuint generate();
    // Reserves a run of names above all that have been used. Zero if there is no room.
    GLuint generate_range(GLuint count);
    // No higher name has been used.
    GLuint highest() const { return highest_; }
    // All of a glGen* function.
    void generate(Context& ctx, GLsizei count, GLuint* names);
    // Whether the name is reserved or has an object.
    bool is_in_use(GLuint name) const { return load(name) != unused; }
    // Releases every object and name.
    void clear();
    // The core profile binds only names that were generated. Raises the error for another.
    bool check_bindable(Context& ctx, GLuint name) const;

protected:
    Object* find(GLuint name) const {
        const uintptr_t entry = load(name);
        return entry == reserved ? nullptr : std::bit_cast<Object*>(entry);
    }
    Object* insert(const Ref<Object>& object);
    Ref<Object> remove(GLuint name);
    static bool check_count(Context& ctx, GLsizei count);

private:
    static constexpr uintptr_t unused = 0;
    static constexpr uintptr_t reserved = 1;
    static constexpr unsigned digit_bits = 8;
    static constexpr unsigned fan_out = 1U << digit_bits;
    using Slot = std::atomic<uintptr_t>;
    using Node = std::array<Slot, fan_out>;

    uintptr_t load(GLuint name) const {
        if (name >= fan_out * fan_out) [[unlikely]]
            return load_large(name);
        const auto* leaf = std::bit_cast<const Node*>(small_[name / fan_out].load(std::memory_order_acquire));
        return leaf ? (*leaf)[name % fan_out].load(std::memory_order_acquire) : unused;
    }
    uintptr_t load_large(GLuint name) const;
    Slot& slot(GLuint name);
    static void clear(Node& node, unsigned depth);

    Node small_{};          // the root of names below 2^16: two levels
    Slot large_ = unused;   // the root of the others: four levels
    GLuint first_free_ = 1; // no lower name is unused
    std::atomic<GLuint> highest_ = 0;
    std::mutex mutex_;
};

template <class T>
class NameTable : public UntypedNameTable {
public:
    // Null for zero, for an unused name and for one that is only reserved.
    T* find(GLuint name) const { return static_cast<T*>(UntypedNameTable::find(name)); }

    // Files the object under its name. Returns it, or the one that another thread has just filed there.
    T* insert(const Ref<T>& object) { return static_cast<T*>(UntypedNameTable::insert(object)); }

    // The object of that name; the first call makes it, as T(name, arguments...).
    template <class... Args>
    T* find_or_create(GLuint name, Args&&... arguments) {
        T* object = find(name);
        return object ? object : insert(make_ref<T>(name, std::forward<Args>(arguments)...));
    }

    // Frees the name and returns its object, if it had one.
    Ref<T> remove(GLuint name) { return static_cast<T*>(UntypedNameTable::remove(name).get()); }

    // All of a glDelete* function. `unbind(T&)` is called for each object.
    template <class Unbind>
    void remove(Context& ctx, GLsizei count, const GLuint* names, Unbind unbind) {
        if (!check_count(ctx, count))
            return;
        for (GLsizei i = 0; i < count; ++i) {
            if (const Ref<T> object = remove(names[i]))
                unbind(*object);
        }
    }
};

} // namespace tepui::gl

// The name table's writers, which all hold its mutex.
#include "gl/object.hpp"

#include <algorithm>

#include "gl/context.hpp"

namespace tepui::gl {

UntypedNameTable::~UntypedNameTable() {
    clear();
}

void UntypedNameTable::clear(Node& node, unsigned depth) {
    for (Slot& slot : node) {
        const uintptr_t entry = slot.exchange(unused);
        if (entry == unused || entry == reserved)
            continue;
        if (depth == 0) {
            std::bit_cast<Object*>(entry)->release();
        } else {
            clear(*std::bit_cast<Node*>(entry), depth - 1);
            delete std::bit_cast<Node*>(entry);
        }
    }
}

void UntypedNameTable::clear() {
    clear(small_, 1);
    if (auto* root = std::bit_cast<Node*>(large_.exchange(unused))) {
        clear(*root, 3);
        delete root;
    }
    first_free_ = 1;
}

uintptr_t UntypedNameTable::load_large(GLuint name) const {
    uintptr_t entry = large_.load(std::memory_order_acquire);
    for (int shift = 32 - digit_bits; shift >= 0 && entry != unused; shift -= digit_bits)
        entry =
            (*std::bit_cast<const Node*>(entry))[(name >> shift) % fan_out].load(std::memory_order_acquire);
    return entry;
}

UntypedNameTable::Slot& UntypedNameTable::slot(GLuint name) {
    highest_ = std::max<GLuint>(highest_, name);
    const bool is_small = name < fan_out * fan_out;
    Slot* slot = is_small ? &small_[name / fan_out] : &large_;
    for (int shift = is_small ? 0 : 32 - digit_bits; shift >= 0; shift -= digit_bits) {
        if (slot->load(std::memory_order_relaxed) == unused)
            slot->store(std::bit_cast<uintptr_t>(new Node{}), std::memory_order_release);
        slot = &(*std::bit_cast<Node*>(slot->load(std::memory_order_relaxed)))[(name >> shift) % fan_out];
    }
    return *slot;
}

GLuint UntypedNameTable::generate() {
    const std::scoped_lock lock(mutex_);
    while (is_in_use(first_free_))
        ++first_free_;
    slot(first_free_).store(reserved, std::memory_order_relaxed);
    return first_free_++;
}

void UntypedNameTable::generate(Context& ctx, GLsizei count, GLuint* names) {
    if (check_count(ctx, count))
        std::generate_n(names, count, [this] { return generate(); });
}

GLuint UntypedNameTable::generate_range(GLuint count) {
    const std::scoped_lock lock(mutex_);
    if (count > UINT32_MAX - highest_)
        return 0;
    const GLuint first = highest_ + 1;
    for (GLuint i = 0; i < count; ++i)
        slot(first + i).store(reserved, std::memory_order_relaxed);
    return first;
}

bool UntypedNameTable::check_bindable(Context& ctx, GLuint name) const {
    return ctx.api != Api::core || name == 0 || is_in_use(name) ||
           ctx.fail(GL_INVALID_OPERATION, "the name was not generated, or has been deleted");
}

bool UntypedNameTable::check_count(Context& ctx, GLsizei count) {
    return count >= 0 || ctx.fail(GL_INVALID_VALUE, "the number of names is negative");
}

Object* UntypedNameTable::insert(const Ref<Object>& object) {
    const std::scoped_lock lock(mutex_);
    if (Object* existing = find(object->name))
        return existing;
    Slot& place = slot(object->name);
    object->retain();
    place.store(std::bit_cast<uintptr_t>(object.get()), std::memory_order_release);
    return object.get();
}

Ref<Object> UntypedNameTable::remove(GLuint name) {
    const std::scoped_lock lock(mutex_);
    if (!is_in_use(name))
        return nullptr;
    Ref<Object> object = find(name);
    slot(name).store(unused, std::memory_order_relaxed);
    first_free_ = std::min(first_free_, name);
    if (object) {
        object->deleted.store(true, std::memory_order_relaxed);
        object->release();
    }
    return object;
}

} // namespace tepui::gl

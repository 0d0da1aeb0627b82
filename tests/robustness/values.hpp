#pragma once
// Arguments for random GL calls. They are often invalid, but never point to less memory than the call may
// use.

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <random>
#include <span>
#include <vector>

namespace tepui::test {

class Values {
public:
    explicit Values(unsigned seed) : random_(seed) {}

    unsigned below(size_t count) { return random_() % count; }
    bool one_in(unsigned count) { return below(count) == 0; }
    template <class List>
    auto pick(const List& list) {
        return std::data(list)[below(std::size(list))];
    }
    template <class T>
    T pick(std::initializer_list<T> list) {
        return list.begin()[below(list.size())];
    }

    GLint small() {
        return one_in(40) ? -1 : static_cast<GLint>(one_in(3) ? 1U << below(5) : below(1 + below(12)));
    }
    GLint extreme() { return one_in(30) ? pick({INT32_MAX, INT32_MIN, INT32_MAX - 3}) : small(); }
    GLfloat real() {
        return one_in(20) ? pick({NAN, INFINITY, -1e30F, 1e-30F, 1e6F})
                          : static_cast<float>(below(17)) / 4 - 1;
    }
    GLenum token(std::span<const GLenum> group) { return one_in(40) ? random_() >> below(32) : pick(group); }
    GLbitfield bits(std::span<const GLenum> group) {
        const GLbitfield first = token(group);
        return first | (one_in(2) ? pick(group) : 0);
    }

    const GLint* setting(std::span<const GLenum> tokens) {
        constexpr GLenum common[] = {GL_LINEAR,  GL_NEAREST,    GL_CLAMP, GL_CLAMP_TO_BORDER,
                                     GL_COMBINE, GL_SPHERE_MAP, GL_RED,   GL_COMPARE_REF_TO_TEXTURE};
        setting_.fill(one_in(2) ? extreme() : static_cast<GLint>(one_in(2) ? pick(common) : pick(tokens)));
        return setting_.data();
    }

    template <class T>
    const T* input() {
        for (size_t i = 0; i < 64; ++i) {
            const T value = std::is_floating_point_v<T> ? static_cast<T>(real()) : static_cast<T>(small());
            std::memcpy(input_.data() + i * sizeof value, &value, sizeof value);
        }
        return reinterpret_cast<const T*>(input_.data());
    }

    void* output() { return output_.data(); }
    const void* zeros() const { return zeros_.data(); }
    // Null without a buffer, since the program's own arrays would have to fit any index.
    const void* offset(GLenum binding) { return is_bound(binding) ? small_offset() : nullptr; }
    const void* pixels(GLenum binding) {
        return is_bound(binding)                         ? small_offset()
               : binding == GL_PIXEL_PACK_BUFFER_BINDING ? output()
                                                         : input<GLubyte>();
    }

    const GLchar* name() {
        static constexpr char names[][32] = {"position",    "tint",  "image",   "Block",
                                             "gl_Position", "color", "tint[0]", ""};
        return names[below(std::size(names))];
    }

    const GLchar* const* texts() {
        for (const GLchar*& text : texts_)
            text = one_in(2) ? name() : "void main() { }\n";
        return texts_.data();
    }

    GLsync sync = nullptr;

private:
    static bool is_bound(GLenum binding) {
        GLint buffer = 0;
        glGetIntegerv(binding, &buffer);
        return buffer != 0;
    }

    const void* small_offset() {
        return std::bit_cast<const void*>(uintptr_t{below(one_in(8) ? 100 : 3)} * (one_in(8) ? 1 : 4));
    }

    std::mt19937 random_;
    std::array<GLint, 16> setting_ = {};
    std::array<const GLchar*, 32> texts_ = {};
    std::array<uintptr_t, 32> zeros_ = {};
    std::vector<std::byte> input_ = std::vector<std::byte>(4 << 20), output_ = input_;
};

} // namespace tepui::test

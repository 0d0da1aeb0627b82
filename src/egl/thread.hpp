// What EGL keeps for each thread, and how a call fails.
#pragma once

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <vector>

namespace tepui::egl {

class Context;

// Has no destructor, so that none of our code runs as a thread exits.
struct Thread {
    EGLint error = EGL_SUCCESS;
    bool is_in_driver = false;  // see DriverCall
    Context* context = nullptr; // holds a reference
    // For debug messages.
    const char* command = nullptr;
    EGLLabelKHR label = nullptr;
    EGLLabelKHR object_label = nullptr;
};

extern constinit thread_local Thread this_thread;

// Converts to EGL_FALSE or a null handle.
struct Failure {
    template <class T>
    operator T() const {
        return T{};
    }
};

// Sets the thread's error and tells the debug callback. The callback may call EGL, so hold no lock.
Failure fail(EGLint error, const char* why);

struct Attribute {
    EGLAttrib name;
    EGLAttrib value;
};

// EGLAttrib on a 64-bit CPU. On others that is EGLint, for which a template can't be instantiated twice.
using Wide = long;

// The pairs of a list of EGLint or EGLAttrib, which may be null.
template <class Word>
std::vector<Attribute> attributes_of(const Word* list) {
    std::vector<Attribute> pairs;
    for (; list && list[0] != EGL_NONE; list += 2)
        pairs.push_back({list[0], list[1]});
    return pairs;
}

// The value of a query, or EGL_BAD_PARAMETER if there is nowhere to put it.
template <class Word>
EGLBoolean answer(Word* destination, EGLAttrib value) {
    if (!destination)
        return fail(EGL_BAD_PARAMETER, "the pointer to the result is null");
    *destination = static_cast<Word>(value);
    return EGL_TRUE;
}

} // namespace tepui::egl

// Runs programs on whichever driver Tepui picks, through EGL and OpenGL ES 3.1 alone.
#pragma once

#include "generator.hpp"

namespace tepui::oracle {

// Holds a context current on this thread. Failures are thrown as std::runtime_error.
class Driver {
public:
    Driver();
    Driver(const Driver&) = delete;
    Driver& operator=(const Driver&) = delete;
    ~Driver();

    static std::string renderer();
    // Returns the storage buffer.
    static Words run(const Program& program);

private:
    void* display_;
    void* context_;
};

} // namespace tepui::oracle

// TEPUI_DEBUG: a comma-separated list of switches. Each is defined beside the code that obeys it:
//
//     const DebugSwitch dump_spirv("spirv", "Print each shader's SPIR-V");
//     if (dump_spirv) debug_print(...);
#pragma once

#include <string_view>

namespace tepui {

class DebugSwitch {
public:
    // For objects of static lifetime only: each one links itself into the list that `help` prints.
    DebugSwitch(const char* name, const char* help) noexcept;
    DebugSwitch(const DebugSwitch&) = delete;
    DebugSwitch& operator=(const DebugSwitch&) = delete;

    explicit operator bool() const { return on_; }

    // Obeys TEPUI_DEBUG=help. Called once at start-up.
    static void list_if_asked();

private:
    const char* name_;
    const char* help_;
    const DebugSwitch* next_;
    bool on_;
};

// Writes `text` and a newline to standard error, in one piece.
void debug_print(std::string_view text);

// The value of an environment variable; empty when it is unset or the process runs with raised privileges.
std::string_view setting(const char* name);

} // namespace tepui

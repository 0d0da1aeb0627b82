// A job's view of memory, and of the descriptors in it. Every access is checked.
#pragma once

#include "panfrost/sim/usage.hpp"
#include "sim/fault.hpp"
#include "sim/mapping.hpp"
#include "util/debug.hpp"

#include <bit>
#include <cstring>
#include <vector>

namespace tepui::mali::sim {

using namespace tepui::sim;
using desc::JobStatus;

extern const DebugSwitch print_jobs;

// A fault, with what the job manager writes into the job's header.
struct JobFault : Fault {
    JobFault(JobStatus::Value code, std::string what, uint64_t where = 0)
        : Fault(std::move(what)), status(code), address(where) {}

    JobStatus::Value status;
    uint64_t address;
};

[[noreturn]] void throw_job_fault(JobStatus::Value status, fmt::string_view pattern,
                                  fmt::format_args arguments);

template <class... Args>
[[noreturn, gnu::cold]] void refuse(JobStatus::Value status, fmt::format_string<Args...> pattern,
                                    Args... arguments) {
    throw_job_fault(status, pattern, fmt::make_format_args(arguments...));
}

template <class... Args>
[[noreturn, gnu::cold]] void bad_data(fmt::format_string<Args...> pattern, Args... arguments) {
    throw_job_fault(JobStatus::bad_data, pattern, fmt::make_format_args(arguments...));
}

enum class Access : uint8_t { read, write, execute };

class Memory {
public:
    // The mappings are in the order of their addresses.
    Memory(std::vector<Mapping> mappings, Usage& usage) : mappings_(std::move(mappings)), usage_(usage) {}

    // `user` names what wants the bytes.
    uint8_t* at(uint64_t address, uint64_t size, Access access, const char* user) {
        if (!recent_.holds(address, size) || access == Access::execute) [[unlikely]]
            find(address, size, access, user);
        return recent_.data + (address - recent_.address);
    }
    template <class T>
    T load(uint64_t address, const char* user) {
        T value;
        std::memcpy(&value, at(address, sizeof value, Access::read, user), sizeof value);
        return value;
    }
    template <class T>
    void store(uint64_t address, const T& value, const char* user) {
        std::memcpy(at(address, sizeof value, Access::write, user), &value, sizeof value);
    }

    template <class Descriptor>
    Descriptor read(uint64_t address) {
        const auto descriptor = load<Descriptor>(address, Descriptor::description.name);
        inspect(Descriptor::description, &descriptor, address);
        return descriptor;
    }
    // One that is a field of another.
    template <class Descriptor, class Bits>
    Descriptor unpack(Bits bits) {
        const auto descriptor = std::bit_cast<Descriptor>(bits);
        inspect(Descriptor::description, &descriptor, 0);
        return descriptor;
    }

private:
    void find(uint64_t address, uint64_t size, Access access, const char* user);
    void inspect(const Layout& layout, const void* descriptor, uint64_t address);

    std::vector<Mapping> mappings_;
    Mapping recent_;
    Usage& usage_;
};

} // namespace tepui::mali::sim

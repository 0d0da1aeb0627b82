// What the preloaded library and the server say to each other.
//
// The node is a socket in a folder that also holds the device's sysfs entries. Opening it makes a connection
// that stands for the open file, and carries nothing more. Calls travel on a connection of the calling
// thread, so that one thread's wait blocks no other. The server follows pointers in the caller's memory
// itself.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tepui::sim {

inline constexpr char root_variable[] = "TEPUI_SIM_ROOT";
inline constexpr char node_path[] = "/dev/dri/renderD128";
inline constexpr char sysfs_path[] = "/sys/dev/char/226:128";
inline constexpr unsigned node_major = 226, node_minor = 128;

// A device and an inode number, which identify an open file in every process that has it.
using Inode = std::array<uint64_t, 2>;

struct Message {
    enum class Kind : uint32_t { open, ioctl, mmap };

    Kind kind;
    uint32_t request; // of an ioctl
    Inode file;
    // In the reply: an errno value, and where in the argument to put the descriptor that comes with it.
    int32_t error;
    uint32_t descriptor_offset;
    alignas(8) unsigned char argument[512];
};
inline constexpr size_t message_header_size = offsetof(Message, argument);

struct MapArgument {
    uint64_t offset, size;
    int32_t descriptor;
};

} // namespace tepui::sim

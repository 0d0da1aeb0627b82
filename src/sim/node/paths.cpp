// Makes /dev/dri and the node's sysfs folder those of the server, and the node look like a character device.
#include "sim/node/client.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace tepui::sim {
namespace {

bool is_within(const char* path, const char* folder) {
    const size_t length = std::strlen(folder);
    return std::strncmp(path, folder, length) == 0 && (path[length] == '\0' || path[length] == '/');
}

// A path as the C library should get it.
class Redirected {
public:
    explicit Redirected(const char* path) : path_(path) {
        // Declarations promise that `path` isn't null, and the compiler would drop a plain test.
        if (const char* volatile given = path; !given)
            return;
        if ((is_within(path, "/dev/dri") || is_within(path, sysfs_path)) && root_folder()) {
            std::snprintf(buffer_, sizeof buffer_, "%s%s", root_folder(), path);
            path_ = buffer_;
            is_node = std::strcmp(path, node_path) == 0;
        }
    }
    operator const char*() const { return path_; }

    bool is_node = false;

private:
    const char* path_;
    char buffer_[512];
};

int open_path(int folder, const char* path, int flags, va_list list) {
    const bool has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = has_mode ? va_arg(list, mode_t) : 0;
    const Redirected target(path);
    return target.is_node ? open_node(flags) : TEPUI_NEXT(openat64)(folder, target, flags, mode);
}

template <class Status>
void disguise(Status* status) {
    status->st_mode = S_IFCHR | 0666;
    status->st_rdev = makedev(node_major, node_minor);
}

template <class Status>
int stat_path(int (*next)(const char*, Status*), const char* path, Status* status) {
    const Redirected target(path);
    const int result = next(target, status);
    if (result == 0 && target.is_node)
        disguise(status);
    return result;
}

template <class Status>
int stat_descriptor(int (*next)(int, Status*), int descriptor, Status* status) {
    const int result = next(descriptor, status);
    if (result == 0 && S_ISSOCK(status->st_mode) && is_node(descriptor))
        disguise(status);
    return result;
}

} // namespace
} // namespace tepui::sim

using namespace tepui::sim;

#define TEPUI_OPEN(folder, name, ...)                                                                        \
    TEPUI_EXPORT int name(__VA_ARGS__, int flags, ...) {                                                     \
        va_list list;                                                                                        \
        va_start(list, flags);                                                                               \
        const int descriptor = open_path(folder, path, flags, list);                                         \
        va_end(list);                                                                                        \
        return descriptor;                                                                                   \
    }
TEPUI_OPEN(AT_FDCWD, open, const char* path)
TEPUI_OPEN(AT_FDCWD, open64, const char* path)
TEPUI_OPEN(folder, openat, int folder, const char* path)
TEPUI_OPEN(folder, openat64, int folder, const char* path)

// What _FORTIFY_SOURCE turns some calls into.
TEPUI_EXPORT int __open_2(const char* path, int flags) {
    return open64(path, flags, 0);
}

TEPUI_EXPORT int __open64_2(const char* path, int flags) {
    return open64(path, flags, 0);
}

TEPUI_EXPORT char* __realpath_chk(const char* path, char* resolved, size_t size) {
    return TEPUI_NEXT(__realpath_chk)(Redirected(path), resolved, size);
}

TEPUI_EXPORT char* realpath(const char* path, char* resolved) {
    return TEPUI_NEXT(realpath)(Redirected(path), resolved);
}

TEPUI_EXPORT FILE* fopen(const char* path, const char* mode) {
    return TEPUI_NEXT(fopen)(Redirected(path), mode);
}

TEPUI_EXPORT FILE* fopen64(const char* path, const char* mode) {
    return TEPUI_NEXT(fopen64)(Redirected(path), mode);
}

TEPUI_EXPORT DIR* opendir(const char* path) {
    return TEPUI_NEXT(opendir)(Redirected(path));
}

TEPUI_EXPORT ssize_t readlink(const char* path, char* target, size_t size) {
    return TEPUI_NEXT(readlink)(Redirected(path), target, size);
}

TEPUI_EXPORT int access(const char* path, int mode) {
    return TEPUI_NEXT(access)(Redirected(path), mode);
}

TEPUI_EXPORT int stat(const char* path, struct stat* status) {
    return stat_path(TEPUI_NEXT(stat), path, status);
}

TEPUI_EXPORT int stat64(const char* path, struct stat64* status) {
    return stat_path(TEPUI_NEXT(stat64), path, status);
}

TEPUI_EXPORT int fstat(int descriptor, struct stat* status) {
    return stat_descriptor(TEPUI_NEXT(fstat), descriptor, status);
}

TEPUI_EXPORT int fstat64(int descriptor, struct stat64* status) {
    return stat_descriptor(TEPUI_NEXT(fstat64), descriptor, status);
}

// Entries are spread over shard folders, each with an equal part of the capacity. A store trims only its own
// shard, so the bound holds with no shared index to lock or to damage.
#include "util/disk_cache.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <dirent.h>
#include <fcntl.h>
#include <memory>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/build_id.hpp"
#include "util/debug.hpp"
#include "util/text.hpp"

namespace tepui {

namespace {

constexpr unsigned shard_count = 256;
// Only files that end so are ever deleted, whatever folder TEPUI_CACHE names.
constexpr std::string_view entry_suffix = ".tepui";

class OpenFile {
public:
    explicit OpenFile(int descriptor) : descriptor_(descriptor) {}
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;
    ~OpenFile() {
        if (descriptor_ >= 0)
            close(descriptor_);
    }
    int descriptor() const { return descriptor_; }

private:
    int descriptor_;
};

bool make_folders(const std::string& path) {
    const auto make = [&] { return mkdir(path.c_str(), 0700) == 0 || errno == EEXIST; };
    if (make())
        return true;
    const size_t slash = path.rfind('/');
    return errno == ENOENT && slash != std::string::npos && slash > 0 &&
           make_folders(path.substr(0, slash)) && make();
}

// Deletes the entries that were used longest ago until those left take at most `capacity` bytes of disk.
void trim_shard(const std::string& shard, uint64_t capacity) {
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(shard.c_str()), closedir);
    if (!folder)
        return;
    struct Entry {
        time_t last_use;
        uint64_t size;
        std::string name;
    };
    std::vector<Entry> entries;
    uint64_t total = 0;
    while (const dirent* file = readdir(folder.get())) {
        struct stat status {};
        if (!std::string_view(file->d_name).ends_with(entry_suffix) ||
            fstatat(dirfd(folder.get()), file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        const auto size = std::max<uint64_t>(status.st_size, status.st_blocks * 512);
        entries.push_back({std::max(status.st_atime, status.st_mtime), size, file->d_name});
        total += size;
    }
    std::ranges::sort(entries, {}, &Entry::last_use);
    for (auto oldest = entries.begin(); total > capacity; total -= oldest->size, ++oldest)
        unlinkat(dirfd(folder.get()), oldest->name.c_str(), 0);
}

// A write past the process's file size limit would raise SIGXFSZ.
bool within_file_size_limit(size_t size) {
    rlimit limit{};
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

} // namespace

const DiskCache& DiskCache::instance() {
    static const DiskCache& cache = *new DiskCache(default_folder());
    return cache;
}

std::string DiskCache::default_folder() {
    if (const std::string_view chosen = setting("TEPUI_CACHE"); !chosen.empty()) {
        if (chosen == "off")
            return {};
        if (chosen.starts_with('/'))
            return std::string(chosen);
        // The program may change its working folder later.
        const std::unique_ptr<char, void (*)(void*)> here(getcwd(nullptr, 0), std::free);
        return here ? fmt::format("{}/{}", here.get(), chosen) : std::string();
    }
    if (const std::string_view caches = setting("XDG_CACHE_HOME"); caches.starts_with('/'))
        return fmt::format("{}/tepui", caches);
    const std::string_view home = setting("HOME");
    return home.starts_with('/') ? fmt::format("{}/.cache/tepui", home) : std::string();
}

uint64_t DiskCache::shard_capacity() const {
    return capacity_ / shard_count;
}

DiskCache::Place DiskCache::place_of(Hash128 key) const {
    // Builds that share the folder must not overwrite each other's entries.
    const Hash128 name = hash_bytes_128(&key, sizeof key, build_id());
    std::string shard = fmt::format("{}/{:02x}", folder_, name.high % shard_count);
    std::string file = fmt::format("{}/{:016x}{}", shard, name.low, entry_suffix);
    return {std::move(shard), std::move(file)};
}

std::optional<Bytes> DiskCache::load(Hash128 key) const {
    if (!enabled())
        return std::nullopt;
    const OpenFile file(open(place_of(key).file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW));
    struct stat status {};
    if (file.descriptor() < 0 || fstat(file.descriptor(), &status) != 0 || !S_ISREG(status.st_mode) ||
        static_cast<uint64_t>(status.st_size) > shard_capacity())
        return std::nullopt;
    Bytes sealed(status.st_size);
    if (read(file.descriptor(), sealed.data(), sealed.size()) != status.st_size)
        return std::nullopt;
    return unseal(key, sealed);
}

void DiskCache::store(Hash128 key, std::span<const uint8_t> payload) const {
    if (!enabled())
        return;
    const Place place = place_of(key);
    if (!make_folders(place.shard))
        return;
    const Bytes sealed = seal(key, payload);
    if (sealed.size() > shard_capacity() || !within_file_size_limit(sealed.size()))
        return;

    // With the suffix, a file left by a process that died is trimmed like any entry.
    std::string temporary = fmt::format("{}/new-XXXXXX{}", place.shard, entry_suffix);
    const OpenFile file(mkostemps(temporary.data(), entry_suffix.size(), O_CLOEXEC));
    if (file.descriptor() < 0)
        return;
    if (write(file.descriptor(), sealed.data(), sealed.size()) != std::ssize(sealed) ||
        rename(temporary.c_str(), place.file.c_str()) != 0)
        unlink(temporary.c_str());
    trim_shard(place.shard, shard_capacity());
}

} // namespace tepui

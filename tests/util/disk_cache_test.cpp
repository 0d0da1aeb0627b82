#include "util/disk_cache.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "util/build_id.hpp"

namespace tepui {
namespace {

namespace fs = std::filesystem;

Bytes noise(size_t size, unsigned seed) {
    std::mt19937 random(seed);
    Bytes bytes(size);
    for (uint8_t& byte : bytes)
        byte = static_cast<uint8_t>(random());
    return bytes;
}

class DiskCacheTest : public testing::Test {
protected:
    void SetUp() override { ASSERT_NE(mkdtemp(folder.data()), nullptr); }
    void TearDown() override { fs::remove_all(folder); }

    std::vector<fs::path> files() const {
        std::vector<fs::path> found;
        for (const auto& entry : fs::recursive_directory_iterator(folder))
            if (!entry.is_directory())
                found.push_back(entry.path());
        return found;
    }

    std::string folder = testing::TempDir() + "tepui-cache-XXXXXX";
    const Hash128 key{1, 2};
    const Bytes payload = noise(300, 1);
};

TEST(Blob, ReadsBackAndFailsPastTheEnd) {
    BlobWriter writer;
    writer.write(uint16_t{7});
    writer.write_sequence(std::string("name"));
    writer.write(~0U);
    BlobReader reader(writer.bytes());
    std::string text;
    EXPECT_EQ(reader.read<uint16_t>(), 7);
    reader.read_sequence(text);
    EXPECT_EQ(text, "name");
    EXPECT_FALSE(reader.failed());
    reader.read_sequence(text);
    EXPECT_EQ(text, "");
    EXPECT_TRUE(reader.failed());
}

TEST(Blob, SealRefusesAnyChange) {
    EXPECT_NE(build_id(), Hash128{});
    const Bytes payload = noise(100, 2);
    const Bytes sealed = seal({1, 2}, payload);
    EXPECT_EQ(unseal({1, 2}, sealed), payload);
    EXPECT_EQ(unseal({1, 2}, seal({1, 2}, {})), Bytes());
    EXPECT_FALSE(unseal({1, 3}, sealed));
    for (size_t i = 0; i < sealed.size(); ++i) {
        Bytes damaged = sealed;
        damaged[i] ^= 1;
        EXPECT_FALSE(unseal({1, 2}, damaged)) << i;
        EXPECT_FALSE(unseal({1, 2}, std::span(sealed).first(i))) << i;
    }
}

TEST_F(DiskCacheTest, KeepsEntriesInAFolderThatItMakes) {
    DiskCache(folder + "/a/b/").store(key, payload);
    const DiskCache cache(folder + "/a/b");
    EXPECT_EQ(cache.load(key), payload);
    EXPECT_FALSE(cache.load({2, 1}));
}

TEST_F(DiskCacheTest, ADamagedEntryIsAMissAndIsReplaced) {
    const DiskCache cache(folder);
    cache.store(key, payload);
    const fs::path file = files().at(0);
    for (const size_t size : {0UL, 5UL, 200UL, 1UL << 30}) {
        fs::resize_file(file, size);
        EXPECT_FALSE(cache.load(key)) << size;
        cache.store(key, payload);
        EXPECT_EQ(cache.load(key), payload) << size;
    }
    fs::remove(file);
    ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
    EXPECT_FALSE(cache.load(key));
}

TEST_F(DiskCacheTest, AFolderThatCannotBeWrittenKeepsNothing) {
    std::ofstream(folder + "/file").put('x');
    const DiskCache cache(folder + "/file/cache");
    cache.store(key, payload);
    EXPECT_FALSE(cache.load(key));
}

TEST_F(DiskCacheTest, NoRoomLeavesNoFile) {
    const auto store_without_room = [&] {
        const rlimit limit{100, 100};
        setrlimit(RLIMIT_FSIZE, &limit);
        DiskCache(folder).store(key, payload);
        _exit(0);
    };
    EXPECT_EXIT(store_without_room(), testing::ExitedWithCode(0), "");
    EXPECT_TRUE(files().empty());
}

TEST_F(DiskCacheTest, StaysWithinItsCapacityAndDeletesOnlyItsOwnFiles) {
    const uint64_t capacity = uint64_t{256} * 16384;
    const DiskCache cache(folder, capacity);
    cache.store(key, payload);
    const fs::path stranger = files().at(0).parent_path() / "notes.txt";
    std::ofstream(stranger).put('x');
    const Bytes large = noise(7000, 3);
    for (uint64_t i = 0; i < 1200; ++i)
        cache.store({i, 0}, large);
    uint64_t total = 0;
    for (const fs::path& file : files())
        total += fs::file_size(file);
    EXPECT_LE(total, capacity);
    EXPECT_GT(total, capacity / 4);
    EXPECT_TRUE(fs::exists(stranger));
}

TEST_F(DiskCacheTest, ProcessesThatShareAnEntrySeeItWhole) {
    const DiskCache cache(folder);
    const Bytes versions[] = {noise(20000, 4), noise(30000, 5)};
    const auto contend = [&](const Bytes& mine) {
        bool whole = true;
        for (int i = 0; i < 100; ++i) {
            cache.store(key, mine);
            const std::optional<Bytes> seen = cache.load(key);
            whole = whole && (seen == versions[0] || seen == versions[1]);
        }
        return whole;
    };
    const pid_t child = fork();
    if (child == 0)
        _exit(contend(versions[0]) ? 0 : 1);
    EXPECT_TRUE(contend(versions[1]));
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}

TEST(DiskCacheFolder, FollowsTheEnvironment) {
    struct Case {
        const char *chosen, *caches, *home;
        std::string expected;
    };
    const auto check_all = [] {
        const Case cases[] = {
            {"off", "/x", "/h", ""},
            {"/mine", "/x", "/h", "/mine"},
            {"mine", "/x", "/h", fs::current_path() / "mine"},
            {"", "/x", "/h", "/x/tepui"},
            {"", "relative", "/h", "/h/.cache/tepui"},
            {"", "", "", ""},
        };
        int wrong = 0;
        for (const Case& c : cases) {
            setenv("TEPUI_CACHE", c.chosen, 1);
            setenv("XDG_CACHE_HOME", c.caches, 1);
            setenv("HOME", c.home, 1);
            wrong += DiskCache::default_folder() != c.expected ? 1 : 0;
        }
        _exit(wrong);
    };
    EXPECT_EXIT(check_all(), testing::ExitedWithCode(0), "");
}

} // namespace
} // namespace tepui

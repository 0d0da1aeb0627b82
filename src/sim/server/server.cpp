#include "sim/server/server.hpp"

#include "util/text.hpp"

#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/sync_file.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

namespace tepui::sim {
namespace {

namespace fs = std::filesystem;

constexpr char folder_prefix[] = "tepui-sim-";

void check(bool condition, const std::string& action) {
    if (!condition)
        throw std::system_error(errno, std::generic_category(), "can't " + action);
}

// The entries that libdrm reads to describe a device.
void write_sysfs(const fs::path& root, const Identity& identity) {
    const fs::path device = root / "sys/devices" / identity.device;
    const fs::path name = fs::path(node_path).filename(), node = device / "drm" / name;
    const fs::path link = root.string() + sysfs_path;
    fs::create_directories(node);
    fs::create_directories(link.parent_path());
    fs::create_directory_symlink(node, link);
    fs::create_directory_symlink(device, node / "device");
    fs::create_directory_symlink("../../bus/" + identity.bus, device / "subsystem");
    std::ofstream(node / "uevent") << fmt::format("MAJOR={}\nMINOR={}\nDEVNAME=dri/{}\n", node_major,
                                                  node_minor, name.string());
    for (const auto& [attribute, text] : identity.attributes)
        std::ofstream(device / attribute) << text << '\n';
}

// Empty if a live server has the folder.
UniqueFd lock_folder(const fs::path& path) {
    UniqueFd folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    return folder && flock(folder.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(folder) : UniqueFd();
}

// Removes the folders of this user's servers that were killed. A folder is locked before it has a node.
void remove_leftovers(const fs::path& parent) {
    std::error_code ignored;
    for (const fs::path& path : fs::directory_iterator(parent, ignored)) {
        struct stat node {};
        if (path.filename().string().starts_with(folder_prefix) &&
            lstat((path.string() + node_path).c_str(), &node) == 0 && node.st_uid == geteuid() &&
            lock_folder(path))
            fs::remove_all(path, ignored);
    }
}

bool send_reply(int connection, Message& message, size_t size, const UniqueFd& given) {
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
    iovec data{&message, size};
    msghdr reply{.msg_iov = &data, .msg_iovlen = 1};
    if (given) {
        reply.msg_control = control;
        reply.msg_controllen = sizeof control;
        cmsghdr* passed = CMSG_FIRSTHDR(&reply);
        *passed = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
        const int descriptor = given.get();
        std::memcpy(CMSG_DATA(passed), &descriptor, sizeof descriptor);
    }
    return sendmsg(connection, &reply, MSG_NOSIGNAL) > 0;
}

} // namespace

Server::Folder::Folder() {
    // The path goes into a socket's address and LD_PRELOAD, so it must be short and plain.
    std::error_code ignored;
    std::string name = fs::temp_directory_path(ignored);
    if (!name.starts_with('/') || name.size() > 64 || name.find_first_of(" :") != std::string::npos)
        name = "/tmp";
    remove_leftovers(name);
    append(name, "/{}XXXXXX", folder_prefix);
    check(mkdtemp(name.data()), "make " + name);
    path = name;
    lock = lock_folder(path);
}

Server::Folder::~Folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

Server::Server(Kernel& kernel)
    : kernel_(kernel), listener_(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0)) {
    write_sysfs(root(), kernel.identity);
    const fs::path node = root().string() + node_path;
    fs::create_directories(node.parent_path());
    sockaddr_un address{AF_UNIX};
    node.string().copy(address.sun_path, sizeof address.sun_path - 1);
    check(bind(listener_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
              listen(listener_.get(), SOMAXCONN) == 0,
          "listen on " + node.string());
    acceptor_ = std::thread([this] { accept_connections(); });
}

Server::~Server() {
    shutdown(listener_.get(), SHUT_RDWR);
    acceptor_.join();
    for (Connection& connection : connections_)
        shutdown(connection.socket.get(), SHUT_RDWR);
    for (Connection& connection : connections_)
        connection.thread.join();
}

void Server::accept_connections() {
    while (true) {
        UniqueFd socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
        if (!socket && errno == EINVAL) // it was shut down
            return;
        connections_.remove_if([](Connection& connection) {
            const bool ended = connection.ended;
            if (ended)
                connection.thread.join();
            return ended;
        });
        if (!socket) { // out of descriptors, until some client lets go
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
            continue;
        }
        Connection& connection = connections_.emplace_back();
        connection.socket = std::move(socket);
        try {
            connection.thread = std::thread([this, &connection] {
                serve(connection.socket.get());
                shutdown(connection.socket.get(), SHUT_RDWR);
                connection.ended = true;
            });
        } catch (const std::system_error&) {
            connections_.pop_back();
        }
    }
}

void Server::serve(int connection) {
    ucred peer{};
    socklen_t peer_size = sizeof peer;
    getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size);
    std::optional<Inode> opened;
    while (true) {
        Message message{};
        const ssize_t size = recv(connection, &message, sizeof message, 0);
        if (size < static_cast<ssize_t>(message_header_size))
            break;
        UniqueFd given;
        try {
            Call call(kernel_.monitor, connection, peer.pid, message);
            answer(call, message, opened);
            given = call.take_given();
        } catch (const Refusal& refusal) {
            message.error = refusal.error;
        } catch (const std::bad_alloc&) {
            message.error = ENOMEM;
        }
        const size_t reply_size = std::max<size_t>(size, message_header_size + _IOC_SIZE(message.request));
        if (!send_reply(connection, message, std::min(reply_size, sizeof message), given))
            break;
    }
    const std::lock_guard lock(kernel_.monitor.mutex);
    if (opened)
        files_.erase(*opened);
    kernel_.exports.forget_closed();
}

void Server::answer(Call& call, const Message& message, std::optional<Inode>& opened) {
    if (message.kind == Message::Kind::open) {
        require(!opened);
        files_[message.file] = kernel_.open();
        opened = message.file;
        return;
    }
    if (_IOC_TYPE(message.request) == SYNC_IOC_MAGIC)
        return kernel_.exports.sync_file_ioctl(message.file, call);
    if (_IOC_TYPE(message.request) == DMA_BUF_BASE)
        return kernel_.exports.dma_buf_ioctl(message.file, call);
    const auto found = files_.find(message.file);
    require(found != files_.end(), ENOTTY);
    const std::shared_ptr<File> file = found->second; // it may be closed while the call waits
    if (message.kind == Message::Kind::mmap)
        file->mmap(call);
    else
        file->ioctl(call);
}

} // namespace tepui::sim

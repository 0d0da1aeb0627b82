#include "sim/node/client.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace tepui::sim {
namespace {

char root[sizeof(sockaddr_un::sun_path) - sizeof node_path];
sockaddr_un node_address;
pthread_once_t once = PTHREAD_ONCE_INIT;
pthread_key_t channel_key; // holds the thread's connection, plus one

void close_channel(void* stored) {
    if (stored)
        close(static_cast<int>(reinterpret_cast<intptr_t>(stored)) - 1);
}

void set_up() {
    const char* folder = secure_getenv(root_variable);
    if (!folder || std::strlen(folder) >= sizeof root)
        return;
    std::snprintf(root, sizeof root, "%s", folder);
    node_address.sun_family = AF_UNIX;
    std::snprintf(node_address.sun_path, sizeof node_address.sun_path, "%s%s", root, node_path);
    pthread_key_create(&channel_key, close_channel);
    pthread_atfork(nullptr, nullptr, [] {
        close_channel(pthread_getspecific(channel_key));
        pthread_setspecific(channel_key, nullptr);
    });
}

int fail(int error) {
    errno = error;
    return -1;
}

int connect_to_server(bool close_on_exec) {
    const int connection = socket(AF_UNIX, SOCK_SEQPACKET | (close_on_exec ? SOCK_CLOEXEC : 0), 0);
    if (connection < 0)
        return -1;
    if (TEMP_FAILURE_RETRY(
            connect(connection, reinterpret_cast<const sockaddr*>(&node_address), sizeof node_address)) == 0)
        return connection;
    close(connection);
    return fail(ENODEV);
}

int exchange(int connection, Message& message, size_t argument_size) {
    if (TEMP_FAILURE_RETRY(send(connection, &message, message_header_size + argument_size, MSG_NOSIGNAL)) < 0)
        return fail(ENODEV);
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    iovec data{&message, sizeof message};
    msghdr reply{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    if (TEMP_FAILURE_RETRY(recvmsg(connection, &reply, MSG_CMSG_CLOEXEC)) <= 0)
        return fail(ENODEV);
    if (reply.msg_flags & MSG_CTRUNC)
        return fail(EMFILE);
    if (const cmsghdr* passed = CMSG_FIRSTHDR(&reply))
        std::memcpy(message.argument + message.descriptor_offset, CMSG_DATA(passed), sizeof(int));
    return message.error ? fail(message.error) : 0;
}

} // namespace

const char* root_folder() {
    pthread_once(&once, set_up);
    return root[0] ? root : nullptr;
}

int open_node(int flags) {
    const int connection = connect_to_server(flags & O_CLOEXEC);
    struct stat64 status {};
    if (connection < 0 || TEPUI_NEXT(fstat64)(connection, &status) != 0)
        return -1;
    Message message{.kind = Message::Kind::open, .file = {status.st_dev, status.st_ino}};
    if (exchange(connection, message, 0) == 0)
        return connection;
    close(connection);
    return fail(ENODEV);
}

int call_server(Message::Kind kind, Inode file, uint32_t request, void* argument, size_t size_in,
                size_t size_out) {
    Message message{.kind = kind, .request = request, .file = file};
    if (size_in > sizeof message.argument || size_out > sizeof message.argument)
        return fail(EINVAL);
    if (!argument && size_in + size_out != 0)
        return fail(EFAULT);
    auto channel = reinterpret_cast<intptr_t>(pthread_getspecific(channel_key)) - 1;
    if (channel < 0) {
        channel = connect_to_server(true);
        if (channel < 0)
            return -1;
        pthread_setspecific(channel_key, reinterpret_cast<void*>(channel + 1));
    }
    if (size_in != 0)
        std::memcpy(message.argument, argument, size_in);
    if (exchange(static_cast<int>(channel), message, size_in) != 0)
        return -1;
    if (size_out != 0)
        std::memcpy(argument, message.argument, size_out);
    return 0;
}

bool is_node(int descriptor) {
    const int saved = errno;
    sockaddr_un peer{};
    socklen_t size = sizeof peer;
    const bool connected = getpeername(descriptor, reinterpret_cast<sockaddr*>(&peer), &size) == 0;
    errno = saved;
    return connected && root_folder() && std::memcmp(&peer, &node_address, sizeof peer) == 0;
}

} // namespace tepui::sim

// Presents a Kernel as a render node: makes the node's folder, and answers each connection on a thread.
#pragma once

#include "sim/server/kernel.hpp"

#include <filesystem>
#include <optional>

namespace tepui::sim {

class Server {
public:
    // Throws std::system_error.
    explicit Server(Kernel& kernel);
    // Cuts off the clients that remain, and removes the folder.
    ~Server();

    const std::filesystem::path& root() const { return root_.path; }

private:
    struct Folder {
        Folder();
        ~Folder();
        std::filesystem::path path;
        UniqueFd lock; // shows that the server lives
    };
    struct Connection {
        UniqueFd socket;
        std::thread thread;
        std::atomic<bool> ended = false;
    };

    void accept_connections();
    void serve(int connection);
    void answer(Call& call, const Message& message, std::optional<Inode>& opened);

    Kernel& kernel_;
    Folder root_;
    UniqueFd listener_;
    std::map<Inode, std::shared_ptr<File>> files_;
    std::list<Connection> connections_;
    std::thread acceptor_;
};

} // namespace tepui::sim

// An open render node of the panfrost kernel driver, and the GPU behind it.
#pragma once

#include "drm/render_node.hpp"
#include "panfrost/hw/models.hpp"
#include "util/ref.hpp"

#include <panfrost_kernel.hpp>

namespace tepui::panfrost {

namespace kernel = panfrost_kernel;

class Connection final : public RefCounted {
public:
    // `opened` belongs to the panfrost kernel driver.
    explicit Connection(UniqueFd opened);

    int fd() const { return fd_.get(); }
    // False if the kernel refuses.
    template <class Request>
    bool call(Request& request) const {
        return call(Request::number, &request, sizeof request);
    }

    const mali::Model* model = nullptr;
    std::string name = "Mali GPU";
    std::string declined; // if not empty, there may be no model
    unsigned cores = 0;   // one more than the highest core's number
    unsigned stacks_a_core = 0;
    uint32_t compressed_formats = 0; // a mask, by their numbers

private:
    bool call(unsigned number, void* request, size_t size) const;
    uint64_t parameter(uint32_t which) const;

    const UniqueFd fd_;
};

} // namespace tepui::panfrost

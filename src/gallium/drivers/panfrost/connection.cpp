#include "gallium/drivers/panfrost/connection.hpp"

#include "util/text.hpp"

#include <xf86drm.h>

#include <algorithm>
#include <bit>

namespace tepui::panfrost {

Connection::Connection(UniqueFd opened) : fd_(std::move(opened)) {
    using Parameter = kernel::GetParameter;
    const uint64_t product = parameter(Parameter::product);
    const auto* known = std::ranges::find(mali::models, product, &mali::Model::product);
    if (known == std::end(mali::models)) {
        declined = fmt::format(
            "its product number, {:#x}, is not that of a Mali T760, T820, T830, T860 or T880", product);
        return;
    }
    model = known;
    name = fmt::format("Mali-T{}", known->name.substr(known->name.size() - 3));
    cores = std::max<unsigned>(std::bit_width(parameter(Parameter::shader_cores)), 1);
    stacks_a_core = std::max<uint64_t>(parameter(Parameter::stacks_a_core), mali::threads_a_core);
    compressed_formats = parameter(Parameter::texture_features);
}

bool Connection::call(unsigned number, void* request, size_t size) const {
    return drmCommandWriteRead(fd(), number, request, size) == 0;
}

uint64_t Connection::parameter(uint32_t which) const {
    kernel::GetParameter request{.name = which};
    return call(request) ? request.value : 0;
}

} // namespace tepui::panfrost

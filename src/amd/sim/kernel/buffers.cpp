// Buffers, and an open file's GPU addresses.
#include "amd/sim/kernel/driver.hpp"

namespace tepui::amd::sim {
namespace {

// Newer than Debian's libdrm headers.
constexpr uint64_t create_discardable = 1 << 12;
constexpr uint32_t page_no_allocate = 1 << 9;

constexpr uint64_t creation_flags = AMDGPU_GEM_CREATE_CPU_ACCESS_REQUIRED | AMDGPU_GEM_CREATE_NO_CPU_ACCESS |
                                    AMDGPU_GEM_CREATE_CPU_GTT_USWC | AMDGPU_GEM_CREATE_VRAM_CLEARED |
                                    AMDGPU_GEM_CREATE_VM_ALWAYS_VALID | AMDGPU_GEM_CREATE_EXPLICIT_SYNC |
                                    create_discardable;
constexpr uint64_t memory_domains = AMDGPU_GEM_DOMAIN_CPU | AMDGPU_GEM_DOMAIN_GTT | AMDGPU_GEM_DOMAIN_VRAM;
constexpr uint32_t page_flags = AMDGPU_VM_DELAY_UPDATE | AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE |
                                AMDGPU_VM_PAGE_EXECUTABLE | AMDGPU_VM_MTYPE_MASK | page_no_allocate;

} // namespace

GemBuffer::GemBuffer(const drm_amdgpu_gem_create_in& request, std::shared_ptr<Heap> where)
    : Buffer(request.bo_size), creation(request), heap(std::move(where)) {
    heap->used += size();
    exportable = !(request.domain_flags & AMDGPU_GEM_CREATE_VM_ALWAYS_VALID);
    mappable = !(request.domain_flags & AMDGPU_GEM_CREATE_NO_CPU_ACCESS);
}

GemBuffer::~GemBuffer() {
    heap->used -= size();
}

std::shared_ptr<GemBuffer> DriverFile::buffer(uint32_t handle, int error) const {
    return std::static_pointer_cast<GemBuffer>(buffers_.get(handle, error));
}

void DriverFile::create_buffer(drm_amdgpu_gem_create& create) {
    drm_amdgpu_gem_create_in request = create.in;
    require(!(request.domain_flags & ~creation_flags) && !(request.domains & ~AMDGPU_GEM_DOMAIN_MASK));
    require(!(request.domains & ~memory_domains), ENOMEM); // there is no GDS
    request.bo_size = align_up(request.bo_size, gpu_page_size);
    request.alignment = align_up(request.alignment, gpu_page_size);
    require(request.bo_size != 0);
    driver_.count_allocation();

    const auto fits = [&](const Heap& heap) { return request.bo_size <= heap.size - heap.used; };
    const bool in_vram = request.domains & AMDGPU_GEM_DOMAIN_VRAM && fits(*driver_.vram);
    require(in_vram || fits(*driver_.gtt), ENOMEM);
    auto created = std::make_shared<GemBuffer>(request, in_vram ? driver_.vram : driver_.gtt);
    if (in_vram && !(request.domain_flags & AMDGPU_GEM_CREATE_VRAM_CLEARED) && !driver_.options.noop)
        created->poison();
    create.in = {};
    create.out.handle = buffers_.add(std::move(created));
}

void DriverFile::buffer_metadata(drm_amdgpu_gem_metadata& request) const {
    auto& metadata = buffer(request.handle)->metadata;
    if (request.op == AMDGPU_GEM_METADATA_OP_GET_METADATA) {
        request.data = metadata;
    } else if (request.op == AMDGPU_GEM_METADATA_OP_SET_METADATA) {
        require(request.data.data_size_bytes <= sizeof request.data.data);
        metadata = request.data;
    }
}

void DriverFile::buffer_operation(Call& call) const {
    const auto& request = call.argument<drm_amdgpu_gem_op>();
    drm_amdgpu_gem_create_in& creation = buffer(request.handle)->creation;
    if (request.op == AMDGPU_GEM_OP_GET_GEM_CREATE_INFO)
        return call.copy_out(request.value, &creation, sizeof creation);
    require(request.op == AMDGPU_GEM_OP_SET_PLACEMENT);
    creation.domains = request.value & memory_domains;
}

void DriverFile::wait_for_buffer(Call& call) const {
    auto& wait = call.argument<drm_amdgpu_gem_wait_idle>();
    const auto waited_for = buffer(wait.in.handle);
    const Fence fence = waited_for->exportable ? waited_for->users : jobs_;
    const bool idle = call.wait_until(deadline_of(wait.in.timeout), [&] { return fence.has_signalled(); });
    wait.in = {};
    wait.out.status = !idle;
}

void DriverFile::closing(const Buffer& closed) {
    std::erase_if(addresses_, [&](const auto& item) { return item.second.buffer.get() == &closed; });
}

void DriverFile::clear_addresses(uint64_t address, uint64_t size) {
    // Splits the range that spans `at`.
    const auto cut = [&](uint64_t at) {
        const auto after = addresses_.lower_bound(at);
        if (after == addresses_.begin())
            return after;
        auto& [start, head] = *std::prev(after);
        if (start + head.size <= at)
            return after;
        const Range tail{start + head.size - at, head.offset + (at - start), head.flags, head.buffer};
        head.size = at - start;
        return addresses_.emplace(at, tail).first;
    };
    const auto last = cut(address + size);
    addresses_.erase(cut(address), last);
}

void DriverFile::change_addresses(const drm_amdgpu_gem_va& request) {
    const uint64_t address = request.va_address % (2 * hole_start), size = request.map_size;
    require(request.va_address >= reserved_addresses);
    require(request.va_address < hole_start || request.va_address >= hole_end);
    require(size <= hole_start && address + size <= 2 * hole_start - reserved_addresses);
    require(!(request.flags & ~page_flags)); // which leaves out partially resident mappings
    require(request.operation >= AMDGPU_VA_OP_MAP && request.operation <= AMDGPU_VA_OP_REPLACE);
    const auto mapped = request.operation == AMDGPU_VA_OP_CLEAR ? nullptr : buffer(request.handle);

    if (request.operation == AMDGPU_VA_OP_UNMAP) {
        const auto found = addresses_.find(address & -gpu_page_size);
        require(found != addresses_.end() && found->second.buffer == mapped, ENOENT);
        addresses_.erase(found);
        return;
    }
    const uint64_t offset = mapped ? request.offset_in_bo : 0;
    require(size != 0 && (address | size | offset) % gpu_page_size == 0);
    require(!mapped || (offset <= mapped->size() && size <= mapped->size() - offset));
    if (request.operation != AMDGPU_VA_OP_MAP)
        clear_addresses(address, size);
    if (const auto after = addresses_.lower_bound(address + size); after != addresses_.begin())
        require(std::prev(after)->first + std::prev(after)->second.size <= address);
    if (mapped)
        addresses_[address] = {size, offset, request.flags, mapped};
}

} // namespace tepui::amd::sim

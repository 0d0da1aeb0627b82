// The ioctls, with the argument checks of Linux 6.1. Each open file has an address space of its own.
#include "panfrost/sim/kernel.hpp"

#include "panfrost/sim/gpu.hpp"
#include "util/bits.hpp"

#include <panfrost_kernel.hpp>

namespace tepui::mali::sim {
namespace {

using namespace panfrost_kernel;

constexpr uint64_t page_size = 4096, large_page_size = 2 << 20;
constexpr uint64_t lowest_address = 32 << 20, address_limit = uint64_t{1} << 32;

struct GemObject : Buffer {
    using Buffer::Buffer;

    bool executable = true;
    bool purgeable = false;
};

// A buffer stays at its address while its file has a handle to it, or a job lists it.
struct Residence {
    std::shared_ptr<GemObject> buffer;
    uint64_t address;
};
using Residences = std::vector<std::shared_ptr<Residence>>;

class AddressSpace {
public:
    // Freed addresses are used again as late as possible, so that a stale pointer faults.
    std::shared_ptr<Residence> place(std::shared_ptr<GemObject> buffer) {
        std::erase_if(residents_, [](const auto& entry) { return entry.second.expired(); });
        const uint64_t size = buffer->size();
        const uint64_t alignment = buffer->executable        ? std::bit_ceil(size)
                                   : size >= large_page_size ? large_page_size
                                                             : page_size;
        for (const uint64_t start : {cursor_, lowest_address}) {
            uint64_t address = align_up(start, alignment);
            for (const auto& [first, resident] : residents_) {
                if (first < address + size)
                    address = std::max(address, align_up(first + resident.lock()->buffer->size(), alignment));
            }
            if (address + size < address_limit) {
                auto residence = std::make_shared<Residence>(Residence{std::move(buffer), address});
                residents_[address] = residence;
                cursor_ = address + size + page_size;
                return residence;
            }
        }
        throw Refusal{ENOSPC};
    }

    Residences residents() const {
        Residences live;
        for (const auto& [address, resident] : residents_) {
            if (auto residence = resident.lock())
                live.push_back(std::move(residence));
        }
        return live;
    }

    PolygonLists polygon_lists;

private:
    std::map<uint64_t, std::weak_ptr<Residence>> residents_;
    uint64_t cursor_ = lowest_address;
};

class Panfrost final : public Kernel {
public:
    Panfrost(const Model& gpu, Options switches) : Kernel(identify(gpu), std::move(switches)), model(gpu) {}
    ~Panfrost() override { scheduler.stop(true); }

    std::shared_ptr<File> open() override;
    void report(Stats& stats) const override { usage.report(stats); }

    uint64_t parameter(uint32_t name) const {
        constexpr uint32_t etc2_and_eac = 0xe001e;
        switch (name) {
        case GetParameter::product: return model.product;
        case GetParameter::revision: return 0x2000;
        case GetParameter::shader_cores: return low_bits(core_count);
        case GetParameter::tilers:
        case GetParameter::l2_caches:
        case GetParameter::core_groups:
        case GetParameter::memory_features: return 1;
        case GetParameter::address_spaces: return 0xff;
        case GetParameter::job_slots: return 7;
        case GetParameter::l2_features: return 0x07120206;
        case GetParameter::tiler_features: return 0x809;
        case GetParameter::mmu_features: return 0x2830;
        case GetParameter::thread_features: return 0x0a040400;
        case GetParameter::max_threads:
        case GetParameter::max_workgroup_size:
        case GetParameter::max_barrier_size: return threads_a_core;
        case GetParameter::texture_features: return etc2_and_eac;
        case GetParameter::afbc_features: return 1; // absent
        default: require(name < GetParameter::afbc_features); return 0;
        }
    }

    const Model& model;
    Usage usage;

private:
    static Identity identify(const Model& model) {
        return {"panfrost",
                "panfrost DRM",
                1,
                2,
                "platform",
                "ff9a0000.gpu",
                {{"uevent", fmt::format("DRIVER=panfrost\nOF_NAME=gpu\nOF_FULLNAME=/gpu@ff9a0000\n"
                                        "OF_COMPATIBLE_0=arm,{}\nOF_COMPATIBLE_N=1",
                                        model.name)}}};
    }
};

struct SubmittedChain final : Job {
    SubmittedChain(Panfrost& owner, std::shared_ptr<AddressSpace> addresses, const Submit& arguments)
        : kernel(owner), space(std::move(addresses)), submit(arguments) {}

    // A job reaches all that is mapped as it starts, listed or not, but for what the kernel could purge.
    void execute(double timeout, const std::atomic<bool>& abandoned) override {
        std::vector<Mapping> mappings;
        {
            const std::lock_guard lock(kernel.monitor.mutex);
            reachable = space->residents();
            for (const auto& each : reachable) {
                const GemObject& buffer = *each->buffer;
                mappings.push_back({.address = each->address,
                                    .size = buffer.size(),
                                    .data = buffer.data(),
                                    .executable = buffer.executable,
                                    .listed = !buffer.purgeable || std::ranges::count(listed, each) != 0});
            }
        }
        Gpu gpu{kernel.model, kernel.usage, space->polygon_lists, {std::move(mappings), kernel.usage}};
        gpu.watchdog.start(timeout, &abandoned);
        run_chain(gpu, submit.first_job, submit.requirements == Submit::fragment_slot);
        for (const auto& [address, program] : gpu.programs) {
            for (const Step& step : program.steps)
                kernel.usage.count(step.bundle, step.runs);
        }
    }

    Panfrost& kernel;
    std::shared_ptr<AddressSpace> space;
    Submit submit;
    Residences listed, reachable;
};

class PanfrostFile final : public File {
public:
    explicit PanfrostFile(Panfrost& kernel) : File(kernel), panfrost_(kernel) {
        for (std::shared_ptr<Queue>& slot : slots_) {
            slot = kernel.scheduler.make_queue();
            slot->carries_on = true;
        }
    }

private:
    void driver_ioctl(unsigned number, Call& call) override {
        switch (number) {
        case Submit::number: return submit(call, call.argument<Submit>());
        case WaitForBuffer::number: return wait(call, call.argument<WaitForBuffer>());
        case CreateBuffer::number: return create(call.argument<CreateBuffer>());
        case MapBuffer::number: return map(call.argument<MapBuffer>());
        case GetParameter::number: return get(call.argument<GetParameter>());
        case GetAddress::number: return get(call.argument<GetAddress>());
        case Advise::number: return advise(call.argument<Advise>());
        default: throw Refusal{number < Advise::number ? ENOSYS : EINVAL}; // the counters are off by default
        }
    }

    void closing(const Buffer& buffer) override { residences_.erase(&buffer); }

    // An imported buffer gets its address here.
    std::shared_ptr<Residence> residence(uint32_t handle) {
        const auto buffer = std::static_pointer_cast<GemObject>(buffers_.get(handle, ENOENT));
        if (!residences_.contains(buffer.get()))
            residences_.emplace(buffer.get(), space_->place(buffer));
        return residences_[buffer.get()];
    }

    void create(CreateBuffer& request) {
        const bool is_heap = request.flags & CreateBuffer::heap;
        const bool is_executable = !(request.flags & CreateBuffer::no_execute);
        require(request.size != 0 && request.zero == 0 && !(is_heap && is_executable) &&
                !(request.flags & ~(CreateBuffer::heap | CreateBuffer::no_execute)));
        kernel_.count_allocation();
        const auto buffer = std::make_shared<GemObject>(
            align_up<uint64_t>(request.size, is_heap ? large_page_size : page_size));
        buffer->executable = is_executable;
        buffer->mappable = buffer->exportable = !is_heap;
        request.address = residences_.emplace(buffer.get(), space_->place(buffer)).first->second->address;
        request.handle = buffers_.add(buffer);
    }

    void map(MapBuffer& request) {
        require(request.zero == 0);
        require(buffers_.get(request.handle, ENOENT)->mappable);
        request.file_offset = map_offset(request.handle);
    }

    void get(GetParameter& request) const {
        require(request.zero == 0);
        request.value = panfrost_.parameter(request.name);
    }

    void get(GetAddress& request) { request.address = residence(request.handle)->address; }

    void advise(Advise& request) {
        residence(request.handle)->buffer->purgeable = request.advice == Advise::purgeable;
        request.retained = 1;
    }

    void wait(Call& call, const WaitForBuffer& request) {
        require(request.zero == 0);
        const Fence users = buffers_.get(request.handle, ENOENT)->users;
        const int error = request.deadline > monotonic_time() ? ETIMEDOUT : EBUSY;
        require(call.wait_until(request.deadline, [&] { return users.has_signalled(); }), error);
    }

    // The kernel takes every listed buffer for one that is written.
    void submit(Call& call, const Submit& request) {
        require(request.first_job != 0 && request.requirements <= Submit::fragment_slot);
        const auto signal = request.signal != 0 ? sync_objects_.get(request.signal, ENODEV) : nullptr;
        auto job = std::make_unique<SubmittedChain>(panfrost_, space_, request);
        for (const uint32_t handle : call.array<uint32_t>(request.waits, request.wait_count))
            job->dependencies.merge(find_fence(call, handle, 0, 0));
        for (const uint32_t handle : call.array<uint32_t>(request.buffers, request.buffer_count)) {
            job->listed.push_back(residence(handle));
            job->dependencies.merge(job->listed.back()->buffer->users);
        }
        const Residences listed = job->listed;
        const Fence fence =
            kernel_.scheduler.submit(slots_[request.requirements], std::move(job), call.process());
        for (const auto& each : listed)
            each->buffer->users = each->buffer->writers = fence;
        if (signal)
            signal->set(0, fence);
    }

    Panfrost& panfrost_;
    std::shared_ptr<AddressSpace> space_ = std::make_shared<AddressSpace>();
    std::map<const Buffer*, std::shared_ptr<Residence>> residences_;
    std::array<std::shared_ptr<Queue>, 2> slots_;
};

std::shared_ptr<File> Panfrost::open() {
    return std::make_shared<PanfrostFile>(*this);
}

} // namespace

std::unique_ptr<Kernel> make_panfrost(const Model& model, Options options) {
    return std::make_unique<Panfrost>(model, std::move(options));
}

} // namespace tepui::mali::sim

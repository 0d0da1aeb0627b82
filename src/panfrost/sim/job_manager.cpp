// Runs a chain in the order of its links. The hardware follows only dependencies and barriers, so the orders
// that matter must be backed by one of those.
#include "panfrost/sim/gpu.hpp"

#include "sim/server/call.hpp"
#include "util/bits.hpp"

#include <algorithm>

namespace tepui::mali::sim {
namespace {

using desc::JobType;

class Chain {
public:
    Chain(Gpu& gpu, bool is_fragment_slot) : gpu_(gpu), is_fragment_slot_(is_fragment_slot) {}

    // Returns the next job.
    uint64_t run(uint64_t job) {
        header_ = gpu_.memory.read<desc::JobHeader>(job);
        check_header();
        if (header_.barrier)
            ordered_ = seen_.size();
        switch (header_.type) {
        case JobType::null: break;
        case JobType::cache_flush: gpu_.memory.read<desc::CacheFlush>(job + payload_offset); break;
        case JobType::write_value: write_value(job); break;
        case JobType::compute:
        case JobType::vertex:
            for (const uint64_t buffer : run_compute_job(gpu_, job, header_.type == JobType::vertex))
                writers_[buffer] = header_.index;
            break;
        case JobType::tiler: tile(job); break;
        case JobType::fragment: run_fragment_job(gpu_, job); break;
        default: refuse(JobStatus::bad_configuration, "there is no job of type {}", header_.type);
        }
        seen_.emplace(+header_.index, seen_.size());
        return header_.next;
    }

private:
    void check_header() const {
        if (header_.status != 0)
            refuse(JobStatus::bad_configuration, "the job has already run, with the status {:#x}",
                   header_.status);
        if (!header_.is_64_bit)
            refuse(JobStatus::bad_configuration, "the job has 32-bit pointers");
        if ((header_.type == JobType::fragment) != is_fragment_slot_ && header_.type > JobType::cache_flush)
            refuse(JobStatus::bad_configuration, "a job of type {} was submitted to the wrong slot",
                   header_.type);
        if (header_.index == 0 || seen_.contains(header_.index))
            refuse(JobStatus::bad_configuration, "the job's index, {}, is zero or taken", header_.index);
        for (const uint16_t dependency :
             std::array<uint32_t, 2>{header_.dependency_1, header_.dependency_2}) {
            if (dependency != 0 && !seen_.contains(dependency))
                refuse(JobStatus::bad_configuration, "the job depends on {}, which is not before it",
                       dependency);
        }
    }

    void require_after(uint16_t index, const char* what) const {
        if (index != 0 && header_.dependency_1 != index && header_.dependency_2 != index &&
            seen_.at(index) >= ordered_)
            bad_data("the tiler job doesn't depend on job {}, {}", index, what);
    }

    void write_value(uint64_t job) {
        const auto payload = gpu_.memory.read<desc::WriteValue>(job + payload_offset);
        const uint64_t address = uint64_t{payload.address_high} << 32 | payload.address_low;
        if (payload.type == 0 || payload.type > desc::WriteValueType::zero || address % 8 != 0)
            bad_data("WriteValue has an unknown type or a misaligned address");
        const bool is_zero = payload.type == desc::WriteValueType::zero;
        gpu_.memory.store<uint64_t>(address, is_zero ? 0 : monotonic_time(), "WriteValue");
        if (is_zero && !has_tiled_)
            last_tiling_ = header_.index;
    }

    void tile(uint64_t job) {
        require_after(last_tiling_, has_tiled_ ? "the tiler job before it" : "which clears the polygon list");
        require_after(writers_[run_tiler_job(gpu_, job)], "which writes its positions");
        last_tiling_ = header_.index;
        has_tiled_ = true;
    }

    Gpu& gpu_;
    bool is_fragment_slot_;
    desc::JobHeader header_;
    std::map<uint16_t, size_t> seen_;      // each index's place in the chain
    size_t ordered_ = 0;                   // how many are before the last barrier
    std::map<uint64_t, uint16_t> writers_; // of varying buffers
    uint16_t last_tiling_ = 0;
    bool has_tiled_ = false;
};

} // namespace

desc::Draw read_draw(Memory& memory, uint64_t address) {
    const auto draw = memory.read<desc::Draw>(address);
    if (!draw.four_components || !draw.is_64_bit || !draw.textures_are_64_bit)
        bad_data("the Draw at {:#x} asks for 32-bit pointers or positions of two components", address);
    return draw;
}

Grid::Grid(const desc::Invocation& invocation) {
    const std::array<uint32_t, 7> shifts = {0,
                                            invocation.size_y_shift,
                                            invocation.size_z_shift,
                                            invocation.groups_x_shift,
                                            invocation.groups_y_shift,
                                            invocation.groups_z_shift,
                                            32};
    if (!std::ranges::is_sorted(shifts))
        bad_data("the Invocation's shifts are out of order");
    for (unsigned i = 0; i < 6; ++i)
        (i < 3 ? size : groups)[i % 3] =
            (uint64_t{invocation.counts & low_bits(shifts[i + 1])} >> shifts[i]) + 1;
}

void run_chain(Gpu& gpu, uint64_t first_job, bool is_fragment_slot) {
    Chain chain(gpu, is_fragment_slot);
    for (uint64_t job = first_job; job != 0;) {
        uint8_t* header = gpu.memory.at(job, sizeof(desc::JobHeader), Access::write, "JobHeader");
        const auto set_status = [&](uint32_t status, uint64_t address = 0) {
            std::memcpy(header, &status, sizeof status);
            std::memcpy(header + offsetof(desc::JobHeader, fault_address), &address, sizeof address);
        };
        try {
            job = chain.run(job);
            set_status(JobStatus::done);
        } catch (JobFault& fault) {
            set_status(fault.status, fault.address);
            append(fault.context, "in the job at {:#x}, which gets the status {:#x}\n", job, +fault.status);
            throw;
        } catch (const Fault&) { // the watchdog's
            set_status(JobStatus::terminated);
            throw;
        }
    }
}

} // namespace tepui::mali::sim

// A linked program: its SPIR-V, and the pipelines made from it.
#pragma once

#include "gallium/auxiliary/lifetime.hpp"
#include "gallium/drivers/zink/pipeline.hpp"
#include "util/worker_pool.hpp"

#include <functional>

namespace tepui::zink {

// All that a program is made from, and all that is stored of it.
struct ProgramCode {
    static ProgramCode compile(const PipelineFactory& factory, const pipe::ProgramSource& source);
    static ProgramCode load(BlobReader& blob);
    void store(BlobWriter& blob) const;

    struct Interface {
        uint64_t storage_buffers_written = 0;
        uint32_t constants_bytes = 0;
        AttributeUse attributes;
        uint8_t colors_written = 0;
        bool pushes_constants = false;
        uint32_t unused = 0; // keeps the stored bytes free of padding
    } interface;
    Signature signature;
    std::vector<StageCode> stages;
};

class Program final : public pipe::Program {
public:
    Program(PipelineFactory& factory, ProgramCode code);
    ~Program() override;

    void serialize(BlobWriter& blob) const override { code.store(blob); }

    VkPipeline compute_pipeline() { return first_build_->result(); }
    VkPipeline graphics_pipeline(const FixedState& state) {
        const Variant* variant = recent_[state.number % recent_.size()].load(std::memory_order_acquire);
        if (!variant || variant->state != &state) [[unlikely]]
            variant = &find_variant(state);
        return variant->best.load(std::memory_order_acquire);
    }
    // Called for each batch that uses the program, to find those that are worth optimising.
    void note_batch();

    aux::UseStamp used;
    const ProgramCode code;
    const Layout& layout;

private:
    // A pipeline that is made on the worker pool.
    class Build final : public Job {
    public:
        explicit Build(std::function<OwnedPipeline()> make) : make_(std::move(make)) {}
        VkPipeline result();
        // The program's own work: a worker may still hold the job after the device is gone.
        void discard();

    private:
        void run() override { pipeline_ = make_(); }

        std::function<OwnedPipeline()> make_;
        OwnedPipeline pipeline_;
    };

    struct Variant {
        const FixedState* state = nullptr;
        std::atomic<VkPipeline> best = VK_NULL_HANDLE;
        OwnedPipeline first;
        Ref<Build> optimized;
    };

    Variant& find_variant(const FixedState& state);
    VkPipeline shader_library(const FixedState& state);

    const Ref<PipelineFactory> factory_;
    Ref<Build> first_build_; // the compute pipeline, or the library for no RasterFlags
    std::array<std::atomic<Variant*>, 4> recent_ = {};

    std::mutex mutex_; // guards the rest
    std::array<OwnedPipeline, (1 << static_cast<int>(Raster::count)) - 1> other_libraries_;
    tsl::robin_map<const FixedState*, std::unique_ptr<Variant>> variants_;
    uint32_t batches_ = 0;
};

inline Program& downcast(pipe::Program& program) {
    return static_cast<Program&>(program);
}

} // namespace tepui::zink

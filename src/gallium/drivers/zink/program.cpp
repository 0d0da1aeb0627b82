#include "gallium/drivers/zink/program.hpp"

namespace tepui::zink {
namespace {

// A program that outlasts this many batches earns optimised pipelines in place of its quickly linked ones.
constexpr uint32_t batches_before_optimizing = 8;

} // namespace

VkPipeline Program::Build::result() {
    finish();
    if (!pipeline_)
        throw std::bad_alloc();
    return pipeline_;
}

void Program::Build::discard() {
    cancel();
    pipeline_ = {};
}

Program::Program(PipelineFactory& factory, ProgramCode program_code)
    : code(std::move(program_code)), layout(factory.layouts.get(code.signature)), factory_(&factory) {
    if (code.signature.is_compute)
        first_build_ = make_ref<Build>([this] { return factory_->build_compute(layout, code.stages[0]); });
    else if (factory.gpu->features.has.pipeline_libraries)
        first_build_ = make_ref<Build>([this] { return factory_->build_library(layout, code.stages, {}); });
    if (first_build_)
        first_build_->start();
}

Program::~Program() {
    for (const auto& [state, variant] : variants_) {
        if (variant->optimized)
            variant->optimized->discard();
    }
    variants_.clear();
    if (first_build_)
        first_build_->discard();
}

VkPipeline Program::shader_library(const FixedState& state) {
    if (!state.key.raster)
        return first_build_->result();
    OwnedPipeline& library = other_libraries_[state.key.raster.bits() - 1];
    if (!library)
        library = factory_->build_library(layout, code.stages, state.key.raster);
    return library;
}

Program::Variant& Program::find_variant(const FixedState& state) {
    const std::lock_guard lock(mutex_);
    auto found = variants_.find(&state);
    if (found == variants_.end()) {
        auto variant = std::make_unique<Variant>();
        variant->state = &state;
        variant->first = state.library ? factory_->link(layout, shader_library(state), state, false)
                                       : factory_->build_whole(layout, code.stages, state.key);
        variant->best = variant->first;
        found = variants_.emplace(&state, std::move(variant)).first;
    }
    recent_[state.number % recent_.size()].store(found->second.get(), std::memory_order_release);
    return *found->second;
}

void Program::note_batch() {
    const OptionalFeatures& has = factory_->gpu->features.has;
    if (!has.pipeline_libraries || !has.optimizes_pipelines)
        return;
    const std::lock_guard lock(mutex_);
    if (++batches_ % batches_before_optimizing != 0)
        return;
    for (const auto& [state, variant] : variants_) {
        if (variant->optimized)
            continue;
        variant->optimized =
            make_ref<Build>([this, variant = variant.get(), shaders = shader_library(*state)] {
                OwnedPipeline pipeline = factory_->link(layout, shaders, *variant->state, true);
                variant->best.store(pipeline, std::memory_order_release);
                return pipeline;
            });
        variant->optimized->start();
    }
}

} // namespace tepui::zink

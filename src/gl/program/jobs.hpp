// Compiles and links, as jobs that look in the disk cache first. Their results are read once finished.
#pragma once

#include <mutex>

#include "gl/program/executable.hpp"
#include "util/worker_pool.hpp"

namespace tepui::gl {

class CompilerJob : public Job {
public:
    // Offers the job to the workers only once, however often the application polls.
    void offer() {
        if (!is_finished() && !offered_.exchange(true))
            start();
    }

private:
    std::atomic<bool> offered_ = false;
};

using SharedText = std::shared_ptr<const std::string>;

class CompileJob : public CompilerJob {
public:
    CompileJob(const Device& device, nir::Stage stage, SharedText source);
    ~CompileJob() override;

    // A shader that the cache knows to be good is parsed only here, if a link turns out to need it.
    std::shared_ptr<const glsl::CompiledShader> parsed();
    // Says that the next link, if it hasn't come already, is likely the last to need that.
    void expect_no_more_links();
    void note_linked();

    Hash128 key;
    bool succeeded = false;
    std::string log;

private:
    void run() override;

    const glsl::Options options_;
    const Hash128 device_key_;
    const nir::Stage stage_;
    const SharedText source_;
    std::mutex mutex_;
    std::shared_ptr<const glsl::CompiledShader> parsed_;
    bool was_linked_ = false, is_wanted_ = true;
};

class LinkJob : public CompilerJob {
    const Ref<const Device> device_; // first, so that the screen outlives the executable

public:
    // A null shader is one that was never compiled.
    LinkJob(const Device& device, std::vector<Ref<CompileJob>> shaders, glsl::LinkSettings settings)
        : device_(&device), shaders_(std::move(shaders)), settings_(std::move(settings)) {}

    Ref<Executable> executable; // null if the link failed
    std::string log;

private:
    void run() override;
    Hash128 make_key() const;
    void link(Hash128 key);

    const std::vector<Ref<CompileJob>> shaders_;
    const glsl::LinkSettings settings_;
};

// Handing work to another thread only costs time if its result is wanted at once, as it usually is. So a
// link, with the compiles that it needs, is held back until the application goes on to other shaders, polls,
// or has asked for threads.
void schedule_compile(Context& ctx, CompileJob& job);
void schedule_link(Context& ctx, LinkJob& job);
// The answer to GL_COMPLETION_STATUS_KHR. `job` may be null.
bool poll_job(Context& ctx, CompilerJob* job);

} // namespace tepui::gl

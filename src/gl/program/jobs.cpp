#include "gl/program/jobs.hpp"

#include "compiler/glsl/parser/compile.hpp"
#include "gl/context.hpp"
#include "util/debug.hpp"
#include "util/disk_cache.hpp"
#include "util/text.hpp"

namespace tepui::gl {

namespace {

const DebugSwitch report_compiles("compiles", "Report each compile and link that the cache did not spare");
const DebugSwitch print_sources("glsl", "Print each shader that is compiled, with its log");

void write_bindings(BlobWriter& out, const std::vector<glsl::NameBinding>& bindings) {
    out.write(bindings.size());
    for (const glsl::NameBinding& binding : bindings) {
        out.write_sequence(binding.name);
        out.write(binding.location);
        out.write(binding.blend_index);
    }
}

void offer_held_back(ProgramState& state) {
    const Ref<Job> job = std::exchange(state.held_back, nullptr);
    if (job && state.compiler_threads > 0)
        static_cast<CompilerJob&>(*job).offer();
}

bool wants_threads(const ProgramState& state) {
    return state.asked_for_threads && state.compiler_threads > 0;
}

} // namespace

CompileJob::CompileJob(const Device& device, nir::Stage stage, SharedText source)
    : options_(device.glsl), device_key_(device_key(device)), stage_(stage), source_(std::move(source)) {}

CompileJob::~CompileJob() = default;

std::shared_ptr<const glsl::CompiledShader> CompileJob::parsed() {
    const std::lock_guard lock(mutex_);
    if (!parsed_) {
        parsed_ = std::make_shared<glsl::CompiledShader>(glsl::compile(*source_, stage_, options_));
        if (report_compiles)
            debug_print(fmt::format("tepui: compiled a {} shader", nir::name(stage_)));
        if (print_sources)
            debug_print(*source_ + '\n' + glsl::info_log(parsed_->diagnostics));
    }
    return parsed_;
}

void CompileJob::expect_no_more_links() {
    const std::lock_guard lock(mutex_);
    is_wanted_ = false;
    if (was_linked_)
        parsed_ = nullptr;
}

void CompileJob::note_linked() {
    const std::lock_guard lock(mutex_);
    was_linked_ = true;
    if (!is_wanted_)
        parsed_ = nullptr;
}

void CompileJob::run() {
    key =
        hash_bytes_128(source_->data(), source_->size(), hash_bytes_128(&stage_, sizeof stage_, device_key_));
    const DiskCache& cache = DiskCache::instance();
    if (const std::optional<Bytes> warnings = cache.load(key)) {
        log.assign(warnings->begin(), warnings->end());
        succeeded = true;
        return;
    }
    const auto shader = parsed();
    log = glsl::info_log(shader->diagnostics);
    succeeded = shader->nir != nullptr;
    if (succeeded)
        cache.store(key, Bytes(log.begin(), log.end()));
}

Hash128 LinkJob::make_key() const {
    BlobWriter inputs;
    inputs.write(shaders_.size());
    for (const Ref<CompileJob>& shader : shaders_)
        inputs.write(shader->key);
    write_bindings(inputs, settings_.attributes);
    write_bindings(inputs, settings_.fragment_outputs);
    inputs.write(settings_.feedback_interleaved);
    inputs.write(settings_.separable);
    for (const std::string& name : settings_.feedback_varyings)
        inputs.write_sequence(name);
    return hash_bytes_128(inputs.bytes().data(), inputs.bytes().size());
}

void LinkJob::link(Hash128 key) {
    std::vector<const glsl::CompiledShader*> shaders;
    std::vector<std::shared_ptr<const glsl::CompiledShader>> held;
    for (const Ref<CompileJob>& shader : shaders_) {
        shaders.push_back(held.emplace_back(shader->parsed()).get());
        shader->note_linked();
    }
    glsl::LinkResult result = glsl::link(shaders, settings_, device_->glsl);
    log = std::move(result.log);
    if (report_compiles)
        debug_print("tepui: linked a program");
    if (!result.program)
        return;
    Variant plain;
    if (const glsl::Reflection& reflection = result.program->reflection;
        !settings_.separable && has_default_variant(*device_, *result.program)) {
        StateReads reads;
        reads.add_uniforms(reflection, 0);
        plain = make_variant(*device_, *result.program, reflection.facts.slots, std::move(reads), {});
        log += plain.error;
        if (!plain.code)
            return;
        if (device_->api == Api::es) // which has no other variant
            result.program->shaders = {};
    }
    executable = make_ref<Executable>(key, std::move(result.program), std::move(plain));
}

void LinkJob::run() {
    for (const Ref<CompileJob>& shader : shaders_) {
        if (shader)
            shader->finish();
        if (!shader || !shader->succeeded) {
            log = "error: an attached shader has not been compiled successfully\n";
            return;
        }
    }
    const Hash128 key = make_key();
    const DiskCache& cache = DiskCache::instance();
    if (const std::optional<Bytes> entry = cache.load(key)) {
        BlobReader in(*entry);
        in.read_sequence(log);
        executable = Executable::deserialize(in, *device_->screen);
        if (executable)
            return;
    }
    link(key);
    if (executable && cache.enabled()) {
        BlobWriter out;
        out.write_sequence(log);
        executable->serialize(out);
        cache.store(key, out.bytes());
    }
}

void schedule_compile(Context& ctx, CompileJob& job) {
    offer_held_back(ctx.program);
    if (wants_threads(ctx.program))
        job.offer();
}

void schedule_link(Context& ctx, LinkJob& job) {
    offer_held_back(ctx.program);
    if (wants_threads(ctx.program))
        job.offer();
    else
        ctx.program.held_back = &job;
}

bool poll_job(Context& ctx, CompilerJob* job) {
    if (!job || job->is_finished())
        return true;
    ctx.program.asked_for_threads = true;
    if (ctx.program.compiler_threads > 0)
        job->offer();
    else
        job->finish();
    return job->is_finished();
}

void api::MaxShaderCompilerThreads(Context& ctx, GLuint count) {
    ctx.program.compiler_threads = count;
    ctx.program.asked_for_threads = true;
}

} // namespace tepui::gl

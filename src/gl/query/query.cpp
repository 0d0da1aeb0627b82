// Occlusion, transform feedback and timer queries.
#include "gl/query/query.hpp"

#include <limits>

#include "gl/context.hpp"

namespace tepui::gl {

namespace {

struct QueryTarget {
    GLenum16 token;
    std::optional<pipe::QueryKind> kind;
    Ref<Query> QueryState::*active;
};

constexpr QueryTarget query_targets[] = {
    {GL_SAMPLES_PASSED, pipe::QueryKind::samples_passed, &QueryState::occlusion},
    {GL_PRIMITIVES_GENERATED, std::nullopt, &QueryState::primitives_generated},
    {GL_ANY_SAMPLES_PASSED, pipe::QueryKind::any_samples_passed, &QueryState::occlusion},
    {GL_ANY_SAMPLES_PASSED_CONSERVATIVE, pipe::QueryKind::any_samples_passed, &QueryState::occlusion},
    {GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, pipe::QueryKind::primitives_written,
     &QueryState::primitives_written},
    {GL_TIME_ELAPSED_EXT, pipe::QueryKind::time_elapsed, &QueryState::time_elapsed},
};

const QueryTarget* checked_query_target(Context& ctx, GLenum token) {
    const QueryTarget* target = std::ranges::find(query_targets, token, &QueryTarget::token);
    if (target == std::end(query_targets) || !ctx.knows(token))
        return ctx.fail(GL_INVALID_ENUM, "unknown query target");
    return target;
}

// The first use of a name makes its object and fixes its target.
Query* query_to_start(Context& ctx, GLuint name, GLenum target, std::optional<pipe::QueryKind> kind) {
    if (name == 0 ||
        (!ctx.query.queries.is_in_use(name) && !(ctx.is_compatibility() && target != GL_TIMESTAMP)))
        return ctx.fail(GL_INVALID_OPERATION, "the name was not generated, or has been deleted");
    const bool has_counter = kind && (kind < pipe::QueryKind::time_elapsed || ctx.caps.timestamps);
    Query* query = ctx.query.queries.find(name);
    if (!query)
        query = ctx.query.queries.find_or_create(name, target,
                                                 has_counter ? ctx.pipe.create_query(*kind) : nullptr);
    if (query->active || query->target != target)
        return ctx.fail(GL_INVALID_OPERATION, "the query is active, or belongs to another target");
    query->result.reset();
    return query;
}

// For a GPU without timers.
uint64_t time_when_idle(Context& ctx) {
    ctx.pipe.fence()->wait(pipe::Fence::forever);
    return ctx.pipe.timestamp();
}

void end_query(Context& ctx, Query& query) {
    if (query.counter)
        ctx.pipe.end_query(*query.counter);
    else
        query.result =
            query.target == GL_PRIMITIVES_GENERATED ? query.count : time_when_idle(ctx) - query.count;
    if (query.target == GL_PRIMITIVES_GENERATED)
        ctx.dirty |= Dirty::variant;
}

void end_active_query(Context& ctx, Ref<Query>& active) {
    const Ref<Query> query = std::move(active);
    query->active = false;
    end_query(ctx, *query);
}

template <class T>
void get_query_object(Context& ctx, GLuint name, GLenum pname, T* params) {
    if (ctx.check_lost()) {
        if (pname == GL_QUERY_RESULT_AVAILABLE)
            *params = GL_TRUE;
        return ctx.error(GL_CONTEXT_LOST, "the context was lost");
    }
    if (pname != GL_QUERY_RESULT && pname != GL_QUERY_RESULT_AVAILABLE)
        return ctx.error(GL_INVALID_ENUM, "unknown query parameter");
    Query* query = ctx.query.queries.find(name);
    if (!query || query->active)
        return ctx.error(GL_INVALID_OPERATION, "the query is active or has never been used");
    if (!query->result)
        query->result = ctx.pipe.query_result(
            *query->counter, pname == GL_QUERY_RESULT ? pipe::Effort::wait : pipe::Effort::flush);
    if (pname == GL_QUERY_RESULT_AVAILABLE)
        *params = query->result.has_value();
    else
        *params =
            static_cast<T>(std::min<uint64_t>(query->result.value_or(0), std::numeric_limits<T>::max()));
}

} // namespace

void end_active_queries(Context& ctx) {
    for (const QueryTarget& target : query_targets) {
        if (ctx.query.*target.active)
            end_active_query(ctx, ctx.query.*target.active);
    }
}

void api::GenQueries(Context& ctx, GLsizei n, GLuint* ids) {
    ctx.query.queries.generate(ctx, n, ids);
}

// In ES, an active query loses its name, and lives until it is ended.
void api::DeleteQueries(Context& ctx, GLsizei n, const GLuint* ids) {
    ctx.query.queries.remove(ctx, n, ids, [&](const Query& query) {
        if (query.active && ctx.is_desktop())
            EndQuery(ctx, query.target);
    });
}

GLboolean api::IsQuery(Context& ctx, GLuint id) {
    return ctx.query.queries.find(id) != nullptr;
}

void api::BeginQuery(Context& ctx, GLenum target, GLuint id) {
    const QueryTarget* info = checked_query_target(ctx, target);
    if (!info)
        return;
    if (ctx.query.*info->active)
        return ctx.error(GL_INVALID_OPERATION, "a query of this kind is already active");
    if (Query* query = query_to_start(ctx, id, target, info->kind)) {
        if (query->counter)
            ctx.pipe.begin_query(*query->counter);
        else
            query->count = target == GL_TIME_ELAPSED ? time_when_idle(ctx) : 0;
        if (target == GL_PRIMITIVES_GENERATED)
            ctx.dirty |= Dirty::variant;
        query->active = true;
        ctx.query.*info->active = query;
    }
}

void api::EndQuery(Context& ctx, GLenum target) {
    const QueryTarget* info = checked_query_target(ctx, target);
    if (!info)
        return;
    Ref<Query>& active = ctx.query.*info->active;
    if (!active || active->target != target)
        return ctx.error(GL_INVALID_OPERATION, "no query of this target is active");
    end_active_query(ctx, active);
}

void api::QueryCounter(Context& ctx, GLuint id, GLenum target) {
    if (target != GL_TIMESTAMP_EXT)
        return ctx.error(GL_INVALID_ENUM, "the target must be GL_TIMESTAMP_EXT");
    if (Query* query = query_to_start(ctx, id, target, pipe::QueryKind::timestamp))
        end_query(ctx, *query);
}

void api::GetQueryiv(Context& ctx, GLenum target, GLenum pname, GLint* params) {
    const bool is_timestamp = target == GL_TIMESTAMP_EXT && ctx.knows(target);
    const QueryTarget* info = is_timestamp ? nullptr : checked_query_target(ctx, target);
    if (!info && !is_timestamp)
        return;
    if (pname == GL_CURRENT_QUERY) {
        const Query* active = info ? (ctx.query.*info->active).get() : nullptr;
        *params = active && active->target == target ? static_cast<GLint>(active->name) : 0;
    } else if (pname == GL_QUERY_COUNTER_BITS_EXT &&
               (is_timestamp || target == GL_TIME_ELAPSED || ctx.is_desktop())) {
        *params = info && info->kind == pipe::QueryKind::any_samples_passed ? 1 : 64;
    } else {
        ctx.error(GL_INVALID_ENUM, "unknown parameter for this target");
    }
}

void api::GetQueryObjectiv(Context& ctx, GLuint id, GLenum pname, GLint* params) {
    get_query_object(ctx, id, pname, params);
}

void api::GetQueryObjectuiv(Context& ctx, GLuint id, GLenum pname, GLuint* params) {
    get_query_object(ctx, id, pname, params);
}

void api::GetQueryObjecti64v(Context& ctx, GLuint id, GLenum pname, GLint64* params) {
    get_query_object(ctx, id, pname, params);
}

void api::GetQueryObjectui64v(Context& ctx, GLuint id, GLenum pname, GLuint64* params) {
    get_query_object(ctx, id, pname, params);
}

// The CPU decides, so a mode that waits does so here.
void api::BeginConditionalRender(Context& ctx, GLuint id, GLenum mode) {
    Query* query = ctx.query.queries.find(id);
    if (mode < GL_QUERY_WAIT || mode > GL_QUERY_BY_REGION_NO_WAIT)
        return ctx.error(GL_INVALID_ENUM, "unknown mode");
    if (!query)
        return ctx.error(GL_INVALID_VALUE, "no such query");
    if (ctx.query.is_conditional || query->active || query->target == GL_TIMESTAMP ||
        checked_query_target(ctx, query->target)->active != &QueryState::occlusion)
        return ctx.error(GL_INVALID_OPERATION,
                         "there is a condition already, or the query is active or doesn't count samples");
    if (!query->result)
        query->result = ctx.pipe.query_result(
            *query->counter, mode == GL_QUERY_WAIT || mode == GL_QUERY_BY_REGION_WAIT ? pipe::Effort::wait
                                                                                      : pipe::Effort::look);
    ctx.query.is_conditional = true;
    ctx.set(ctx.query.skips_drawing, query->result == 0U, Dirty::fast_draw);
}

void api::EndConditionalRender(Context& ctx) {
    if (!std::exchange(ctx.query.is_conditional, false))
        return ctx.error(GL_INVALID_OPERATION, "there is no condition");
    ctx.set(ctx.query.skips_drawing, false, Dirty::fast_draw);
}

} // namespace tepui::gl

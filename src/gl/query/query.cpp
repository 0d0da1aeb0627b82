// Occlusion, transform feedback and timer queries.
#include "gl/query/query.hpp"

#include <limits>

#include "gl/context.hpp"

namespace tepui::gl {

namespace {

struct QueryTarget {
    GLenum16 token;
    pipe::QueryKind kind;
    Ref<Query> QueryState::*active;
};

constexpr QueryTarget query_targets[] = {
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
Query* query_to_start(Context& ctx, GLuint name, GLenum target, pipe::QueryKind kind) {
    if (!ctx.query.queries.is_in_use(name))
        return ctx.fail(GL_INVALID_OPERATION, "the name was not generated, or has been deleted");
    Query* query = ctx.query.queries.find(name);
    if (!query)
        query = ctx.query.queries.find_or_create(name, target, ctx.pipe.create_query(kind));
    if (query->active || query->target != target)
        return ctx.fail(GL_INVALID_OPERATION, "the query is active, or belongs to another target");
    query->result.reset();
    return query;
}

void end_active_query(Context& ctx, Ref<Query>& active) {
    const Ref<Query> query = std::move(active);
    query->active = false;
    ctx.pipe.end_query(*query->counter);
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
        query->result = ctx.pipe.query_result(*query->counter, pname == GL_QUERY_RESULT);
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

// An active query loses its name, and lives until it is ended.
void api::DeleteQueries(Context& ctx, GLsizei n, const GLuint* ids) {
    ctx.query.queries.remove(ctx, n, ids, [](Query&) {});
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
        ctx.pipe.begin_query(*query->counter);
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
    if (const Query* query = query_to_start(ctx, id, target, pipe::QueryKind::timestamp))
        ctx.pipe.end_query(*query->counter);
}

void api::GetQueryiv(Context& ctx, GLenum target, GLenum pname, GLint* params) {
    const bool is_timestamp = target == GL_TIMESTAMP_EXT && ctx.knows(target);
    const QueryTarget* info = is_timestamp ? nullptr : checked_query_target(ctx, target);
    if (!info && !is_timestamp)
        return;
    if (pname == GL_CURRENT_QUERY) {
        const Query* active = info ? (ctx.query.*info->active).get() : nullptr;
        *params = active && active->target == target ? static_cast<GLint>(active->name) : 0;
    } else if (pname == GL_QUERY_COUNTER_BITS_EXT && (is_timestamp || target == GL_TIME_ELAPSED_EXT)) {
        *params = 64;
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

} // namespace tepui::gl

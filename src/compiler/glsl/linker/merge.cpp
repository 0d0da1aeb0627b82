// Makes one shader of all those of a stage: globals and functions of one name become one.
#include <algorithm>
#include <tsl/robin_map.h>

#include "compiler/glsl/linker/linker.hpp"
#include "compiler/glsl/parser/builtin_variables.hpp"
#include "compiler/nir/builder.hpp"

namespace tepui::glsl {

namespace {

class StageMerger {
public:
    StageMerger(Linker& linker, const CompiledShader& first)
        : linker_(linker), stage_{first.nir->clone(), first.language, first.invariant_all,
                                  first.declarations},
          shader_(*stage_.nir), name_(nir::name(shader_.stage())), has_main_(first.has_main),
          has_max_vertices_(first.declares_max_vertices) {
        stage_.declarations.resize(shader_.variables.size());
        if (first.initializer)
            initializers_.push_back(*first.initializer);
        match_redeclarations(first);
    }

    void add(const CompiledShader& other) {
        stage_.language.version = std::max(stage_.language.version, other.language.version);
        match_redeclarations(other);
        merge_layouts(other);
        import_functions(other, import_variables(other));
    }

    LinkedStage finish() {
        if (!has_main_)
            linker_.error("the {} shader has no main function", name_);

        if (nir::reads_primitives(shader_.stage()))
            complete_layout();
        if (shader_.stage() == nir::Stage::compute && shader_.info.compute.local_size[0] == 0)
            linker_.error("the compute shader does not declare its local size");
        if (!linker_.failed()) {
            call_initializers_first();
            check_calls();
        }
        return std::move(stage_);
    }

private:
    template <class T>
    void merge_layout(T& ours, const T& theirs, std::string_view what) {
        if (ours != T{} && theirs != T{} && ours != theirs)
            linker_.error("the {} shaders declare different {}", name_, what);
        if (ours == T{})
            ours = theirs;
    }

    // Shaders that name a built-in must redeclare it alike, or not at all.
    void match_redeclarations(const CompiledShader& shader) {
        const auto match = [&](std::optional<uint32_t>& agreed, uint32_t own, std::string_view what) {
            if (std::exchange(agreed, own).value_or(own) != own)
                linker_.error("the {} shaders do not redeclare {} alike", name_, what);
        };
        const nir::ShaderInfo::Fragment& layout = shader.nir->info.fragment;
        for (size_t id = 0; id < shader.declarations.size(); ++id) {
            const nir::Variable& variable = shader.nir->variables[id];
            const bool is_output = variable.mode == nir::Mode::output;
            if (shader_.stage() < nir::Stage::fragment &&
                (is_output || shader_.stage() != nir::Stage::vertex) && is_per_vertex_member(variable))
                match(stage_.per_vertex[is_output], shader.per_vertex[is_output], "gl_PerVertex");
            else if (variable.builtin && variable.name == "gl_FragCoord")
                match(frag_coord_,
                      shader.declarations[id].redeclared + 2U * layout.origin_upper_left +
                          4U * layout.pixel_center_integer,
                      "gl_FragCoord");
        }
    }

    void merge_layouts(const CompiledShader& other) {
        nir::ShaderInfo& ours = shader_.info;
        const nir::ShaderInfo& theirs = other.nir->info;
        merge_layout(ours.geometry.input, theirs.geometry.input, "input primitives");
        merge_layout(ours.geometry.output, theirs.geometry.output, "output primitives");
        merge_layout(ours.geometry.max_vertices, theirs.geometry.max_vertices, "values of max_vertices");
        merge_layout(ours.compute.local_size, theirs.compute.local_size, "local sizes");
        merge_layout(ours.tessellation.vertices, theirs.tessellation.vertices, "numbers of vertices");
        merge_layout(ours.tessellation.domain, theirs.tessellation.domain, "domains");
        merge_layout(ours.tessellation.spacing, theirs.tessellation.spacing, "spacings");
        merge_layout(ours.tessellation.winding, theirs.tessellation.winding, "windings");
        ours.tessellation.point_mode |= theirs.tessellation.point_mode;
        has_max_vertices_ |= other.declares_max_vertices;
        ours.fragment.broadcast_color |= theirs.fragment.broadcast_color;
        ours.fragment.early_tests |= theirs.fragment.early_tests;
        ours.fragment.origin_upper_left |= theirs.fragment.origin_upper_left;
        ours.fragment.pixel_center_integer |= theirs.fragment.pixel_center_integer;
    }

    static std::string global_key(const nir::Variable& variable) {
        if (!variable.type || variable.mode == nir::Mode::local || variable.mode == nir::Mode::constant)
            return {};
        // Each interface has its own block names, and a built-in may be both an input and an output.
        const bool by_mode =
            variable.builtin || variable.type->without_arrays()->base == nir::BaseType::block;
        const std::string_view name = external_name(variable);
        return by_mode ? fmt::format("{} {}", static_cast<int>(variable.mode), name) : std::string(name);
    }

    // Returns the new id of each variable.
    std::vector<uint32_t> import_variables(const CompiledShader& other) {
        tsl::robin_map<std::string, uint32_t> known;
        for (const nir::Variable& variable : shader_.variables)
            known.emplace(global_key(variable), stage_.id_of(variable));
        known.erase("");
        std::vector<uint32_t> ids;
        for (nir::Variable variable : other.nir->variables) {
            const auto twin = known.find(global_key(variable));
            variable.type = variable.type ? shader_.types.import(variable.type) : nullptr;
            const uint32_t id = shader_.add_variable(variable);
            stage_.declarations.push_back(
                ids.size() < other.declarations.size() ? other.declarations[ids.size()] : Declaration());
            ids.push_back(twin == known.end() ? id : twin->second);
            if (twin == known.end())
                continue;
            unify_declarations(linker_, {&stage_, twin->second}, {&stage_, id});
            nir::Variable& kept = shader_.variables[twin->second];
            kept.used |= variable.used;
            kept.written |= variable.written;
            shader_.variables[id].type = nullptr;
        }
        return ids;
    }

    void import_functions(const CompiledShader& other, std::span<const uint32_t> variables) {
        tsl::robin_map<std::string_view, uint32_t> known;
        for (uint32_t id = 0; id < shader_.functions.size(); ++id)
            known.emplace(shader_.functions[id].name, id);
        std::vector<uint32_t> ids;
        for (const nir::Function& function : other.nir->functions) {
            const auto twin = other.initializer == ids.size() ? known.end() : known.find(function.name);
            ids.push_back(twin != known.end() ? twin->second
                                              : shader_.add_function(function.name, function.result));
        }
        for (size_t i = 0; i < ids.size(); ++i) {
            const nir::Function& theirs = other.nir->functions[i];
            nir::Function& ours = shader_.functions[ids[i]];
            if (ours.result != theirs.result)
                linker_.error("the {} shaders give '{}' different return types", name_, ours.name);
            if (theirs.body.empty())
                continue;
            if (!ours.body.empty())
                linker_.error("'{}' is defined in more than one {} shader", ours.name, name_);
            ours.body = theirs.body;
            ours.lists = theirs.lists;
            for (nir::Instr& instr : ours.body)
                renumber(instr, *other.nir, variables, ids);
            if (!linker_.failed()) // or a variable may have kept a type that this code doesn't fit
                update_deref_types(shader_, ours);
        }
        if (other.initializer)
            initializers_.push_back(ids[*other.initializer]);
        if (other.has_main)
            shader_.entry = ids[other.nir->entry];
        has_main_ |= other.has_main;
    }

    void renumber(nir::Instr& instr, const nir::Shader& origin, std::span<const uint32_t> variables,
                  std::span<const uint32_t> functions) {
        if (instr.op == nir::Op::call) {
            instr.callee = functions[instr.callee];
        } else if (instr.op == nir::Op::deref_var) {
            instr.deref.index = variables[instr.deref.index];
        } else if (nir::info(instr.op).payload == nir::Payload::deref) {
            instr.deref.type = shader_.types.import(origin.types[instr.deref.type])->id;
        }
    }

    void complete_layout() {
        const nir::ShaderInfo::Geometry& geometry = shader_.info.geometry;
        nir::ShaderInfo::Tessellation& patches = shader_.info.tessellation;
        if (shader_.stage() == nir::Stage::tess_eval) {
            if (patches.domain == nir::Domain::none)
                linker_.error("the evaluation shader must declare triangles, quads or isolines");
            patches.spacing = std::max(patches.spacing, nir::PointSpacing::equal);
            patches.winding = std::max(patches.winding, nir::Winding::ccw);
        } else if (shader_.stage() == nir::Stage::tess_control) {
            if (patches.vertices == 0)
                return linker_.error("the control shader must declare its number of vertices");
            size_vertex_arrays(nir::Mode::output);
        } else if (geometry.input == nir::Primitive::none || geometry.output == nir::Primitive::none ||
                   !has_max_vertices_) {
            linker_.error("the geometry shader must declare both its primitives and max_vertices");
        } else {
            size_vertex_arrays(nir::Mode::input);
        }
    }

    void size_vertex_arrays(nir::Mode mode) {
        const uint32_t vertices = shader_.info.vertices(mode == nir::Mode::output);
        for (nir::Variable* array : stage_.variables(mode)) {
            const uint32_t length = array->type->length;
            if (!is_per_vertex(shader_.stage(), *array) || length == vertices)
                continue;
            if (length > 0)
                linker_.error("the {} shader's '{}' has {} vertices, but its layout has {}", name_,
                              array->name, length, vertices);
            stage_.resize(*array, shader_.types.array(array->type->element, vertices));
        }
        for (const nir::Function& function : shader_.functions)
            check_vertex_indices(function, mode, vertices);
    }

    // A shader that lacks the layout could not check these itself.
    void check_vertex_indices(const nir::Function& function, nir::Mode mode, uint32_t vertices) {
        for (const nir::Instr& instr : function.body) {
            if (instr.op != nir::Op::deref_array || instr.deref.mode != mode)
                continue;
            const nir::Instr& array = function.def(instr.src[0]);
            if (array.op == nir::Op::deref_var &&
                is_per_vertex(shader_.stage(), shader_.variables[array.deref.index]) &&
                function.uniform_constant(instr.src[1]) >= vertices)
                linker_.error("the {} shader uses vertex {}, but has {}", name_,
                              function.constant(instr.src[1]), vertices);
        }
    }

    void call_initializers_first() {
        if (initializers_.empty())
            return;
        nir::Builder b(shader_);
        for (const uint32_t initializer : initializers_)
            b.call(initializer, {});
        b.call(shader_.entry, {});
        shader_.main().name = "main()";
        shader_.entry = shader_.add_function("main");
        b.finish(shader_.main());
    }

    void check_calls() {
        if (shader_.functions.size() == 1)
            return;
        std::vector<bool> seen(shader_.functions.size());
        for (std::vector<uint32_t> pending = {shader_.entry}; !pending.empty();) {
            const nir::Function& function = shader_.functions[pending.back()];
            pending.pop_back();
            if (function.body.empty())
                linker_.error("the {} shader calls '{}', which is never defined", name_, function.name);
            for (const nir::Instr& instr : function.body) {
                if (instr.op == nir::Op::call && !seen[instr.callee]) {
                    seen[instr.callee] = true;
                    pending.push_back(instr.callee);
                }
            }
        }
    }

    Linker& linker_;
    LinkedStage stage_;
    nir::Shader& shader_;
    std::string_view name_;
    std::vector<uint32_t> initializers_;
    std::optional<uint32_t> frag_coord_; // its layout, as bits
    bool has_main_;
    bool has_max_vertices_;
};

} // namespace

LinkedStage merge_stage(Linker& linker, std::span<const CompiledShader* const> shaders) {
    StageMerger merger(linker, *shaders[0]);
    for (const CompiledShader* other : shaders.subspan(1))
        merger.add(*other);
    return merger.finish();
}

} // namespace tepui::glsl

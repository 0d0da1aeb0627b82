// What the rest of GL asks of the compatibility profile's topics.
#pragma once

#include "gl/api/arguments.hpp"
#include "gl/context.hpp"
#include "gl/state/writer.hpp"

namespace tepui::gl {

struct DrawRequest;

void init_legacy_state(Context& ctx);

// These answer glGet* as those in hooks.hpp do.
bool get_transform_state(Context& ctx, GLenum pname, StateWriter& out);
bool get_lighting_state(Context& ctx, GLenum pname, StateWriter& out);
bool get_client_array_state(Context& ctx, GLenum pname, StateWriter& out);
bool get_evaluator_state(Context& ctx, GLenum pname, StateWriter& out);
bool get_reporting_state(Context& ctx, GLenum pname, StateWriter& out);
bool get_stack_state(Context& ctx, GLenum pname, StateWriter& out);
bool get_legacy_state(Context& ctx, GLenum pname, StateWriter& out);
bool get_legacy_pointer(Context& ctx, GLenum pname, void** pointer);

// For what glEnable switches beyond Capability: texture targets, generated coordinates and evaluators.
// Both give nothing for another token.
std::optional<bool> is_legacy_enabled(Context& ctx, GLenum token);
bool set_legacy_enabled(Context& ctx, GLenum token, bool on);
std::optional<bool> is_client_array_enabled(Context& ctx, GLenum token);
bool set_client_array_enabled(Context& ctx, GLenum token, bool on);

// The active unit. Raises an error if the fixed-function pipeline has none such.
LegacyUnit* active_legacy_unit(Context& ctx);

// The attributes, counted from attrib::material0, that follow the current colour.
uint16_t color_materials(const Context& ctx);
// Copies the current colour to those.
void settle_color_material(Context& ctx);

inline Vec4 material_of(const Context& ctx, unsigned face, MaterialPart part) {
    return ctx.vertex.current[material_attribute(face, part)].floats();
}

struct MaterialChange {
    uint16_t parts = 0; // counted from attrib::material0; none if the call is in error
    AttributeValue value = {};
};

MaterialChange material_change(GLenum face, GLenum pname, const Setting& value);
void set_material(Context& ctx, unsigned attribute, AttributeValue value);

// Only for Context::end_batch().
void draw_waiting_bitmaps(Context& ctx);

// Has a display list keep a draw as its vertices.
void expand_draw(Context& ctx, const DrawRequest& request);

} // namespace tepui::gl

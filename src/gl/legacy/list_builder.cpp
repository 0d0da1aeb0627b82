#include "gl/legacy/immediate.hpp"
#include "gl/legacy/legacy.hpp"
#include "gl/legacy/list.hpp"

#include <cstring>

namespace tepui::gl {
namespace {

bool has_separate_pieces(GLenum mode) {
    const auto [first, further] = aux::piece_steps(static_cast<aux::Mode>(mode));
    return first == further;
}

// The call's arguments, if it is to `function`.
template <class... Arguments>
const std::tuple<Arguments...>* as_call(const ListCommand& command,
                                        void (*function)(Context&, Arguments...)) {
    return command.function == reinterpret_cast<Proc>(function)
               ? static_cast<const std::tuple<Arguments...>*>(command.arguments)
               : nullptr;
}

std::optional<std::pair<unsigned, const AttributeValue&>> as_attribute(const ListCommand& command) {
    if (const auto* call = as_call(command, api::Attribute))
        return {{std::get<0>(*call), std::get<1>(*call)}};
    if (const auto* call = as_call(command, api::TextureAttribute);
        call && std::get<0>(*call) - GL_TEXTURE0 < legacy_units)
        return {{attrib::tex_coord0 + std::get<0>(*call) - GL_TEXTURE0, std::get<1>(*call)}};
    if (const auto* call = as_call(command, api::GenericAttribute);
        call && std::get<0>(*call) < pipe::max_vertex_attributes && std::get<1>(*call) == GL_FLOAT)
        return {{std::get<0>(*call), std::get<2>(*call)}};
    return std::nullopt;
}

} // namespace

void ListBuilder::put(ListCommand command) {
    void* kept = list_.arena.allocate(command.argument_bytes, alignof(double));
    command.arguments = std::memcpy(kept, command.arguments, command.argument_bytes);
    list_.commands.push_back(command);
}

template <class... Arguments>
void ListBuilder::put(Entry entry, void (*function)(Context&, Arguments...), Arguments... arguments) {
    put(make_command(entry, function, std::tuple(arguments...)));
}

void ListBuilder::put_attribute(unsigned attribute, AttributeValue value) {
    put(Entry::ArrayElement, attribute >= attrib::material0 ? set_material : api::Attribute, attribute,
        value);
}

void ListBuilder::store_batch() {
    GatheredBatch gathered = std::exchange(batch_, {});
    if (!gathered.primitives.empty())
        put<const StoredBatch*>(Entry::DrawArrays, draw_stored,
                                &list_.batches.emplace_back(ctx_, std::move(gathered)));
}

void ListBuilder::flush() {
    const std::optional<GLenum> mode = std::exchange(open_mode_, std::nullopt);
    const uint64_t known = std::exchange(current_.known, 0) & ~position_bit, attributes = batch_.attributes;
    const std::vector<AttributeValue> unfinished = batch_.take_back(std::exchange(open_vertices_, 0));
    store_batch();
    for (const unsigned attribute : SetBits(std::exchange(current_.unset, 0) & ~position_bit))
        put_attribute(attribute, current_.values[attribute]);
    if (!mode)
        return;
    put(Entry::Begin, api::Begin, *mode);
    for (auto value = unfinished.begin(); value != unfinished.end();) {
        const AttributeValue place = *value++;
        for (const unsigned attribute : SetBits(attributes & ~position_bit))
            put_attribute(attribute, *value++);
        put_attribute(attrib::position, place);
    }
    for (const unsigned attribute : SetBits(known))
        put_attribute(attribute, current_.values[attribute]);
}

void ListBuilder::add_vertex() {
    if (open_vertices_ == 0) {
        if (batch_.attributes != current_.known)
            store_batch();
        batch_.attributes = current_.known;
        batch_.begin(open_mode_.value_or(GL_POINTS));
    }
    batch_.add_vertex(current_.values);
    ++open_vertices_;
}

// After a vertex that was left as a call.
void ListBuilder::resume_gathering() {
    if (!interruption_ ||
        ++interruption_->vertices % aux::piece_steps(static_cast<aux::Mode>(interruption_->mode)).first != 0)
        return;
    put(Entry::End, api::End);
    open_mode_ = interruption_->mode;
    interruption_.reset();
}

void ListBuilder::add_attribute(unsigned attribute, AttributeValue value) {
    const bool is_vertex = attribute == attrib::position;
    if (open_vertices_ != 0 ? !batch_.has(attribute) : is_vertex && !open_mode_) [[unlikely]] {
        const uint64_t known = current_.known;
        if (open_mode_ && has_separate_pieces(*open_mode_))
            interruption_ = {*open_mode_, open_vertices_};
        flush();
        current_.known = known;
        if (is_vertex) {
            put_attribute(attribute, value);
            return resume_gathering();
        }
    }
    store_whole(current_.values[attribute], value);
    current_.known |= uint64_t{1} << attribute;
    // A shader may see the colour as a material too.
    if (!open_mode_ && batch_.primitives.empty())
        return put_attribute(attribute, value);
    current_.unset |= uint64_t{1} << attribute;
    if (is_vertex)
        add_vertex();
}

void ListBuilder::end_primitive() {
    batch_.end();
    open_vertices_ = 0;
    open_mode_.reset();
}

// Outside a primitive, a material is better left as a call, which sets uniforms.
bool ListBuilder::add_to_primitive(const ListCommand& command) {
    if (as_call(command, api::End) && open_vertices_ != 0) {
        end_primitive();
        return true;
    }
    const auto* call = as_call(command, api::Material);
    const MaterialChange change = call ? std::apply(material_change, *call) : MaterialChange();
    for (const unsigned part : SetBits(change.parts)) {
        settings_.materials[part].reset();
        add_attribute(attrib::material0 + part, change.value);
    }
    return change.parts != 0;
}

// Also notes what it sets.
bool ListBuilder::repeats_setting(const ListCommand& command) {
    const auto repeats = [](auto& last, const auto& value) { return std::exchange(last, value) == value; };
    if (const auto* call = as_call(command, api::Material)) {
        const MaterialChange change = std::apply(material_change, *call);
        bool is_repeat = change.parts != 0;
        for (const unsigned part : SetBits(change.parts))
            is_repeat &= repeats(settings_.materials[part], change.value.bits);
        return is_repeat;
    }
    if (const auto* call = as_call(command, api::ShadeModel))
        return repeats(settings_.shade_model, *call);
    if (const auto* call = as_call(command, api::BindTexture))
        return repeats(settings_.texture, *call);
    if (const auto* call = as_call(command, api::LineWidth))
        return repeats(settings_.line_width, *call);
    if (const auto* call = as_call(command, api::PointSize))
        return repeats(settings_.point_size, *call);
    settings_ = {};
    return false;
}

void ListBuilder::add(const ListCommand& command) {
    if (const auto attribute = as_attribute(command))
        return add_attribute(attribute->first, attribute->second);
    if (open_mode_ && add_to_primitive(command))
        return;
    const bool is_in_primitive = open_mode_ || std::exchange(interruption_, std::nullopt);
    if (const auto* begin = as_call(command, api::Begin);
        begin && !is_in_primitive && std::get<0>(*begin) <= GL_POLYGON) {
        open_mode_ = std::get<0>(*begin);
        return;
    }
    if (const auto* rectangle = as_call(command, api::Rect); rectangle && !is_in_primitive) {
        open_mode_ = GL_POLYGON;
        for (const AttributeValue corner : std::apply(rectangle_corners, *rectangle))
            add_attribute(attrib::position, corner);
        return end_primitive();
    }
    if (is_in_primitive)
        settings_ = {};
    else if (repeats_setting(command))
        return;
    flush();
    put(command);
}

} // namespace tepui::gl

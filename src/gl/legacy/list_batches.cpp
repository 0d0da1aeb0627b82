// Closes a display list: whole primitives, and the attributes set around them, become stored batches.
// A primitive stays as its calls if it has any other call in it, or if one of its vertices takes an attribute
// from outside the list that a later one doesn't.
#include "gl/legacy/immediate.hpp"
#include "gl/legacy/list.hpp"

#include <cstring>

namespace tepui::gl {
namespace {

// The call's arguments, if it is to `function`.
template <class... Arguments>
const std::tuple<Arguments...>* as_call(const ListCommand& command,
                                        void (*function)(Context&, Arguments...)) {
    return command.function == reinterpret_cast<Proc>(function)
               ? static_cast<const std::tuple<Arguments...>*>(command.arguments)
               : nullptr;
}

std::optional<std::pair<unsigned, AttributeValue>> as_attribute(const ListCommand& command) {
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

// A closed list has none of these.
void arrays_mark(Context& /*ctx*/, bool /*are_starting*/) {}

void draw_stored(Context& ctx, const StoredBatch* stored) {
    draw_batch(ctx, *stored, {stored->buffer.get()}, stored->draws.data());
}

} // namespace

class ListRecorder::Batcher {
public:
    explicit Batcher(ListRecorder& recorder)
        : recorder_(recorder), given_(std::exchange(recorder.list->commands, {})) {}

    void run() {
        for (size_t i = 0; i < given_.size(); ++i) {
            const auto attribute = as_attribute(given_[i]);
            if (const size_t end = add_primitive(i)) {
                i = end;
            } else if (const auto* mark = as_call(given_[i], arrays_mark)) {
                std::get<0>(*mark) ? before_arrays_ = current_ : current_ = before_arrays_;
            } else if (attribute && attribute->first != attrib::position) {
                note(attribute->first, attribute->second);
                // A shader may see the colour as a material too.
                if (batch_.primitives.empty()) {
                    put(given_[i]);
                    current_.unset &= ~(uint64_t{1} << attribute->first);
                }
            } else {
                finish_batch();
                current_.known = 0;
                put(given_[i]);
            }
        }
        finish_batch();
    }

private:
    void put(ListCommand command) {
        void* kept = recorder_.list->arena.allocate(command.argument_bytes, alignof(double));
        command.arguments = std::memcpy(kept, command.arguments, command.argument_bytes);
        recorder_.list->commands.push_back(command);
    }

    void note(unsigned attribute, AttributeValue value) {
        current_.values[attribute] = value;
        current_.known |= uint64_t{1} << attribute;
        current_.unset |= uint64_t{1} << attribute;
    }

    // Returns where its glEnd is, or zero if it can't be batched.
    size_t add_primitive(size_t start) {
        const auto* begin = as_call(given_[start], api::Begin);
        if (!begin || std::get<0>(*begin) > GL_POLYGON)
            return 0;
        uint64_t attributes = current_.known & ~position;
        size_t end = start + 1;
        for (; end < given_.size(); ++end) {
            const auto attribute = as_attribute(given_[end]);
            if (!attribute || ((attributes & position) != 0 && (attributes >> attribute->first & 1) == 0))
                break;
            attributes |= uint64_t{1} << attribute->first;
        }
        if (end == given_.size() || !as_call(given_[end], api::End) || (attributes & position) == 0)
            return 0;
        if (batch_.attributes != (attributes | position))
            finish_batch();
        batch_.attributes = attributes | position;
        batch_.begin(std::get<0>(*begin));
        for (size_t i = start + 1; i < end; ++i) {
            const auto [attribute, value] = *as_attribute(given_[i]);
            note(attribute, value);
            if (attribute == attrib::position)
                batch_.add_vertex(current_.values);
        }
        batch_.end();
        return end;
    }

    void finish_batch() {
        Entry& entry = recorder_.ctx_.entry;
        entry = Entry::DrawArrays;
        if (!batch_.primitives.empty()) {
            const StoredBatch* stored =
                &recorder_.list->batches.emplace_back(recorder_.ctx_, std::move(batch_));
            put(recorder_.make_command(draw_stored, stored));
        }
        batch_ = {};
        entry = Entry::ArrayElement;
        for (const unsigned attribute : SetBits(std::exchange(current_.unset, 0) & ~position))
            put(recorder_.make_command(api::Attribute, attribute, current_.values[attribute]));
    }

    static constexpr uint64_t position = 1U << attrib::position;

    ListRecorder& recorder_;
    const std::vector<ListCommand> given_;
    GatheredBatch batch_;
    struct {
        CurrentValues values = {};
        uint64_t known = 0; // attributes whose values the list has settled
        uint64_t unset = 0; // of those, the ones that the context won't have been told
    } current_, before_arrays_;
};

void ListRecorder::mark_arrays(bool are_starting) {
    keep(arrays_mark, are_starting);
}

void ListRecorder::close() {
    Batcher(*this).run();
}

} // namespace tepui::gl

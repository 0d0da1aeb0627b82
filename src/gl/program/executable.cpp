#include "gl/program/executable.hpp"

#include <algorithm>
#include <charconv>

#include "util/bits.hpp"
#include "util/spelling_hash.hpp"

namespace tepui::gl {

using glsl::Interface;
using glsl::Resource;
using glsl::ValueKind;

namespace {

uint32_t plain_shape_of(glsl::ValueType type) {
    switch (type.kind) {
    case ValueKind::float32: return UniformLocation::pack(GL_FLOAT, type.columns, type.rows);
    case ValueKind::int32: return UniformLocation::pack(GL_INT, 1, type.rows);
    case ValueKind::uint32: return UniformLocation::pack(GL_UNSIGNED_INT, 1, type.rows);
    default: return 0;
    }
}

std::vector<UniformLocation> tabulate_locations(const glsl::Reflection& reflection) {
    std::vector<UniformLocation> table;
    for (const Resource& uniform : reflection.list(Interface::uniform)) {
        if (uniform.location < 0)
            continue;
        table.resize(std::max<size_t>(table.size(), uniform.location + uniform.array_size));
        const glsl::ValueType type = uniform.type;
        for (uint32_t i = 0; i < uniform.array_size; ++i) {
            table[uniform.location + i] = {
                .plain_shape = plain_shape_of(type),
                .storage =
                    type.is_opaque() ? uniform.storage + i : uniform.storage / 4 + i * 4 * type.columns,
                .elements = uniform.array_size - i,
                .kind = type.kind,
                .columns = type.columns,
                .rows = type.rows,
                .is_array = uniform.is_array,
            };
        }
    }
    for (const glsl::Range idle : reflection.idle_locations) {
        table.resize(std::max<size_t>(table.size(), idle.first + idle.count));
        std::fill_n(table.begin() + idle.first, idle.count, UniformLocation{.idle = true});
    }
    return table;
}

// Splits "name[12]". GL allows no sign, space or leading zero in the subscript.
bool split_subscript(std::string_view& name, uint32_t& subscript) {
    const size_t open = name.rfind('[');
    if (!name.ends_with(']') || open == std::string_view::npos)
        return false;
    const std::string_view digits = name.substr(open + 1, name.size() - open - 2);
    const char* end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), end, subscript);
    name = name.substr(0, open);
    return error == std::errc() && stop == end && (digits.size() == 1 || digits[0] != '0');
}

uint64_t index_key(Interface interface, std::string_view name) {
    return static_cast<uint64_t>(interface) << 32 | hash_spelling(name);
}

} // namespace

Executable::Executable(Hash128 identity, std::unique_ptr<glsl::LinkedProgram> linked, Variant plain)
    : identity(identity), linked(std::move(linked)), reflection(this->linked->reflection),
      plain(std::move(plain)), locations(tabulate_locations(reflection)) {
    for (size_t interface = 0; interface < glsl::interface_count; ++interface) {
        uint32_t index = 0;
        for (const Resource& resource : reflection.interfaces[interface]) {
            std::string_view name = reflection.text(resource.name);
            name.remove_suffix(name.ends_with("[0]") ? 3 : 0);
            index_.push_back({index_key(static_cast<Interface>(interface), name), index++, name});
        }
    }
    std::ranges::sort(index_, {}, &IndexEntry::key);
}

FoundResource Executable::find_exactly(Interface interface, std::string_view name) const {
    const uint64_t key = index_key(interface, name);
    for (auto entry = std::ranges::lower_bound(index_, key, {}, &IndexEntry::key);
         entry != index_.end() && entry->key == key; ++entry) {
        if (same_spelling(entry->name, name))
            return {&reflection.list(interface)[entry->index], entry->index};
    }
    return {};
}

FoundResource Executable::find(Interface interface, std::string_view name) const {
    FoundResource found = find_exactly(interface, name);
    uint32_t element = 0;
    if (found.resource || !split_subscript(name, element))
        return found;
    found = find_exactly(interface, name);
    found.element = element;
    const bool is_element = found.resource && found.resource->name.count > name.size() &&
                            (element == 0 || element < found.resource->array_size);
    return is_element ? found : FoundResource();
}

void Executable::serialize(BlobWriter& out) const {
    out.write(identity);
    glsl::serialize(*linked, out);
    out.write(static_cast<bool>(plain.code));
    if (plain.code)
        plain.serialize(out);
}

Ref<Executable> Executable::deserialize(BlobReader& in, pipe::Screen& screen) {
    const auto identity = in.read<Hash128>();
    std::unique_ptr<glsl::LinkedProgram> linked = glsl::deserialize(in);
    if (!linked)
        return nullptr;
    Variant plain;
    if (in.read<bool>() && !plain.deserialize(in, screen))
        return nullptr;
    return make_ref<Executable>(identity, std::move(linked), std::move(plain));
}

bool ProgramValues::has_sampler_conflict() const {
    for (size_t i = 1; i < samplers.size(); ++i) {
        for (const UnitSlot& earlier : std::span(samplers).first(samplers[i].is_used ? i : 0)) {
            if (earlier.unit == samplers[i].unit && earlier.is_used && earlier.type != samplers[i].type)
                return true;
        }
    }
    return false;
}

Installation::Installation(Ref<const Executable> installed)
    : executable(std::move(installed)), locations(executable->locations) {
    const glsl::Reflection& reflection = executable->reflection;
    const glsl::SlotCounts& slots = reflection.facts.slots;
    values.constants = reflection.constants;
    values.samplers.resize(slots.samplers);
    values.images.resize(slots.images);
    for (const Resource& uniform : reflection.list(Interface::uniform)) {
        if (uniform.type.kind != ValueKind::sampler && uniform.type.kind != ValueKind::image)
            continue;
        std::vector<UnitSlot>& units =
            uniform.type.kind == ValueKind::sampler ? values.samplers : values.images;
        for (uint32_t i = 0; i < uniform.array_size; ++i) {
            const uint32_t unit = uniform.has_binding ? uniform.binding + i : 0;
            units[uniform.storage + i] = {uniform.type, static_cast<uint8_t>(unit)};
        }
    }
    for (size_t slot = 0; slot < values.samplers.size(); ++slot)
        values.samplers[slot].is_used = reflection.facts.samplers_used[slot];
    const auto add_buffers = [&](std::vector<BlockSlot>& buffers, Interface interface) {
        for (const Resource& block : reflection.list(interface))
            buffers.push_back({static_cast<uint16_t>(block.binding),
                               interface == Interface::atomic_counter_buffer, block.data_size});
    };
    add_buffers(values.uniform_buffers, Interface::uniform_block);
    add_buffers(values.storage_buffers, Interface::storage_block);
    add_buffers(values.storage_buffers, Interface::atomic_counter_buffer);
    sampler_conflict = values.has_sampler_conflict();
}

Hash128 device_key(const Device& device) {
    static_assert(std::has_unique_object_representations_v<glsl::Options>);
    const std::string& screen = device.screen->program_cache_key();
    return hash_bytes_128(screen.data(), screen.size(), hash_bytes_128(&device.glsl, sizeof device.glsl));
}

} // namespace tepui::gl

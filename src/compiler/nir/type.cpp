// The static types, and the sizes and offsets of std140 and std430.
#include "compiler/nir/type.hpp"

#include "util/bits.hpp"
#include "util/text.hpp"

namespace tepui::nir {
namespace {

constexpr std::array<Layout, 4> all_layouts = {
    {{Packing::std140, false}, {Packing::std140, true}, {Packing::std430, false}, {Packing::std430, true}}};

constexpr uint32_t first_vector_id = 2;
constexpr uint32_t first_matrix_id = first_vector_id + 16;
constexpr uint32_t first_sampler_id = 32;
constexpr uint32_t first_image_id = first_sampler_id + 96;

constexpr uint32_t saturate(uint64_t value) {
    return static_cast<uint32_t>(std::min<uint64_t>(value, UINT32_MAX));
}

constexpr uint32_t vector_id(BaseType base, unsigned rows) {
    return first_vector_id + static_cast<unsigned>(base) * 4 + rows - 1;
}

constexpr uint32_t kind_index(SamplerKind kind) {
    return static_cast<unsigned>(kind.result) * 32 + static_cast<unsigned>(kind.dim) * 4 + kind.arrayed * 2 +
           kind.shadow;
}

constexpr uint8_t vector_alignment(unsigned rows) {
    return static_cast<uint8_t>(rows == 3 ? 16 : rows * 4);
}

// Of an array or a record whose parts need `natural`.
constexpr uint8_t aggregate_alignment(uint32_t natural, Layout layout) {
    return static_cast<uint8_t>(layout.packing == Packing::std140 ? 16 : natural);
}

constexpr void describe_basic(Type& type, BaseType base, unsigned columns, unsigned rows) {
    type.base = base;
    type.rows = static_cast<uint8_t>(rows);
    type.columns = static_cast<uint8_t>(columns);
    type.length = columns > 1 ? columns : rows > 1 ? rows : 0;
    type.scalars = columns * rows;
    type.slots = columns;
    for (const Layout layout : all_layouts) {
        const unsigned vectors = layout.row_major ? rows : columns;
        const uint8_t stride =
            aggregate_alignment(vector_alignment(layout.row_major ? columns : rows), layout);
        type.alignments[layout.index()] = columns > 1 ? stride : vector_alignment(rows);
        type.sizes[layout.index()] = columns > 1 ? vectors * stride : rows * 4;
    }
}

constexpr void describe_opaque(Type& type, BaseType base) {
    type.base = base;
    type.scalars = type.slots = 1;
    type.has_opaque = true;
    type.sizes = {4, 4, 4, 4};
    type.alignments = {4, 4, 4, 4};
}

struct StaticTypes {
    std::array<Type, TypeTable::static_count> all{};

    // Takes its own final address, which the types point into.
    constexpr explicit StaticTypes(const StaticTypes* self) {
        for (uint32_t id = 0; id < all.size(); ++id)
            all[id].id = id;
        describe_opaque(all[1], BaseType::atomic_counter);
        for (unsigned i = 0; i < 16; ++i) {
            const auto base = static_cast<BaseType>(i / 4);
            describe_basic(all[first_vector_id + i], base, 1, i % 4 + 1);
            if (i % 4 > 0)
                all[first_vector_id + i].element = &self->all[vector_id(base, 1)];
        }
        for (unsigned i = 0; i < 9; ++i) {
            describe_basic(all[first_matrix_id + i], BaseType::float32, i / 3 + 2, i % 3 + 2);
            all[first_matrix_id + i].element = &self->all[vector_id(BaseType::float32, i % 3 + 2)];
        }
        for (unsigned i = 0; i < 2 * 96; ++i) {
            Type& type = all[first_sampler_id + i];
            describe_opaque(type, i < 96 ? BaseType::sampler : BaseType::image);
            type.sampler = {static_cast<Dim>(i % 32 / 4), (i & 2) != 0, (i & 1) != 0,
                            static_cast<BaseType>(i % 96 / 32)};
        }
    }
};
constexpr StaticTypes static_types(&static_types);

std::string basic_type_name(const Type* type) {
    constexpr std::array<std::string_view, 4> scalars = {"float", "int", "uint", "bool"};
    const std::string_view scalar = scalars[static_cast<unsigned>(type->base)];
    if (type->is_scalar())
        return std::string(scalar);
    if (type->is_vector())
        return fmt::format("{}vec{}", scalar.substr(0, type->base != BaseType::float32), type->rows);
    if (type->columns == type->rows)
        return fmt::format("mat{}", type->rows);
    return fmt::format("mat{}x{}", type->columns, type->rows);
}

std::string sampler_type_name(const Type* type) {
    constexpr std::array<std::string_view, 3> prefixes = {"", "i", "u"};
    constexpr std::array<std::string_view, 8> dims = {"1D",     "2D",     "3D",   "Cube",
                                                      "2DRect", "Buffer", "2DMS", "ExternalOES"};
    const SamplerKind kind = type->sampler;
    return fmt::format("{}{}{}{}{}", prefixes[static_cast<unsigned>(kind.result)],
                       type->base == BaseType::image ? "image" : "sampler",
                       dims[static_cast<unsigned>(kind.dim)], kind.arrayed ? "Array" : "",
                       kind.shadow ? "Shadow" : "");
}

const Type*& array_entry(std::vector<const Type*>& table, const Type* element, uint32_t length) {
    const size_t mask = table.size() - 1;
    size_t at = (element->id * 0x9e3779b1U + length) * 0x85ebca6bU >> 8 & mask;
    while (table[at] && (table[at]->element != element || table[at]->length != length))
        at = (at + 1) & mask;
    return table[at];
}

} // namespace

uint32_t Type::stride(Layout layout) const {
    if (is_array())
        return saturate(align_up<uint64_t>(element->size(layout), alignment(layout)));
    return is_matrix() ? alignment(layout) : 4;
}

const Type* void_type() {
    return static_types.all.data();
}
const Type* atomic_counter_type() {
    return &static_types.all[1];
}
const Type* vector_type(BaseType base, unsigned rows) {
    return &static_types.all[vector_id(base, rows)];
}
const Type* matrix_type(unsigned columns, unsigned rows) {
    return &static_types.all[first_matrix_id + (columns - 2) * 3 + rows - 2];
}
const Type* sampler_type(SamplerKind kind) {
    return &static_types.all[first_sampler_id + kind_index(kind)];
}
const Type* image_type(SamplerKind kind) {
    return &static_types.all[first_image_id + kind_index(kind)];
}

std::string type_name(const Type* type) {
    const Type* base = type->without_arrays();
    std::string text;
    if (base->is_basic())
        text = basic_type_name(base);
    else if (base->is_record())
        text = base->name;
    else if (base->base == BaseType::atomic_counter)
        text = "atomic_uint";
    else
        text = base->is_opaque() ? sampler_type_name(base) : "void";
    for (; type->is_array(); type = type->element)
        text += type->length ? fmt::format("[{}]", type->length) : "[]";
    return text;
}

bool same_type(const Type* a, const Type* b) {
    if (a == b)
        return true;
    if (a->base != b->base || a->scalars != b->scalars)
        return false;
    if (a->is_array())
        return a->length == b->length && same_type(a->element, b->element);
    return a->is_record() && a->name == b->name &&
           std::equal(
               a->fields.begin(), a->fields.end(), b->fields.begin(), b->fields.end(),
               [](const Field& x, const Field& y) { return x.name == y.name && same_type(x.type, y.type); });
}

const Type* TypeTable::operator[](uint32_t id) const {
    return id < static_count ? &static_types.all[id] : types_[id - static_count];
}

Type* TypeTable::add() {
    Type* type = arena_.make<Type>(size());
    types_.push_back(type);
    return type;
}

const Type* TypeTable::array(const Type* element, uint32_t length) {
    if (arrays_.size() <= types_.size() * 2) {
        arrays_.assign(std::bit_ceil(types_.size() * 4 + 16), nullptr);
        for (const Type* known : types_)
            if (known->is_array())
                array_entry(arrays_, known->element, known->length) = known;
    }
    const Type*& entry = array_entry(arrays_, element, length);
    if (entry)
        return entry;

    Type* type = add();
    type->base = BaseType::array;
    type->element = element;
    type->length = length;
    type->scalars = saturate(uint64_t{element->scalars} * length);
    type->slots = saturate(uint64_t{element->slots} * length);
    type->depth = static_cast<uint16_t>(element->depth + 1);
    type->has_opaque = element->has_opaque;
    for (const Layout layout : all_layouts) {
        type->alignments[layout.index()] = aggregate_alignment(element->alignment(layout), layout);
        type->sizes[layout.index()] = saturate(uint64_t{type->stride(layout)} * length);
    }
    return entry = type;
}

const Type* TypeTable::record(BaseType base, std::string_view name, std::span<const Field> fields) {
    Type* type = add();
    const std::span<Field> members = arena_.copy(fields);
    type->base = base;
    type->name = arena_.copy(name);
    type->fields = members;
    for (Field& field : members) {
        field.name = arena_.copy(field.name);
        field.first_scalar = type->scalars;
        type->scalars = saturate(uint64_t{type->scalars} + field.type->scalars);
        type->slots = saturate(uint64_t{type->slots} + field.type->slots);
        type->depth = std::max(type->depth, static_cast<uint16_t>(field.type->depth + 1));
        type->has_opaque |= field.type->has_opaque;
    }
    for (const Layout layout : all_layouts) {
        uint64_t end = 0;
        uint32_t widest = 4;
        for (Field& field : members) {
            const uint32_t alignment = std::max(4U, field.type->alignment(field.layout(layout)));
            end = align_up(end, alignment);
            field.offsets[layout.index()] = saturate(end);
            end += field.type->size(field.layout(layout));
            widest = std::max(widest, alignment);
        }
        type->alignments[layout.index()] = aggregate_alignment(widest, layout);
        type->sizes[layout.index()] = saturate(align_up(end, type->alignment(layout)));
    }
    return type;
}

const Type* TypeTable::import(const Type* foreign) {
    if (foreign->id < static_count)
        return foreign;
    if (foreign->is_array())
        return array(import(foreign->element), foreign->length);
    for (const Type* known : types_)
        if (same_type(known, foreign))
            return known;
    std::vector<Field> fields(foreign->fields.begin(), foreign->fields.end());
    for (Field& field : fields)
        field.type = import(field.type);
    return record(foreign->base, foreign->name, fields);
}

} // namespace tepui::nir

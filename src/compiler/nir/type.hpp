// The types of variables, shared with the GLSL front end. (SSA values have only a Shape.)
// Within one shader, equal types are the same pointer. Scalars, vectors, matrices and opaque types are
// static; arrays, structs and blocks belong to a shader's TypeTable.
#pragma once

#include "compiler/nir/info.hpp"
#include "util/arena.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tepui::nir {

struct Type;

enum class Precision : uint8_t { none, low, medium, high };
enum class Packing : uint8_t { std140, std430 };
enum class MatrixOrder : uint8_t { inherit, column_major, row_major };

// How a type lies in memory.
struct Layout {
    Packing packing = Packing::std140;
    bool row_major = false;

    constexpr unsigned index() const { return static_cast<unsigned>(packing) * 2 + row_major; }
};

// What a declaration says besides its type; common to variables and to members of structs and blocks.
struct Qualifiers {
    int16_t location = -1;
    Precision precision = Precision::none;
    Interpolation interpolation = Interpolation::none;
    Sampling sampling = Sampling::center;
    MatrixOrder order = MatrixOrder::inherit;
    uint8_t access = 0; // mask of Access
    bool invariant = false;
    uint16_t patch = 0; // 1 for a varying that serves a whole patch; wide, so that no byte is padding

    bool relaxed() const { return precision == Precision::low || precision == Precision::medium; }
    bool operator==(const Qualifiers&) const = default;
};

struct Field {
    std::string_view name{};
    const Type* type = nullptr;
    Qualifiers qualifiers{};

    // Set by TypeTable::record.
    uint32_t first_scalar = 0;
    std::array<uint32_t, 4> offsets{};

    uint32_t offset(Layout parent) const { return offsets[parent.index()]; }
    Layout layout(Layout parent) const {
        if (qualifiers.order != MatrixOrder::inherit)
            parent.row_major = qualifiers.order == MatrixOrder::row_major;
        return parent;
    }
};

struct Type {
    uint32_t id = 0; // index in the TypeTable
    BaseType base = BaseType::void_type;
    uint8_t rows = 0;    // components of a scalar, a vector or a matrix's column; else 0
    uint8_t columns = 0; // 1 for scalars and vectors, 2 to 4 for matrices; else 0
    SamplerKind sampler{};
    uint32_t length = 0;           // what indexing ranges over; 0 for scalars, records and unsized arrays
    const Type* element = nullptr; // what indexing gives: an array's element, a column, a scalar
    std::span<const Field> fields{};
    std::string_view name{}; // of a struct or a block; type_name() spells any type

    // Totals over all members. Like sizes, they stick at UINT32_MAX and count an unsized array as empty.
    uint32_t scalars = 0; // an opaque value counts as one
    uint32_t slots = 0;   // vectors: a matrix has one a column, an opaque value one
    uint16_t depth = 0;   // nesting of arrays and records
    bool has_opaque = false;
    std::array<uint32_t, 4> sizes{};
    std::array<uint8_t, 4> alignments{};

    bool is_scalar() const { return rows == 1; }
    bool is_vector() const { return columns == 1 && rows > 1; }
    bool is_leaf() const { return columns == 1; } // a scalar or a vector: fits one SSA value
    bool is_matrix() const { return columns > 1; }
    bool is_basic() const { return columns > 0; } // a scalar, a vector or a matrix
    bool is_integer() const { return base == BaseType::int32 || base == BaseType::uint32; }
    bool is_array() const { return base == BaseType::array; }
    bool is_record() const { return base == BaseType::structure || base == BaseType::block; }
    bool is_opaque() const { return base >= BaseType::sampler && base <= BaseType::atomic_counter; }
    const Type* without_arrays() const { return is_array() ? element->without_arrays() : this; }

    // In bytes. A boolean takes four.
    uint32_t size(Layout layout) const { return sizes[layout.index()]; }
    uint32_t alignment(Layout layout) const { return alignments[layout.index()]; }
    // Between an array's elements, a matrix's columns (its rows, if row-major) or a vector's components.
    uint32_t stride(Layout layout) const;
};

const Type* void_type();
const Type* vector_type(BaseType base, unsigned rows = 1);
const Type* matrix_type(unsigned columns, unsigned rows);
const Type* sampler_type(SamplerKind kind);
const Type* image_type(SamplerKind kind);
const Type* atomic_counter_type();

// As GLSL spells it: "mat2x3", "usampler2DArray", "Light[4][2]".
std::string type_name(const Type* type);

// Whether types, of any two shaders, have the same shape and names. Members' qualifiers are ignored.
bool same_type(const Type* a, const Type* b);

// How deep arrays and records may nest, so that walks over types can recurse.
inline constexpr unsigned max_type_depth = 256;

class TypeTable {
public:
    static constexpr uint32_t static_count = 32 + 2 * 96; // ids below this mean the same in every table

    explicit TypeTable(Arena& arena) : arena_(arena) {}

    const Type* array(const Type* element, uint32_t length); // length 0: unsized
    // A new struct or block, distinct from every other. Names and fields are copied.
    const Type* record(BaseType base, std::string_view name, std::span<const Field> fields);
    // The type here that matches one of another shader, made if there is none.
    const Type* import(const Type* foreign);

    const Type* operator[](uint32_t id) const;
    uint32_t size() const { return static_count + static_cast<uint32_t>(types_.size()); }

private:
    Type* add();

    Arena& arena_;
    std::vector<const Type*> types_;
    std::vector<const Type*> arrays_; // open-addressed by element and length
};

} // namespace tepui::nir

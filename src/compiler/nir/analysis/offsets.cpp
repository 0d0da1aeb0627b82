#include "compiler/nir/analysis/offsets.hpp"

#include "util/bits.hpp"

namespace tepui::nir {
namespace {

uint32_t resource_count(const Type* type) {
    if (type->is_opaque() || type->base == BaseType::block)
        return 1;
    if (type->is_array())
        return type->length * resource_count(type->element);
    uint32_t count = 0;
    for (const Field& field : type->fields)
        count += field.type->has_opaque ? resource_count(field.type) : 0;
    return count;
}

uint32_t size_in(Unit unit, const Type* type) {
    if (unit == Unit::resources)
        return resource_count(type);
    return unit == Unit::scalars ? type->scalars : 4 * type->slots;
}

// Walks a chain from its start. Without a builder, it only notes that there is a dynamic part.
class OffsetWalk {
public:
    OffsetWalk(const Derefs& derefs, const Measure& measure, Builder* builder)
        : derefs_(derefs), measure_(measure), builder_(builder), offset_{.layout = measure.layout} {}

    Offset to(Value deref) {
        const Value parent = derefs_.parent(deref);
        if (deref == measure_.from || !parent)
            return offset_;
        to(parent);
        const Instr step = derefs_.function().def(deref);
        const Type* outer = derefs_.type(parent);
        if (step.op == Op::deref_member)
            enter_member(outer, step.deref.index);
        else if (step.op == Op::deref_array)
            advance(step.src[1], enter_element(outer), measure_.unit == Unit::bytes ? 0 : outer->length);
        else if (step.op == Op::deref_ptr_array)
            advance(step.src[1], object_stride(outer), 0);
        return offset_;
    }

private:
    void enter_member(const Type* record, unsigned index) {
        const Field& field = record->fields[index];
        if (measure_.unit == Unit::bytes) {
            offset_.constant += field.offset(offset_.layout);
            offset_.layout = field.layout(offset_.layout);
        } else if (measure_.unit == Unit::scalars) {
            offset_.constant += field.first_scalar;
        } else {
            for (const Field& earlier : record->fields.first(index))
                offset_.constant += size_in(measure_.unit, earlier.type);
        }
    }

    // Returns the stride.
    uint32_t enter_element(const Type* outer) {
        if (measure_.unit != Unit::bytes)
            return outer->is_leaf() ? 1 : size_in(measure_.unit, outer->element);
        if (outer->is_leaf())
            return offset_.component_stride;
        if (!outer->is_matrix() || !offset_.layout.row_major)
            return outer->stride(offset_.layout);
        offset_.component_stride = outer->stride(offset_.layout);
        return 4;
    }

    uint32_t object_stride(const Type* type) const {
        if (measure_.unit != Unit::bytes)
            return size_in(measure_.unit, type);
        const uint32_t least = offset_.layout.packing == Packing::std140 ? 16 : 4;
        return align_up(type->size(offset_.layout), std::max(type->alignment(offset_.layout), least));
    }

    // A length of 0 sets no bound.
    void advance(Value index, uint32_t stride, uint32_t length) {
        if (derefs_.function().is_constant(index)) {
            offset_.constant += std::min(derefs_.function().constant(index), length - 1) * stride;
            return;
        }
        offset_.strides |= stride;
        if (!builder_) {
            offset_.dynamic = index;
            return;
        }
        const Value term = builder_->imul(index, builder_->imm_uint(stride));
        offset_.dynamic = offset_.dynamic ? builder_->iadd(offset_.dynamic, term) : term;
    }

    Derefs derefs_;
    Measure measure_;
    Builder* builder_;
    Offset offset_;
};

} // namespace

std::optional<uint32_t> constant_offset(const Derefs& derefs, Value deref, const Measure& measure) {
    const Offset offset = OffsetWalk(derefs, measure, nullptr).to(deref);
    return offset.dynamic ? std::nullopt : std::optional(offset.constant);
}

Offset build_offset(Builder& b, Value deref, const Measure& measure) {
    return OffsetWalk(Derefs(b), measure, &b).to(deref);
}

} // namespace tepui::nir

// Other ways to write sums and products, which suit a GPU with a dot product and uniforms that the CPU has
// already combined. They work on what a builder has made so far.
#pragma once

#include "compiler/nir/builder.hpp"

namespace tepui::mali::compiler {

class Regrouper {
public:
    explicit Regrouper(nir::Builder& builder) : b(builder) { depths_.reserve(256); }

    // It depends only on uniforms, so it costs the GPU nothing.
    bool is_known_ahead(nir::Value value) { return depth(value) == 0; }

    // A matrix that is known ahead, times a vector.
    struct Product {
        std::array<nir::Value, 4> columns, factors;
        unsigned count = 0;
        nir::Value addend{}; // also known ahead
    };
    std::optional<Product> as_product(nir::Value sum);
    Product without_addend(Product product); // as one more column
    nir::Value row(const Product& product, unsigned index);
    nir::Value vector(const Product& product) {
        return b.vec(std::span(product.factors).first(product.count));
    }

    // Each gives nothing if it doesn't apply. None is exact.
    // (x op y) op z, as x op (y op z) if x is the last to be ready.
    nir::Value reassociate(nir::Op op, nir::Value inner, nir::Value outer);
    // (x * s) . y, as (x . y) * s.
    nir::Value scale_after_dot(nir::Value scaled, nir::Value other);
    // (x - floor(x)) * k, as one dot product.
    nir::Value scaled_fraction(nir::Value x, nir::Value scale);

    // Sums of one value and uniforms, which are about to be joined in a vector.
    nir::Value as_one_operation(std::span<const nir::Value> lanes);

    // Two multiples of one scalar, from one multiplication. This one is exact.
    nir::Value as_pair(nir::Value first, nir::Value second);

    // A product of which fewer rows are read than it has columns. Other sums stay as they are.
    nir::Value as_dots(nir::Value sum, unsigned lanes_read);

private:
    struct Affine {
        nir::Value base, scale, offset;
    };

    // The length of the longest chain of work that it waits for.
    uint32_t depth(nir::Value value);
    Affine as_affine(nir::Value lane);
    nir::Value addend_first(const Product& product);
    bool add_terms(Product& product, nir::Value sum, unsigned depth);
    // The operands of `value`, if it comes from that operation.
    std::optional<std::array<nir::Value, 2>> operands(nir::Op op, nir::Value value) const;

    nir::Builder& b;
    std::vector<uint32_t> depths_; // by id
};

} // namespace tepui::mali::compiler

// Positions arrive in window coordinates, with 1/w. Only the scissor and each sample's depth clip what is
// drawn.
#include "panfrost/sim/gfx/pixels.hpp"

#include "util/bits.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tepui::mali::sim {
namespace {

constexpr float guard_band = 1 << 15; // in pixels
constexpr uint16_t depth_bytes = 0xf, stencil_bytes = 0xf0, target_bytes = 0xf00, return_bytes = 0xf000;
constexpr uint32_t no_color = 0xff;

bool needs_clipping(Float4 position) {
    return !(position[3] > 0 && std::abs(position[0]) < guard_band && std::abs(position[1]) < guard_band);
}

StencilFace stencil_face(const desc::Stencil& given, uint8_t write_mask) {
    using enum StencilAction;
    constexpr StencilAction actions[] = {keep,     reference,     zero,      invert,
                                         add_wrap, subtract_wrap, add_clamp, subtract_clamp};
    return {.compare = Compare(given.function),
            .on_fail = actions[given.on_fail],
            .on_depth_fail = actions[given.on_depth_fail],
            .on_pass = actions[given.on_pass],
            .reference = static_cast<uint8_t>(given.reference),
            .read_mask = static_cast<uint8_t>(given.mask),
            .write_mask = write_mask};
}

} // namespace

Pixels::Pixels(Gpu& gpu, const PolygonList::Draw& draw, TileBuffer& tiles, std::span<Thread, 4> quad)
    : gpu_(gpu), draw_(draw), tiles_(tiles), threads_(quad),
      shader_(gpu, read_draw(gpu.memory, draw.address), this),
      viewport_(gpu.memory.read<desc::Viewport>(shader_.draw.viewport)), blends_(tiles.colors.size()),
      is_multisampled_(state_.multisample && tiles.samples > 1) {
    if (shader_.draw.storage / 64 != tiles.address / 64)
        bad_data("the Draw at {:#x} belongs to another framebuffer", draw.address);
    if (shader_.draw.positions % 64 != 0 || shader_.draw.occlusion_mode == 2 ||
        shader_.draw.occlusion % 8 != 0)
        bad_data("the Draw at {:#x} has a misaligned address or a reserved occlusion mode", draw.address);
    set_up_tests();
    bounds_.reserve(draw.primitives.size());
    for (const PolygonList::Primitive& primitive : draw.primitives)
        bounds_.push_back(bounds_of(primitive));
}

void Pixels::set_up_tests() {
    if (state_.depth_source < desc::DepthSource::fixed_function)
        bad_data("the depth source {} is not modelled", state_.depth_source);
    depth_test_ = {tiles_.depth_format, Compare(state_.depth_function), state_.depth_write != 0};
    faces_ = {
        stencil_face(gpu_.memory.unpack<desc::Stencil>(state_.stencil_back), state_.stencil_write_back),
        stencil_face(gpu_.memory.unpack<desc::Stencil>(state_.stencil_front), state_.stencil_write_front)};
}

// A line's vertex gets its width as a size.
ClipVertex Pixels::read_vertex(uint32_t index) {
    Memory& memory = gpu_.memory;
    ClipVertex vertex{memory.load<Float4>(shader_.draw.positions + index * sizeof(Float4), "the positions")};
    const uint64_t sizes = draw_.size.value;
    if (draw_.how.point_sizes == desc::PointSizes::half)
        vertex.point_size =
            widen_halves(Texel{memory.load<uint16_t>(sizes + index * 2ULL, "the points' sizes")})[0];
    else if (draw_.how.point_sizes == desc::PointSizes::single)
        vertex.point_size = memory.load<float>(sizes + index * 4ULL, "the points' sizes");
    else
        vertex.point_size = std::bit_cast<float>(static_cast<uint32_t>(sizes));
    return vertex;
}

Box Pixels::bounds_of(const PolygonList::Primitive& primitive) {
    gpu_.watchdog.spend(4);
    const Box scissor = {+viewport_.left, +viewport_.top, viewport_.right + 1, viewport_.bottom + 1};
    Float4 low = splat(INFINITY), high = -low;
    for (unsigned corner = 0; corner < primitive.count; ++corner) {
        const ClipVertex vertex = read_vertex(primitive.vertices[corner]);
        if (needs_clipping(vertex.position))
            return scissor;
        const float margin = primitive.count < 3 ? saturate(vertex.point_size, 1.0F, guard_band) + 1 : 0;
        low = vertex.position - margin < low ? vertex.position - margin : low;
        high = vertex.position + margin > high ? vertex.position + margin : high;
    }
    return scissor & Box{static_cast<int>(low[0]) - 1, static_cast<int>(low[1]) - 1,
                         static_cast<int>(high[0]) + 1, static_cast<int>(high[1]) + 1};
}

void Pixels::draw_bin() {
    for (Thread& thread : threads_)
        shader_.load_uniforms(thread);
    touched_ = passed_ = 0;
    gpu_.watchdog.spend(bounds_.size() / 16 + 1);
    for (size_t index = 0; index < bounds_.size(); ++index) {
        if (!(bounds_[index] & tiles_.bin).empty())
            draw_primitive(draw_.primitives[index]);
    }

    // Midgard loads tiles with a draw that samples the targets themselves.
    const auto note_load = [&](const Plane& plane) {
        if (!plane.surfaces.empty() && shader_.textures.has_read(plane.address))
            gpu_.usage.tiles_loaded += std::popcount(touched_);
    };
    std::ranges::for_each(tiles_.colors, note_load);
    note_load(tiles_.depth);
    note_load(tiles_.stencil);

    // Each core has its own counter, and a pixel of one sample counts as four.
    if (const unsigned mode = shader_.draw.occlusion_mode; mode != desc::Occlusion::off && passed_ != 0) {
        const bool counts = mode == desc::Occlusion::counter;
        const unsigned core = counts ? (tiles_.bin.left + tiles_.bin.top) / bin_size % core_count : 0;
        const uint64_t address = shader_.draw.occlusion + core * sizeof(uint64_t);
        const auto sum = gpu_.memory.load<uint64_t>(address, "the occlusion query") +
                         passed_ * (tiles_.samples == 1 ? 4 : 1);
        gpu_.memory.store(address, counts ? sum : 1, "the occlusion query");
    }
}

void Pixels::draw_primitive(const PolygonList::Primitive& primitive) {
    const desc::Draw& draw = shader_.draw;
    if (primitive.count < 3 && draw.cull_front)
        return;
    std::array<ClipVertex, 3> vertices;
    bool is_clipped = false;
    deepest_ = 0;
    for (unsigned corner = 0; corner < primitive.count; ++corner) {
        vertices[corner] = read_vertex(primitive.vertices[corner]);
        is_clipped |= needs_clipping(vertices[corner].position);
        deepest_ = std::fmax(deepest_, std::abs(vertices[corner].position[2]));
    }
    for (unsigned corner = 0; is_clipped && corner < primitive.count; ++corner) {
        Float4& position = vertices[corner].position;
        position = Float4{position[0], position[1], position[2], 1} / position[3];
    }
    static const SamplePattern centers = [] {
        SamplePattern pattern;
        for (auto& pixel : pattern.positions)
            pixel[0] = {subpixels / 2, subpixels / 2};
        return pattern;
    }();
    const RasterState state{.clip = {.enabled = is_clipped,
                                     .near = false,
                                     .far = false,
                                     .guard_band = {guard_band, guard_band},
                                     .discard_band = {guard_band, guard_band}},
                            .divide_xy = is_clipped,
                            .divide_z = is_clipped,
                            .w_is_inverted = !is_clipped,
                            .front_is_clockwise = !draw.front_is_ccw,
                            .front = {.culled = draw.cull_front != 0},
                            .back = {.culled = draw.cull_back != 0},
                            .line_shape = state_.aliased_lines ? LineShape::upright : LineShape::rectangle,
                            .line_width = state_.aliased_lines
                                              ? std::fmax(std::round(vertices[0].point_size), 1.0F)
                                              : vertices[0].point_size,
                            .samples = is_multisampled_ ? tiles_.pattern : centers};
    const std::array<const ClipVertex*, 3> corners = {&vertices[0], &vertices[1], &vertices[2]};
    primitive_ = &primitive;
    rasterize(std::span(corners).first(primitive.count), state,
              {.scissor = bounds_[&primitive - draw_.primitives.data()] & tiles_.bin}, *this);
}

void Pixels::set_interpolation(const Interpolation& interpolation) {
    planes_ = interpolation;
    depth_bias_ = 0;
    if (primitive_->count < 3 || !(planes_.front ? state_.bias_front : state_.bias_back))
        return;
    const int exponent = tiles_.depth_format == DepthFormat::float32
                             ? std::ilogb(saturate(deepest_, 0x1p-126, 1.0)) - 23
                         : tiles_.depth_format == DepthFormat::unorm24 ? -24
                                                                       : -16;
    const double bias = std::max(std::abs(planes_.z.per_x), std::abs(planes_.z.per_y)) * state_.depth_factor +
                        std::ldexp(state_.depth_units, exponent);
    const double limit = state_.depth_bias_limit;
    depth_bias_ = limit > 0 ? std::min(bias, limit) : limit < 0 ? std::max(bias, limit) : bias;
}

double Pixels::depth_at(int x, int y, unsigned sample) const {
    const Point offset =
        is_multisampled_ ? tiles_.pattern.positions[0][sample] : Point{subpixels / 2, subpixels / 2};
    return planes_.z(x + offset.x * (1.0 / subpixels), y + offset.y * (1.0 / subpixels));
}

void Pixels::add_quad(int x, int y, Coverage coverage) {
    gpu_.watchdog.spend(16);
    const TileMask tile = tiles_.tile_of(x, y) & tiles_.enabled;
    if (tile == 0)
        return;
    touched_ |= tile;
    for (unsigned lane = 0; lane < 4; ++lane) {
        uint16_t& samples = coverage[lane];
        samples =
            (is_multisampled_ || samples == 0 ? samples : low_bits(tiles_.samples)) & state_.sample_mask;
        for (const unsigned sample : SetBits(samples)) {
            const auto z = static_cast<float>(depth_at(x + lane % 2, y + lane / 2, sample));
            if ((state_.discard_near && z < viewport_.min_z) || (state_.discard_far && z > viewport_.max_z))
                samples &= ~(1U << sample);
        }
    }
    if (!state_.per_sample || !is_multisampled_)
        return shade(x, y, coverage, {subpixels / 2, subpixels / 2});
    for (sample_ = 0; sample_ < tiles_.samples; ++sample_) {
        Coverage one = coverage;
        for (uint16_t& samples : one)
            samples &= 1U << sample_;
        shade(x, y, one, tiles_.pattern.positions[0][sample_]);
    }
    sample_ = 0;
}

void Pixels::shade(int x, int y, Coverage coverage, Point offset) {
    bool is_seen = false;
    for (unsigned lane = 0; lane < 4; ++lane) {
        Fragment& fragment = fragments_[lane];
        fragment = Fragment{.x = x + static_cast<int>(lane % 2),
                            .y = y + static_cast<int>(lane / 2),
                            .coverage = coverage[lane]};
        if (state_.early_z)
            test(fragment);
        fragment.launched = fragment.coverage;
        is_seen |= fragment.coverage != 0;
    }
    if (!is_seen)
        return;
    for (unsigned lane = 0; lane < 4; ++lane) {
        Fragment& fragment = fragments_[lane];
        Thread& thread = threads_[lane];
        thread.lane = lane;
        thread.is_helper = fragment.coverage == 0;
        if (thread.is_helper && !shader_.program.needs_helpers) {
            thread.step = nullptr;
            continue;
        }
        const double at_x = fragment.x + offset.x * (1.0 / subpixels),
                     at_y = fragment.y + offset.y * (1.0 / subpixels);
        const double inverse_w = planes_.inverse_w(at_x, at_y);
        fragment.i = planes_.i_over_w(at_x, at_y) / inverse_w;
        fragment.j = planes_.j_over_w(at_x, at_y) / inverse_w;
        fragment.position =
            Float4{static_cast<float>(at_x), static_cast<float>(at_y),
                   static_cast<float>(planes_.z(at_x, at_y) + depth_bias_), static_cast<float>(inverse_w)};
        shader_.start(thread);
        ++(thread.is_helper ? gpu_.usage.helper_threads : gpu_.usage.fragment_threads);
    }
    shader_.run(threads_);
    for (unsigned lane = 0; lane < 4; ++lane) {
        if (!fragments_[lane].is_tested && !threads_[lane].is_discarded)
            test(fragments_[lane]);
    }
}

void Pixels::test(Fragment& fragment, std::optional<float> depth, std::optional<uint8_t> reference) {
    fragment.is_tested = true;
    if (fragment.coverage == 0)
        return;
    StencilFace face = faces_[planes_.front];
    face.reference = reference.value_or(face.reference);
    const bool is_unit = depth ? state_.clamp_shader_depth_to_unit : state_.clamp_fixed_depth_to_unit;
    const TileMask tile = tiles_.tile_of(fragment.x, fragment.y);
    for (const unsigned sample : SetBits(fragment.coverage)) {
        const float z =
            saturate<float>(depth ? *depth : depth_at(fragment.x, fragment.y, sample) + depth_bias_,
                            is_unit ? 0 : viewport_.min_z, is_unit ? 1 : viewport_.max_z);
        uint8_t* stencil =
            state_.stencil_test ? tiles_.sample(tiles_.stencil, fragment.x, fragment.y, sample) : nullptr;
        if (!test_sample(depth_test_, tiles_.sample(tiles_.depth, fragment.x, fragment.y, sample), z, face,
                         stencil))
            fragment.coverage &= ~(1U << sample);
    }
    tiles_.depth.dirty |= depth_test_.write && fragment.coverage != 0 ? tile : 0;
    tiles_.stencil.dirty |= state_.stencil_test && face.writes() ? tile : 0;
    passed_ += std::popcount(fragment.coverage);
}

Texel Pixels::varying(const Thread& thread, const Attribute& attribute, uint32_t index, int32_t how) {
    const Fragment& fragment = fragments_[thread.lane];
    switch (attribute.type) {
    case desc::BufferType::frag_coord: return as_texel(fragment.position);
    case desc::BufferType::front_facing: return Texel{planes_.front ? ~0U : 0U};
    case desc::BufferType::point_coord:
        return as_texel(Float4{fragment.i, attribute.flips_point_coord ? 1 - fragment.j : fragment.j, 0, 1});
    default: break;
    }
    if (!(how & MemoryWord::flat) && (how & ~MemoryWord::at_sample) != MemoryWord::perspective)
        bad_data("interpolation at the centroid, or without perspective, is not modelled");
    corners_.resize(std::max<size_t>(corners_.size(), index + 1));
    auto& [known, values] = corners_[index];
    if (std::exchange(known, primitive_) != primitive_) {
        for (unsigned corner = 0; corner < 3; ++corner)
            values[corner] =
                as_floats(attribute.load(primitive_->vertices[corner < primitive_->count ? corner : 0]));
    }
    if (how & MemoryWord::flat || primitive_->count == 1)
        return as_texel(values[primitive_->provoking]);
    if (attribute.format.codec.is_integer())
        bad_data("an integer varying is interpolated");
    // A constant stays exact, even if it is infinite.
    const Float4 blended =
        values[0] + (values[1] - values[0]) * fragment.i + (values[2] - values[0]) * fragment.j;
    return as_texel((values[0] == values[1] && values[0] == values[2]) ? values[0] : blended);
}

Texel Pixels::read_tile(const Thread& thread, unsigned target, uint32_t sample, bool is_raw) {
    const Fragment& fragment = fragments_[thread.lane];
    if (target >= tiles_.colors.size() || sample >= tiles_.samples)
        bad_data("the shader reads sample {} of target {}, which is not in the tile buffer or not modelled",
                 sample, target);
    ColorPlane& plane = tiles_.colors[target];
    if (!is_raw && !plane.fixed)
        bad_data("a raw target is read as floats");
    Texel value{};
    for (unsigned offset = 0; offset < sizeof value && !thread.is_helper; offset += plane.bytes)
        std::memcpy(reinterpret_cast<uint8_t*>(&value) + offset,
                    tiles_.sample(plane, fragment.x, fragment.y, sample), plane.bytes);
    return is_raw ? value : as_texel(plane.fixed->decode(value[0], plane.is_srgb));
}

// The first writeout settles which samples the fragment keeps.
void Pixels::finish_coverage(Fragment& fragment, const Thread& thread, const Step& step) {
    const float alpha = saturate(as_floats(thread.registers[0])[3], 0.0F, 1.0F);
    if (!holds(Compare(state_.alpha_function), alpha, state_.alpha_reference))
        fragment.coverage = 0;
    if (state_.alpha_to_coverage && is_multisampled_)
        fragment.coverage &= low_bits(std::lrint(alpha * tiles_.samples));
    const bool has_depth = state_.depth_source == desc::DepthSource::shader;
    if ((has_depth && !(step.r1_bytes & depth_bytes)) ||
        (state_.writes_stencil && !(step.r1_bytes & stencil_bytes)))
        bad_data("the first writeout's bundle must write the depth to r1.x, and the stencil to r1.y");
    const Texel r1 = thread.registers[1];
    test(fragment, has_depth ? std::optional(as_floats(r1)[0]) : std::nullopt,
         state_.writes_stencil ? std::optional<uint8_t>(r1[1]) : std::nullopt);
}

// It runs in the fragment shader's registers, and returns to the address in r1.w.
void Pixels::call_blend_shader(Thread& thread, const Step& step, const Program& program) {
    const auto check_return = [&] {
        if (!(step.r1_bytes & return_bytes) ||
            thread.registers[1][3] != static_cast<uint32_t>(step.next_address()))
            bad_data("r1.w doesn't hold the address to which a blend shader returns");
    };
    check_return();
    ++gpu_.usage.blend_threads;
    is_blending_ = true;
    thread.step = program.entry();
    shader_.advance(thread);
    is_blending_ = false;
    check_return();
}

// A pixel's samples are written 128 bits at a time.
void Pixels::write_raw(const Fragment& fragment, ColorPlane& plane, Texel value, unsigned chunk) {
    for (const unsigned sample : SetBits(fragment.coverage)) {
        if (const unsigned offset = sample * plane.bytes; offset / sizeof value == chunk)
            std::memcpy(tiles_.sample(plane, fragment.x, fragment.y, sample),
                        reinterpret_cast<const uint8_t*>(&value) + offset % sizeof value, plane.bytes);
    }
}

bool Pixels::write_out(Thread& thread, const Step& step) {
    Fragment& fragment = fragments_[thread.lane];
    // On silicon any attempt may fail. Here one does in each tile, so that the way back is run.
    if (fragment.x % tile_size == 5 && fragment.y % tile_size == 5 &&
        !std::exchange(fragment.has_retried, true))
        return false;
    if (!fragment.is_tested)
        finish_coverage(fragment, thread, step);
    const uint32_t selector = step.r1_bytes & target_bytes ? thread.registers[1][2] : 0,
                   target = selector >> 8;
    if (fragment.coverage == 0 || selector == no_color || target >= blends_.size())
        return true;

    ColorPlane& plane = tiles_.colors[target];
    std::optional<Blend>& blend = blends_[target];
    if (!blend)
        blend.emplace(gpu_, shader_.draw.state + sizeof state_ + target * sizeof(desc::Blend), state_, plane);
    if (!blend->descriptor.enable)
        return true;
    plane.dirty |= tiles_.tile_of(fragment.x, fragment.y);
    if (is_blending_) {
        write_raw(fragment, plane, thread.registers[0], selector % 256);
    } else if (blend->shader) {
        call_blend_shader(thread, step, *blend->shader);
    } else {
        Float4 color = as_floats(thread.registers[0]);
        color[3] = blend->descriptor.alpha_to_one ? 1 : color[3];
        for (const unsigned sample : SetBits(fragment.coverage))
            blend->write(tiles_.sample(plane, fragment.x, fragment.y, sample), color);
    }
    return true;
}

} // namespace tepui::mali::sim

#include "launcher.hpp"

#include "util/bits.hpp"

namespace tepui::mali::compiler {
namespace {

using desc::BufferType;
using desc::JobType;

constexpr uint32_t rgba = 03210;
constexpr uint32_t four_floats = rgba | (desc::Format::unorm_or_float32 + 24 + 7) << 12;
constexpr uint32_t four_words = rgba | (desc::Format::uint + 24 + 5) << 12;
constexpr uint32_t one_word = 05440 | (desc::Format::uint + 5) << 12;

uint32_t special_buffer(nir::SystemValue value) {
    switch (value) {
    case nir::SystemValue::vertex_id: return BufferType::vertex_id;
    case nir::SystemValue::frag_coord: return BufferType::frag_coord;
    case nir::SystemValue::front_facing: return BufferType::front_facing;
    default: throw std::runtime_error("no buffer for that system value");
    }
}

} // namespace

void Launcher::run_or_throw(uint64_t job, bool is_fragment_slot) {
    if (const std::string fault = run(job, is_fragment_slot); !fault.empty())
        throw std::runtime_error(fault);
}

void Launcher::bind_uniforms(desc::Draw& draw) {
    const Uniforms& uniforms = binary.uniforms;
    Words words = constants;
    words.resize(uniforms.blob_words);
    words.insert(words.end(), uniforms.tail.begin(), uniforms.tail.end());
    for (const Uniforms::Given& given : uniforms.given)
        std::ranges::copy(given_.at(given.value), words.begin() + given.word);
    uniforms.compute(words);
    Words pushed;
    for (const uint16_t word : uniforms.pushed)
        pushed.push_back(words[word]);
    draw.push_uniforms = place_all(pushed);
    const auto buffer = [&](const Words& contents) {
        return desc::UniformBuffer{.last_vector = uint32_t(contents.size() - 1) / 4 & 0xfff,
                                   .address_by_16 = place_all(contents) / 16};
    };
    draw.uniform_buffers = place(buffer(uniforms.is_loaded ? words : Words(1)), buffer(uniform_buffer));
}

// Each entry has two buffer records, as an image needs.
std::pair<uint64_t, uint64_t> Launcher::bind_table(std::span<const TableEntry> entries, bool is_varying) {
    std::vector<desc::Attribute> attributes;
    std::vector<desc::AttributeBuffer> buffers;
    for (const auto [kind, slot, type, components] : entries) {
        desc::Attribute attribute{.buffer = uint32_t(buffers.size()), .has_offset = 1, .format = four_floats};
        desc::AttributeBuffer buffer{.type = BufferType::plain, .stride = 16, .size = 64};
        if (kind == TableEntry::system_value) {
            buffer = {.type = special_buffer(nir::SystemValue{slot}), .shift = 8};
            attribute.format = four_words;
        } else if (kind == TableEntry::image) {
            buffer = {.type = BufferType::linear_image,
                      .address_by_64 = (image = allocate(64)) / 64,
                      .stride = 4,
                      .size = 64};
            attribute.format = one_word;
        } else if (is_varying) {
            buffer.address_by_64 = varyings_.try_emplace(slot, allocate(64)).first->second / 64;
        } else {
            buffer.address_by_64 =
                place(sim::reals(-1, -1, 0, 1), sim::reals(3, -1, 0, 1), sim::reals(-1, 3, 0, 1)) / 64;
        }
        attributes.push_back(attribute);
        buffers.push_back(buffer);
        buffers.push_back(
            std::bit_cast<desc::AttributeBuffer>(desc::ImageContinuation{.type = BufferType::continuation,
                                                                         .last_x = 3,
                                                                         .last_y = 3,
                                                                         .row_stride = 16,
                                                                         .slice_stride = 64}));
    }
    return {place_all(attributes), place_all(buffers)};
}

desc::Draw Launcher::bind(const nir::Shader& shader) {
    binary = compile(shader, options);
    if (!binary.error.empty())
        throw std::runtime_error(binary.error);
    const Launch& launch = binary.launch;
    desc::Draw draw = blank_draw();
    bind_uniforms(draw);
    const auto attributes = bind_table(binary.tables.attributes, false),
               varyings = bind_table(binary.tables.varyings, true);
    draw.attributes = attributes.first;
    draw.attribute_buffers = attributes.second;
    draw.varyings = varyings.first;
    draw.varying_buffers = varyings.second;
    draw.textures = textures_;
    draw.samplers = samplers_;
    const bool is_fragment = shader.stage() == nir::Stage::fragment;
    const desc::RendererState state{
        .shader =
            place_words(binary.code, std::exchange(code_used_, code_used_ + 16 * binary.code.size()) + 4096) |
            launch.first_tag,
        .sampler_count = 1,
        .texture_count = 1,
        .attribute_count = uint32_t(binary.tables.attributes.size()),
        .varying_count = uint32_t(binary.tables.varyings.size()),
        .uniform_buffer_count = 2,
        .depth_source = launch.writes_depth ? desc::DepthSource::shader : desc::DepthSource::fixed_function,
        .has_barrier = launch.has_barrier,
        .discards = launch.discards,
        .has_side_effects = launch.writes_memory,
        .work_registers = launch.work_registers,
        .uniform_registers = binary.uniforms.registers(),
        .sample_mask = 0xffff,
        .depth_function = is_fragment ? 1U : 7U, // less
        .alpha_function = 7};
    constexpr uint32_t replace = 0x122;
    const desc::Blend blend{
        .enable = 1,
        .how = std::bit_cast<uint64_t>(desc::FixedBlend{.color = replace, .alpha = replace, .mask = 15})};
    draw.state = place(state, blend, blend);
    draw.storage = place(desc::LocalStorage{
        .stack_shift = uint32_t(std::bit_width(std::max(launch.stack_bytes, 16U) - 1) - 4),
        .shared_shift = uint32_t(std::bit_width(std::max(shader.info.compute.shared_bytes + 4, 16U) - 1) + 1),
        .stacks = stack_base,
        .shared = data_base});
    return draw;
}

Words Launcher::dispatch(const nir::Shader& shader, const Words& storage) {
    const uint64_t buffer = place_all(storage);
    given_[DriverValue::storage_buffer] = {uint32_t(buffer), 0, uint32_t(4 * storage.size())};
    given_[DriverValue::image_size] = {4, 4};
    given_[DriverValue::workgroup_count] = {1, 1, 1};
    const auto [width, height, depth] = shader.info.compute.local_size;
    const uint32_t y = std::bit_width(width - 1), z = y + std::bit_width(height - 1),
                   end = z + std::bit_width(depth - 1);
    const desc::Invocation invocation{
        (width - 1) | (height - 1) << y | (depth - 1) << z, y, z, end, end, end, end};
    run_or_throw(place(header(JobType::compute), invocation, desc::ComputeParameters{}, bind(shader)));
    return {&at<uint32_t>(buffer), &at<uint32_t>(buffer) + storage.size()};
}

void Launcher::bind_texture(uint32_t dimension, uint32_t size, uint32_t layers, uint32_t levels,
                            bool is_nearest) {
    const bool is_cube = dimension == desc::Dimension::cube;
    const uint64_t descriptor = allocate(1024);
    at<desc::Texture>(descriptor) = {.last_x = size - 1,
                                     .last_y = size - 1,
                                     .last_layer = is_cube ? 0 : layers - 1,
                                     .format = four_floats,
                                     .dimension = dimension,
                                     .layout = desc::TextureLayout::linear,
                                     .surface_type = 3,
                                     .last_level = levels - 1,
                                     .swizzle = rgba};
    for (uint32_t level = 0; level < levels; ++level) {
        for (uint32_t layer = 0, width = size >> level; layer < layers; ++layer) {
            std::vector<Quadword> texels;
            for (uint32_t index = 0; index < width * width; ++index) {
                const uint32_t x = index % width, y = index / width;
                texels.push_back(sim::reals(x / 255.0F, y / 255.0F, layer / 255.0F, level / 255.0F));
            }
            const uint32_t place = is_cube ? level * layers + layer : layer * levels + level;
            at<desc::Surface>(descriptor + sizeof(desc::Texture) +
                              place * sizeof(desc::Surface)) = {place_all(texels), int32_t(16 * width), 0};
        }
    }
    textures_ = place(descriptor);
    samplers_ = place(desc::Sampler{.magnify_nearest = is_nearest,
                                    .minify_nearest = is_nearest,
                                    .normalized = 1,
                                    .max_lod = 256 * (levels - 1),
                                    .wrap_s = desc::WrapMode::edge,
                                    .wrap_t = desc::WrapMode::edge,
                                    .wrap_r = desc::WrapMode::edge,
                                    .compare = 1});
    given_[DriverValue::texture_size] = {size, size, layers};
}

// The division by w undoes the doubling.
std::vector<Launcher::Pixels> Launcher::shade(const std::string& declarations, const std::string& body) {
    return draw(R"(layout(location = 0) in vec4 corner; layout(location = 32) out vec2 place;
        layout(location = 33) flat out uint last;
        void main() { gl_Position = corner * 2.0; place = corner.xy * 0.5 + 0.5; last = uint(gl_VertexID); })",
                R"(layout(location = 32) in vec2 place; layout(location = 33) flat in uint last;
        layout(location = 0) out vec4 first; layout(location = 1) out vec4 second;)" +
                    declarations + "void main() {" + body + "}");
}

std::vector<Launcher::Pixels> Launcher::draw(const std::string& vertex, const std::string& fragment) {
    const std::string start = "#version 310 es\nprecision highp float; precision highp int;\n";
    const auto lowered = [&](const std::string& source, nir::Stage stage) {
        return oracle::from_glsl(start + source, stage);
    };
    options.model = model;
    options.key.color_targets = 3;
    given_[DriverValue::vertices] = {};
    given_[DriverValue::viewport_scale] = given_[DriverValue::viewport_offset] =
        sim::reals(side / 2.0F, side / 2.0F, 0.5F, 0);
    const desc::Draw vertices = bind(*lowered(vertex, nir::Stage::vertex));
    desc::Draw pixels = bind(*lowered(fragment, nir::Stage::fragment));

    const desc::Tiler tiler{.list_size = 512,
                            .hierarchy = 1,
                            .list = allocate(512),
                            .heap_start = data_base,
                            .heap_end = data_base + 512};
    std::array<desc::RenderTarget, 2> targets;
    for (uint32_t index = 0; index < targets.size(); ++index)
        targets[index] = {.offset_by_16 = 64 * index,
                          .internal_format = desc::InternalColor::rgba8,
                          .write = 1,
                          .format = desc::ColorFormat::rgba8,
                          .block = desc::BlockFormat::linear,
                          .swizzle = rgba,
                          .address = allocate(sizeof(Pixels)),
                          .row_stride = 4 * side};
    const desc::Framebuffer framebuffer{.last_x = side - 1,
                                        .last_y = side - 1,
                                        .bound_max_x = side - 1,
                                        .bound_max_y = side - 1,
                                        .tie_break = 2,
                                        .tile_pixels_shift = 8,
                                        .last_target = 1,
                                        .color_kibibytes = 2,
                                        .internal_depth = desc::InternalDepth::float32,
                                        .depth_clear = 0.75F};
    pixels.storage = place(at<desc::LocalStorage>(pixels.storage), framebuffer, tiler,
                           std::array<uint64_t, 4>{}, targets) |
                     5;
    pixels.positions = varyings_.at(nir::varying_position);
    pixels.viewport = place(desc::Viewport{.max_z = 1, .right = side - 1, .bottom = side - 1});

    const desc::Invocation three{.counts = 2, .groups_z_shift = 32};
    desc::JobHeader clear = header(JobType::write_value), shade = header(JobType::vertex, 2),
                    tile = header(JobType::tiler, 3);
    tile.dependency_1 = 2;
    tile.dependency_2 = 1;
    shade.next = place(tile, three, desc::Primitive{.mode = desc::DrawMode::triangles, .last_index = 2},
                       pixels, desc::PrimitiveSize{});
    clear.next = place(shade, three, desc::ComputeParameters{}, vertices);
    run_or_throw(place(clear, desc::WriteValue{uint32_t(tiler.list), 0, desc::WriteValueType::zero}));
    run_or_throw(place(header(JobType::fragment), desc::FragmentJob{.framebuffer = pixels.storage}), true);
    return {at<Pixels>(targets[0].address), at<Pixels>(targets[1].address)};
}

} // namespace tepui::mali::compiler

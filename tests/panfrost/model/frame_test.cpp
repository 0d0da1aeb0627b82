// The job manager, the tiler and the tile buffer, on a frame of one triangle that covers 20 by 20 pixels.
#include "fixture.hpp"

namespace tepui::mali::sim {
namespace {

using desc::JobType;

class Frame : public MaliTest {
protected:
    static constexpr unsigned side = 32;
    static constexpr uint32_t green = 0xff00ff00, cleared = 0x11223344;

    Frame() {
        constexpr uint32_t replace = 0x122;
        blend = {
            .enable = 1,
            .how = std::bit_cast<uint64_t>(desc::FixedBlend{.color = replace, .alpha = replace, .mask = 15})};
        draw.positions = place(reals(0, 0, 0.5F, 1), reals(40, 0, 0.5F, 1), reals(0, 40, 0.5F, 1));
        draw.viewport = place(desc::Viewport{.max_z = 1, .right = 19, .bottom = 19});
    }

    static Bundle writeout(uint8_t mask = 0xff) {
        return with_branch(alu({{vmul, move(0, reg::constants, mask)}}, reals(0, 1, 0, 1)),
                           {.op = Branch::writeout, .offset = -3});
    }

    // The chain clears the list, and tiles the triangle twice.
    std::string tile() {
        state.shader = place_code(code);
        draw.state = place(state, blend);
        framebuffer_address =
            place(desc::LocalStorage{}, framebuffer, tiler, std::array<uint64_t, 4>{}, target);
        draw.storage = framebuffer_address | 1;
        uint64_t next = 0;
        for (uint32_t index = 3; index >= 2; --index) {
            desc::JobHeader job = header(JobType::tiler, index);
            job.dependency_2 = index == unordered_job ? 0 : index - 1;
            job.next = next;
            next = place(job, desc::Invocation{.counts = 2, .groups_z_shift = 32}, primitive, draw,
                         desc::PrimitiveSize{});
        }
        desc::JobHeader clear = header(JobType::write_value);
        clear.next = next;
        return run(place(
            clear, desc::WriteValue{static_cast<uint32_t>(cleared_list), 0, desc::WriteValueType::zero}));
    }
    std::string finish() {
        tiles.framebuffer = framebuffer_address | 1;
        return run(place(header(JobType::fragment), tiles), true);
    }
    std::string render() {
        const std::string fault = tile();
        return fault.empty() ? finish() : fault;
    }
    uint32_t pixel(unsigned index) { return at<uint32_t>(target.address + index * 4); }

    Code code = {writeout()};
    desc::RendererState state{.depth_source = desc::DepthSource::fixed_function,
                              .work_registers = 2,
                              .sample_mask = 0xffff,
                              .depth_function = 7,
                              .alpha_function = 7};
    desc::Blend blend;
    desc::Draw draw = blank_draw();
    desc::Primitive primitive{.mode = desc::DrawMode::triangles, .last_index = 2};
    desc::Framebuffer framebuffer{.last_x = side - 1,
                                  .last_y = side - 1,
                                  .bound_max_x = side - 1,
                                  .bound_max_y = side - 1,
                                  .tie_break = 2,
                                  .tile_pixels_shift = 8,
                                  .color_kibibytes = 1};
    desc::Tiler tiler{.list_size = 512,
                      .hierarchy = 1,
                      .list = allocate(512),
                      .heap_start = data_base,
                      .heap_end = data_base + 512};
    desc::RenderTarget target{.internal_format = desc::InternalColor::rgba8,
                              .write = 1,
                              .format = desc::ColorFormat::rgba8,
                              .block = desc::BlockFormat::linear,
                              .swizzle = 03210,
                              .address = allocate(side * side * 4),
                              .row_stride = side * 4,
                              .clear_0 = cleared,
                              .clear_1 = cleared,
                              .clear_2 = cleared,
                              .clear_3 = cleared};
    desc::FragmentJob tiles{.max_x = 1, .max_y = 1};
    uint64_t framebuffer_address = 0, cleared_list = tiler.list;
    uint32_t unordered_job = 0;
};

TEST_F(Frame, OnlyTilesThatWereDrawnOnAreStored) {
    at<desc::Viewport>(draw.viewport).bottom = 9;
    ASSERT_EQ(render(), "");
    EXPECT_EQ(pixel(9 * side + 19), green);
    EXPECT_EQ(pixel(9 * side + 20), cleared);
    EXPECT_EQ(pixel(16 * side), 0U);
    EXPECT_EQ(usage.tiles_stored, 2U);
    EXPECT_EQ(usage.fragment_threads, 400U);
    target.write_clean = 1;
    ASSERT_EQ(render(), "");
    EXPECT_EQ(pixel(16 * side), cleared);
}

TEST_F(Frame, TiledTargetsAreInterleaved) {
    at<desc::Viewport>(draw.viewport) = {.max_z = 1, .left = 18, .top = 1, .right = 18, .bottom = 1};
    target.block = desc::BlockFormat::tiled;
    target.row_stride = side * 64;
    ASSERT_EQ(render(), "");
    EXPECT_EQ(pixel(256 + 0b0111), green);
}

TEST_F(Frame, OcclusionCountsFourForEachPixel) {
    draw.occlusion_mode = desc::Occlusion::counter;
    draw.occlusion = allocate(8 * core_count);
    at<desc::Viewport>(draw.viewport).bottom = 9;
    ASSERT_EQ(render(), "");
    EXPECT_EQ(at<uint64_t>(draw.occlusion), 2 * 4 * 200U);
}

TEST_F(Frame, AWriteoutFillsR0AndCanRetry) {
    code = {writeout(0x3f)};
    EXPECT_FAULT(render(), "must write all of r0");
    code = {writeout()};
    code[0].branch->offset = 0;
    ASSERT_EQ(render(), "");
    EXPECT_EQ(pixel(5 * side + 5), cleared);
    state.depth_source = desc::DepthSource::shader;
    EXPECT_FAULT(render(), "depth to r1.x");
}

TEST_F(Frame, TheStateAnnouncesWhatTheShaderDoes) {
    code = {with_branch({}, {.op = Branch::discard})};
    EXPECT_FAULT(render(), "the shader discards");
    code = {memory_bundle({.opcode = static_cast<uint8_t>(MemoryOp::ld_tile_raw)})};
    EXPECT_FAULT(render(), "the shader reads the tile buffer");
    code = {memory_bundle({.opcode = static_cast<uint8_t>(MemoryOp::st_32),
                           .base = MemoryWord::zero,
                           .index = MemoryWord::zero})};
    EXPECT_FAULT(render(), "its state doesn't say so");
}

TEST_F(Frame, HelpersNeitherStoreNorComeBack) {
    TextureWord change{.op = TextureWord::derivative,
                       .helpers = TextureWord::end,
                       .dimension = 2,
                       .type = TextureWord::real};
    code = {texture_bundle(change), texture_bundle(change)};
    EXPECT_FAULT(render(), "the shader takes a derivative");
    state.has_barrier = 1;
    EXPECT_FAULT(render(), "after the helper invocations were ended");
    change.helpers = TextureWord::run;
    at<desc::Viewport>(draw.viewport).left = 1;
    state.has_side_effects = 1;
    code = {texture_bundle(change), memory_bundle({.opcode = static_cast<uint8_t>(MemoryOp::st_32),
                                                   .base = MemoryWord::zero,
                                                   .index = MemoryWord::zero})};
    EXPECT_FAULT(render(), "a helper invocation writes");
}

TEST_F(Frame, BlendingHasWhatItNeeds) {
    blend.how &= ~(uint64_t{1} << 28);
    EXPECT_FAULT(render(), "needs the destination");
    blend = {.has_shader = 1, .enable = 1, .how = place_code({writeout()}, 256)};
    EXPECT_FAULT(render(), "for an erratum");
    state.last_blend_shader = blend.how;
    EXPECT_FAULT(render(), "r1.w doesn't hold the address");
}

TEST_F(Frame, TilerJobsAreOrdered) {
    unordered_job = 2;
    EXPECT_FAULT(tile(), "job 1, which clears the polygon list");
    unordered_job = 3;
    EXPECT_FAULT(tile(), "job 2, the tiler job before it");
}

TEST_F(Frame, APolygonListIsClearedAndKeepsItsHeap) {
    ASSERT_EQ(tile(), "");
    const uint64_t first = framebuffer_address;
    cleared_list = tiler.list = allocate(512);
    ASSERT_EQ(tile(), "");
    framebuffer_address = first;
    EXPECT_FAULT(finish(), "another has since taken its heap");
    cleared_list = allocate(8);
    at<uint64_t>(tiler.list) = 77;
    EXPECT_FAULT(tile(), "was not cleared");
}

TEST_F(Frame, IndicesStayWithinTheVertices) {
    primitive.index_type = 1;
    primitive.indices = place(std::array<uint8_t, 3>{0, 1, 3});
    EXPECT_FAULT(tile(), "names vertex 3");
}

TEST_F(Frame, DescriptorsAreAlignedAndKnown) {
    const desc::Draw good = draw;
    draw.viewport += 16;
    EXPECT_FAULT(render(), "is not aligned to 32 bytes");
    draw = good;
    target.zero_64 = 4;
    EXPECT_FAULT(render(), "unknown bits 0x4 in word 2");
}

TEST_F(Frame, TargetsFitTheTileBufferAndTilesTheFramebuffer) {
    target.offset_by_16 = 1;
    EXPECT_FAULT(render(), "the end of the tile buffer");
    target.offset_by_16 = 0;
    tiles.max_y = 2;
    EXPECT_FAULT(render(), "the status 0x59");
}

TEST_F(Frame, AChainIsWellFormed) {
    desc::JobHeader job = header(JobType::null);
    const uint64_t first = place(job);
    at<desc::JobHeader>(first).next = first;
    EXPECT_FAULT(run(first), "has already run");
    job.dependency_1 = 2;
    EXPECT_FAULT(run(place(job)), "depends on 2");
    EXPECT_FAULT(run(place(header(JobType::fragment))), "wrong slot");
    EXPECT_FAULT(run(place(header(JobType::geometry))), "no job of type 6");
    EXPECT_FAULT(run(64), "not within one live buffer");
}

} // namespace
} // namespace tepui::mali::sim

#include "gallium/drivers/panfrost/pass.hpp"

namespace tepui::panfrost {
namespace {

using pipe::AttachmentMask;

constexpr AttachmentMask depth_and_stencil = pipe::depth_attachment | pipe::stencil_attachment;
constexpr uint32_t top_left_rule = 2;

struct FramebufferHead {
    desc::LocalStorage storage;
    desc::Framebuffer parameters;
    desc::Tiler tiler;
    std::array<uint32_t, 8> weights;
};

struct ClearingJob {
    desc::JobHeader header;
    desc::WriteValue payload;
};

struct FragmentJob {
    desc::JobHeader header;
    desc::FragmentJob payload;
};

// Where the tiles of one attachment go.
struct Destination {
    Destination(const pipe::TextureView& view, pipe::Aspect aspect) {
        const Backing& backing = downcast(*view.texture).backing();
        const Plane& plane = backing.plane(aspect);
        const unsigned level = view.description.first_level;
        address = backing.storage->address + plane.offset_of(level, view.description.first_layer);
        row_stride = plane.levels[level].row_stride;
        sample_stride = plane.samples > 1 ? plane.levels[level].surface_bytes : 0;
        block = plane.is_tiled() ? desc::BlockFormat::tiled : desc::BlockFormat::linear;
        samples = plane.samples > 1 ? desc::Samples::layered : desc::Samples::single;
    }

    uint64_t address;
    uint32_t row_stride, sample_stride, block, samples;
};

// The tiler sorts primitives into bins, each with 8 bytes of a list's header and 512 of its body.
struct Bins {
    uint32_t field = 0;
    uint32_t count = 0;
};

uint32_t bins_across(uint32_t pixels, unsigned level) {
    return div_round_up(pixels, mali::tile_size << level);
}

// The finest bins are about the size of an average primitive, and the coarsest hold the whole framebuffer.
Bins choose_levels(uint32_t width, uint32_t height, uint64_t corners) {
    constexpr unsigned most_levels = 8, last_level = 8;
    const unsigned coarsest =
        std::min<unsigned>(std::bit_width((std::max(width, height) - 1) / mali::tile_size), last_level);
    const uint64_t tiles_each =
        4ULL * bins_across(width, 0) * bins_across(height, 0) / std::max<uint64_t>(corners, 1);
    const unsigned finest = std::min<unsigned>(std::bit_width(tiles_each) / 2, coarsest);
    Bins bins{low_bits(most_levels) << finest & low_bits(coarsest + 1)};
    for (const unsigned level : SetBits(bins.field))
        bins.count += bins_across(width, level) * bins_across(height, level);
    return bins;
}

// A flat tiler has fewer than 64 bins each way.
Bins choose_flat_size(uint32_t width, uint32_t height) {
    const auto level_for = [](uint32_t pixels) -> unsigned {
        return std::bit_width((pixels - 1) / (63 * mali::tile_size));
    };
    const unsigned across = level_for(width), down = level_for(height);
    // The list has room for bins of half the size.
    return {across | down << 6, 4 * bins_across(width, across) * bins_across(height, down)};
}

} // namespace

bool covers(const pipe::Framebuffer& framebuffer, const pipe::TextureView& view) {
    const pipe::Box box = view.texture->description.level_box(view.description.first_level);
    return std::cmp_equal(box.width, framebuffer.width) && std::cmp_equal(box.height, framebuffer.height);
}

Pass::Pass(Batches& owner, Preloader& preloader, const pipe::Framebuffer& attachments)
    : Batch(owner), framebuffer(attachments), targets(target_count(attachments)), preloader_(preloader) {
    for (const unsigned index : SetBits(pipe::color_attachments | depth_and_stencil)) {
        const pipe::TextureView* view = attachment(framebuffer, index);
        if (!view || !view->description.aspects.has(attachment_aspect(index)))
            continue;
        const Texture& texture = downcast(*view->texture);
        keep(texture);
        write(*texture.backing().storage);
        present_ |= 1U << index;
        kept_ |= uint32_t{texture.has_contents(attachment_aspect(index), view->description.first_level)}
                 << index;
    }
    const bool has_depth_stencil = framebuffer.depth_stencil != nullptr;
    descriptor_ =
        allocate(sizeof(FramebufferHead) + (has_depth_stencil + targets) * sizeof(desc::RenderTarget));
}

AttachmentMask Pass::clear(const pipe::Clear& clear) {
    const pipe::Rect all{0, 0, static_cast<int32_t>(framebuffer.width),
                         static_cast<int32_t>(framebuffer.height)};
    AttachmentMask whole = clear.area == all ? clear.attachments & ~used_ : 0;
    if (clear.stencil_write_mask != 0xff)
        whole &= ~pipe::stencil_attachment;
    for (const unsigned index : SetBits(whole & pipe::color_attachments)) {
        const pipe::Format format = framebuffer.colors[index]->description.format;
        if ((~clear.color_write_masks[index] & low_bits(describe(format).channel_count())) != 0)
            whole &= ~(1U << index);
        else
            clear_colors_[index] = pack_clear_color(format, clear.colors[index]);
    }
    clear_depth_ = (whole & pipe::depth_attachment) != 0 ? clear.depth : clear_depth_;
    clear_stencil_ = (whole & pipe::stencil_attachment) != 0 ? clear.stencil : clear_stencil_;
    kept_ &= ~whole;
    cleared_ |= whole;
    touch(0, whole);
    if (whole != 0)
        area_ = all;
    return clear.attachments & ~whole;
}

void Pass::invalidate(const pipe::TextureView& view, unsigned index) {
    const bool is_color = index < pipe::max_color_targets;
    for (const unsigned own : SetBits(present_ & (is_color ? pipe::color_attachments : 1U << index))) {
        if (attachment(framebuffer, own) != &view)
            continue;
        kept_ &= used_ | ~(1U << own);
        dropped_ |= 1U << own;
    }
}

void Pass::cover(const pipe::Rect& area) {
    if (area_.width == 0)
        area_ = area;
    const int32_t x = std::min(area_.x, area.x), y = std::min(area_.y, area.y);
    area_ = {x, y, std::max(area_.x + area_.width, area.x + area.width) - x,
             std::max(area_.y + area_.height, area.y + area.height) - y};
}

void Pass::note_contents(AttachmentMask stores) const {
    for (const unsigned index : SetBits(stores)) {
        const pipe::TextureView& view = *attachment(framebuffer, index);
        downcast(*view.texture).add_contents(attachment_aspect(index), view.description.first_level);
    }
}

// Without draws the tiler is off, and the CPU writes an empty list.
desc::Tiler Pass::make_polygon_list(bool is_empty) {
    constexpr uint32_t step = 512, prologue = 64, written_by_cpu = 0xfff, end_of_list = 0xa0000000;
    const bool is_flat = queue.connection.model->has_flat_tiler;
    if (is_empty) {
        std::array<uint32_t, step / 4 + 1> words{};
        words.back() = is_flat ? end_of_list : 0;
        const Place place = allocate_pages(sizeof words);
        std::memcpy(place.data, &words, sizeof words);
        const uint64_t list = place.address;
        return {.list_size = step + (is_flat ? 4 : 0),
                .hierarchy = is_flat ? written_by_cpu : 0,
                .disabled = !is_flat,
                .list = list,
                .list_body = list + step,
                .heap_start = list,
                .heap_end = list};
    }
    const Bins bins = is_flat ? choose_flat_size(framebuffer.width, framebuffer.height)
                              : choose_levels(framebuffer.width, framebuffer.height, corners_);
    const uint32_t header = align_up(prologue + 8 * bins.count, step), body = step * (bins.count + 1);
    const uint64_t list = allocate_pages(header + body).address, heap = queue.tiler_heap.address;
    return {.list_size = body,
            .hierarchy = bins.field,
            .list = list,
            .list_body = list + header,
            .heap_start = heap,
            .heap_end = heap + Memory::tiler_heap_size};
}

void Pass::prepend(desc::JobHeader& header, const void* job, size_t size) {
    std::array<Place, 4>& chain = submission().commands;
    header.next = chain[first_job].address;
    chain[first_job] = allocate(size);
    std::memcpy(chain[first_job].data, job, size);
    if (!chain[last_job].storage)
        chain[last_job] = chain[first_job];
}

desc::DepthStencil Pass::describe_depth_stencil(desc::Framebuffer& parameters, AttachmentMask stores) const {
    using Stored = desc::DepthFormat;
    const pipe::TextureView& view = *framebuffer.depth_stencil;
    const format::Description& format = describe(view.description.format);
    const bool is_apart = downcast(*view.texture).backing().has_stencil_apart();
    const uint32_t d24 = format.has_stencil() ? Stored::d24s8 : Stored::d24x8;
    parameters.internal_depth = format.depth.bits / 8 - 2;
    parameters.depth_write = (stores & pipe::depth_attachment) != 0;
    parameters.stencil_write = is_apart && (stores & pipe::stencil_attachment) != 0;
    parameters.has_depth_stencil = 1;

    const Destination depth(view, pipe::Aspect::depth), stencil(view, pipe::Aspect::stencil);
    desc::DepthStencil record{
        .depth_format = std::array<uint32_t, 3>{Stored::d16, d24, Stored::d32}[parameters.internal_depth],
        .depth_block = depth.block,
        .depth_samples = depth.samples,
        .write_clean = (cleared_ & stores & depth_and_stencil) != 0,
        .depth = depth.address,
        .depth_row_stride = depth.row_stride,
        .depth_sample_stride = depth.sample_stride,
        .stencil = format.has_stencil() ? stencil.address : 0};
    if (is_apart) {
        record.stencil_format = desc::StencilFormat::s8;
        record.stencil_block = stencil.block;
        record.stencil_samples = stencil.samples;
        record.stencil_row_stride = stencil.row_stride;
        record.stencil_sample_stride = stencil.sample_stride;
    }
    return record;
}

desc::RenderTarget Pass::describe_target(unsigned index, bool is_stored) const {
    const pipe::TextureView* view = framebuffer.colors[index];
    if (!view)
        return {.internal_format = desc::InternalColor::rgba8};
    const TileFormat& tile = hardware_format(view->description.format).tile;
    const Destination to(*view, pipe::Aspect::color);
    const auto [word_0, word_1, word_2, word_3] = clear_colors_[index];
    return {.internal_format = tile.internal,
            .write = is_stored,
            .format = tile.stored,
            .block = to.block,
            .samples = to.samples,
            .srgb = describe(view->description.format).srgb,
            .dither = 1,
            .swizzle = tile.store_swizzle,
            .write_clean = cleared_ >> index & 1,
            .address = to.address,
            .row_stride = to.row_stride,
            .sample_stride = to.sample_stride,
            .clear_0 = word_0,
            .clear_1 = word_1,
            .clear_2 = word_2,
            .clear_3 = word_3};
}

// Tiles shrink until two of them fit in the tile buffer, down to four by four pixels.
void Pass::describe_framebuffer(const desc::Tiler& tiler, AttachmentMask stores) {
    std::array<unsigned, pipe::max_color_targets + 1> starts{}; // in bytes a pixel
    for (unsigned index = 0; index < targets; ++index) {
        const pipe::TextureView* view = framebuffer.colors[index];
        starts[index + 1] =
            starts[index] +
            (view ? hardware_format(view->description.format).tile.bytes * framebuffer.samples : 0);
    }
    const unsigned pixel_bytes = std::max(starts[targets], 4U);
    const unsigned tile_pixels =
        std::clamp(mali::tile_buffer_bytes / 2 / std::bit_ceil(pixel_bytes), 16U, 256U);
    const bool is_multisampled = framebuffer.samples > 1;
    FramebufferHead head{
        allocate_stacks(stack_bytes_),
        {.last_x = framebuffer.width - 1,
         .last_y = framebuffer.height - 1,
         .bound_max_x = framebuffer.width - 1,
         .bound_max_y = framebuffer.height - 1,
         .samples_shift = is_multisampled ? 2U : 0U,
         .sample_pattern = is_multisampled ? desc::SamplePattern::rotated_4 : desc::SamplePattern::single,
         .tie_break = top_left_rule,
         .tile_pixels_shift = static_cast<uint32_t>(std::countr_zero(tile_pixels)),
         .last_target = targets - 1,
         .color_kibibytes = div_round_up(pixel_bytes * tile_pixels, 1024),
         .stencil_clear = clear_stencil_,
         .internal_depth = desc::InternalDepth::unorm24,
         .depth_clear = clear_depth_},
        tiler,
        {}};
    std::byte* out = descriptor_.data + sizeof head;
    const auto add = [&](const auto& record) {
        std::memcpy(std::exchange(out, out + sizeof record), &record, sizeof record);
    };
    if (framebuffer.depth_stencil)
        add(describe_depth_stencil(head.parameters, stores));
    for (unsigned index = 0; index < targets; ++index) {
        desc::RenderTarget target = describe_target(index, (stores >> index & 1) != 0);
        target.offset_by_16 = starts[index] * tile_pixels / 16;
        add(target);
    }
    std::memcpy(descriptor_.data, &head, sizeof head);
}

void Pass::close() {
    const AttachmentMask changed = stores_ & ~dropped_ & present_;
    const bool has_draws = last_tiler_ != reserved_indices;
    if (!has_draws && (changed & cleared_) == 0)
        return;
    note_contents(changed);
    // Depth and stencil are stored together if they share their words, or if clean tiles are stored.
    AttachmentMask stores = changed;
    if ((changed & depth_and_stencil) != 0 &&
        !downcast(*framebuffer.depth_stencil->texture).backing().has_stencil_apart())
        stores |= depth_and_stencil & present_;
    const AttachmentMask loads = kept_ & (used_ | (stores & ~dropped_));

    constexpr int32_t tile = mali::tile_size;
    const int32_t left = area_.x / tile, top = area_.y / tile;
    const int32_t right = (area_.x + area_.width - 1) / tile, bottom = (area_.y + area_.height - 1) / tile;
    const desc::Tiler tiler = make_polygon_list(!has_draws && loads == 0);
    if (loads != 0) {
        TilerJob job = preloader_.job(
            *this, framebuffer, loads,
            pipe::intersection(
                {left * tile, top * tile, (right - left + 1) * tile, (bottom - top + 1) * tile},
                {0, 0, static_cast<int32_t>(framebuffer.width), static_cast<int32_t>(framebuffer.height)}));
        job.header.index = reserved_indices;
        job.header.dependency_2 = reserved_indices - 1;
        job.draw.storage = pointer();
        prepend(job.header, &job, sizeof job);
    }
    if (has_draws || loads != 0) {
        ClearingJob job{
            {.is_64_bit = 1, .type = desc::JobType::write_value, .index = reserved_indices - (loads != 0)},
            {static_cast<uint32_t>(tiler.list), static_cast<uint32_t>(tiler.list >> 32),
             desc::WriteValueType::zero}};
        prepend(job.header, &job, sizeof job);
    }
    describe_framebuffer(tiler, stores);
    const desc::FramebufferPointer tagged{1, framebuffer.depth_stencil != nullptr, targets - 1,
                                          descriptor_.address / 64};
    const FragmentJob job{{.is_64_bit = 1, .type = desc::JobType::fragment, .index = 1},
                          {.min_x = static_cast<uint32_t>(left),
                           .min_y = static_cast<uint32_t>(top),
                           .max_x = static_cast<uint32_t>(right),
                           .max_y = static_cast<uint32_t>(bottom),
                           .framebuffer = std::bit_cast<uint64_t>(tagged)}};
    const Place place = allocate(sizeof job);
    std::memcpy(place.data, &job, sizeof job);
    submission().commands[fragment_job] = place;
}

} // namespace tepui::panfrost

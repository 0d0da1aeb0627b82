#include "gallium/drivers/radeon/stream_output.hpp"

namespace tepui::radeon {
namespace {

using amd::StreamoutOffset;
constexpr auto& update = pm4::STRMOUT_BUFFER_UPDATE;

// Waits until the hardware has counted all earlier draws into its offsets.
void settle_offsets(Commands& out) {
    constexpr auto& status = reg::CP_STRMOUT_CNTL;
    out.packet(pm4::WRITE_DATA, pm4::WRITE_DATA.DST_SEL(amd::WriteSel::REGISTER), status.index, 0, 0);
    out.event(amd::Event::SO_VGTSTREAMOUT_FLUSH);
    out.packet(pm4::WAIT_REG_MEM, pm4::WAIT_REG_MEM.FUNCTION(amd::WaitFunction::EQUAL), status.index, 0,
               status.OFFSET_UPDATE_DONE(1), status.OFFSET_UPDATE_DONE(1), 4);
}

} // namespace

StreamOutput::StreamOutput(Queue& queue, std::span<const pipe::BufferRange> buffers)
    : filled_(queue.allocate(Heap::cached, pipe::max_stream_output_buffers * sizeof(uint32_t))) {
    std::ranges::copy(buffers, ranges_.begin());
    std::ranges::transform(buffers, buffers_.begin(), &pipe::BufferRange::buffer);
}

void StreamOutput::start(Recorder& recorder, Bindings& bindings, const Interface& interface) {
    recorder.use(*filled_);
    uint32_t used = 0;
    for (unsigned i = 0; i < ranges_.size(); ++i) {
        descriptors_[i] = bindings.bind(ranges_[i], pipe::Dirty::stream_output, true);
        used |= uint32_t{buffers_[i] && interface.stream_strides[i] != 0} << i;
    }
    bindings.set(Table::stream_buffers, descriptors_.data(), sizeof descriptors_);

    Commands& out = recorder.commands;
    settle_offsets(out);
    for (const unsigned i : SetBits(used)) {
        const uint64_t saved = (saved_ >> i & 1) != 0 ? filled_address(i) : 0;
        out.set_context(reg::VGT_STRMOUT_BUFFER_SIZE[i], ranges_[i].size / 4,
                        interface.stream_strides[i] / 4);
        out.packet(update,
                   update.BUFFER_SELECT(i) | update.SOURCE_SELECT(saved ? StreamoutOffset::FROM_MEMORY
                                                                        : StreamoutOffset::FROM_PACKET),
                   0, 0, low(saved), high(saved));
    }
    out.set_context(reg::VGT_STRMOUT_CONFIG, reg::VGT_STRMOUT_CONFIG.STREAMOUT_0_EN(1), used);
    started_ = used;
}

void StreamOutput::stop(Recorder& recorder) noexcept {
    Commands& out = recorder.commands;
    settle_offsets(out);
    for (const unsigned i : SetBits(started_)) {
        out.packet(update,
                   update.BUFFER_SELECT(i) | update.SOURCE_SELECT(StreamoutOffset::NONE) |
                       update.UPDATE_MEMORY(1),
                   low(filled_address(i)), high(filled_address(i)), 0, 0);
        out.set_context(reg::VGT_STRMOUT_BUFFER_SIZE[i], 0);
    }
    out.set_context(reg::VGT_STRMOUT_CONFIG, 0, /* VGT_STRMOUT_BUFFER_CONFIG */ 0);
    saved_ |= started_;
}

} // namespace tepui::radeon

#include "run.hpp"

#include "amd/sim/shader/core.hpp"
#include "compiler/nir/interpret.hpp"
#include "util/bits.hpp"

#include <gtest/gtest.h>

namespace tepui::amd::compiler::test {
namespace {

constexpr unsigned position_x_input = 8; // in SPI_PS_INPUT_ENA

// GPU memory, and the driver's side of the ABI.
class Launcher {
public:
    Launcher(const Binary& binary, const Job& job) : launch_(binary.launch) {
        code_ = map(binary.code);
        storage_ = regions_.size();
        tables_[unsigned(Table::storage_buffers)] = describe(job.storage);
        tables_[unsigned(Table::uniform_buffers)] = describe(job.uniform_buffer);
        tables_[unsigned(Table::constants)] = job.constants;
        tables_[unsigned(Table::workgroup_count)] = {1, 1, 1};
        tables_[unsigned(Table::scratch)].resize(launch_.scratch_bytes / 4 * max_waves);
        Words vertices;
        for (const nir::Constant& attribute : job.attributes)
            vertices.insert(vertices.end(), attribute.begin(), attribute.end());
        tables_[unsigned(Table::vertex_attributes)] = describe(vertices, sizeof(nir::Constant));

        user_data_.resize(launch_.user_sgprs);
        for (const UserData& entry : binary.user_data)
            std::ranges::copy(user_words(entry), user_data_.begin() + entry.sgpr);
        device().memory.bind(mappings_);
    }

    const Words& storage() const { return regions_[storage_]; }

    void dispatch(const std::array<uint32_t, 3>& size) const {
        sim::Registers& registers = device().registers;
        const auto& rsrc2 = reg::COMPUTE_PGM_RSRC2;
        registers.set(reg::COMPUTE_PGM_LO, code_ >> 8);
        registers.set(reg::COMPUTE_PGM_RSRC1, rsrc1(reg::COMPUTE_PGM_RSRC1.MEM_ORDERED));
        registers.set(rsrc2, rsrc2.USER_SGPR(launch_.user_sgprs) |
                                 rsrc2.TIDIG_COMP_CNT(launch_.compute.input_vgprs) |
                                 rsrc2.TGID_X_EN(1) * launch_.compute.workgroup_ids |
                                 rsrc2.SCRATCH_EN(launch_.scratch_bytes != 0) |
                                 rsrc2.LDS_SIZE(div_round_up(launch_.compute.lds_bytes, 512)));
        registers.set(reg::COMPUTE_TMPRING_SIZE.WAVES, max_waves);
        registers.set(reg::COMPUTE_TMPRING_SIZE.WAVESIZE, launch_.scratch_bytes / 1024);
        for (unsigned i = 0; i < user_data_.size(); ++i)
            registers.set(reg::COMPUTE_USER_DATA[i], user_data_[i]);
        for (unsigned axis = 0; axis < 3; ++axis)
            registers.set(reg::COMPUTE_NUM_THREAD.NUM_THREAD_FULL[axis], size[axis]);
        const auto& initiator = reg::COMPUTE_DISPATCH_INITIATOR;
        core().dispatch({1, 1, 1},
                        initiator.COMPUTE_SHADER_EN(1) | initiator.CS_W32_EN(launch_.wave_size == 32));
    }

    const sim::Wave& run_wave(bool pixels, uint64_t lanes) const {
        sim::Wave& wave =
            core().start(core().load({.stage = pixels ? sim::ShaderStage::pixel : sim::ShaderStage::vertex,
                                      .address = code_,
                                      .rsrc1 = rsrc1(pixels ? reg::SPI_SHADER_PGM_RSRC1_PS.MEM_ORDERED
                                                            : reg::SPI_SHADER_PGM_RSRC1_VS.MEM_ORDERED),
                                      .wave_size = launch_.wave_size,
                                      .scratch_bytes = launch_.scratch_bytes}),
                         lanes);
        std::fill_n(std::ranges::copy(user_data_, wave.sgpr).out, 2, 0);
        const unsigned x_vgpr = 2 * std::popcount(launch_.fragment.input_enable & low_bits(position_x_input));
        for (uint32_t lane = 0; lane < launch_.wave_size; ++lane)
            wave.vgpr[x_vgpr][lane] = pixels ? std::bit_cast<uint32_t>(float(lane) + 0.5F) : lane;
        core().run(wave);
        return wave;
    }

private:
    static constexpr unsigned max_waves = 8;

    static sim::Device& device() {
        static sim::Device instance;
        return instance;
    }
    static sim::ShaderCore& core() {
        static sim::ShaderCore instance(device());
        return instance;
    }

    uint32_t rsrc1(Field ordered) const {
        const auto& fields = reg::COMPUTE_PGM_RSRC1;
        return fields.VGPRS(launch_.vgprs * launch_.wave_size / 256 - 1) | fields.FLOAT_MODE(0xc0) |
               fields.DX10_CLAMP(1) | ordered(1);
    }

    uint64_t map(Words words, size_t padding = 0) {
        const uint64_t address = (regions_.size() + 1) << 32;
        words.resize(words.size() + padding);
        Words& region = regions_.emplace_back(std::move(words));
        if (!region.empty())
            mappings_.push_back({address, 4 * region.size(), reinterpret_cast<uint8_t*>(region.data())});
        return address;
    }

    Words describe(const Words& words, uint32_t stride = 0) {
        const auto& fields = desc::BUF_RSRC;
        const uint32_t layout =
            stride == 0 ? fields.OOB_SELECT(OobSelect::RAW) : fields.OOB_SELECT(OobSelect::STRUCTURED);
        constexpr uint32_t rgba32_uint = 75, xyzw = 07654;
        return {0, uint32_t(map(words) >> 32) | fields.STRIDE(stride),
                uint32_t(4 * words.size() / std::max(stride, 1U)),
                fields.RESOURCE_LEVEL(1) | fields.FORMAT(rgba32_uint) | xyzw | layout};
    }

    Words user_words(const UserData& entry) {
        Words table = tables_[unsigned(entry.table)];
        if (entry.form == UserData::Form::descriptor)
            return describe(table);
        if (entry.form == UserData::Form::address)
            return {0, uint32_t(map(table, table_padding_bytes / 4) >> 32)};
        table.resize(entry.first_word + entry.count);
        return {table.begin() + entry.first_word, table.end()};
    }

    const Launch& launch_;
    std::vector<Words> regions_;
    std::vector<sim::Mapping> mappings_;
    std::array<Words, table_count> tables_;
    Words user_data_;
    uint64_t code_;
    size_t storage_;
};

uint64_t lanes_of(const Job& job) {
    return job.attributes.empty() ? job.pixels : low_bits(job.attributes.size());
}

} // namespace

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
    stream << std::hex << "pixels " << outcome.pixels << "\nstorage";
    for (const uint32_t word : outcome.storage)
        stream << ' ' << word;
    for (const nir::Constant& output : outcome.outputs)
        stream << "\noutput " << output[0] << ' ' << output[1] << ' ' << output[2] << ' ' << output[3];
    return stream << std::dec;
}

Outcome interpret(const nir::Shader& shader, const Job& job) {
    Outcome outcome{job.storage};
    for (const unsigned lane : SetBits(shader.stage() == nir::Stage::compute ? 1 : lanes_of(job))) {
        nir::Machine machine{.uniforms = job.constants,
                             .uniform_buffers = {job.uniform_buffer},
                             .storage_buffers = {outcome.storage}};
        machine.inputs[0][0] = job.attributes.empty() ? nir::Constant() : job.attributes[lane];
        machine.system_values[unsigned(nir::SystemValue::frag_coord)][0] =
            std::bit_cast<uint32_t>(float(lane) + 0.5F);
        machine.system_values[unsigned(nir::SystemValue::vertex_id)][0] = lane;
        if (const std::string problem = nir::interpret(shader, machine); !problem.empty())
            throw std::runtime_error(problem);
        outcome.storage = machine.storage_buffers[0];
        if (shader.stage() == nir::Stage::compute || machine.discarded)
            continue;
        outcome.pixels |= job.pixels & uint64_t{1} << lane;
        if (shader.info.outputs_written != 0)
            outcome.outputs.push_back(machine.outputs[job.pixels != 0 ? 0 : nir::varying_generic0]);
    }
    return outcome;
}

Binary compile_checked(const nir::Shader& shader, Options options) {
    options.check = true;
    Binary binary = compile(shader, options);
    if (!binary.error.empty())
        throw std::runtime_error(binary.error);
    return binary;
}

Outcome execute(const nir::Shader& shader, const Binary& binary, const Job& job) {
    const Launcher launcher(binary, job);
    Outcome outcome;
    if (shader.stage() == nir::Stage::compute) {
        launcher.dispatch(shader.info.compute.local_size);
    } else {
        const bool pixels = shader.stage() == nir::Stage::fragment;
        const sim::Wave& wave = launcher.run_wave(pixels, lanes_of(job));
        outcome.pixels = pixels ? wave.valid : 0;
        const auto& channels = wave.exports[pixels ? export_target::mrt0 : export_target::param0].channels;
        for (const unsigned lane : SetBits(shader.info.outputs_written == 0 ? 0
                                           : pixels                         ? wave.valid
                                                                            : lanes_of(job)))
            outcome.outputs.push_back(
                {channels[0][lane], channels[1][lane], channels[2][lane], channels[3][lane]});
    }
    outcome.storage = launcher.storage();
    return outcome;
}

std::vector<Options> variants(uint32_t seed) {
    std::vector<Options> all;
    for (const uint8_t wave_size : {32, 64}) {
        Options options{.wave_size = wave_size};
        options.key.colors[0] = ExportFormat::abgr32;
        all.push_back(options);
        options.max_vgprs = 6 + seed % 11;
        options.max_sgprs = 16 + seed % 5 * 4;
        all.push_back(options);
    }
    return all;
}

void expect_agreement(const nir::Shader& shader, const Job& job, uint32_t seed) {
    const Outcome expected = interpret(shader, job);
    for (const Options& options : variants(seed)) {
        const std::string variant =
            fmt::format("seed {}, wave{}, {} VGPRs", seed, options.wave_size, options.max_vgprs);
        try {
            ASSERT_EQ(execute(shader, compile_checked(shader, options), job), expected) << variant;
        } catch (const sim::Fault& fault) {
            FAIL() << variant << ": " << fault.message << "\n" << fault.context;
        } catch (const std::runtime_error& error) {
            FAIL() << variant << ": " << error.what();
        }
    }
}

} // namespace tepui::amd::compiler::test

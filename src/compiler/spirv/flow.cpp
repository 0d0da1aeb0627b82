// Control flow. Each edge prepares its phi sources in its own block, as they may need a swizzle or a cast.
#include "compiler/spirv/translator.hpp"

namespace tepui::spirv {
namespace {

// A phi with more sources would not fit in one instruction, so it goes through a variable.
constexpr uint32_t max_phi_sources = max_operands / 2;

bool is_straight_line(const nir::Function& function, Id first, Id last) {
    return std::none_of(&function[first], &function[last], [](const Instr& instr) {
        return nir::has_trait(instr.op, nir::op_flow) || instr.op == Op::discard;
    });
}

} // namespace

void Translator::start_block(Word label) {
    m_.code.add(spv::OpLabel, {label});
    block_ = label;
}

// Ends the open block, if there is one. An edge past the last means the last.
void Translator::take_edge(Id marker, uint32_t edge, Word target) {
    if (!block_)
        return;
    for (Id id = marker + 1; id < f_.size() && f_[id].op == Op::phi; ++id) {
        const uint32_t at = f_[id].list.first + std::min(edge, f_[id].list.count - 1);
        phi_sources_[at] = {use(f_.lists[at], carrier(id)), block_};
        if (f_[id].list.count <= max_phi_sources)
            continue;
        if (!defs_[id].id)
            defs_[id].id =
                m_.variable(spv::StorageClassFunction, m_.type(carrier(id), f_[id].shape.components));
        m_.code.add(spv::OpStore, {defs_[id].id, phi_sources_[at][0]});
    }
    m_.code.add(spv::OpBranch, {target});
    block_ = 0;
}

void Translator::phi(Id id) {
    const Instr& instr = f_[id];
    const Kind kind = carrier(id);
    if (const Word variable = defs_[id].id)
        return define(id, m_.compute(spv::OpLoad, m_.type(kind, instr.shape.components), {variable}), kind);
    const auto sources = std::span(phi_sources_).subspan(instr.list.first, instr.list.count);
    const auto taken_end = std::remove(sources.begin(), sources.end(), std::array<Word, 2>{});
    const size_t words = static_cast<size_t>(taken_end - sources.begin()) * 2;
    if (words == 0)
        return define(id, m_.splat(kind, instr.shape.components, 0), kind);
    define(id, m_.compute(spv::OpPhi, m_.type(kind, instr.shape.components), {sources[0].data(), words}),
           kind);
}

void Translator::begin_if(Id id) {
    const Id if_else = f_[id].flow.link;
    const Id if_end = f_[if_else].flow.link;
    const bool needs_else = f_.after_phis(if_end) > if_else + 2;
    const Word then = m_.new_id();
    const Word merge = m_.new_id();
    const Word otherwise = needs_else ? m_.new_id() : merge;
    const Word condition = use(f_[id].src[0], Kind::boolean);
    m_.code.add(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone});
    m_.code.add(spv::OpBranchConditional, {condition, then, otherwise});
    constructs_.push_back(
        {.next = otherwise, .merge = merge, .loop = constructs_.empty() ? 0 : constructs_.back().loop});
    start_block(then);
}

void Translator::begin_loop(Id id) {
    Construct loop{
        .header = m_.new_id(), .latch = m_.new_id(), .merge = m_.new_id(), .loop = constructs_.size()};
    take_edge(id, 0, loop.header);
    start_block(loop.header);
    loop.phis_at = m_.code.size();
    for (Id at = id + 1; f_[at].op == Op::phi; ++at) {
        const auto [value, block] = phi_sources_[f_[at].list.first];
        define(at,
               m_.compute(spv::OpPhi, m_.type(carrier(at), f_[at].shape.components), {value, block, 0, 0}),
               carrier(at));
    }
    const Word body = m_.new_id();
    // nir::Unroll has the values of SPIR-V's loop controls.
    m_.code.add(spv::OpLoopMerge, {loop.merge, loop.latch, static_cast<Word>(f_[id].flow.unroll)});
    m_.code.add(spv::OpBranch, {body});
    start_block(body);

    // Control may not leave a continue construct. So a continue region that branches stays in the loop's
    // body, after a switch that continues break from.
    loop.next = loop.latch;
    const Id region = f_[id].flow.link;
    if (f_[region].op == Op::loop_continue && !is_straight_line(f_, region + 1, f_[region].flow.link)) {
        const Word only_case = m_.new_id();
        const Word selector = m_.uint(0);
        loop.next = m_.new_id();
        m_.code.add(spv::OpSelectionMerge, {loop.next, spv::SelectionControlMaskNone});
        m_.code.add(spv::OpSwitch, {selector, only_case});
        start_block(only_case);
    }
    constructs_.push_back(loop);
}

void Translator::end_loop(Id id) {
    constexpr size_t phi_words = 7;
    const Construct loop = constructs_.back();
    const Id begin = f_[id].flow.link;
    constructs_.pop_back();
    if (block_ != loop.latch) {
        if (block_)
            m_.code.add(spv::OpBranch, {loop.latch});
        start_block(loop.latch);
    }
    take_edge(begin, 1, loop.header);
    size_t end = loop.phis_at + phi_words;
    for (Id at = begin + 1; f_[at].op == Op::phi; ++at, end += phi_words)
        std::ranges::copy(phi_sources_[f_[at].list.first + 1], &m_.code[end - 2]);
    start_block(loop.merge);
}

void Translator::flow(Id id) {
    const Instr& instr = f_[id];
    switch (instr.op) {
    case Op::if_begin: return begin_if(id);
    case Op::if_else:
        take_edge(instr.flow.link, 0, constructs_.back().merge);
        if (constructs_.back().next != constructs_.back().merge)
            start_block(constructs_.back().next);
        return;
    case Op::if_end:
        take_edge(id, 1, constructs_.back().merge);
        start_block(constructs_.back().merge);
        return constructs_.pop_back();
    case Op::loop_begin: return begin_loop(id);
    case Op::loop_continue:
        take_edge(id, UINT32_MAX, constructs_.back().next);
        return start_block(constructs_.back().next);
    case Op::loop_end: return end_loop(id);
    case Op::jump_break:
        return take_edge(f_.end_of(instr.flow.link), instr.flow.edge,
                         constructs_[constructs_.back().loop].merge);
    case Op::jump_continue:
        return take_edge(f_[instr.flow.link].flow.link, instr.flow.edge,
                         constructs_[constructs_.back().loop].next);
    default: m_.code.add(spv::OpReturn, {}); block_ = 0;
    }
}

void Translator::discard(Value condition) {
    const Word kill = m_.new_id();
    const Word merge = m_.new_id();
    const Word wanted = use(condition, Kind::boolean);
    m_.code.add(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone});
    m_.code.add(spv::OpBranchConditional, {wanted, kill, merge});
    start_block(kill);
    m_.code.add(spv::OpKill, {});
    start_block(merge);
}

} // namespace tepui::spirv

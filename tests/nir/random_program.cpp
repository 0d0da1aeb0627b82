#include "nir/random_program.hpp"

namespace tepui::nir {

RandomProgram::RandomProgram(uint32_t seed) : random_(seed * 7919 + 1) {
    for (int i = 0; i < 2; ++i)
        for (Statement& next : block(0))
            body_.push_back(std::move(next));
}

std::vector<RandomProgram::Statement> RandomProgram::block(unsigned depth) {
    std::vector<Statement> statements;
    for (unsigned left = below(4); left > 0; --left)
        statements.push_back(statement(depth));
    return statements;
}

RandomProgram::Statement RandomProgram::statement(unsigned depth) {
    Statement result{Kind::assign, below(variable_count), below(variable_count + 2),
                     below(variable_count + 2), below(4)};
    const unsigned roll = below(depth < 5 ? 20 : 10);
    if (roll >= 15) {
        result.kind = roll >= 18 ? Kind::once : Kind::loop;
        may_continue_.push_back(result.kind == Kind::loop);
        result.first = block(depth + 1);
        may_continue_.back() = false;
        if (result.kind == Kind::loop && below(2))
            result.second = block(depth + 1);
        may_continue_.pop_back();
    } else if (roll >= 10) {
        result.kind = Kind::branch;
        result.first = block(depth + 1);
        result.second = block(depth + 1);
    } else if (roll >= 7 && !may_continue_.empty()) {
        result.target = below(may_continue_.size());
        result.kind = below(12) == 0                             ? Kind::leave
                      : may_continue_[result.target] && below(2) ? Kind::continue_on
                                                                 : Kind::break_out;
    }
    return result;
}

struct RandomProgram::Runner {
    Constant variables;
    const Statement* jump = nullptr; // that is under way
    unsigned depth = 0;

    uint32_t operand(const Statement& s, unsigned which) const {
        return which < variable_count ? variables[which] : s.number;
    }

    void land(Kind kind) {
        if (jump && jump->kind == kind && jump->target == depth - 1)
            jump = nullptr;
    }

    void repeat(const Statement& s) {
        ++depth;
        for (uint32_t left = s.kind == Kind::once ? 1 : operand(s, s.left) & 3; left > 0 && !jump; --left) {
            run(s.first);
            land(Kind::continue_on);
            run(s.second);
        }
        land(Kind::break_out);
        --depth;
    }

    void run(const std::vector<Statement>& statements) {
        for (const Statement& s : statements) {
            if (jump)
                return;
            if (s.kind == Kind::assign)
                variables[s.target] =
                    s.number ? operand(s, s.left) * 3 + operand(s, s.right) : operand(s, s.left);
            else if (s.kind == Kind::branch)
                run((operand(s, s.left) ^ operand(s, s.right)) & 2 ? s.first : s.second);
            else if (s.kind == Kind::loop || s.kind == Kind::once)
                repeat(s);
            else
                jump = &s;
        }
    }
};

struct RandomProgram::Emitter {
    Builder& b;
    std::array<Local, variable_count> variables{};
    std::vector<Label> labels{};

    Value operand(const Statement& s, unsigned which) {
        return which < variable_count ? b.get(variables[which]) : b.imm_uint(s.number);
    }

    void leave() {
        b.store_output(
            b.vec({b.get(variables[0]), b.get(variables[1]), b.get(variables[2]), b.get(variables[3])}),
            varying_generic0);
        b.ret();
    }

    void loop(const Statement& s) {
        const Local left = s.number % 2 ? b.local(1) : b.scoped_local(1);
        b.set(left, b.iand(operand(s, s.left), b.imm_uint(3)));
        labels.push_back(b.begin_loop());
        b.begin_if(b.ieq(b.get(left), b.imm_uint(0)));
        b.break_to(labels.back());
        b.end_if();
        emit(s.first);
        b.begin_continue();
        emit(s.second);
        b.set(left, b.isub(b.get(left), b.imm_uint(1)));
        b.end_loop();
        labels.pop_back();
        b.release(left);
    }

    void emit(const Statement& s) {
        switch (s.kind) {
        case Kind::assign:
            return b.set(variables[s.target],
                         s.number ? b.iadd(b.imul(operand(s, s.left), b.imm_uint(3)), operand(s, s.right))
                                  : operand(s, s.left));
        case Kind::branch:
            b.begin_if(
                b.ine(b.iand(b.ixor(operand(s, s.left), operand(s, s.right)), b.imm_uint(2)), b.imm_uint(0)));
            emit(s.first);
            b.begin_else();
            emit(s.second);
            return b.end_if();
        case Kind::loop: return loop(s);
        case Kind::once:
            labels.push_back(b.begin_once());
            emit(s.first);
            labels.pop_back();
            return b.end_once();
        case Kind::break_out: return b.break_to(labels[s.target]);
        case Kind::continue_on: return b.continue_to(labels[s.target]);
        case Kind::leave: return leave();
        }
    }

    void emit(const std::vector<Statement>& statements) {
        for (const Statement& s : statements)
            emit(s);
    }
};

Constant RandomProgram::run(const Constant& input) const {
    Runner runner{input};
    runner.run(body_);
    return runner.variables;
}

std::unique_ptr<Shader> RandomProgram::build() const {
    auto shader = std::make_unique<Shader>(Stage::vertex);
    shader->info.inputs[attrib_generic0].type = shader->info.outputs[varying_generic0].type =
        BaseType::uint32;
    Builder b(*shader);
    Emitter emitter{b};
    for (unsigned i = 0; i < variable_count; ++i) {
        emitter.variables[i] = b.local(1);
        b.set(emitter.variables[i], b.load_input(4, attrib_generic0)[i]);
    }
    emitter.emit(body_);
    emitter.leave();
    b.finish(shader->functions[shader->add_function("main")]);
    gather_info(*shader);
    return shader;
}

} // namespace tepui::nir

// Walks a kernel and inlines its calls. Control flow is lowered here, and all else by the rules.
#include <fmt/format.h>

#include <algorithm>

#include "ptx/control.h"
#include "ptx/module.h"
#include "ptx/reconvergence.h"
#include "ptx/rules.h"

namespace atomcheck::ptx {
namespace {

constexpr unsigned max_call_depth = 128;
// Roughly the bytes of text read and of IR made, since inlining can grow either exponentially.
constexpr std::size_t max_lowering_cost = std::size_t{128} << 20;

// Ends the whole lowering, where NotUnderstood ends one instruction.
struct TooLarge {};

Rule find_rule(std::string_view mnemonic, bool on_floats) {
  const Rules arithmetic = on_floats ? float_rules() : integer_rules();
  for (const Rules rules : {conversion_rules(), memory_rules(), arithmetic, bit_rules(),
                            comparison_rules(), warp_rules()}) {
    if (const std::optional<Rule> rule = look_up(rules, mnemonic)) return *rule;
  }
  throw NotUnderstood("this instruction");
}

// One inlined copy of a function's body.
struct Body {
  const Frame& frame;
  std::vector<std::pair<ir::Label, std::uint32_t>> jumps;  // each branch, and its target statement

  std::uint32_t end() const { return static_cast<std::uint32_t>(frame.function.statements.size()); }
};

class Lowering {
 public:
  Lowering(const Syntax& syntax, const Function& entry, ir::Program& program)
      : syntax_(syntax), program_(program), data_(syntax, entry, program), emitter_(program) {
    lower_body(Frame(entry, nullptr));
    if (program.origins.empty()) program.origins.push_back({"ret"});
    emitter_.emit(ir::Exit{});
  }

 private:
  void spend(std::size_t cost) {
    cost_ += cost;
    if (cost_ + program_.code.size() * sizeof(ir::Instruction) > max_lowering_cost)
      throw TooLarge();
  }

  void lower_body(const Frame& frame) {
    program_.registers = std::max(program_.registers, frame.register_end);
    program_.local_bytes =
        std::max(program_.local_bytes, static_cast<std::uint32_t>(frame.local_end));
    Body body{frame};
    std::vector<ir::Label> starts;
    for (std::uint32_t index = 0; index < body.end(); ++index) {
      starts.push_back(emitter_.here());
      lower_statement(body, index);
    }
    starts.push_back(emitter_.here());
    for (const auto& [branch, target] : body.jumps) emitter_.aim(branch, starts[target]);
  }

  std::uint32_t add_origin(const Frame& frame, const Statement& statement) {
    ir::Origin origin = syntax_.origin_of(frame.function, statement);
    origin.frames.insert(origin.frames.end(), frame.call_sites.begin(), frame.call_sites.end());
    spend(sizeof(origin));
    for (const ir::SourceLine& line : origin.frames) spend(sizeof(line) + line.file.size());
    program_.origins.push_back(std::move(origin));
    return static_cast<std::uint32_t>(program_.origins.size() - 1);
  }

  void lower_statement(Body& body, std::uint32_t index) {
    const Statement& statement = body.frame.function.statements[index];
    const std::uint32_t origin = add_origin(body.frame, statement);
    emitter_.begin(body.frame.register_end, origin);
    if (statement.kind != StatementKind::instruction) {
      const bool begins = statement.kind == StatementKind::begin_call;
      emitter_.emit(begins ? ir::Action(ir::BeginCall{}) : ir::EndCall{});
      return;
    }
    std::size_t jumps = body.jumps.size();
    try {
      const ir::Branch guard = guard_of(body.frame, index);
      const bool only_jumps = statement.mnemonic == "bra" || statement.mnemonic == "ret";
      if (guard.predicate != ir::no_register && !only_jumps) {
        jump(body, {guard.predicate, !guard.when}, index + 1);
        ++jumps;
        emitter_.begin(body.frame.register_end, origin);
      }
      Step step(emitter_, data_, body.frame, index);
      lower_instruction(body, step, index, guard);
      step.finish();
      emitter_.commit();
    } catch (const NotUnderstood& problem) {
      emitter_.roll_back();
      body.jumps.resize(jumps);
      emitter_.emit(ir::Unsupported{
          fmt::format("{}: {} is not supported", program_.origins[origin].opcode, problem.what())});
    }
  }

  // A branch that is taken when the instruction is to run.
  static ir::Branch guard_of(const Frame& frame, std::uint32_t index) {
    const Statement& statement = frame.function.statements[index];
    if (statement.guard.empty()) return {};
    const std::optional<Symbol> symbol = frame.function.find(statement.guard, index);
    if (!symbol || !frame.registers.contains(*symbol) || symbol->declaration->type != "pred") {
      throw NotUnderstood(fmt::format("the guard {}", statement.guard));
    }
    return {frame.registers.at(*symbol), statement.guard_sense};
  }

  void jump(Body& body, const ir::Branch& branch, std::uint32_t statement) {
    body.jumps.emplace_back(emitter_.emit(branch), statement);
  }

  void lower_instruction(Body& body, Step& step, std::uint32_t index, const ir::Branch& guard) {
    const Function& function = body.frame.function;
    const std::string_view mnemonic = function.statements[index].mnemonic;
    if (mnemonic == "bra") {
      step.take("uni");
      step.operand(0);
      jump(body, guard, branch_targets(function, index).front());
    } else if (mnemonic == "ret") {
      step.take("uni");
      if (index + 1 != body.end()) jump(body, guard, body.end());
    } else if (mnemonic == "brx") {
      lower_indexed_branch(body, step, branch_targets(function, index));
    } else if (mnemonic == "call") {
      lower_call(body.frame, step, parse_call(function.statements[index]));
    } else if (mnemonic == "exit") {
      emitter_.emit(ir::Exit{});
    } else if (mnemonic == "trap" || mnemonic == "brkpt") {
      emitter_.emit(ir::Trap{fmt::format("a {} instruction ran", mnemonic)});
    } else {
      find_rule(mnemonic, step.has_float_format())(step);
    }
  }

  void lower_indexed_branch(Body& body, Step& step, const std::vector<std::uint32_t>& targets) {
    step.expect("idx");
    step.take("uni");
    step.operand(1);
    const Value index = step.read(0, Type::u32);
    const ir::Register matches = emitter_.temporary();
    for (std::size_t position = 0; position < targets.size(); ++position) {
      emitter_.emit(ir::Compute{.primitive = Primitive::equal,
                                .type = Type::u32,
                                .result = matches,
                                .a = index,
                                .b = Value(position)});
      jump(body, {matches}, targets[position]);
    }
    emitter_.emit(ir::Trap{"brx.idx has no target with that index"});
  }

  void lower_call(const Frame& caller, Step& step, const Call& call) {
    if (step.declaration_of(call.callee) != nullptr) throw NotUnderstood("an indirect call");
    step.take("uni");
    for (std::size_t index = 0; index < call.operands; ++index) step.operand(index);
    step.finish();
    const Function* const callee = syntax_.find_definition(call.callee);
    if (is_assert_failure(call.callee)) {
      emitter_.emit(ir::Trap{"an assertion failed"});
    } else if (callee != nullptr && !callee->is_entry) {
      inline_call(caller, step, call, *callee);
    } else if (call.callee != "vprintf") {
      throw NotUnderstood(fmt::format("a call to the external function {}", call.callee));
    }
  }

  void inline_call(const Frame& caller, Step& step, const Call& call, const Function& callee) {
    for (const Frame* frame = &caller; frame != nullptr; frame = frame->caller) {
      if (&frame->function == &callee) {
        throw NotUnderstood(fmt::format("a recursive call to {}", callee.name));
      }
    }
    if (caller.depth == max_call_depth) throw NotUnderstood("a call nested so deeply");
    step.require(call.results.size() == callee.results &&
                 call.arguments.size() == callee.parameters);
    spend(syntax_.items[syntax_.items_by_name.find(callee.name)->second].text.size() +
          callee.declarations.size() * sizeof(Declaration) + callee.outer_scopes.size());
    for (const Statement& statement : callee.statements) spend(statement.text.size());

    const auto origin = static_cast<std::uint32_t>(program_.origins.size() - 1);
    Frame frame(callee, &caller);
    frame.call_sites = program_.origins[origin].frames;
    const std::vector<ir::Compute> returns = bind(step, call, frame);
    lower_body(frame);
    emitter_.begin(caller.register_end, origin);
    for (const ir::Compute& move : returns) emitter_.emit(move);
  }

  // A .param of the callee is the caller's own variable, and a .reg is copied. Emits the copies of
  // the arguments, and gives those of the results.
  std::vector<ir::Compute> bind(Step& step, const Call& call, Frame& frame) {
    std::vector<ir::Compute> returns;
    for (std::size_t index = 0; index < call.results.size() + call.arguments.size(); ++index) {
      const bool is_result = index < call.results.size();
      const Term& actual =
          is_result ? call.results[index] : call.arguments[index - call.results.size()];
      const Declaration& formal = frame.function.declarations[index];
      if (formal.storage != Storage::reg) {
        const std::optional<Place> place = step.place_of(actual.name);
        if (!place || place->space != ir::Space::local) reject(actual);
        frame.local_addresses[&formal] = place->address;
        continue;
      }
      const ir::Register inner = frame.registers.at({&formal});
      if (is_result) {
        returns.push_back({.result = step.register_of(actual), .a = Value::in(inner)});
      } else {
        const bool named = actual.kind == TermKind::name;
        const Value value =
            named ? Value::in(step.register_of(actual)) : literal_bits(actual, format_of(formal));
        emitter_.emit(ir::Compute{.result = inner, .a = value});
      }
    }
    return returns;
  }

  const Syntax& syntax_;
  ir::Program& program_;
  DataLayout data_;
  Emitter emitter_;
  std::size_t cost_ = 0;
};

ir::Program unsupported_program(unsigned target, std::string_view what) {
  return {.target = target,
          .code = {{ir::Unsupported{fmt::format("{} is not supported", what)}}, {ir::Exit{}}},
          .origins = {{".entry"}}};
}

}  // namespace

ir::Program Module::lower(std::string_view entry) const {
  const Function& function = syntax_->entry(entry);
  try {
    if (syntax_->address_size != 64) throw NotUnderstood("an address size other than 64");
    ir::Program program{.target = syntax_->target};
    const Lowering lowering(*syntax_, function, program);
    find_reconvergence(program);
    return program;
  } catch (const NotUnderstood& problem) {
    return unsupported_program(syntax_->target, problem.what());
  } catch (const TooLarge&) {
    return unsupported_program(syntax_->target,
                               "a kernel that is so large once its calls are inlined");
  }
}

}  // namespace atomcheck::ptx

// Walks a kernel and inlines its calls. Control flow is lowered here, and all else by the rules.
#include <fmt/format.h>

#include <algorithm>

#include "ptx/calls.h"
#include "ptx/module.h"
#include "ptx/reconvergence.h"
#include "ptx/rules.h"

namespace atomcheck::ptx {
namespace {

constexpr unsigned max_call_depth = 128;
// Roughly the bytes of text read and of IR made, since inlining can grow either exponentially.
constexpr std::size_t max_lowering_cost = std::size_t{128} << 20;
constexpr std::size_t statement_cost = 512;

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
      : syntax_(syntax),
        program_(program),
        items_(syntax.items_used_by({std::string(entry.name)})),
        data_(syntax, items_, program),
        emitter_(program) {
    lower_body(Frame(entry, nullptr));
    if (program.origins.empty()) program.origins.push_back({"ret"});
    emitter_.emit(ir::Exit{});
  }

 private:
  void spend(std::size_t cost) {
    cost_ += cost;
    if (cost_ + program_.code.size() * sizeof(ir::Instruction) > max_lowering_cost) {
      throw TooLarge();
    }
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
    spend(statement_cost);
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
    ir::Label start = emitter_.here();
    try {
      const ir::Branch guard = guard_of(body.frame, index);
      const bool only_jumps = statement.mnemonic == "bra" || statement.mnemonic == "ret";
      if (guard.predicate != ir::no_register && !only_jumps) {
        jump(body, {guard.predicate, !guard.when}, index + 1);
        start = emitter_.here();
        emitter_.begin(body.frame.register_end, origin);
      }
      Step step(emitter_, data_, body.frame, index);
      lower_instruction(body, step, index, guard);
      step.finish();
      emitter_.commit();
    } catch (const NotUnderstood& problem) {
      emitter_.roll_back(start);
      while (!body.jumps.empty() && body.jumps.back().first >= start) body.jumps.pop_back();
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
      lower_call(body, step, index);
    } else if (mnemonic == "exit") {
      emitter_.emit(ir::Exit{});
    } else if (mnemonic == "trap" || mnemonic == "brkpt") {
      emitter_.emit(ir::Trap{fmt::format("a {} instruction ran", mnemonic)});
    } else {
      find_rule(mnemonic, step.has_float_format())(step);
    }
  }

  // Emits a branch, yet to be aimed, that is taken if whether `a` equals `b` is `when`.
  ir::Label branch_on_equality(Type type, Value a, Value b, bool when) {
    const ir::Register matches = emitter_.temporary();
    emitter_.emit(ir::Compute{
        .primitive = Primitive::equal, .type = type, .result = matches, .a = a, .b = b});
    return emitter_.emit(ir::Branch{matches, when});
  }

  void lower_indexed_branch(Body& body, Step& step, const std::vector<std::uint32_t>& targets) {
    step.expect("idx");
    step.take("uni");
    step.operand(1);
    const Value index = step.read(0, Type::u32);
    for (std::size_t position = 0; position < targets.size(); ++position) {
      body.jumps.emplace_back(branch_on_equality(Type::u32, index, position, true),
                              targets[position]);
    }
    emitter_.emit(ir::Trap{"brx.idx has no target with that index"});
  }

  void lower_call(Body& body, Step& step, std::uint32_t index) {
    const Call call = parse_call(body.frame.function.statements[index]);
    step.take("uni");
    for (std::size_t operand = 0; operand < call.operands; ++operand) step.operand(operand);
    const Function* const callee = syntax_.find_definition(call.callee);
    if (step.declaration_of(call.callee) != nullptr) {
      step.operand(call.operands);  // the prototype
      lower_indirect_call(body, step, call, index);
    } else if (is_assert_failure(call.callee)) {
      emitter_.emit(failed_assertion(step, call));
    } else if (callee != nullptr && !callee->is_entry) {
      inline_call(body.frame, step, call, *callee, false);
    } else if (call.callee != "vprintf") {
      throw NotUnderstood(fmt::format("a call to the external function {}", call.callee));
    }
  }

  // With -G, even libcu++'s atomics call through pointers. Each possible callee is inlined behind a
  // test of the pointer, but only one level deep, since the copies multiply.
  void lower_indirect_call(Body& body, Step& step, const Call& call, std::uint32_t index) {
    if (body.frame.behind_pointer) throw NotUnderstood("an indirect call within another");
    if (!pointed_to_) pointed_to_ = functions_pointed_to(syntax_, items_);
    const Value pointer =
        Value::in(step.register_of({.kind = TermKind::name, .name = call.callee}));
    for (const Function* callee : *pointed_to_) {
      if (!fits(call, *callee) || body.frame.is_within(*callee)) continue;
      const Value address = data_.place_of(callee->name).value_or(Place{}).address;
      const ir::Label skip = branch_on_equality(Type::u64, pointer, address, false);
      inline_call(body.frame, step, call, *callee, true);
      jump(body, {}, index + 1);
      emitter_.aim(skip, emitter_.here());
    }
    emitter_.emit(ir::Unsupported{"call: an indirect call to this function is not supported"});
  }

  void inline_call(const Frame& caller, Step& step, const Call& call, const Function& callee,
                   bool through_pointer) {
    if (caller.is_within(callee)) {
      throw NotUnderstood(fmt::format("a recursive call to {}", callee.name));
    }
    if (caller.depth == max_call_depth) throw NotUnderstood("a call nested so deeply");
    spend(callee.declarations.size() * sizeof(Declaration) + callee.outer_scopes.size());
    for (const Statement& statement : callee.statements) spend(statement.text.size());

    const std::uint32_t origin = emitter_.origin();
    Frame frame(callee, &caller);
    frame.call_sites = program_.origins[origin].frames;
    frame.behind_pointer = caller.behind_pointer || through_pointer;
    const std::vector<ir::Compute> returns = bind_arguments(step, call, frame);
    lower_body(frame);
    emitter_.begin(caller.register_end, origin);
    for (const ir::Compute& move : returns) emitter_.emit(move);
  }

  const Syntax& syntax_;
  ir::Program& program_;
  std::vector<const Item*> items_;
  std::optional<std::vector<const Function*>> pointed_to_;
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

// The JSON keys of a counterexample. Saved cases depend on them: add optional keys, change none.
#pragma once

#include "codec/json_values.h"
#include "model/report.h"

namespace atomcheck::codec {

template <>
struct Plain<Ending> {
  static constexpr auto words = std::to_array<std::string_view>(
      {"completed", "out-of-bounds", "misaligned", "trap", "assertion", "hang", "inconclusive"});

  static Json write(Ending value) { return words[static_cast<std::size_t>(value)]; }
  static void read(const Json& json, Ending& value) {
    value = static_cast<Ending>(index_of_word(string_in(json), words, "ending"));
  }
};

void fields(auto& io, Expectation& expectation) {
  io.optional("error", expectation.compile_error);
  io.optional("kinds", expectation.kinds);
}

void fields(auto& io, Scenario& scenario) {
  io.required("grid", scenario.blocks);
  io.required("block", scenario.threads_per_block);
  io.optional("verify", scenario.verify);
}

void fields(auto& io, Subject& subject) {
  io.required("name", subject.name);
  io.required("header", subject.header);
  io.optional("includes", subject.includes);
  io.optional("flags", subject.flags);
  io.required("call", subject.call);
  io.required("type", subject.type);
  io.required("format", subject.semantics.format);
  io.required("op", subject.semantics.op);
  io.optional("reference", subject.reference);
  io.optional("fields", subject.semantics.fields);
  io.optional("operand_type", subject.operand_type);
  io.optional("operand_fields", subject.semantics.operand);
  io.optional("returns", subject.semantics.returns);
  io.optional("returns_stated", subject.returns_stated);
  io.optional("nan", subject.semantics.nan);
  io.optional("scope", subject.semantics.scope);
  io.optional("order", subject.semantics.order);
  io.optional("collective", subject.semantics.collective);
  io.optional("finite_values", subject.semantics.finite_values);
  io.optional("ulp", subject.semantics.ulp);
  io.optional("spaces", subject.spaces);
  io.optional("block_size", subject.block_size);
  io.optional("allow", subject.allow);
  io.optional("deny", subject.deny);
  io.optional("archs", subject.archs);
  io.optional("expect", subject.expect);
  io.optional("expect_on", subject.expect_on);
  io.optional("setup", subject.setup);
  io.optional("scenario", subject.scenario);
}

void fields(auto& io, Call& call) {
  io.required("thread", call.thread);
  io.optional("round", call.round);
  io.required("index", call.index);
  io.optional("role", call.role);
  io.required("operand", call.operand, Hex());
  io.optional("expected", call.expected, Hex());
}

void fields(auto& io, Axes& axes) {
  io.required("y", axes.y);
  io.required("z", axes.z);
}

void fields(auto& io, Gap& gap) {
  io.required("at", gap.at);
  io.required("bytes", gap.bytes);
}

void fields(auto& io, Case& input) {
  io.required("space", input.space);
  io.required("initial", input.initial, HexBytes());
  io.required("view_offset", input.view_offset);
  io.required("count", input.count);
  io.required("blocks", input.blocks);
  io.required("threads_per_block", input.threads_per_block);
  io.optional("timed", input.timed);
  io.required("calls", input.calls, Table());
  io.optional("block_axes", input.block_axes);
  io.optional("grid_axes", input.grid_axes);
  io.optional("gap", input.gap);
  io.optional("address", input.address, Nullable<std::uint32_t, Hex>());
}

void fields(auto& io, Violation& violation) {
  io.required("kind", violation.kind);
  io.optional("message", violation.message);
  io.optional("offset", violation.offset);
  io.optional("expected", violation.expected, Nullable<CellBits, Hex>());
  io.optional("observed", violation.observed, Nullable<CellBits, Hex>());
  io.optional("calls", violation.calls);
}

void fields(auto& io, CallRecord& record) {
  io.required("returned", record.returned, Hex());
  io.optional("start", record.start);
  io.optional("end", record.end);
  io.optional("commit", record.commit);
}

void fields(auto& io, Overrun& overrun) {
  io.required("call", overrun.call);
  io.required("offset", overrun.offset);
  io.required("size", overrun.size);
}

void fields(auto& io, GuardChange& change) {
  io.required("offset", change.offset);
  io.required("before", change.before, Hex());
  io.required("after", change.after, Hex());
}

void fields(auto& io, History& history) {
  io.required("ending", history.ending);
  io.optional("detail", history.detail);
  io.optional("records", history.records, Table());
  io.optional("final", history.final, HexBytes());
  io.optional("overruns", history.overruns, Table());
  io.optional("guard_changes", history.guard_changes, Table());
  io.optional("violations", history.violations);
}

void fields(auto& io, TraceLine& line) {
  io.required("thread", line.thread);
  io.required("action", line.action);
  io.optional("source", line.source);
}

void fields(auto& io, Counterexample& example) {
  io.required("violation", example.violation);
  io.required("subject", example.subject);
  io.required("arch", example.arch);
  io.required("engine", example.engine);
  io.optional("device", example.device);
  io.optional("seed", example.seed, Digits());
  io.optional("ptx_hash", example.ptx_hash);
  io.required("input", example.input);
  io.optional("schedule", example.schedule);
  io.optional("observed", example.observed);
  io.optional("trace", example.trace, Table());
  io.optional("recipe", example.recipe);
}

// Throws UserError unless the parts fit each other, so that whoever uses them may index freely.
void validate_example(const Counterexample& example);

}  // namespace atomcheck::codec

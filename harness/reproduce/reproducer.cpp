#include "reproduce/reproducer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "codec/case_paths.h"
#include "codec/nvcc_flags.h"

#include "compile/batch.h"
#include "compile/build_line.h"
#include "compile/installation.h"
#include "model/names.h"
#include "probe/included_files.h"
#include "probe/probe_source.h"
#include "report/text.h"
#include "reproduce/outcomes.h"
#include "reproduce/program_text.h"
#include "support/error.h"
#include "support/text.h"

namespace atomcheck::reproduce {
namespace {

namespace fs = std::filesystem;
using fmt::arg;

constexpr std::size_t most_rows = 1024;
constexpr std::size_t most_bytes = 4096;
constexpr std::size_t comment_width = 96;
constexpr unsigned tries_for_a_race = 20'000;

// Consecutive threads that make the same call.
struct Row {
  Call call;
  std::uint32_t last_thread = 0;
};

// No line break, and no backslash before one, may end the comment.
std::string as_comment(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return letter == '\\' || (letter >= 0 && letter < ' '); }, ' ');
  std::string comment;
  for (const std::string& line : report::wrapped(text, comment_width)) {
    comment += "// " + line + '\n';
  }
  return comment;
}

std::string words_of(CellBits value) {
  const auto high = static_cast<Bits>(value >> 64);
  return high == 0 ? fmt::format("{{{:#x}}}", static_cast<Bits>(value))
                   : fmt::format("{{{:#x}, {:#x}}}", static_cast<Bits>(value), high);
}

class ProgramWriter {
 public:
  ProgramWriter(const Counterexample& example, const compile::Compiled& compiled, fs::path file)
      : example_(example),
        subject_(example.subject),
        input_(example.input),
        compiled_(compiled),
        file_(std::move(file)),
        outcomes_(outcomes_of(example, semantics())) {
    gather_rows();
  }

  Reproducer write() const {
    std::vector<std::string> right(outcomes_.right.begin(), outcomes_.right.end());
    if (right.empty()) right = {"the kernel ends"};
    const std::string is_right =
        fmt::format("observed == \"{}\"", fmt::join(right, "\" ||\n               observed == \""));
    const std::string test = one_thread_kernels() + (subject_.scenario ? scenario() : calls());
    return {
        fmt::format(program_text, arg("comment", comment()), arg("command", command()),
                    arg("includes", includes()), arg("test", test),
                    arg("tries", can_repeat() ? tries_for_a_race : 1), arg("is_right", is_right),
                    arg("expected", fmt::format("{}", fmt::join(right, "; or ")))),
        command()};
  }

 private:
  // The case may come from the call as it is compiled when its result is unused.
  Semantics semantics() const {
    Semantics claimed = compiled_.probe.semantics;
    if (subject_.semantics.returns == Returns::none) claimed.returns = Returns::none;
    return claimed;
  }

  bool is_race() const {
    return subject_.scenario || !is_solo(input_, subject_.semantics.collective);
  }

  // Only its set-up can put a scenario's variables back.
  bool can_repeat() const { return is_race() && (!subject_.scenario || !subject_.setup.empty()); }

  void gather_rows() {
    for (std::uint32_t at = 0; at < input_.calls.size(); ++at) {
      const Call& call = input_.calls[at];
      const auto is_continued = [&](const Row& row) {
        Call same = row.call;
        same.thread = row.last_thread + 1;
        return same == call;
      };
      const auto row =
          outcomes_.calls.empty() ? std::ranges::find_if(rows_, is_continued) : rows_.end();
      if (row == rows_.end()) {
        rows_.push_back({call, call.thread});
      } else {
        ++row->last_thread;
      }
      if (rows_.size() > most_rows || input_.initial.size() > most_bytes) {
        throw UserError(
            fmt::format("a reproducer holds at most {} different calls on {} bytes; pass on the "
                        "case itself, for atomcheck replay",
                        most_rows, most_bytes));
      }
    }
  }

  std::string doubt() const {
    const Kind kind = example_.violation.kind;
    if (kind == Kind::needs_padding ||
        (kind == Kind::out_of_bounds && !outcomes_.tells_the_fault)) {
      return "a GPU does not notice an access just outside an allocation";
    }
    if (!outcomes_.tells_the_fault) return "the values that a program can see do not tell it";
    if (example_.engine == Engine::gpu) return "";
    if (kind == Kind::undefined_behaviour)
      return "PTX leaves open what happens, and it often works";
    if (kind == Kind::memory_order || kind == Kind::stale_read) {
      return "PTX allows it, but today's GPUs order memory more strictly than they must";
    }
    if (kind == Kind::out_of_bounds && outcomes_.right.empty()) {
      return "a GPU notices only the accesses that leave its mapped memory";
    }
    return is_race() && kind != Kind::hang
               ? "it needs one interleaving of the threads, which the simulator chose and a "
                 "program cannot"
               : "";
  }

  std::string comment() const {
    std::string text = as_comment(fmt::format("{} has the fault {} on {}: {}.", subject_.name,
                                              name_of(example_.violation.kind),
                                              name_of(example_.arch), example_.violation.message));
    if (const std::string why = doubt(); !why.empty()) {
      text += as_comment("Hardware is unlikely to show this fault: " + why + '.');
    }
    return text;
  }

  std::string near(const fs::path& path) const {
    return codec::path_near(path, file_.parent_path());
  }

  std::vector<codec::Flag> flags() const {
    return compile::flags_that_matter(codec::parse_flags(subject_.flags));
  }

  std::string command() const {
    std::vector<codec::Flag> kept = flags();
    const fs::path& library = compile::library_headers();
    const auto is_librarys = [&](const std::string& it) { return probe::is_under(it, library); };
    if (!library.empty() && std::ranges::any_of(compiled_.files, is_librarys)) {
      kept.push_back({"-I", library});
    }
    std::vector<std::string> words{"nvcc", "-arch=" + name_of(example_.arch)};
    for (const std::string& word : codec::map_paths(
             codec::words_of(kept), [&](const std::string& path) { return near(path); })) {
      words.push_back(word);
    }
    words.insert(words.end(), {fs::path(".") / file_.filename(), "-o", "reproducer"});
    const std::string line = report::shell_command(words) + " && ./reproducer";
    if (line.find_first_of("\r\n") == std::string::npos) return line;
    throw UserError("a flag or the file's name holds a line break, which no comment can");
  }

  // By its name on the include path if it has one, as the tree's own files include it.
  std::string include_line(const fs::path& header) const {
    if (!header.is_absolute()) return fmt::format("#include <{}>\n", header.string());
    for (const codec::Flag& flag : flags()) {
      if (!flag.names_folder() || !probe::is_under(header, flag.value)) continue;
      return fmt::format("#include <{}>\n", header.lexically_relative(flag.value).string());
    }
    return fmt::format("#include \"{}\"\n", near(header));
  }

  std::string includes() const {
    std::string text;
    for (const std::string& header : compiled_.prelude.headers) text += include_line(header);
    for (const std::string& header : subject_.includes) text += include_line(header);
    text += probe::renaming_source(compiled_.prelude);
    const bool may_have_main = subject_.header.extension() == ".cu";
    return text + (may_have_main ? "#define main their_main\n" + include_line(subject_.header) +
                                       "#undef main\n"
                                 : include_line(subject_.header));
  }

  std::string one_thread_kernels() const {
    std::string text;
    const auto add = [&](std::string_view kernel, const std::string& function) {
      if (function.empty()) return;
      text += fmt::format("\n__global__ void {}() {{ {}(); }}\n", kernel, function);
    };
    add("setup_kernel", subject_.setup);
    add("verify_kernel", subject_.scenario ? subject_.scenario->verify : "");
    return text;
  }

  static std::string launch_line(std::string_view kernel, const std::string& function) {
    return function.empty() ? "" : fmt::format("  {}<<<1, 1>>>();\n", kernel);
  }

  std::string shape() const {
    const auto extent = [](std::uint32_t whole, Axes axes) {
      return axes == Axes() ? std::to_string(whole)
                            : fmt::format("dim3({}, {}, {})", axes.x(whole), axes.y, axes.z);
    };
    return extent(input_.blocks, input_.grid_axes) + ", " +
           extent(input_.threads_per_block, input_.block_axes);
  }

  std::string scenario() const {
    return fmt::format(scenario_text, arg("call", subject_.call), arg("shape", shape()),
                       arg("setup", launch_line("setup_kernel", subject_.setup)),
                       arg("verify", launch_line("verify_kernel", subject_.scenario->verify)),
                       arg("outcome", ending_text));
  }

  std::string row_lines() const {
    std::string text;
    for (const auto& [call, last_thread] : rows_) {
      text += fmt::format("    {{{}, {}, {}, {}, {}, {}, {}}},\n", call.thread, last_thread,
                          call.round, call.index, call.role == Role::bystander,
                          words_of(call.operand), words_of(call.expected));
    }
    return text;
  }

  bool keeps_results() const {
    return !outcomes_.calls.empty() && input_.calls[outcomes_.calls.front()].role == Role::subject;
  }

  std::string call() const {
    std::string text = substitute(subject_.call, "{", [&](const std::string& name) {
      if (name == "count") return std::to_string(input_.count);
      if (name == "ptr") return std::string("(cells + given.index)");
      if (name == "index") return std::string("int(given.index)");
      return std::string(name == "base" ? "cells" : name == "value" ? "operand" : "compared");
    });
    if (!keeps_results()) return text;
    return semantics().returns == Returns::success
               ? fmt::format("test_state.returned[row][0] = bool({})", text)
               : fmt::format("keep(test_state.returned[row], {})", text);
  }

  std::string bystander() const {
    if (std::ranges::count(input_.calls, Role::bystander, &Call::role) == 0) return "";
    const unsigned width = width_of(subject_.semantics.format);
    return fmt::format(bystander_text, arg("bits", width == 128 ? std::string("__uint128_t")
                                                                : fmt::format("uint{}_t", width)));
  }

  std::string outcome() const {
    if (outcomes_.right.empty()) return std::string(ending_text);
    std::vector<std::string> parts;
    if (outcomes_.shows_memory) {
      parts.push_back(
          fmt::format("\"memory \" + hex(after.memory + {})", guard_bytes + outcomes_.offset));
    }
    for (const std::uint32_t row : outcomes_.calls) {
      const bool is_first = row == outcomes_.calls.front();
      parts.push_back(
          fmt::format("\"{}\" + hex(after.returned[{}] + {})",
                      is_first ? (outcomes_.shows_memory ? ", returned " : "returned ") : " ", row,
                      outcomes_.offset_in_result));
    }
    const Format format = outcomes_.format;
    std::string nan;
    if (outcomes_.any_nan_will_do) {
      nan = fmt::format(
          "  if ((std::stoull(text, nullptr, 16) & {:#x}) >= {:#x}) return \"NaN\";\n",
          sign_bit(format) - 1, infinity(format) + (facts(format).has_infinity ? 1 : 0));
    }
    return fmt::format(values_text, arg("bytes", bytes_of(format)),
                       arg("last", bytes_of(format) - 1), arg("nan", nan),
                       arg("shown", fmt::format("{}", fmt::join(parts, " + "))));
  }

  std::string calls() const {
    const bool is_shared = input_.space == Space::shared;
    const std::string_view compared =
        "    TestCell& compared = *reinterpret_cast<TestCell*>(given.expected);\n";
    return fmt::format(
        calls_text, arg("type", subject_.type),
        arg("operand_type", subject_.operand_type.empty() ? "TestCell" : subject_.operand_type),
        arg("rows", row_lines()), arg("row_count", rows_.size()),
        arg("size", input_.initial.size()), arg("guard", guard_bytes),
        arg("guard_value", guard_value),
        arg("guarded_size", std::ssize(input_.initial) + 2 * guard_bytes),
        arg("initial", fmt::format("{:#04x}", fmt::join(input_.initial, ", "))),
        arg("keep", keeps_results() && semantics().returns != Returns::success ? keep_text : ""),
        arg("enter_shared", is_shared ? enter_shared_text : ""),
        arg("leave_shared", is_shared ? leave_shared_text : ""),
        arg("view", guard_bytes + input_.view_offset),
        arg("thread", is_one_dimensional(input_) ? thread_in_row_text : thread_in_grid_text),
        arg("rounds", rounds_of(input_)), arg("bystander", bystander()),
        arg("expected", contains(subject_.call, "{expected}") ? compared : ""), arg("call", call()),
        arg("setup", launch_line("setup_kernel", subject_.setup)), arg("shape", shape()),
        arg("outcome", outcome()));
  }

  const Counterexample& example_;
  const Subject& subject_;
  const Case& input_;
  const compile::Compiled& compiled_;
  fs::path file_;
  Outcomes outcomes_;
  std::vector<Row> rows_;  // one for each call, if any result is shown
};

}  // namespace

Reproducer reproducer_for(const Counterexample& example, const fs::path& file,
                          const compile::Settings& compiler) {
  Subject subject = example.subject;
  subject.spaces = {example.input.space};
  if (example.input.gap != Gap()) {
    throw UserError(
        fmt::format("this case needs an array of over {} bytes, which is too much for a "
                    "reproducer; pass on the case itself, for atomcheck replay",
                    example.input.gap.bytes));
  }
  const std::vector<compile::Compiled> compiled = compile::compile_batch(
      compile::find_toolchain(compiler), {&subject}, example.arch, probe::Purpose::campaign);
  if (const std::string& error = compiled.front().probe.error; !error.empty()) {
    throw UserError(fmt::format("{}: {}", subject.name, error));
  }
  return ProgramWriter(example, compiled.front(), fs::absolute(file).lexically_normal()).write();
}

}  // namespace atomcheck::reproduce

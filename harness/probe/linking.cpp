#include "probe/linking.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>

#include "manifest/ptx_spec.h"
#include "model/names.h"
#include "probe/embedded.h"
#include "probe/inspection.h"
#include "probe/probe_source.h"
#include "support/error.h"
#include "support/text.h"

namespace atomcheck::probe {
namespace {

constexpr std::string_view place_of_call = "// atomcheck: the call goes here";

bool is_whole_number(std::string_view text) {
  const bool hex = text.starts_with("0x");
  text.remove_prefix(hex ? 2 : text.starts_with('-') ? 1 : 0);
  std::uint64_t number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number, hex ? 16 : 10);
  return failure == std::errc() && end == text.end();
}

// Writes the PTX of the call. The registers that it reads and sets are those of ptx_probe.cu.
class CallWriter {
 public:
  CallWriter(const ptx::Module& module, const Subject& subject)
      : module_(module),
        subject_(subject),
        call_(manifest::parse_ptx_call(module, subject.call)),
        format_(subject.semantics.format) {}

  bool has_result() const { return !call_.function.results.empty() && !discards_result(subject_); }

  std::string write() && {
    const ptx::Signature& function = call_.function;
    line(".reg .b64 atomcheck_bits<3>");
    std::vector<std::string> arguments;
    for (std::size_t at = 0; at < call_.arguments.size(); ++at) {
      arguments.push_back(declare(function.parameters[at]));
      evaluate(call_.arguments[at], function.parameters[at]);
      store(function.parameters[at], arguments.back());
    }
    std::vector<std::string> results;
    results.reserve(function.results.size());
    for (const ptx::Parameter& result : function.results) results.push_back(declare(result));
    line("call {}{}, ({})", results.empty() ? "" : fmt::format("({}), ", fmt::join(results, ", ")),
         function.name, fmt::join(arguments, ", "));
    if (has_result()) take_result(function.results.front(), results.front());
    return std::move(text_);
  }

 private:
  template <typename... Values>
  void line(fmt::format_string<Values...> pattern, Values&&... values) {
    text_ += "\n\t" + fmt::format(pattern, std::forward<Values>(values)...) + ";";
  }

  void require(bool fits, std::string_view what, const ptx::Parameter& formal) const {
    if (fits) return;
    manifest::refuse_ptx_call(
        module_, fmt::format("{} does not fit a .{} of {} bytes in {}; check --format, or map "
                             "the parameters with --call",
                             what, formal.type, formal.bytes, subject_.call));
  }

  // Compilers pass a narrow value in 32 bits.
  bool holds_cell(const ptx::Parameter& formal) const {
    const unsigned bytes = bytes_of(format_);
    if (formal.type == "f32" || formal.type == "f64") return formal.type == name_of(format_);
    return formal.bytes == bytes || (bytes < 4 && formal.bytes > bytes && formal.bytes <= 4);
  }

  std::string declare(const ptx::Parameter& formal) {
    std::string name = fmt::format("atomcheck_argument{}", declared_++);
    require(std::has_single_bit(formal.bytes) && formal.bytes <= (formal.is_register ? 8 : 16) &&
                (!formal.is_register || (formal.bytes > 1 && !formal.is_array)),
            "a value", formal);
    if (formal.is_array) {
      line(".param .align {} .b8 {}[{}]", formal.alignment, name, formal.bytes);
    } else {
      line(".{} .b{} {}", formal.is_register ? "reg" : "param", 8 * formal.bytes, name);
    }
    return name;
  }

  // Into atomcheck_bits0, and for the high half of a wide value atomcheck_bits1.
  void evaluate(const std::string& argument, const ptx::Parameter& formal) {
    const std::string source =
        substitute(argument, "{", [](const std::string& name) { return "atomcheck_" + name; });
    const bool is_integer = !formal.type.starts_with('f') && formal.bytes <= 8;
    if (argument == "{value}" || argument == "{expected}") {
      require(holds_cell(formal), fmt::format("the {} {}", name_of(format_), argument), formal);
      const bool widens = facts(format_).is_signed && !is_float(format_) && bytes_of(format_) < 4;
      line("{} atomcheck_bits0, {}0",
           widens ? fmt::format("cvt.s64.s{}", width_of(format_)) : "mov.b64", source);
      line("mov.b64 atomcheck_bits1, {}1", source);
    } else if (argument == "{ptr}" || argument == "{base}") {
      const bool is_shared = takes_shared_address();
      require(is_integer && (formal.bytes == 8 || (is_shared && formal.bytes == 4)),
              "the pointer " + argument, formal);
      line("{} atomcheck_bits0, {}", is_shared ? "cvta.to.shared.u64" : "mov.b64", source);
    } else if (argument == "{index}" || argument == "{count}" || is_whole_number(argument)) {
      require(is_integer || argument == "0", "the integer " + argument, formal);
      if (argument == "{index}" && formal.bytes == 8)
        text_ += fmt::format("\n\t{}", wide_index_comment);
      line("mov.b64 atomcheck_bits0, {}", source);
    } else {
      throw UserError(fmt::format(
          "an argument of a PTX function is one placeholder or a whole number, not '{}'",
          argument));
    }
  }

  // A function that names the shared space, and converts no address to it, is given one there.
  bool takes_shared_address() const {
    const std::string& name = call_.function.name;
    return module_.space_of_atomics(name) == ir::Space::shared && !module_.converts_to_shared(name);
  }

  static std::uint64_t piece_of(const ptx::Parameter& formal) {
    return std::min<std::uint64_t>(
        formal.is_array ? std::min(formal.alignment, formal.bytes) : formal.bytes, 8);
  }

  void store(const ptx::Parameter& formal, const std::string& name) {
    if (formal.is_register) {
      line("cvt.u{}.u64 {}, atomcheck_bits0", 8 * formal.bytes, name);
      return;
    }
    for (std::uint64_t at = 0; at < formal.bytes; at += piece_of(formal)) {
      line("shr.u64 atomcheck_bits2, atomcheck_bits{}, {}", at / 8, at % 8 * 8);
      line("st.param.b{} [{}+{}], atomcheck_bits2", 8 * piece_of(formal), name, at);
    }
  }

  void take_result(const ptx::Parameter& formal, const std::string& name) {
    const bool is_flag = subject_.semantics.returns == Returns::success;
    require(call_.function.results.size() == 1 &&
                (holds_cell(formal) || (is_flag && formal.bytes <= 4)),
            fmt::format("the {} result, which --returns none would ignore,", name_of(format_)),
            formal);
    if (formal.is_register) line("cvt.u64.u{} atomcheck_result0, {}", 8 * formal.bytes, name);
    for (std::uint64_t at = 0; !formal.is_register && at < formal.bytes; at += piece_of(formal)) {
      line("ld.param.u{} atomcheck_bits2, [{}+{}]", 8 * piece_of(formal), name, at);
      line("shl.b64 atomcheck_bits2, atomcheck_bits2, {}", at % 8 * 8);
      line("or.b64 atomcheck_result{0}, atomcheck_result{0}, atomcheck_bits2", at / 8);
    }
    if (is_flag) {
      line("min.u64 atomcheck_result0, atomcheck_result0, 1");
    } else if (bytes_of(format_) < formal.bytes) {
      line("and.b64 atomcheck_result0, atomcheck_result0, {}", mask_of(format_));
    }
  }

  const ptx::Module& module_;
  const Subject& subject_;
  manifest::PtxCall call_;
  Format format_;
  std::size_t declared_ = 0;
  std::string text_;
};

Probe linked(const Subject& subject, Purpose purpose) {
  const ptx::Module file = manifest::read_ptx(subject.header);
  CallWriter writer(file, subject);
  Probe probe{.result_kind = writer.has_result() ? ResultKind::value : ResultKind::nothing};
  const std::string entries = boost::replace_all_copy(std::string(embedded::ptx_probe_text),
                                                      place_of_call, std::move(writer).write());
  const ptx::Module module(file.text() + '\n' + entries);
  const auto kernel = [&](Space space, const std::string& entry) {
    return Kernel{space, entry, module.extract({entry})};
  };
  for (const Space space : subject.spaces) {
    const std::string entry = entry_name(space, bytes_of(subject.semantics.format));
    probe.kernels.push_back(kernel(space, purpose == Purpose::sweep ? entry + "_sweep" : entry));
    if (purpose == Purpose::proof)
      probe.single_calls.push_back(kernel(space, single_call_name(entry)));
  }
  describe_probe(probe, programs_of(probe), subject);
  if (probe.error.empty() && probe.tested.empty()) probe.warnings.emplace_back(no_atomic_warning);
  return probe;
}

}  // namespace

Probe link_probe(const Subject& subject, Purpose purpose) {
  try {
    return linked(subject, purpose);
  } catch (const UserError& error) {
    return {.error = error.what()};
  }
}

}  // namespace atomcheck::probe

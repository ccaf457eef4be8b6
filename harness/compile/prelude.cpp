#include "compile/prelude.h"

#include <algorithm>
#include <cctype>

#include "support/text.h"

namespace atomcheck::compile {
namespace {

// The header that declares a name which snippets tend to take for granted, or nothing.
std::string_view header_declaring(std::string_view name) {
  if (name.starts_with("__nv_fp8")) return "cuda_fp8.h";
  if (name.starts_with("cu") && name.ends_with("Complex")) return "cuComplex.h";
  if (contains(name, "bfloat16")) return "cuda_bf16.h";
  const bool half_intrinsic = name.starts_with("__") && contains(name, "half");
  if (half_intrinsic || name == "half" || name == "half2" || name.starts_with("nv_half")) {
    return "cuda_fp16.h";
  }
  if ((name.starts_with("int") || name.starts_with("uint")) && name.ends_with("_t")) {
    return "cstdint";
  }
  if (name == "assert") return "cassert";
  return name == "printf" ? "cstdio" : "";
}

void add_missing_header(probe::Prelude& prelude, const Diagnostic& error,
                        const probe::IncludedFiles& files) {
  const std::string& message = error.message;
  if (!contains(message, "is undefined") && !contains(message, "has no member") &&
      !contains(message, "incomplete type")) {
    return;
  }
  for (const std::string_view word : words_in(message)) {
    const std::string_view header = header_declaring(word);
    if (!header.empty() && !files.has(header)) prelude.headers.emplace(header);
  }
}

bool is_built_in_atomic(std::string_view word) {
  constexpr std::string_view stem = "atomic";
  return word.size() > stem.size() && word.starts_with(stem) &&
         std::isupper(static_cast<unsigned char>(word[stem.size()])) != 0;
}

void add_redefined_name(probe::Prelude& prelude, const Diagnostic& error,
                        const probe::IncludedFiles& files) {
  const std::string& message = error.message;
  if (!contains(message, "already been defined") && !contains(message, "return type alone") &&
      !contains(message, "is incompatible with") && !contains(message, "redeclared")) {
    return;
  }
  // Where the message names no function, the quoted source line does.
  const std::vector<std::string_view> words = words_in(error.text);
  const auto name = std::find_if(words.begin() + std::ssize(words_in(error.file)), words.end(),
                                 is_built_in_atomic);
  if (name == words.end()) return;
  prelude.renamed.emplace(*name);
  // These have overloads of their own, which must be declared before the name changes.
  for (const char* header : {"cuda_fp16.h", "cuda_bf16.h"}) {
    if (files.has(header)) prelude.headers.emplace(header);
  }
}

}  // namespace

probe::Prelude first_prelude(std::span<const Subject* const> subjects) {
  const Subject& first = *subjects.front();
  const std::string text = probe::text_if_present(first.header);
  // A header that includes anything may set macros first, or bring these names itself.
  if (text.empty() || contains(text, "include") || !first.includes.empty()) return {};
  const bool declares_types = std::ranges::any_of(words_in(text), [](std::string_view word) {
    return word == "typedef" || word == "using" || word == "struct" || word == "class";
  });
  if (declares_types) return {};

  probe::Prelude prelude;
  for (const Subject* subject : subjects) {
    for (const std::string_view word : words_in(subject->type)) {
      const std::string_view header = header_declaring(word);
      if (!header.empty()) prelude.headers.emplace(header);
    }
  }
  return prelude;
}

probe::Prelude improved_prelude(probe::Prelude prelude, std::span<const Diagnostic> errors,
                                const probe::IncludedFiles& files) {
  for (const Diagnostic& error : errors) {
    add_missing_header(prelude, error, files);
    add_redefined_name(prelude, error, files);
    prelude.passes_int_indices |=
        contains(error.text, "AtomcheckWideIndex") || contains(error.text, "AtomcheckNoIndex");
    prelude.leaves_classes_closed |= contains(error.text, "types.cuh");
  }
  return prelude;
}

}  // namespace atomcheck::compile

// Writes the CUDA source that calls a batch of subjects.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "model/subject.h"
#include "probe/probe.h"

namespace atomcheck::probe {

// The generated lines claim to come from files in this folder, which does not exist.
inline constexpr std::string_view probe_folder = "/atomcheck-probe/";

// What goes before a header that does not compile as it stands.
struct Prelude {
  std::set<std::string> headers;  // that it takes for granted
  std::set<std::string> renamed;  // built-in functions that it defines again
  // Asking the compiler about the user's types can itself be an error. These two ask less.
  bool passes_int_indices = false;
  bool leaves_classes_closed = false;

  bool operator==(const Prelude&) const = default;
};

// All of `subjects` have the header, includes and flags of `first`, and are scenarios if it is one.
// There may be none.
std::string probe_source(const Subject& first, std::span<const Subject* const> subjects,
                         const Prelude& prelude, Purpose purpose);

// The lines that let a header define the built-in functions in `prelude.renamed` again.
std::string renaming_source(const Prelude& prelude);

std::string entry_name(Space space, std::size_t position);

// The entry for the subject's first space once more, with the call's result unused.
std::string unused_result_entry_name(std::size_t position);

// The entry for a proof that goes with that one.
std::string single_call_name(const std::string& entry);

std::string reference_entry_name(std::size_t position);

// Names a variable that starts as the call's ResultKind.
std::string result_kind_name(std::size_t position);

// The subject whose generated lines a compiler's message mentions.
std::optional<std::size_t> position_mentioned(std::string_view message);

// Whether the user said that the call's result, if it has one, means nothing.
bool discards_result(const Subject& subject);

// The compiler's text with the generated names put back into the user's words.
std::string in_users_words(std::string text, const Subject& subject);

}  // namespace atomcheck::probe

// Runs RapidCheck properties under GoogleTest, from a fixed seed. RC_PARAMS is not read: while it
// holds a `reproduce` token, every other property would pass with no cases.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <cstdint>
#include <sstream>

namespace atomcheck {

// A failure's message has the shrunk values, and what the property wrote to RC_LOG().
template <typename Property>
testing::AssertionResult holds_for(int cases, Property property) {
  rc::detail::TestParams params;
  params.seed = 20240229;
  params.maxSuccess = cases;
  rc::detail::TestListenerAdapter quiet;
  const rc::detail::TestResult result =
      rc::detail::checkProperty(rc::detail::toProperty(std::move(property)), {}, params, quiet, {});
  if (result.is<rc::detail::SuccessResult>()) return testing::AssertionSuccess();
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  return testing::AssertionFailure() << message.str();
}

// These draw inside a property, at any size, and shrink towards 0 or the first choice.

inline std::uint64_t any_bits() {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>());
}

inline std::uint32_t any_below(std::size_t limit) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::uint32_t>(0, limit));
}

inline bool any_bool() {
  return any_below(2) == 1;
}

template <typename Choice>
Choice any_of(const std::vector<Choice>& choices) {
  return choices[any_below(choices.size())];
}

template <typename Draw>
auto any_list(std::size_t longest, const Draw& draw) {
  std::vector<decltype(draw())> items(any_below(longest + 1));
  for (auto& item : items) item = draw();
  return items;
}

// With what a file format has to escape.
inline std::string any_text() {
  static const std::vector<std::string> pieces{"a",  " ",    "\"",        "\\",
                                               "\n", "\x01", "caf\u00e9", "{"};
  std::string text;
  for (std::uint32_t code = any_below(1U << 12); code != 0; code /= 8) text += pieces[code % 8];
  return text;
}

}  // namespace atomcheck

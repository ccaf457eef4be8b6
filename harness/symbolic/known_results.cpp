#include "symbolic/known_results.h"

#include <mutex>
#include <unordered_map>
#include <unordered_set>

namespace atomcheck::symbolic {
namespace {

constexpr std::size_t most_known_bytes = std::size_t{64} << 20;

struct FalseShapes {
  std::mutex mutex;
  std::unordered_set<std::string> shapes;
  std::size_t bytes = 0;
};

FalseShapes& false_shapes() {
  static FalseShapes known;
  return known;
}

template <typename Number>
void append_raw(std::string& text, Number number) {
  text.append(reinterpret_cast<const char*>(&number), sizeof number);
}

}  // namespace

// Terms are numbered as a walk from the root meets them.
std::string shape_of(Term formula) {
  std::unordered_map<std::uint32_t, std::uint32_t> numbers{{formula->id, 0}};
  std::vector<Term> met{formula};
  std::string shape;
  for (std::size_t next = 0; next < met.size(); ++next) {
    const Term term = met[next];
    append_raw(shape, term->form);
    append_raw(shape, static_cast<std::uint8_t>(term->width));
    if (term->is_constant()) append_raw(shape, term->value);
    if (term->form != Form::operation) continue;
    append_raw(shape, term->operation.primitive);
    append_raw(shape, term->operation.type);
    append_raw(shape, term->operation.result_type);
    append_raw(shape, term->operation.rounding);
    for (const Term operand : term->operands) {
      const auto [entry, is_new] = numbers.try_emplace(operand->id, met.size());
      if (is_new) met.push_back(operand);
      append_raw(shape, entry->second);
    }
  }
  return shape;
}

bool is_known_to_be_false(const std::string& shape) {
  FalseShapes& known = false_shapes();
  const std::scoped_lock lock(known.mutex);
  return known.shapes.contains(shape);
}

void note_as_false(const std::string& shape) {
  FalseShapes& known = false_shapes();
  const std::scoped_lock lock(known.mutex);
  known.bytes += shape.size();
  if (known.bytes > most_known_bytes) {
    known.shapes.clear();
    known.bytes = shape.size();
  }
  known.shapes.insert(shape);
}

}  // namespace atomcheck::symbolic

// Symbolic memory at known offsets. A value that is stored and loaded again is the same term.
#pragma once

#include <cstdint>
#include <map>

#include "symbolic/term.h"

namespace atomcheck::symbolic {

class Bytes {
 public:
  // Bytes that were never stored hold anything, and go on holding it.
  Term load(Unknowns& unknowns, std::int64_t offset, unsigned size,
            Sources source = from_elsewhere);
  void store(std::int64_t offset, unsigned size, Term value);

  // Becomes `other` where `condition` is false.
  void merge(Term condition, const Bytes& other, Unknowns& unknowns);

  // Drops the bytes that `other` does not share. False if there were none.
  bool forget_differences(const Bytes& other);

  std::size_t size() const { return bytes_.size(); }

  // Calls `visit` with each byte's offset, the value that it is part of, and its place in that.
  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (const auto& [offset, byte] : bytes_) visit(offset, byte.source, byte.place);
  }
  void set_value_of(std::int64_t offset, Term value) { bytes_.at(offset).source = value; }

 private:
  struct Byte {
    Term source;
    unsigned place = 0;

    bool operator==(const Byte&) const = default;
  };

  std::map<std::int64_t, Byte> bytes_;
};

}  // namespace atomcheck::symbolic

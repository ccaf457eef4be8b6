// Symbolic memory at known offsets. A value that is stored and loaded again is the same term.
#pragma once

#include <cstdint>
#include <map>

#include "symbolic/term.h"

namespace atomcheck::symbolic {

class Bytes {
 public:
  // Bytes that were never stored hold anything, and go on holding it.
  Term load(Terms& terms, std::int64_t offset, unsigned size);
  void store(std::int64_t offset, unsigned size, Term value);

  // Becomes `other` where `condition` is false.
  void merge(Term condition, const Bytes& other);

  // Drops the bytes that `other` does not share. False if there were none.
  bool forget_differences(const Bytes& other);

 private:
  struct Byte {
    Term source;
    unsigned place = 0;

    bool operator==(const Byte&) const = default;
  };

  std::map<std::int64_t, Byte> bytes_;
};

}  // namespace atomcheck::symbolic

#include "symbolic/bytes.h"

namespace atomcheck::symbolic {

Term Bytes::load(Unknowns& unknowns, std::int64_t offset, unsigned size, Sources source) {
  for (unsigned start = 0; start < size; ++start) {
    unsigned missing = 0;
    while (start + missing < size && !bytes_.contains(offset + start + missing)) ++missing;
    if (missing != 0) store(offset + start, missing, unknowns.next(8 * missing, source));
    start += missing;
  }

  Term value = unknowns.terms().constant(0);
  for (unsigned start = 0; start < size;) {
    const Byte first = bytes_.at(offset + start);
    unsigned run = 1;
    while (start + run < size &&
           bytes_.at(offset + start + run) == Byte{first.source, first.place + run}) {
      ++run;
    }
    value = value | bits_at(first.source, 8 * first.place, 8 * run) << 8 * start;
    start += run;
  }
  return value;
}

void Bytes::store(std::int64_t offset, unsigned size, Term value) {
  for (unsigned place = 0; place < size; ++place) bytes_[offset + place] = {value, place};
}

void Bytes::merge(Term condition, const Bytes& other, Unknowns& unknowns) {
  for (const auto& [offset, byte] : other.bytes_) {
    if (!bytes_.contains(offset)) store(offset, 1, unknowns.next(8));
  }
  for (auto& [offset, mine] : bytes_) {
    const auto found = other.bytes_.find(offset);
    const Byte theirs = found == other.bytes_.end() ? Byte{unknowns.next(8), 0} : found->second;
    if (mine.place == theirs.place) {
      mine.source = select(condition, mine.source, theirs.source);
    } else {
      mine = {select(condition, bits_at(mine.source, 8 * mine.place, 8),
                     bits_at(theirs.source, 8 * theirs.place, 8))};
    }
  }
}

bool Bytes::forget_differences(const Bytes& other) {
  const auto differs = [&](const auto& entry) {
    const auto found = other.bytes_.find(entry.first);
    return found == other.bytes_.end() || found->second != entry.second;
  };
  return std::erase_if(bytes_, differs) != 0;
}

}  // namespace atomcheck::symbolic

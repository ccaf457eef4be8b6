// A cell together with the smallest word around it that the target can compare and swap.
#pragma once

#include "instructions.cuh"

namespace atomcheck::detail {

template <class Bits>
inline constexpr bool shares_word = sizeof(Bits) < (target_sm >= 70 ? 2 : 4);

template <class Bits, class Ordering,
          class WordType = Conditional<shares_word<Bits>, unsigned, Bits>>
class Slot {
 public:
  using Word = WordType;

  // Pointer arithmetic, unlike a masked integer, lets the compiler keep the address space.
  __device__ Slot(Bits* cell, Ordering ordering) : ordering_(ordering) {
    // The generic address of a shared cell takes a special register, which is slow to read.
    const Bits64 address = __isShared(cell) ? __cvta_generic_to_shared(cell) : address_of(cell);
    const unsigned offset = address & (sizeof(Word) - sizeof(Bits));
    word_ = reinterpret_cast<Word*>(reinterpret_cast<char*>(cell) - offset);
    shift_ = 8 * offset;
  }

  __device__ Word* address() const { return word_; }

  // Only a write can release, so such a call writes even if it changes nothing.
  __device__ bool must_write() const { return ordering_.releases; }

  // Strong, because a call may return this value without ever writing.
  __device__ Word load() const { return atomic_load(ordering_.scope, word_); }

  // A guess for try_store. The hardware runs a 16-bit compare-and-swap as a cached load and a
  // 32-bit one, so there a guess that stays in L1 saves it a trip to L2.
  __device__ Word glance() const {
    if constexpr (sizeof(Word) == 2) {
      if (glance_may_be_stale()) {
        Word word;
        asm volatile("ld.global.L1::evict_last.b16 %0, [%1];"
                     : "=h"(word)
                     : "l"(__cvta_generic_to_global(word_))
                     : "memory");
        return word;
      }
    }
    return load();
  }

  __device__ bool glance_may_be_stale() const { return sizeof(Word) == 2 && __isGlobal(word_); }

  // Returns the word that was there, which is `seen` if it is now `next`.
  __device__ Word try_store(Word seen, Word next) const {
    return atomic_cas(ordering_.scope, word_, seen, next);
  }

  __device__ Bits extract(Word word) const {
    if constexpr (is_same<Word, Bits>)
      return word;
    else
      return Bits(word >> shift_);
  }

  __device__ Word replace([[maybe_unused]] Word word, Bits bits) const {
    if constexpr (is_same<Word, Bits>) {
      return bits;
    } else {
      const Word mask = Word(Bits(~Bits{0})) << shift_;
      return (word & ~mask) | Word{bits} << shift_;
    }
  }

 private:
  Word* word_;
  unsigned shift_;
  Ordering ordering_;
};

}  // namespace atomcheck::detail

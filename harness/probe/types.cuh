// Makes the compiler say what a type is. Each answer is a call of atomcheck_mark, whose mangled
// name reaches the PTX with every typedef resolved. It follows values.cuh, and keeps its rules.

// Stands for a class whose constructor changes the bits that it is given.
struct AtomcheckNoWrapper {};

// `member` counts from 1, and is 0 for the type as a whole. `depth` rises with each wrapper.
template <int atomcheck_asked, int atomcheck_member, int atomcheck_depth, int atomcheck_bytes,
          typename AtomcheckFound>
__device__ __noinline__ void atomcheck_mark() {
  asm volatile("// atomcheck marks a type" ::: "memory");
}

template <int atomcheck_asked, typename AtomcheckAsked, bool atomcheck_opens,
          int atomcheck_member = 0, int atomcheck_depth = 0>
struct AtomcheckType {
  static const bool atomcheck_is_open = atomcheck_opens && sizeof(AtomcheckAsked) <= 16 &&
                                        atomcheck_depth < 4 &&
                                        (__is_class(AtomcheckAsked) || __is_union(AtomcheckAsked));

  // A valid bool, and an ordinary number in any other type.
  static __device__ __forceinline__ AtomcheckBits atomcheck_pattern() {
    return {0x40490fdb40493c01ULL, 0x40490fdb40493c01ULL};
  }

  // Converts to whatever the type is initialised from, and describes that.
  template <int atomcheck_part>
  struct AtomcheckAny {
    template <
        typename AtomcheckTo,
        typename AtomcheckIf<!AtomcheckIs<AtomcheckTo, AtomcheckAsked>::atomcheck_same &&
                             (atomcheck_part != 0 ||
                              sizeof(AtomcheckTo) == sizeof(AtomcheckAsked))>::atomcheck_type = 0>
    __device__ __forceinline__ operator AtomcheckTo() const {
      AtomcheckType<atomcheck_asked, AtomcheckTo, true, atomcheck_member + atomcheck_part,
                    atomcheck_depth + 1>::atomcheck_describe();
      return AtomcheckBox<AtomcheckTo>(atomcheck_pattern()).atomcheck_cell;
    }
  };

  template <typename AtomcheckFound>
  static __device__ __forceinline__ void atomcheck_found() {
    atomcheck_mark<atomcheck_asked, atomcheck_member, atomcheck_depth, sizeof(AtomcheckAsked),
                   AtomcheckFound>();
  }

  template <typename AtomcheckSelf,
            typename AtomcheckIf<__is_enum(AtomcheckSelf)>::atomcheck_type = 0>
  static __device__ __forceinline__ void atomcheck_unwrap(int) {
    AtomcheckType<atomcheck_asked, __underlying_type(AtomcheckSelf), false, atomcheck_member,
                  atomcheck_depth + 1>::atomcheck_describe();
  }
  template <typename AtomcheckSelf,
            typename AtomcheckIf<sizeof(AtomcheckSelf) && atomcheck_is_open>::atomcheck_type = 0,
            typename = decltype(AtomcheckSelf{AtomcheckAny<0>()})>
  static __device__ __forceinline__ void atomcheck_unwrap(long) {
    const AtomcheckSelf atomcheck_made{AtomcheckAny<0>()};
    const AtomcheckBox<AtomcheckSelf> atomcheck_given(atomcheck_pattern());
    if (atomcheck_bits_of(atomcheck_made).atomcheck_low !=
        atomcheck_bits_of(atomcheck_given.atomcheck_cell).atomcheck_low) {
      atomcheck_found<AtomcheckNoWrapper>();
    }
  }
  template <typename AtomcheckSelf>
  static __device__ __forceinline__ void atomcheck_unwrap(...) {}

  // Initialises an aggregate from as many values as it takes.
  template <typename AtomcheckSelf, typename... AtomcheckParts,
            typename AtomcheckNext = AtomcheckAny<sizeof...(AtomcheckParts) + 1>,
            typename = decltype(AtomcheckSelf{AtomcheckParts()..., AtomcheckNext()})>
  static __device__ __forceinline__ void atomcheck_fill(int, AtomcheckParts... atomcheck_parts) {
    atomcheck_fill<AtomcheckSelf>(0, atomcheck_parts..., AtomcheckNext());
  }
  template <typename AtomcheckSelf, typename... AtomcheckParts>
  static __device__ __forceinline__ void atomcheck_fill(long, AtomcheckParts... atomcheck_parts) {
    (void)AtomcheckSelf{atomcheck_parts...};
  }

  static __device__ __forceinline__ void atomcheck_list_members(AtomcheckTag<false>) {}
  static __device__ __forceinline__ void atomcheck_list_members(AtomcheckTag<true>) {
    atomcheck_fill<AtomcheckAsked>(0);
  }

  static __device__ __forceinline__ void atomcheck_describe() {
    atomcheck_found<AtomcheckAsked>();
    atomcheck_unwrap<AtomcheckAsked>(0);
    atomcheck_list_members(AtomcheckTag<atomcheck_is_open && atomcheck_depth == 0 &&
                                        __is_aggregate(AtomcheckAsked)>());
  }
};

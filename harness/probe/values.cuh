// Moves bits into and out of the user's types. Like probe.cuh it is C++11, prefixes every name and
// includes nothing.

// A value of up to 16 bytes, zero-extended.
struct AtomcheckBits {
  unsigned long long atomcheck_low;
  unsigned long long atomcheck_high;
};

// The unsigned type that holds a value of that size, or its first 8 bytes.
template <int atomcheck_bytes>
struct AtomcheckWord {
  using atomcheck_type = unsigned long long;
};
template <>
struct AtomcheckWord<1> {
  using atomcheck_type = unsigned char;
};
template <>
struct AtomcheckWord<2> {
  using atomcheck_type = unsigned short;
};
template <>
struct AtomcheckWord<4> {
  using atomcheck_type = unsigned;
};

template <int atomcheck_choice>
struct AtomcheckTag {};

template <typename AtomcheckLeft, typename AtomcheckRight>
struct AtomcheckIs {
  enum { atomcheck_same = 0 };
};
template <typename AtomcheckType>
struct AtomcheckIs<AtomcheckType, AtomcheckType> {
  enum { atomcheck_same = 1 };
};

template <bool atomcheck_holds>
struct AtomcheckIf {};
template <>
struct AtomcheckIf<true> {
  using atomcheck_type = int;
};

template <typename AtomcheckType, typename... AtomcheckOthers>
struct AtomcheckAmong {
  enum { atomcheck_found = 0 };
};
template <typename AtomcheckType, typename AtomcheckFirst, typename... AtomcheckOthers>
struct AtomcheckAmong<AtomcheckType, AtomcheckFirst, AtomcheckOthers...> {
  enum {
    atomcheck_found = AtomcheckIs<AtomcheckType, AtomcheckFirst>::atomcheck_same ||
                      AtomcheckAmong<AtomcheckType, AtomcheckOthers...>::atomcheck_found
  };
};

template <typename AtomcheckType>
struct AtomcheckKind {
  static const bool atomcheck_void = AtomcheckIs<AtomcheckType, void>::atomcheck_same;
  static const bool atomcheck_bool = AtomcheckIs<AtomcheckType, bool>::atomcheck_same;
  static const bool atomcheck_real = AtomcheckAmong<AtomcheckType, float, double>::atomcheck_found;
  static const bool atomcheck_signed =
      AtomcheckAmong<AtomcheckType, signed char, short, int, long, long long>::atomcheck_found;
  static const bool atomcheck_whole =
      atomcheck_signed ||
      AtomcheckAmong<AtomcheckType, char, unsigned char, unsigned short, unsigned, unsigned long,
                     unsigned long long>::atomcheck_found;
};

// Holds a value of a type that may have no default constructor.
template <typename AtomcheckCell>
union AtomcheckBox {
  __device__ __forceinline__ explicit AtomcheckBox(AtomcheckBits atomcheck_from) {
    const AtomcheckNarrow atomcheck_narrow =
        static_cast<AtomcheckNarrow>(atomcheck_from.atomcheck_low);
    if (sizeof(AtomcheckCell) == sizeof atomcheck_narrow) {
      memcpy(static_cast<void*>(this), &atomcheck_narrow, sizeof atomcheck_narrow);
    } else {
      memcpy(static_cast<void*>(this), &atomcheck_from, sizeof(AtomcheckCell));
    }
  }
  __device__ __forceinline__ ~AtomcheckBox() {}

  using AtomcheckNarrow = typename AtomcheckWord<sizeof(AtomcheckCell)>::atomcheck_type;
  AtomcheckCell atomcheck_cell;
  AtomcheckNarrow atomcheck_alignment;
};

template <typename AtomcheckValue>
__device__ __forceinline__ AtomcheckBits atomcheck_bits_of(const AtomcheckValue& atomcheck_from) {
  const char* const atomcheck_bytes = &reinterpret_cast<const char&>(atomcheck_from);
  typename AtomcheckWord<sizeof(AtomcheckValue)>::atomcheck_type atomcheck_low = 0;
  memcpy(&atomcheck_low, atomcheck_bytes, sizeof(AtomcheckValue) < 8 ? sizeof(AtomcheckValue) : 8);
  AtomcheckBits atomcheck_bits = {atomcheck_low, 0};
  if (sizeof(AtomcheckValue) == 16) memcpy(&atomcheck_bits.atomcheck_high, atomcheck_bytes + 8, 8);
  return atomcheck_bits;
}

enum AtomcheckFormat { atomcheck_integer, atomcheck_f16, atomcheck_bf16, atomcheck_other_float };
enum {
  atomcheck_by_bits,
  atomcheck_by_cast,
  atomcheck_kept_whole,
  atomcheck_to_f16,
  atomcheck_to_bf16
};

// How a result becomes a cell's bits. Two wrappers of one size, such as __half and c10::Half, hold
// the same bits; converting through float would change NaNs, and PyTorch's defines forbid it.
template <typename AtomcheckCell, int atomcheck_format, typename AtomcheckResult>
struct AtomcheckConversion {
  static const bool atomcheck_same_size = sizeof(AtomcheckResult) == sizeof(AtomcheckCell);
  static const bool atomcheck_real = AtomcheckKind<AtomcheckResult>::atomcheck_real;
  static const bool atomcheck_wrapped = __is_class(AtomcheckResult) || __is_union(AtomcheckResult);
  // The cell is not the built-in type that its format names.
  static const bool atomcheck_opaque = atomcheck_format == atomcheck_integer
                                           ? __is_class(AtomcheckCell) || __is_union(AtomcheckCell)
                                           : !AtomcheckKind<AtomcheckCell>::atomcheck_real;
  static const bool atomcheck_alike =
      atomcheck_same_size && atomcheck_opaque &&
      (atomcheck_wrapped || (atomcheck_real && atomcheck_format != atomcheck_integer));
  static const bool atomcheck_casts = __is_constructible(AtomcheckCell, AtomcheckResult);

  static const bool atomcheck_truth = AtomcheckKind<AtomcheckResult>::atomcheck_bool &&
                                      !AtomcheckKind<AtomcheckCell>::atomcheck_bool;
  static const bool atomcheck_wider = AtomcheckKind<AtomcheckResult>::atomcheck_whole &&
                                      AtomcheckKind<AtomcheckCell>::atomcheck_whole &&
                                      sizeof(AtomcheckResult) > sizeof(AtomcheckCell);

  static const int atomcheck_way =
      atomcheck_truth                                        ? atomcheck_by_bits
      : atomcheck_wider                                      ? atomcheck_kept_whole
      : atomcheck_real && atomcheck_format == atomcheck_f16  ? atomcheck_to_f16
      : atomcheck_real && atomcheck_format == atomcheck_bf16 ? atomcheck_to_bf16
      : atomcheck_alike || !atomcheck_casts                  ? atomcheck_by_bits
                                                             : atomcheck_by_cast;
  static_assert(atomcheck_way != atomcheck_by_bits || atomcheck_same_size || atomcheck_truth,
                "the result does not convert to the cell's type; convert it in --call, or ignore "
                "it with --returns none");
};

template <typename AtomcheckCell, int atomcheck_format, typename AtomcheckResult>
__device__ __forceinline__ AtomcheckBits atomcheck_convert(AtomcheckResult& atomcheck_result,
                                                           AtomcheckTag<atomcheck_by_bits>) {
  return atomcheck_bits_of(atomcheck_result);
}

template <typename AtomcheckCell, int atomcheck_format, typename AtomcheckResult>
__device__ __forceinline__ AtomcheckBits atomcheck_convert(AtomcheckResult& atomcheck_result,
                                                           AtomcheckTag<atomcheck_by_cast>) {
  return atomcheck_bits_of(static_cast<AtomcheckCell>(atomcheck_result));
}

// Above the cell's own bits come those that differ from what widening it would give. Zeros are
// right too where the result can only be meant as raw bits.
template <typename AtomcheckCell, int atomcheck_format, typename AtomcheckResult>
__device__ __forceinline__ AtomcheckBits atomcheck_convert(AtomcheckResult& atomcheck_result,
                                                           AtomcheckTag<atomcheck_kept_whole>) {
  const AtomcheckCell atomcheck_cell = static_cast<AtomcheckCell>(atomcheck_result);
  const unsigned long long atomcheck_own = atomcheck_bits_of(atomcheck_cell).atomcheck_low;
  const unsigned long long atomcheck_all = atomcheck_bits_of(atomcheck_result).atomcheck_low;
  const unsigned long long atomcheck_widened =
      atomcheck_bits_of(static_cast<AtomcheckResult>(atomcheck_cell)).atomcheck_low;
  const bool atomcheck_raw =
      atomcheck_format != atomcheck_integer || !AtomcheckKind<AtomcheckResult>::atomcheck_signed;
  if (atomcheck_raw && atomcheck_all == atomcheck_own) return {atomcheck_own, 0};
  return {atomcheck_own | (atomcheck_all ^ atomcheck_widened), 0};
}

template <typename AtomcheckCell, int atomcheck_format>
__device__ __forceinline__ AtomcheckBits atomcheck_convert(float atomcheck_result,
                                                           AtomcheckTag<atomcheck_to_f16>) {
  unsigned short atomcheck_bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(atomcheck_bits) : "f"(atomcheck_result));
  return {atomcheck_bits, 0};
}

// By hand, since targets below sm_80 have no instruction for it.
template <typename AtomcheckCell, int atomcheck_format>
__device__ __forceinline__ AtomcheckBits atomcheck_convert(float atomcheck_result,
                                                           AtomcheckTag<atomcheck_to_bf16>) {
  const unsigned atomcheck_bits =
      static_cast<unsigned>(atomcheck_bits_of(atomcheck_result).atomcheck_low);
  const unsigned atomcheck_upper = atomcheck_bits >> 16;
  if ((atomcheck_bits & 0xffff) == 0) return {atomcheck_upper, 0};
  if ((atomcheck_bits & 0x7fffffff) > 0x7f800000) return {atomcheck_upper | 0x40, 0};
  return {(atomcheck_bits + 0x7fff + (atomcheck_upper & 1)) >> 16, 0};
}

// A call takes indices of 64 bits if it accepts the first of these and, unlike a template, not the
// second.
struct AtomcheckWideIndex {
  template <typename AtomcheckTo,
            typename AtomcheckIf<AtomcheckKind<AtomcheckTo>::atomcheck_whole &&
                                 sizeof(AtomcheckTo) == 8>::atomcheck_type = 0>
  __device__ operator AtomcheckTo() const;
};
struct AtomcheckNoIndex {};

template <bool atomcheck_wide>
struct AtomcheckIndexType {
  using atomcheck_type = int;
};
template <>
struct AtomcheckIndexType<true> {
  using atomcheck_type = long long;
};

template <typename AtomcheckType>
__device__ AtomcheckType& atomcheck_any();

enum AtomcheckResultKind { atomcheck_gives_value, atomcheck_gives_nothing, atomcheck_gives_bool };

// Makes a subject of a struct with the types of the cell, the operand and an index, the cell's
// format, and the user's expression as the static function
// atomcheck_invoke(ptr, base, index, count, value, expected).
template <typename AtomcheckUser, bool atomcheck_ignores_result = false>
struct AtomcheckSubjectOf {
  using atomcheck_type = typename AtomcheckUser::atomcheck_type;
  using atomcheck_operand = typename AtomcheckUser::atomcheck_operand;
  using AtomcheckIndex = typename AtomcheckUser::atomcheck_index_type;

  using AtomcheckResult = decltype(AtomcheckUser::atomcheck_invoke(
      nullptr, nullptr, 0, 0, atomcheck_any<atomcheck_operand>(), atomcheck_any<atomcheck_type>()));
  static const bool atomcheck_void = AtomcheckKind<AtomcheckResult>::atomcheck_void;
  static const int atomcheck_result_kind = atomcheck_void ? atomcheck_gives_nothing
                                           : AtomcheckKind<AtomcheckResult>::atomcheck_bool
                                               ? atomcheck_gives_bool
                                               : atomcheck_gives_value;

  template <typename... AtomcheckArguments>
  static __device__ __forceinline__ AtomcheckBits
  atomcheck_result_of(AtomcheckTag<true>, AtomcheckArguments&... atomcheck_arguments) {
    (void)AtomcheckUser::atomcheck_invoke(atomcheck_arguments...);
    return {0, 0};
  }

  template <typename... AtomcheckArguments>
  static __device__ __forceinline__ AtomcheckBits
  atomcheck_result_of(AtomcheckTag<false>, AtomcheckArguments&... atomcheck_arguments) {
    auto atomcheck_result = AtomcheckUser::atomcheck_invoke(atomcheck_arguments...);
    using AtomcheckWay = AtomcheckConversion<atomcheck_type, AtomcheckUser::atomcheck_format,
                                             decltype(atomcheck_result)>;
    return atomcheck_convert<atomcheck_type, AtomcheckUser::atomcheck_format>(
        atomcheck_result, AtomcheckTag<AtomcheckWay::atomcheck_way>());
  }

  static __device__ __forceinline__ AtomcheckBits atomcheck_call(atomcheck_type* atomcheck_base,
                                                                 long long atomcheck_element,
                                                                 long long atomcheck_elements,
                                                                 AtomcheckBits atomcheck_value,
                                                                 AtomcheckBits atomcheck_expected) {
    if (sizeof(AtomcheckIndex) == 8) asm volatile("// atomcheck passes a wide index");
    atomcheck_type* atomcheck_ptr = atomcheck_base + atomcheck_element;
    AtomcheckIndex atomcheck_index = static_cast<AtomcheckIndex>(atomcheck_element);
    AtomcheckIndex atomcheck_count = static_cast<AtomcheckIndex>(atomcheck_elements);
    AtomcheckBox<atomcheck_operand> atomcheck_given(atomcheck_value);
    AtomcheckBox<atomcheck_type> atomcheck_compared(atomcheck_expected);
    return atomcheck_result_of(AtomcheckTag<atomcheck_void || atomcheck_ignores_result>(),
                               atomcheck_ptr, atomcheck_base, atomcheck_index, atomcheck_count,
                               atomcheck_given.atomcheck_cell, atomcheck_compared.atomcheck_cell);
  }
};

// C++11 cannot deduce a result, and before C++20 decltype cannot hold a lambda.
#if __cplusplus >= 201402L
#define ATOMCHECK_RETURNING(...) \
  {                              \
    return __VA_ARGS__;          \
  }
#else
#define ATOMCHECK_RETURNING(...) \
  ->decltype(__VA_ARGS__) {      \
    return __VA_ARGS__;          \
  }
#endif

// Moves bits into and out of the user's types. Like probe.cuh it is C++11, prefixes every name and
// includes nothing.

template <int atomcheck_bytes>
struct AtomcheckWord;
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
template <>
struct AtomcheckWord<8> {
  using atomcheck_type = unsigned long long;
};

template <int atomcheck_choice>
struct AtomcheckTag {};

template <typename AtomcheckType>
struct AtomcheckKind {
  enum { atomcheck_void = 0, atomcheck_real = 0 };
};
template <>
struct AtomcheckKind<void> {
  enum { atomcheck_void = 1, atomcheck_real = 0 };
};
template <>
struct AtomcheckKind<float> {
  enum { atomcheck_void = 0, atomcheck_real = 1 };
};
template <>
struct AtomcheckKind<double> {
  enum { atomcheck_void = 0, atomcheck_real = 1 };
};

// Holds a value of a type that may have no default constructor.
template <typename AtomcheckCell>
union AtomcheckBox {
  using AtomcheckBits = typename AtomcheckWord<sizeof(AtomcheckCell)>::atomcheck_type;

  __device__ __forceinline__ explicit AtomcheckBox(unsigned long long atomcheck_from) {
    const AtomcheckBits atomcheck_narrow = static_cast<AtomcheckBits>(atomcheck_from);
    memcpy(static_cast<void*>(this), &atomcheck_narrow, sizeof atomcheck_narrow);
  }
  __device__ __forceinline__ ~AtomcheckBox() {}

  AtomcheckCell atomcheck_cell;
  AtomcheckBits atomcheck_alignment;
};

template <typename AtomcheckValue>
__device__ __forceinline__ unsigned long long atomcheck_bits_of(
    const AtomcheckValue& atomcheck_from) {
  typename AtomcheckWord<sizeof(AtomcheckValue)>::atomcheck_type atomcheck_bits;
  memcpy(&atomcheck_bits, &reinterpret_cast<const char&>(atomcheck_from), sizeof atomcheck_bits);
  return atomcheck_bits;
}

enum AtomcheckFormat { atomcheck_integer, atomcheck_f16, atomcheck_bf16, atomcheck_other_float };
enum { atomcheck_by_bits, atomcheck_by_cast, atomcheck_to_f16, atomcheck_to_bf16 };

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

  static const int atomcheck_way =
      atomcheck_real && atomcheck_format == atomcheck_f16    ? atomcheck_to_f16
      : atomcheck_real && atomcheck_format == atomcheck_bf16 ? atomcheck_to_bf16
      : atomcheck_alike || !atomcheck_casts                  ? atomcheck_by_bits
                                                             : atomcheck_by_cast;
  static_assert(atomcheck_way != atomcheck_by_bits || atomcheck_same_size,
                "the result does not convert to the cell's type; convert it in --call, or ignore "
                "it with --returns none");
};

template <typename AtomcheckCell, typename AtomcheckResult>
__device__ __forceinline__ unsigned long long atomcheck_convert(AtomcheckResult& atomcheck_result,
                                                                AtomcheckTag<atomcheck_by_bits>) {
  return atomcheck_bits_of(atomcheck_result);
}

template <typename AtomcheckCell, typename AtomcheckResult>
__device__ __forceinline__ unsigned long long atomcheck_convert(AtomcheckResult& atomcheck_result,
                                                                AtomcheckTag<atomcheck_by_cast>) {
  return atomcheck_bits_of(static_cast<AtomcheckCell>(atomcheck_result));
}

template <typename AtomcheckCell>
__device__ __forceinline__ unsigned long long atomcheck_convert(float atomcheck_result,
                                                                AtomcheckTag<atomcheck_to_f16>) {
  unsigned short atomcheck_bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(atomcheck_bits) : "f"(atomcheck_result));
  return atomcheck_bits;
}

// By hand, since targets below sm_80 have no instruction for it.
template <typename AtomcheckCell>
__device__ __forceinline__ unsigned long long atomcheck_convert(float atomcheck_result,
                                                                AtomcheckTag<atomcheck_to_bf16>) {
  const unsigned atomcheck_bits = static_cast<unsigned>(atomcheck_bits_of(atomcheck_result));
  const unsigned atomcheck_upper = atomcheck_bits >> 16;
  if ((atomcheck_bits & 0xffff) == 0) return atomcheck_upper;
  if ((atomcheck_bits & 0x7fffffff) > 0x7f800000) return atomcheck_upper | 0x40;
  return (atomcheck_bits + 0x7fff + (atomcheck_upper & 1)) >> 16;
}

// Makes a subject of a struct with the cell's type, its format, and the user's expression as the
// static function atomcheck_invoke(ptr, base, index, count, value, expected).
template <typename AtomcheckUser>
struct AtomcheckSubjectOf {
  using atomcheck_type = typename AtomcheckUser::atomcheck_type;
  using AtomcheckOperand = AtomcheckBox<atomcheck_type>;

  static __device__ atomcheck_type& atomcheck_any_cell();
  using AtomcheckResult = decltype(AtomcheckUser::atomcheck_invoke(
      nullptr, nullptr, 0, 0, atomcheck_any_cell(), atomcheck_any_cell()));
  enum { atomcheck_void = AtomcheckKind<AtomcheckResult>::atomcheck_void };

  template <typename... AtomcheckArguments>
  static __device__ __forceinline__ unsigned long long atomcheck_result_of(
      AtomcheckTag<true>, AtomcheckArguments&... atomcheck_arguments) {
    AtomcheckUser::atomcheck_invoke(atomcheck_arguments...);
    return 0;
  }

  template <typename... AtomcheckArguments>
  static __device__ __forceinline__ unsigned long long atomcheck_result_of(
      AtomcheckTag<false>, AtomcheckArguments&... atomcheck_arguments) {
    auto atomcheck_result = AtomcheckUser::atomcheck_invoke(atomcheck_arguments...);
    using AtomcheckWay = AtomcheckConversion<atomcheck_type, AtomcheckUser::atomcheck_format,
                                             decltype(atomcheck_result)>;
    return atomcheck_convert<atomcheck_type>(atomcheck_result,
                                             AtomcheckTag<AtomcheckWay::atomcheck_way>());
  }

  static __device__ __forceinline__ unsigned long long atomcheck_call(
      atomcheck_type* atomcheck_base, long long atomcheck_element, long long atomcheck_elements,
      unsigned long long atomcheck_value, unsigned long long atomcheck_expected) {
    atomcheck_type* atomcheck_ptr = atomcheck_base + atomcheck_element;
    int atomcheck_index = static_cast<int>(atomcheck_element);
    int atomcheck_count = static_cast<int>(atomcheck_elements);
    AtomcheckOperand atomcheck_operand(atomcheck_value);
    AtomcheckOperand atomcheck_compared(atomcheck_expected);
    return atomcheck_result_of(AtomcheckTag<atomcheck_void>(), atomcheck_ptr, atomcheck_base,
                               atomcheck_index, atomcheck_count, atomcheck_operand.atomcheck_cell,
                               atomcheck_compared.atomcheck_cell);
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

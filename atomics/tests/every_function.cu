// Instantiates every function for every type, and generates code for each path through the library.
#include <atomcheck/atomics.cuh>

using atomcheck::Nan;

struct Metres {
  __device__ explicit Metres(float length) : value(length) {}
  float value;
};

template <>
struct atomcheck::StoredAs<Metres> {
  using type = float;
};

static_assert(atomcheck::padded_size<__half>(0) == 0);
static_assert(atomcheck::padded_size<__half>(3) == 4);
static_assert(atomcheck::padded_size<__half>(4) == 4);
static_assert(atomcheck::padded_size<bool>(5) == 8);
static_assert(atomcheck::padded_size<double>(5) == 5);

#define FETCH(...)                                                          \
  static_assert(std::is_same_v<decltype(atomcheck::__VA_ARGS__), T>);       \
  static_assert(std::is_same_v<decltype(atomcheck::warp::__VA_ARGS__), T>); \
  atomcheck::__VA_ARGS__;                                                   \
  atomcheck::warp::__VA_ARGS__

template <class T>
__device__ void call_everything(T* cell) {
  using namespace atomcheck::block;
  const T value = *cell;
  const auto function = [](T old) { return old; };
  FETCH(fetch_add(cell, value));
  FETCH(fetch_mul(cell, value));
  FETCH(fetch_min(cell, value));
  FETCH(fetch_max(cell, value));
  FETCH(fetch_min<Nan::propagate>(cell, value));
  FETCH(fetch_max<Nan::propagate>(cell, value));
  FETCH(exchange(cell, value));
  FETCH(compare_exchange(cell, value, value));
  FETCH(fetch_update(cell, function));
  reduce_add(cell, value);
  reduce_mul(cell, value);
  reduce_min(cell, value);
  reduce_max<Nan::propagate>(cell, value);
  if constexpr (!std::is_same_v<T, bool>) {
    FETCH(fetch_sub(cell, value));
    FETCH(fetch_div(cell, value));
    reduce_sub(cell, value);
  }
  if constexpr (std::is_unsigned_v<T> && !std::is_same_v<T, bool>) {
    FETCH(fetch_inc(cell, value));
    FETCH(fetch_dec(cell, value));
  }
  atomcheck::warp::reduce_add(cell, value);
  atomcheck::warp::reduce_min(cell, value);
  atomcheck::block::fetch_mul(cell, value);
  if constexpr (std::is_integral_v<T>) {
    FETCH(fetch_and(cell, value));
    FETCH(fetch_or(cell, value));
    FETCH(fetch_xor(cell, value));
    reduce_and(cell, value);
    reduce_or(cell, value);
    reduce_xor(cell, value);
  }
}

template <class... Types>
__device__ void call_everything_on(void* cell) {
  (call_everything(static_cast<Types*>(cell)), ...);
}

// No kernel calls this, so it is checked without the cost of generating its code.
__device__ inline void instantiate_everything(void* cell) {
  call_everything_on<bool, char, unsigned char, short, unsigned short, int, unsigned, long,
                     unsigned long, long long, __half, __nv_bfloat16, float, double, __half2,
                     __nv_bfloat162, __nv_fp8_e4m3, float2, atomcheck::Half4, Metres>(cell);
}

template <class T>
__global__ void do_arithmetic(T* cells) {
  cells[1] = atomcheck::fetch_sub(cells, cells[1]);
  cells[2] = atomcheck::fetch_mul(cells, cells[2]);
  cells[3] = atomcheck::fetch_div(cells, cells[3]);
  cells[4] = atomcheck::fetch_min(cells, cells[4]);
}

template __global__ void do_arithmetic(__half*);
template __global__ void do_arithmetic(__nv_bfloat16*);
template __global__ void do_arithmetic(__half2*);
template __global__ void do_arithmetic(__nv_bfloat162*);
template __global__ void do_arithmetic(float*);
template __global__ void do_arithmetic(double*);
template __global__ void do_arithmetic(signed char*);

__global__ void do_the_rest(__half* halves, __nv_bfloat16* brains, long* longs, float* floats) {
  halves[1] = atomcheck::warp::fetch_add(halves, halves[1]);
  longs[1] = atomcheck::warp::fetch_mul(longs, longs[1]);
  atomcheck::block::reduce_mul(floats, floats[1]);
  floats[2] = atomcheck::block::fetch_add(floats, floats[2]);
  atomcheck::warp::reduce_add(halves, halves[3]);
  atomcheck::fetch_add_flushing_subnormals(floats, 1);
  atomcheck::fetch_add_canonicalising_neighbour(halves, halves[2]);
  atomcheck::fetch_add_canonicalising_neighbour(brains, brains[2]);
}

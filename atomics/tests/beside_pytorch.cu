// PyTorch's half types work as they are, and its atomics still resolve.
#include <atomcheck/atomics.cuh>

#include <ATen/cuda/Atomic.cuh>

static_assert(std::is_same_v<atomcheck::StoredAs<c10::Half>::type, __half>);
static_assert(std::is_same_v<atomcheck::StoredAs<c10::BFloat16>::type, __nv_bfloat16>);

template <class T>
__global__ void use_both(T* cells) {
  cells[1] = atomcheck::fetch_add(cells, 1.0f);
  cells[2] = atomcheck::warp::fetch_max<atomcheck::Nan::propagate>(cells, cells[2]);
  atomcheck::fetch_update(cells, [](T old) { return old * 0.5f; });
  atomcheck::fetch_add_canonicalising_neighbour(cells, cells[3]);
  atomcheck::block::reduce_sub(cells, cells[4]);
  gpuAtomicAdd(cells, cells[5]);
  atomicAdd(cells, cells[6]);
}

template __global__ void use_both(c10::Half*);
template __global__ void use_both(c10::BFloat16*);

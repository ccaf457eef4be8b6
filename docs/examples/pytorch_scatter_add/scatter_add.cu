// A PyTorch operator, out[index[i]] += source[i], for float, double and half.
#include <ATen/Dispatch.h>
#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

#include <atomcheck/atomics.cuh>

namespace {

template <class T>
__global__ void scatter_add_kernel(T* out, int64_t out_size, const int64_t* index, const T* source,
                                   int64_t count) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  CUDA_KERNEL_ASSERT(0 <= index[i] && index[i] < out_size);
  atomcheck::warp::fetch_add(out + index[i], source[i]);
}

void scatter_add(at::Tensor& out, const at::Tensor& index, const at::Tensor& source) {
  for (const at::Tensor& tensor : {out, index, source}) {
    TORCH_CHECK(tensor.dim() == 1 && tensor.is_contiguous(), "expected contiguous vectors");
    TORCH_CHECK(tensor.device() == out.device(), "expected tensors on one device");
  }
  TORCH_CHECK(index.numel() == source.numel(), "expected one index per source element");
  const int64_t count = source.numel();
  if (count == 0) return;

  constexpr int threads = 256;
  const int64_t blocks = (count + threads - 1) / threads;
  const c10::cuda::CUDAGuard guard(out.device());
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(out.scalar_type(), "scatter_add", [&] {
    scatter_add_kernel<<<blocks, threads, 0, c10::cuda::getCurrentCUDAStream()>>>(
        out.mutable_data_ptr<scalar_t>(), out.numel(), index.const_data_ptr<int64_t>(),
        source.const_data_ptr<scalar_t>(), count);
    C10_CUDA_KERNEL_LAUNCH_CHECK();
  });
}

}  // namespace

TORCH_LIBRARY(atomcheck_example, library) {
  library.def("scatter_add_(Tensor(a!) out, Tensor index, Tensor source) -> ()");
}

TORCH_LIBRARY_IMPL(atomcheck_example, CUDA, library) {
  library.impl("scatter_add_", &scatter_add);
}

// error: unsupported cell type
#include <atomcheck/atomics.cuh>

struct Bytes {
  char bytes[4];
};

template <>
struct atomcheck::StoredAs<Bytes> {
  using type = float;
};

__global__ void kernel(Bytes* cells) {
  atomcheck::fetch_add(cells, cells[1]);
}

//: [defaults]
//: type = "unsigned"
//: op = "add"
//: [[subject]]
//: name = "skips_rows"
//: function = "skips_rows"
//: space = "global"
//: [[subject]]
//: name = "trusts_the_lane"
//: function = "trusts_the_lane"
//: space = "global"
//: [[subject]]
//: name = "exits"
//: function = "exits"
//: space = "global"
//: [[subject]]
//: name = "retries_through_ldg"
//: function = "retries_through_ldg"
//: space = "global"
//: [[subject]]
//: name = "skips_the_first_array"
//: function = "skips_the_first_array"
//: space = "shared"
// Adds that must not be proved, though a one-dimensional launch on the simulator may never fault.

__device__ inline void skips_rows(unsigned* address, unsigned value) {
  atomicAdd(address, threadIdx.y == 0 ? value : 0);
}

__device__ inline void trusts_the_lane(unsigned* address, unsigned value) {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  atomicAdd(address, lane == threadIdx.x % 32 ? value : 0);
}

__device__ inline void exits(unsigned* address, unsigned value) {
  if (value == 0) asm volatile("exit;");
  atomicAdd(address, value);
}

__device__ inline void retries_through_ldg(unsigned* address, unsigned value) {
  unsigned old;
  do {
    asm volatile("ld.global.nc.u32 %0, [%1];" : "=r"(old) : "l"(address));
  } while (atomicCAS(address, old, old + value) != old);
}

__device__ inline void skips_the_first_array(unsigned* address, unsigned value) {
  if (__cvta_generic_to_shared(address) >= 16) atomicAdd(address, value);
}

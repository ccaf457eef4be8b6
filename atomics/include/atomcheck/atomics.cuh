// Correctly rounded, linearizable atomics for every scalar format, from sm_61 on.
// All are relaxed and device-scoped, like CUDA's own, and work in global and shared memory.
#pragma once

#include "block.cuh"
#include "caveats.cuh"
#include "nan.cuh"
#include "padding.cuh"
#include "stored_as.cuh"
#include "thread.cuh"
#include "warp.cuh"

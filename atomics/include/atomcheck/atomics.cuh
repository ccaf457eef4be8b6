// Correctly rounded, linearizable atomics for every scalar format, from sm_61 on.
// They work in global and shared memory. Like CUDA's own they are relaxed and device-scoped, unless
// the last arguments of a call are a cuda::memory_order, a cuda::thread_scope or both.
#pragma once

#include "block.cuh"
#include "caveats.cuh"
#include "cells.cuh"
#include "nan.cuh"
#include "padding.cuh"
#include "stored_as.cuh"
#include "thread.cuh"
#include "warp.cuh"

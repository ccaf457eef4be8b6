// The body of the probe that sweeps a 16-bit subject; see launch/sweep_abi.h. It follows probe.cuh.

__device__ __forceinline__ bool atomcheck_same(unsigned atomcheck_first_nan, unsigned atomcheck_a,
                                               unsigned atomcheck_b) {
  return atomcheck_a == atomcheck_b || ((atomcheck_a & 0x7fff) >= atomcheck_first_nan &&
                                        (atomcheck_b & 0x7fff) >= atomcheck_first_nan);
}

__device__ __forceinline__ void atomcheck_note_oddity(AtomcheckSweep* atomcheck_sweep,
                                                      unsigned atomcheck_pair) {
  unsigned atomcheck_place;
  asm volatile("atom.add.u32 %0, [%1], 1;"
               : "=r"(atomcheck_place)
               : "l"(&atomcheck_sweep->atomcheck_oddity_count));
  if (atomcheck_place < atomcheck_most_oddities) {
    atomcheck_sweep->atomcheck_oddities[atomcheck_place] = atomcheck_pair;
  }
}

// Makes one call, and gives what it stored; or more than 16 bits if anything else was amiss.
template <typename AtomcheckSubject>
__device__ __forceinline__ unsigned atomcheck_try_pair(const AtomcheckSweep* atomcheck_sweep,
                                                       unsigned char* atomcheck_cells,
                                                       int atomcheck_index, unsigned atomcheck_old,
                                                       unsigned atomcheck_operand) {
  volatile unsigned long long* const atomcheck_memory =
      reinterpret_cast<unsigned long long*>(atomcheck_cells);
  const int atomcheck_shift = 16 * atomcheck_index;
  const unsigned long long atomcheck_others = ~(0xffffULL << atomcheck_shift);
  const unsigned long long atomcheck_around =
      0x0001000100010001ULL * atomcheck_sweep_neighbour & atomcheck_others;
  const unsigned atomcheck_value =
      atomcheck_sweep->atomcheck_is_cas ? atomcheck_operand ^ 0xffff : atomcheck_operand;

  *atomcheck_memory = atomcheck_around | atomcheck_old << atomcheck_shift;
  asm volatile("// atomcheck: begin call" ::: "memory");
  const unsigned atomcheck_returned = static_cast<unsigned short>(
      AtomcheckSubject::atomcheck_call(
          reinterpret_cast<typename AtomcheckSubject::atomcheck_type*>(atomcheck_cells),
          atomcheck_index, 2, {atomcheck_value, 0}, {atomcheck_operand, 0})
          .atomcheck_low);
  asm volatile("// atomcheck: end call" ::: "memory");
  const unsigned long long atomcheck_after = *atomcheck_memory;

  const unsigned atomcheck_stored =
      static_cast<unsigned>(atomcheck_after) >> atomcheck_shift & 0xffff;
  const unsigned atomcheck_nan = atomcheck_sweep->atomcheck_first_nan;
  const bool atomcheck_amiss =
      (atomcheck_after & atomcheck_others) != atomcheck_around ||
      (atomcheck_sweep->atomcheck_returns_old &&
       !atomcheck_same(atomcheck_nan, atomcheck_returned, atomcheck_old)) ||
      (atomcheck_sweep->atomcheck_returns_new &&
       !atomcheck_same(atomcheck_nan, atomcheck_returned, atomcheck_stored));
  return atomcheck_stored | (atomcheck_amiss ? 0x10000 : 0);
}

template <typename AtomcheckSubject>
__device__ __forceinline__ void atomcheck_sweep_cells(unsigned char* atomcheck_arena,
                                                      unsigned char* atomcheck_cells) {
  AtomcheckSweep* const atomcheck_sweep = reinterpret_cast<AtomcheckSweep*>(atomcheck_arena);
  const unsigned atomcheck_old = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned short* const atomcheck_results =
      reinterpret_cast<unsigned short*>(atomcheck_arena + atomcheck_sweep->atomcheck_stored);

#pragma unroll 1
  for (unsigned atomcheck_row = 0; atomcheck_row < atomcheck_sweep->atomcheck_operands;
       ++atomcheck_row) {
    const unsigned atomcheck_operand = atomcheck_sweep->atomcheck_first_operand + atomcheck_row;
    // A harmless pair stands in for one that is not tried, so that every thread still calls.
    const bool atomcheck_tried =
        (atomcheck_old & 0x7fff) < atomcheck_sweep->atomcheck_too_large &&
        (atomcheck_operand & 0x7fff) < atomcheck_sweep->atomcheck_too_large;
    const unsigned atomcheck_a = atomcheck_tried ? atomcheck_old : 0;
    const unsigned atomcheck_b = atomcheck_tried ? atomcheck_operand : 0x3c00;
    const unsigned atomcheck_low = atomcheck_try_pair<AtomcheckSubject>(
        atomcheck_sweep, atomcheck_cells, 0, atomcheck_a, atomcheck_b);
    const unsigned atomcheck_high = atomcheck_try_pair<AtomcheckSubject>(
        atomcheck_sweep, atomcheck_cells, 1, atomcheck_a, atomcheck_b);

    atomcheck_results[atomcheck_row * atomcheck_sweep_values + atomcheck_old] =
        static_cast<unsigned short>(atomcheck_low);
    if (atomcheck_tried &&
        ((atomcheck_low | atomcheck_high) > 0xffff ||
         !atomcheck_same(atomcheck_sweep->atomcheck_first_nan, atomcheck_low, atomcheck_high))) {
      atomcheck_note_oddity(atomcheck_sweep, atomcheck_operand << 16 | atomcheck_old);
    }
  }
}

template <typename AtomcheckSubject>
__device__ __forceinline__ void atomcheck_sweep_global(unsigned char* atomcheck_arena) {
  const unsigned atomcheck_thread = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned atomcheck_cells =
      reinterpret_cast<AtomcheckSweep*>(atomcheck_arena)->atomcheck_cells;
  atomcheck_sweep_cells<AtomcheckSubject>(
      atomcheck_arena,
      atomcheck_arena + atomcheck_cells + atomcheck_thread * atomcheck_sweep_cell_bytes);
}

template <typename AtomcheckSubject>
__device__ __forceinline__ void atomcheck_sweep_shared(unsigned char* atomcheck_arena) {
  atomcheck_sweep_cells<AtomcheckSubject>(
      atomcheck_arena, atomcheck_shared_window + threadIdx.x * atomcheck_sweep_cell_bytes);
}

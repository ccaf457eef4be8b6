// The probe's body. It follows the user's headers, launch/abi.h and values.cuh, so it
// prefixes every name, includes nothing, and calls nothing that a user might have redefined.
//
// A subject is a struct with the cell's type, atomcheck_type, and a static function
// atomcheck_call(base, index, count, value, expected) that returns the result's bits.

__shared__ __align__(16) unsigned char atomcheck_shared_window[atomcheck_max_shared_window];

// Clocks differ between multiprocessors, so real-time order comes from a counter.
__device__ __forceinline__ unsigned atomcheck_take_ticket(unsigned char* atomcheck_counter) {
  unsigned atomcheck_ticket;
  asm volatile("membar.gl;\n\tatom.add.u32 %0, [%1], 1;\n\tmembar.gl;"
               : "=r"(atomcheck_ticket)
               : "l"(atomcheck_counter)
               : "memory");
  return atomcheck_ticket;
}

template <typename AtomcheckSubject>
__device__ __forceinline__ void atomcheck_run_rounds(unsigned char* atomcheck_arena,
                                                     const AtomcheckBlock& atomcheck_block,
                                                     unsigned char* atomcheck_window) {
  using AtomcheckCell = typename AtomcheckSubject::atomcheck_type;
  using AtomcheckBits = typename AtomcheckWord<sizeof(AtomcheckCell)>::atomcheck_type;
  unsigned char* const atomcheck_view = atomcheck_window + atomcheck_block.atomcheck_view;
  unsigned char* const atomcheck_counter = atomcheck_arena + atomcheck_block.atomcheck_ticket;
  const bool atomcheck_timed = atomcheck_block.atomcheck_ticket != 0;
  AtomcheckSlot* atomcheck_slot =
      reinterpret_cast<AtomcheckSlot*>(atomcheck_arena + atomcheck_block.atomcheck_slots) +
      threadIdx.x;

#pragma unroll 1
  for (unsigned atomcheck_left = atomcheck_block.atomcheck_rounds; atomcheck_left != 0;
       --atomcheck_left, atomcheck_slot += blockDim.x) {
    const unsigned atomcheck_state = atomcheck_slot->atomcheck_state;
    if (atomcheck_state == atomcheck_idle) continue;
    const int atomcheck_index = atomcheck_slot->atomcheck_index;
    // Read at the cell's width: ptxas miscompiles a packed add whose operand was cut from 64 bits.
    const AtomcheckBits atomcheck_value =
        *reinterpret_cast<AtomcheckBits*>(&atomcheck_slot->atomcheck_value);
    const AtomcheckBits atomcheck_expected =
        *reinterpret_cast<AtomcheckBits*>(&atomcheck_slot->atomcheck_expected);
    unsigned long long atomcheck_returned;

    if (atomcheck_timed) atomcheck_slot->atomcheck_start = atomcheck_take_ticket(atomcheck_counter);
    asm volatile("// atomcheck: begin call" ::: "memory");
    if (atomcheck_state == atomcheck_subject) {
      atomcheck_returned = AtomcheckSubject::atomcheck_call(
          reinterpret_cast<AtomcheckCell*>(atomcheck_view), atomcheck_index,
          atomcheck_block.atomcheck_count, atomcheck_value, atomcheck_expected);
    } else {
      volatile AtomcheckBits* const atomcheck_own =
          reinterpret_cast<AtomcheckBits*>(atomcheck_view) + atomcheck_index;
      atomcheck_returned = *atomcheck_own;
      *atomcheck_own = atomcheck_value;
    }
    asm volatile("// atomcheck: end call" ::: "memory");
    if (atomcheck_timed) atomcheck_slot->atomcheck_end = atomcheck_take_ticket(atomcheck_counter);

    atomcheck_slot->atomcheck_value = atomcheck_returned;
    atomcheck_slot->atomcheck_state = atomcheck_done;
  }
}

__device__ __forceinline__ void atomcheck_copy_window(unsigned char* atomcheck_to,
                                                      const unsigned char* atomcheck_from,
                                                      unsigned atomcheck_bytes) {
#pragma unroll 1
  for (unsigned atomcheck_at = 8 * threadIdx.x; atomcheck_at < atomcheck_bytes;
       atomcheck_at += 8 * blockDim.x) {
    *reinterpret_cast<unsigned long long*>(atomcheck_to + atomcheck_at) =
        *reinterpret_cast<const unsigned long long*>(atomcheck_from + atomcheck_at);
  }
}

// Each space has an entry of its own: a pointer chosen at run time would change the instructions.
template <typename AtomcheckSubject>
__device__ __forceinline__ void atomcheck_run_global(unsigned char* atomcheck_arena) {
  const AtomcheckBlock atomcheck_block =
      reinterpret_cast<AtomcheckBlock*>(atomcheck_arena)[blockIdx.x];
  atomcheck_run_rounds<AtomcheckSubject>(atomcheck_arena, atomcheck_block,
                                         atomcheck_arena + atomcheck_block.atomcheck_window);
}

template <typename AtomcheckSubject>
__device__ __forceinline__ void atomcheck_run_shared(unsigned char* atomcheck_arena) {
  const AtomcheckBlock atomcheck_block =
      reinterpret_cast<AtomcheckBlock*>(atomcheck_arena)[blockIdx.x];
  unsigned char* const atomcheck_home = atomcheck_arena + atomcheck_block.atomcheck_window;
  atomcheck_copy_window(atomcheck_shared_window, atomcheck_home,
                        atomcheck_block.atomcheck_window_bytes);
  __syncthreads();
  atomcheck_run_rounds<AtomcheckSubject>(atomcheck_arena, atomcheck_block, atomcheck_shared_window);
  __syncthreads();
  atomcheck_copy_window(atomcheck_home, atomcheck_shared_window,
                        atomcheck_block.atomcheck_window_bytes);
}

// A proof's entries make one call, with nothing else around it.
template <typename AtomcheckSubject>
__device__ __forceinline__ void atomcheck_call_once(unsigned char* atomcheck_base,
                                                    int atomcheck_index, int atomcheck_count,
                                                    unsigned long long atomcheck_value,
                                                    unsigned long long atomcheck_expected,
                                                    unsigned long long* atomcheck_returned) {
  asm volatile("// atomcheck: begin call" ::: "memory");
  const unsigned long long atomcheck_result = AtomcheckSubject::atomcheck_call(
      reinterpret_cast<typename AtomcheckSubject::atomcheck_type*>(atomcheck_base), atomcheck_index,
      atomcheck_count, atomcheck_value, atomcheck_expected);
  asm volatile("// atomcheck: end call" ::: "memory");
  *atomcheck_returned = atomcheck_result;
}

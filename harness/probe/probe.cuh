// The probe's body. It follows the user's headers, launch/abi.h and values.cuh, so it
// prefixes every name, includes nothing, and calls nothing that a user might have redefined.
//
// A subject is a struct with the types atomcheck_type and atomcheck_operand, and a static function
// atomcheck_call(base, index, count, value, expected) that returns the result's bits.

__shared__ __align__(16) unsigned char atomcheck_shared_window[atomcheck_max_shared_window];

// A thread's place in a launch of any shape. The registers are read once, in a statement that the
// compiler cannot merge with others, so any other read of them in the PTX is the subject's.
struct AtomcheckPlace {
  unsigned atomcheck_thread;   // in its block
  unsigned atomcheck_threads;  // of a block
  unsigned atomcheck_block;
};

__device__ __forceinline__ AtomcheckPlace atomcheck_find_place() {
  uint3 atomcheck_tid, atomcheck_ntid, atomcheck_ctaid, atomcheck_nctaid;
  asm volatile(
      "// atomcheck takes any launch\n\t"
      "mov.u32 %0, %%tid.x; mov.u32 %1, %%tid.y; mov.u32 %2, %%tid.z;\n\t"
      "mov.u32 %3, %%ntid.x; mov.u32 %4, %%ntid.y; mov.u32 %5, %%ntid.z;\n\t"
      "mov.u32 %6, %%ctaid.x; mov.u32 %7, %%ctaid.y; mov.u32 %8, %%ctaid.z;\n\t"
      "mov.u32 %9, %%nctaid.x; mov.u32 %10, %%nctaid.y;"
      : "=r"(atomcheck_tid.x), "=r"(atomcheck_tid.y), "=r"(atomcheck_tid.z), "=r"(atomcheck_ntid.x),
        "=r"(atomcheck_ntid.y), "=r"(atomcheck_ntid.z), "=r"(atomcheck_ctaid.x),
        "=r"(atomcheck_ctaid.y), "=r"(atomcheck_ctaid.z), "=r"(atomcheck_nctaid.x),
        "=r"(atomcheck_nctaid.y));
  return {
      atomcheck_tid.x + atomcheck_ntid.x * (atomcheck_tid.y + atomcheck_ntid.y * atomcheck_tid.z),
      atomcheck_ntid.x * atomcheck_ntid.y * atomcheck_ntid.z,
      atomcheck_ctaid.x +
          atomcheck_nctaid.x * (atomcheck_ctaid.y + atomcheck_nctaid.y * atomcheck_ctaid.z)};
}

__device__ __forceinline__ long long atomcheck_join(unsigned atomcheck_high, int atomcheck_low) {
  return static_cast<long long>(atomcheck_high) << 32 | static_cast<unsigned>(atomcheck_low);
}

// Clocks differ between multiprocessors, so real-time order comes from a counter.
__device__ __forceinline__ unsigned atomcheck_take_ticket(unsigned char* atomcheck_counter) {
  unsigned atomcheck_ticket;
  asm volatile("membar.gl;\n\tatom.add.u32 %0, [%1], 1;\n\tmembar.gl;"
               : "=r"(atomcheck_ticket)
               : "l"(atomcheck_counter)
               : "memory");
  return atomcheck_ticket;
}

// Reads at the value's width: ptxas miscompiles a packed add whose operand was cut from 64 bits.
// The high half of a wide value is in the next slot.
template <typename AtomcheckValue>
__device__ __forceinline__ AtomcheckBits atomcheck_read_slot(unsigned long long* atomcheck_field) {
  using AtomcheckNarrow = typename AtomcheckWord<sizeof(AtomcheckValue)>::atomcheck_type;
  return {*reinterpret_cast<AtomcheckNarrow*>(atomcheck_field),
          sizeof(AtomcheckValue) > 8 ? atomcheck_field[sizeof(AtomcheckSlot) / 8] : 0};
}

// A bystander's call.
template <typename AtomcheckCell>
__device__ __forceinline__ AtomcheckBits atomcheck_overwrite(AtomcheckCell* atomcheck_cell,
                                                             AtomcheckBits atomcheck_value) {
  using AtomcheckNarrow = typename AtomcheckWord<sizeof(AtomcheckCell)>::atomcheck_type;
  volatile AtomcheckNarrow* const atomcheck_own =
      reinterpret_cast<AtomcheckNarrow*>(atomcheck_cell);
  AtomcheckBits atomcheck_found = {atomcheck_own[0], 0};
  atomcheck_own[0] = static_cast<AtomcheckNarrow>(atomcheck_value.atomcheck_low);
  if (sizeof(AtomcheckCell) > 8) {
    atomcheck_found.atomcheck_high = atomcheck_own[1];
    atomcheck_own[1] = static_cast<AtomcheckNarrow>(atomcheck_value.atomcheck_high);
  }
  return atomcheck_found;
}

template <typename AtomcheckSubject>
__device__ __forceinline__ void atomcheck_run_rounds(unsigned char* atomcheck_arena,
                                                     const AtomcheckPlace& atomcheck_place,
                                                     const AtomcheckBlock& atomcheck_block,
                                                     unsigned char* atomcheck_window) {
  using AtomcheckCell = typename AtomcheckSubject::atomcheck_type;
  using AtomcheckOperand = typename AtomcheckSubject::atomcheck_operand;
  const unsigned atomcheck_slots_per_call =
      sizeof(AtomcheckCell) > 8 || sizeof(AtomcheckOperand) > 8 ? 2 : 1;
  unsigned char* const atomcheck_view = atomcheck_window + atomcheck_block.atomcheck_view;
  unsigned char* const atomcheck_counter = atomcheck_arena + atomcheck_block.atomcheck_ticket;
  const bool atomcheck_timed = atomcheck_block.atomcheck_ticket != 0;
  AtomcheckSlot* atomcheck_slot =
      reinterpret_cast<AtomcheckSlot*>(atomcheck_arena + atomcheck_block.atomcheck_slots) +
      atomcheck_slots_per_call * atomcheck_place.atomcheck_thread;

#pragma unroll 1
  for (unsigned atomcheck_left = atomcheck_block.atomcheck_rounds; atomcheck_left != 0;
       --atomcheck_left,
                atomcheck_slot += atomcheck_slots_per_call * atomcheck_place.atomcheck_threads) {
    const unsigned atomcheck_state = atomcheck_slot->atomcheck_state;
    if (atomcheck_state == atomcheck_idle) continue;
    // Until the call is made, its two times hold the high halves of the count and the index.
    const long long atomcheck_count =
        atomcheck_join(atomcheck_slot->atomcheck_start, atomcheck_block.atomcheck_count);
    const long long atomcheck_index =
        atomcheck_join(atomcheck_slot->atomcheck_end, atomcheck_slot->atomcheck_index);
    const AtomcheckBits atomcheck_value =
        atomcheck_read_slot<AtomcheckOperand>(&atomcheck_slot->atomcheck_value);
    const AtomcheckBits atomcheck_expected =
        atomcheck_read_slot<AtomcheckCell>(&atomcheck_slot->atomcheck_expected);
    const AtomcheckBits atomcheck_stored =
        atomcheck_read_slot<AtomcheckCell>(&atomcheck_slot->atomcheck_value);
    AtomcheckBits atomcheck_returned;

    if (atomcheck_timed) atomcheck_slot->atomcheck_start = atomcheck_take_ticket(atomcheck_counter);
    asm volatile("// atomcheck: begin call" ::: "memory");
    if (atomcheck_state == atomcheck_subject) {
      atomcheck_returned = AtomcheckSubject::atomcheck_call(
          reinterpret_cast<AtomcheckCell*>(atomcheck_view), atomcheck_index, atomcheck_count,
          atomcheck_value, atomcheck_expected);
    } else {
      atomcheck_returned = atomcheck_overwrite(
          reinterpret_cast<AtomcheckCell*>(atomcheck_view) + atomcheck_index, atomcheck_stored);
    }
    asm volatile("// atomcheck: end call" ::: "memory");
    if (atomcheck_timed) atomcheck_slot->atomcheck_end = atomcheck_take_ticket(atomcheck_counter);

    atomcheck_slot->atomcheck_value = atomcheck_returned.atomcheck_low;
    if (atomcheck_slots_per_call == 2) {
      atomcheck_slot[1].atomcheck_value = atomcheck_returned.atomcheck_high;
    }
    atomcheck_slot->atomcheck_state = atomcheck_done;
  }
}

__device__ __forceinline__ void atomcheck_copy_window(const AtomcheckPlace& atomcheck_place,
                                                      unsigned char* atomcheck_to,
                                                      const unsigned char* atomcheck_from,
                                                      unsigned atomcheck_bytes) {
#pragma unroll 1
  for (unsigned atomcheck_at = 8 * atomcheck_place.atomcheck_thread; atomcheck_at < atomcheck_bytes;
       atomcheck_at += 8 * atomcheck_place.atomcheck_threads) {
    *reinterpret_cast<unsigned long long*>(atomcheck_to + atomcheck_at) =
        *reinterpret_cast<const unsigned long long*>(atomcheck_from + atomcheck_at);
  }
}

// Each space has an entry of its own: a pointer chosen at run time would change the instructions.
template <typename AtomcheckSubject>
__device__ __forceinline__ void atomcheck_run_global(unsigned char* atomcheck_arena) {
  const AtomcheckPlace atomcheck_place = atomcheck_find_place();
  const AtomcheckBlock atomcheck_block =
      reinterpret_cast<AtomcheckBlock*>(atomcheck_arena)[atomcheck_place.atomcheck_block];
  atomcheck_run_rounds<AtomcheckSubject>(atomcheck_arena, atomcheck_place, atomcheck_block,
                                         atomcheck_arena + atomcheck_block.atomcheck_window);
}

template <typename AtomcheckSubject>
__device__ __forceinline__ void atomcheck_run_shared(unsigned char* atomcheck_arena) {
  const AtomcheckPlace atomcheck_place = atomcheck_find_place();
  const AtomcheckBlock atomcheck_block =
      reinterpret_cast<AtomcheckBlock*>(atomcheck_arena)[atomcheck_place.atomcheck_block];
  unsigned char* const atomcheck_home = atomcheck_arena + atomcheck_block.atomcheck_window;
  atomcheck_copy_window(atomcheck_place, atomcheck_shared_window, atomcheck_home,
                        atomcheck_block.atomcheck_window_bytes);
  __syncthreads();
  atomcheck_run_rounds<AtomcheckSubject>(atomcheck_arena, atomcheck_place, atomcheck_block,
                                         atomcheck_shared_window);
  __syncthreads();
  atomcheck_copy_window(atomcheck_place, atomcheck_home, atomcheck_shared_window,
                        atomcheck_block.atomcheck_window_bytes);
}

// A proof's entries make one call, with nothing else around it.
template <typename AtomcheckSubject>
__device__ __forceinline__ void atomcheck_call_once(unsigned char* atomcheck_base,
                                                    long long atomcheck_index,
                                                    long long atomcheck_count,
                                                    AtomcheckBits atomcheck_value,
                                                    AtomcheckBits atomcheck_expected,
                                                    unsigned long long* atomcheck_returned) {
  using AtomcheckCell = typename AtomcheckSubject::atomcheck_type;
  asm volatile("// atomcheck: begin call" ::: "memory");
  const AtomcheckBits atomcheck_result = AtomcheckSubject::atomcheck_call(
      reinterpret_cast<AtomcheckCell*>(atomcheck_base), atomcheck_index, atomcheck_count,
      atomcheck_value, atomcheck_expected);
  asm volatile("// atomcheck: end call" ::: "memory");
  atomcheck_returned[0] = atomcheck_result.atomcheck_low;
  if (sizeof(AtomcheckCell) > 8) atomcheck_returned[1] = atomcheck_result.atomcheck_high;
}

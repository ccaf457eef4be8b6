// The ABI of the probe that sweeps a 16-bit subject. Like abi.h, the probe includes this very text.
// Each of 65,536 threads stands for one old value, and tries it with a run of operands, at both
// offsets of a word. The arena starts with an AtomcheckSweep; offsets count from there.
#ifndef ATOMCHECK_LAUNCH_SWEEP_ABI_H
#define ATOMCHECK_LAUNCH_SWEEP_ABI_H

enum {
  atomcheck_sweep_values = 65536,
  atomcheck_sweep_block = 128,  // threads; their cells fit the shared window
  atomcheck_sweep_cell_bytes = 8,
  atomcheck_sweep_neighbour = 0xa5a5,
  atomcheck_most_oddities = 256,
};

struct alignas(16) AtomcheckSweep {
  unsigned atomcheck_first_operand;
  unsigned atomcheck_operands;
  unsigned atomcheck_cells;      // for each thread, a word of two cells and a word of guard
  unsigned atomcheck_stored;     // u16 [operand][old]: what the call at offset 0 stored
  unsigned atomcheck_first_nan;  // magnitudes from here up count as one value
  unsigned atomcheck_too_large;  // pairs with a magnitude from here up are not tried
  bool atomcheck_returns_old;
  bool atomcheck_returns_new;
  bool atomcheck_is_cas;  // the operand is then what is expected, and its complement is offered

  // Pairs, as operand << 16 | old, for which a call returned something else than it should, changed
  // other bytes, or stored another value at offset 2. All are counted, the first are kept.
  unsigned atomcheck_oddity_count;
  unsigned atomcheck_oddities[atomcheck_most_oddities];
};

#endif

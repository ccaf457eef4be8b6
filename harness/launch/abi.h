// The probe's ABI. The probe's source includes this very text, so it stands alone, is C++11, and
// prefixes every name. A kernel takes one pointer, to the arena; all offsets count from there.
// The arena starts with an AtomcheckBlock for each block of the launch.
#ifndef ATOMCHECK_LAUNCH_ABI_H
#define ATOMCHECK_LAUNCH_ABI_H

// A window is a case's allocation with guard bytes on both sides. Its size is a multiple of 16.
enum { atomcheck_guard_bytes = 16, atomcheck_max_shared_window = 1024 + 2 * atomcheck_guard_bytes };

enum AtomcheckState { atomcheck_idle, atomcheck_subject, atomcheck_bystander, atomcheck_done };

struct alignas(16) AtomcheckBlock {
  unsigned atomcheck_window;
  unsigned atomcheck_window_bytes;
  unsigned atomcheck_view;  // from the window's start
  int atomcheck_count;
  unsigned atomcheck_slots;  // [round][thread of the block]
  unsigned atomcheck_rounds;
  unsigned atomcheck_ticket;  // a u32 counter; 0 to take no tickets
};

struct alignas(16) AtomcheckSlot {
  unsigned long long atomcheck_value;  // the operand, and afterwards what the call returned
  unsigned long long atomcheck_expected;
  int atomcheck_index;
  unsigned atomcheck_state;
  unsigned atomcheck_start;
  unsigned atomcheck_end;
};

#endif

// How a probe is told to run the subject's set-up or verify function in place of its calls. Like
// abi.h, the probe includes this very text. The arena of such a launch starts with one of these
// words, which no other arena starts with.
#ifndef ATOMCHECK_LAUNCH_PHASE_ABI_H
#define ATOMCHECK_LAUNCH_PHASE_ABI_H

enum { atomcheck_setup_phase = -1, atomcheck_verify_phase = -2 };

#endif

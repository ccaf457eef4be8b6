#include <malloc.h>

#include "cli/commands.h"

int main(int argc, char** argv) {
  // Each history takes and frees many megabytes; handing them back means faulting them in again.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_TOP_PAD, 64 << 20);
  return atomcheck::cli::run({argv + 1, argv + argc});
}

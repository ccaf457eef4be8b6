#include "cli/commands.h"

int main(int argc, char** argv) {
  return atomcheck::cli::run({argv + 1, argv + argc});
}

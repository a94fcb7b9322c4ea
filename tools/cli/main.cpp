#include <cstdlib>
#include <iostream>

#ifdef __GLIBC__
#include <malloc.h>
#endif
#include <unistd.h>

#include "tools/cli/cli.hpp"

int main(int argc, char** argv) {
#ifdef __GLIBC__
  // Each simulation allocates and frees megabytes, which glibc would hand back to the kernel.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
  std::ios::sync_with_stdio(false);
  const char* no_colour = std::getenv("NO_COLOR");
  const bool colour = isatty(STDOUT_FILENO) == 1 && (no_colour == nullptr || *no_colour == '\0');
  const rehearse::Console console{std::cout, std::cerr, colour, isatty(STDERR_FILENO) == 1};
  return static_cast<int>(rehearse::run_cli({argv + 1, argv + argc}, console));
}

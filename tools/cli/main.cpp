#include <cstdlib>
#include <iostream>
#include <new>

#include <unistd.h>

#include "tools/arguments/output_file.hpp"
#include "tools/cli/cli.hpp"

#ifdef REHEARSE_MIMALLOC
// mimalloc's own aborts where memory runs out. Its `malloc` and its `delete` still serve.
void* operator new(std::size_t size) {
  void* memory = std::malloc(size);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
void* operator new[](std::size_t size) { return operator new(size); }
#endif

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  rehearse::clean_up_on_signals();

  const char* no_colour = std::getenv("NO_COLOR");
  const bool colour = isatty(STDOUT_FILENO) == 1 && (no_colour == nullptr || *no_colour == '\0');
  const rehearse::Console console{
      std::cout, std::cerr, colour, isatty(STDERR_FILENO) == 1,
      isatty(STDIN_FILENO) == 1 && isatty(STDOUT_FILENO) == 1 ? &std::cin : nullptr};
  return static_cast<int>(rehearse::run_cli({argv + 1, argv + argc}, console));
}

#include "tests/bench/process.hpp"

#include <chrono>
#include <cstdlib>

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace rehearse::testing {

Usage run_process(Words arguments, const std::string& output) {
  arguments.insert(arguments.begin(), REHEARSE_PROGRAM);
  std::vector<char*> argv;
  for (std::string& word : arguments) argv.push_back(word.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  rusage usage{};
  int status = 0;
  pid_t child = 0;
  const auto start = std::chrono::steady_clock::now();
  const bool has_exited =
      posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ) == 0 &&
      wait4(child, &status, 0, &usage) == child && WIFEXITED(status);
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  posix_spawn_file_actions_destroy(&actions);
  return {has_exited ? WEXITSTATUS(status) : -1, Seconds{took.count()},
          Bytes{1024.0 * usage.ru_maxrss}};
}

void count_units(benchmark::State& state, const std::string& counter, Seconds time) {
  if (const char* unit = std::getenv("REHEARSE_UNIT_MS"))
    state.counters[counter] = time.count() * 1e3 / std::stod(unit);
}

}  // namespace rehearse::testing

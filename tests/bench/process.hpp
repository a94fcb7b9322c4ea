#pragma once

#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "sim/units.hpp"

namespace rehearse::testing {

using Words = std::vector<std::string>;

struct Usage {
  /// Negative where it did not exit by itself.
  int status = -1;
  Seconds time{};
  Bytes memory{};
};

/// Runs the program as a user starts it, with what it prints going to a file.
Usage run_process(Words arguments, const std::string& output = "/dev/null");

/// With REHEARSE_UNIT_MS set to the milliseconds of one Calculon evaluation on this machine, gives
/// the time in that unit too.
void count_units(benchmark::State& state, const std::string& counter, Seconds time);

}  // namespace rehearse::testing

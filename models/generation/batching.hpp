#pragma once

#include <functional>

#include "models/generation/response_lengths.hpp"
#include "sim/units.hpp"

namespace rehearse {

/// What an engine's scheduler sees of the model, on one device.
struct BatchCosts {
  /// One token for each of that many sequences, beside the time of their attention.
  std::function<Seconds(double sequences, Seconds attention)> decode;
  /// That many tokens, of sequences with that many each.
  std::function<Seconds(double tokens, double context)> prefill;
  /// Of one new token, and the cache of one sequence, by the tokens before it.
  std::function<Seconds(double context)> attention;
  std::function<Bytes(double context)> cache;
};

/// What one engine is asked for.
struct Requests {
  double responses;
  /// Of all engines, which the step waits for.
  double all_responses;
  double prompt;
  /// The responses that share the prefill and the cache of one prompt.
  double sharing = 1;
  double max_sequences = 1e18;
  Bytes cache{1e30};
  /// A sequence takes the cache of the longest from its start, and so is never preempted.
  bool reserves_cache = false;
};

struct Drained {
  Seconds time;
  /// The most at any time.
  Bytes cache;
  double sequences = 0;
  /// The responses that were preempted, once for each time.
  double preemptions = 0;
};

/// Continuous batching, stride by stride. Responses start as soon as there is room for them. When
/// the cache is full the youngest are preempted, and are later prefilled again.
Drained drain(const Requests& requests, const ResponseLengths& lengths, const BatchCosts& costs);

}  // namespace rehearse

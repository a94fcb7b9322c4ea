#pragma once

#include <cstdint>
#include <string>

namespace rehearse::testing {

/// A small legal scenario, as YAML. Over many seeds it uses every topology and strategy key.
std::string random_scenario(std::uint64_t seed);

/// A small question for `advise`, with a cluster or with limits.
std::string random_question(std::uint64_t seed);

/// A legal plan on a fabric of any kind, in several sites, or with unequal shares on unlike pools.
std::string random_owned_scenario(std::uint64_t seed);

/// A small open question on such a cluster.
std::string random_owners_question(std::uint64_t seed);

/// A small open question whose task generates.
std::string random_generating_question(std::uint64_t seed);

/// A question for `advise` on a cluster that is short of memory.
std::string random_tight_question(std::uint64_t seed);

/// A question for `advise`: a real model, with or without a length, a framework and a cluster.
std::string random_users_question(std::uint64_t seed);

/// A question for `advise` with a length, on a cluster or on a few devices of the whole catalog. A
/// budget or a deadline is left to the caller.
std::string random_everyday_question(std::uint64_t seed);

/// A job of Hugging Face's Trainer on one machine, with its strategy.
std::string random_fine_tuning(std::uint64_t seed);

/// A small model with the newer layers, from the oracle's file, split in a random way.
std::string random_layer_stack(std::uint64_t seed);

}  // namespace rehearse::testing

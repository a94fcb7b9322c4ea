#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "models/schedule/pass.hpp"

namespace rehearse {

struct PipelineShape;

/// Chunk `c` of every stage comes before chunk `c + 1` of any.
constexpr Count round_robin(Count stage, Count chunk, Count stages) {
  return chunk * stages + stage;
}

inline constexpr Count kAnyChunks = 0;

/// A pipeline schedule. Time, memory and bounds all follow from the order of its passes.
/// docs/architecture.md has the recipe for a new one, and the rules that an order must keep.
struct Schedule {
  std::string_view name;
  /// Another name that a scenario may use.
  std::string_view alias{};
  /// For messages, such as "the gpipe schedule".
  std::string_view description;
  /// The order in which one stage works.
  std::vector<Pass> (*passes)(const PipelineShape& shape, Count stage);
  /// On each stage; `kAnyChunks` leaves the number to `virtual_stages`.
  Count chunks = 1;
  /// The place of a chunk in the model, from 0.
  Count (*position)(Count stage, Count chunk, Count stages) = round_robin;
  /// The weights' gradients have passes of their own.
  bool defers_weight_gradients = false;
  /// Every forward pass comes before the first backward pass, so that there is no steady state.
  bool forwards_first = false;
  /// If false, it is searched only when it is pinned or the named framework lists it.
  bool searched_by_default = true;
  /// One that is as fast in less memory, and is searched in its place where software has both.
  const Schedule* superseded_by = nullptr;

  // These two are optional, and only tighten the lower bounds.

  /// The most micro-batches that go through one chunk before the stage turns to another.
  Count (*longest_round)(const PipelineShape& shape) = nullptr;
  /// The most micro-batches whose weight gradients follow a stage's last backward pass.
  Count (*most_deferred)(const PipelineShape& shape) = nullptr;
};

inline std::string_view name_of(const Schedule* schedule) { return schedule->name; }

/// All of them, in the order in which they are listed and searched.
std::span<const Schedule* const> schedules();
/// The defaults for one chunk a stage, and for more.
extern const Schedule kOneFOneB;
extern const Schedule kInterleaved;

struct PipelineShape {
  const Schedule* schedule;
  Count stages;
  Count chunks;
  /// Of the whole step.
  Count micro_batches;
  /// Gradients accumulate over this many runs of the schedule, each with its share of them.
  Count flushes = 1;

  auto operator<=>(const PipelineShape&) const = default;

  [[nodiscard]] bool defers_weight_gradients() const { return schedule->defers_weight_gradients; }
  [[nodiscard]] PipelineShape one_flush() const {
    return {schedule, stages, chunks, micro_batches / flushes};
  }
  [[nodiscard]] std::vector<Pass> passes(Count stage) const;
  [[nodiscard]] Count position(Count stage, Count chunk) const {
    return schedule->position(stage, chunk, stages);
  }
  /// The first chunk of the model and the last are on different stages.
  [[nodiscard]] bool ends_apart() const { return position(0, chunks - 1) != stages * chunks - 1; }
  /// Whether a long step settles into a cycle. Uneven rounds through several chunks do not.
  [[nodiscard]] bool has_steady_state() const {
    return !schedule->forwards_first && flushes == 1 &&
           (chunks == 1 || micro_batches % stages == 0);
  }
  /// The micro-batches within which such a cycle usually shows: a warm-up, a cool-down and the
  /// stretch that is compared, each as long as what is in flight, and one round to shift by.
  [[nodiscard]] Count usual_sample() const { return (chunks > 1 ? 7 : 4) * stages + 1; }
};

}  // namespace rehearse

#pragma once

#include <functional>
#include <span>

#include "tools/interop/launch/imported.hpp"
#include "tools/interop/logs/log_line.hpp"
#include "tools/interop/runs/logged_steps.hpp"

namespace rehearse {

struct BatchRange {
  Count least;
  Count most;
};

/// What a framework printed while it trained.
// NOLINTNEXTLINE(bugprone-exception-escape): the JSON library's null value cannot throw.
struct TrainingLog {
  /// As far as the log tells, with its peak memory under `measured`.
  Imported job;
  LoggedSteps steps;
  /// The times of `steps` are those of one token on one device.
  bool per_token = false;
  /// With `per_token`: they are those of one token on all devices together.
  bool has_total_rate = false;
  /// What the time holds beside steps, where the log has a total alone.
  std::string caveat;
  /// Where its rates leave a choice of global batches.
  std::optional<BatchRange> batches;
  /// As the driver names it.
  std::optional<Node> accelerator;
  std::optional<Bytes> accelerator_memory;
  /// To hold the scenario's model against.
  std::optional<Count> parameters;
  std::optional<Count> trainable_parameters;
  /// The line on which a device ran out of memory.
  std::optional<Location> out_of_memory;
};

bool is_megatron_log(const Source& source);
bool is_torchtitan_log(const Source& source);
/// Of LLaMA-Factory, NeMo or NeMo AutoModel.
bool is_step_log(const Source& source);
bool is_trainer_output(const Source& source);
bool is_trainer_state(const Source& source);

inline bool is_training_log(const Source& source) {
  return is_megatron_log(source) || is_torchtitan_log(source) || is_step_log(source) ||
         is_trainer_state(source) || is_trainer_output(source);
}

/// A job that starts again may have other settings, so only one start is read: the last that
/// reaches a steady step. Each begins at a line with `marker`.
TrainingLog read_last_start(const std::shared_ptr<const Source>& source, std::string_view marker,
                            const std::function<TrainingLog(std::span<const LogLine>)>& read);

TrainingLog read_megatron_log(const std::shared_ptr<const Source>& source, const Catalog& catalog);
TrainingLog read_torchtitan_log(const std::shared_ptr<const Source>& source);
TrainingLog read_step_log(const std::shared_ptr<const Source>& source);
/// Either may be null. Together they are one run.
TrainingLog read_trainer_log(const std::shared_ptr<const Source>& output,
                             const std::shared_ptr<const Source>& state);

}  // namespace rehearse

#pragma once

#include "models/generation/generator.hpp"
#include "models/training/memory/memory.hpp"
#include "models/workload/model_facts.hpp"

namespace rehearse {

/// How an engine and a trainer get along: their memory, and the weights that pass between them.
class EngineSharing {
 public:
  struct Choice {
    const Rollout* rollout;
    /// The trainer's state waits on the host while the engine runs.
    bool offloads_state = false;
    /// With that way to the host and back.
    Seconds weight_sync{};

    [[nodiscard]] Seconds time() const { return rollout->time + weight_sync; }
  };

  /// The coefficients must outlive it.
  EngineSharing(const Workload& workload, const Coefficients& coefficients, double slowdown);

  /// The fastest that fits beside the memory of the job's update.
  [[nodiscard]] Choice choose(const Job& job, const MemoryReport& update) const;
  /// None is faster, whatever the training strategy.
  [[nodiscard]] Choice least(const Job& job) const;
  /// The report of the fullest phase.
  [[nodiscard]] MemoryReport memory(const Job& job, const MemoryReport& update,
                                    const Choice& choice) const;
  [[nodiscard]] Seconds tail_of(const Rollout& rollout, const Job& job) const {
    return generator_.tail_of(rollout, job);
  }

 private:
  /// The share of a device that an engine can safely have beside this much of the trainer's.
  [[nodiscard]] double room_beside(Bytes held, Bytes margin, const Job& job) const;
  /// Those of the trainer that the engine generates with.
  [[nodiscard]] Bytes shared_weights(const Job& job, const MemoryReport& update) const;
  [[nodiscard]] double most_room(const Job& job) const;
  [[nodiscard]] Seconds transfer_time(const Job& job) const;

  const Coefficients& coefficients_;
  Generator generator_;
  ModelFacts facts_;
  /// The policy, and any critic.
  double trained_models_ = 0;
  bool has_reference_;
  /// Of an engine's process, outside its share.
  Bytes runtime_;
};

}  // namespace rehearse

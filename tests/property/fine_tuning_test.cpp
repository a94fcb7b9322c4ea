#include <cmath>

#include "tests/support/for_all.hpp"
#include "tests/support/random_scenario.hpp"

namespace rehearse::testing {

TEST_CASE("what is meant to save memory in a fine-tuning job never takes more") {
  for_all(random_fine_tuning, 150, [](const std::string& yaml) {
    const auto peak = [&](const char* setting) {
      return std::round(simulate(yaml, {setting}).memory.peak.count() / 1e3);
    };
    const double given = peak("workload.precision=bf16");
    RC_ASSERT(peak("workload.software.loss=chunked") <= given);
    RC_ASSERT(peak("workload.software.loss=fused") <= given);
    RC_ASSERT(peak("workload.software.fused_kernels=true") <= given);
    RC_ASSERT(peak("workload.weights=pure") <= given);
    RC_ASSERT(peak("workload.optimizer=none") <= given);
    RC_ASSERT(peak("workload.finetune=qlora") <= peak("workload.finetune=lora"));
    RC_ASSERT(peak("workload.finetune=lora") <= peak("workload.finetune=full"));
    RC_ASSERT(peak("workload.task=dpo") >= given);
  });
}

TEST_CASE("less work in a fine-tuning job never takes longer, and short samples save no memory") {
  for_all(random_fine_tuning, 150, [](const std::string& yaml) {
    const Result given = simulate(yaml);
    const Result shorter = simulate(yaml, {"workload.mean_seq_len=100"});
    const double time = given.step_time.count();
    RC_ASSERT(shorter.memory.peak.count() == given.memory.peak.count());
    RC_ASSERT(shorter.step_time.count() <= time);
    RC_ASSERT(step(yaml, {"workload.optimizer=none"}) <= time);
    RC_ASSERT(step(yaml, {"workload.task=dpo"}) > time);
    RC_ASSERT(step(yaml, {"strategy.recompute=none"}) <= time);
  });
}

}  // namespace rehearse::testing

#include "tools/analysis/predict/model_summary.hpp"

#include "models/training/simulator.hpp"

namespace rehearse {

ModelSummary summarise(const std::shared_ptr<const Workload>& workload,
                       const Coefficients& coefficients) {
  Accelerator device;
  device.flops.values.fill(FlopsPerSecond{1e15});
  device.memory_bandwidth = BytesPerSecond{1e12};
  Machine machine;
  machine.accelerator = device;
  machine.interconnect = device.interconnect;
  auto cluster = std::make_shared<Cluster>();
  cluster->pools = {{machine, 1}};
  const Simulator simulator(workload, cluster, coefficients);
  const Job job = simulator.job({});
  return {job, facts_of(*workload), simulator.memory(job)};
}

}  // namespace rehearse

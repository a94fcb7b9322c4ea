#include "models/generation/generator.hpp"

#include <cmath>
#include <numeric>

namespace rehearse {
namespace {

constexpr Count kMostEngineDevices = 64;
constexpr double kShareSteps = 20;

EngineStrategy asked_of(const Job& job) {
  return job.strategy.generation.value_or(EngineStrategy{});
}

Count generating_devices(const Job& job) {
  return asked_of(job).devices.value_or(device_count(*job.cluster));
}

EngineDegrees degrees_of(const EngineStrategy& strategy) {
  return {strategy.tensor.value_or(1), strategy.expert.value_or(1)};
}

/// Transformers pads a batch, and runs all of it until its longest response has ended.
ResponseLengths lengths_of(const Workload& workload, const Coefficients& c) {
  const Generation& asked = workload.generation;
  ResponseLengths lengths(asked.response_len, asked.longest_response(), c("response.spread"),
                          c("response.endless"));
  if (asked.engine != EngineKind::transformers) return lengths;
  double longest = 0;
  for (const double share : lengths.alive)
    longest += lengths.stride * (1 - std::pow(1 - share, workload.global_batch));
  return ResponseLengths(longest);
}

}  // namespace

Count max_sequences_of(const Job& job) {
  // TRL lets its engine take all. The others are the defaults of vLLM 0.10 on large GPUs, and of
  // TensorRT-LLM 1.0.
  const Count usual = job.stack.framework->library == Library::transformers
                          ? job.workload->global_batch
                      : job.workload->generation.engine == EngineKind::tensorrt_llm ? 2048
                                                                                    : 1024;
  return asked_of(job).max_sequences.value_or(usual);
}

Generator::Generator(const Workload& workload, const Coefficients& coefficients, double slowdown)
    : coefficients_(coefficients),
      slowdown_(slowdown),
      lengths_(lengths_of(workload, coefficients)) {}

Generator::Links Generator::links_of(const Cluster& cluster, Count devices) {
  const Pool& pool = cluster.pools.front();
  const Machine& machine = pool.machine;
  const Count domain = std::min(devices, scale_up_domain_size(cluster, pool));
  const Nics nics = devices > domain ? machine.nics.value_or(Nics{}) : Nics{};
  const Interconnect within = devices > 1 ? machine.interconnect : Interconnect{};
  return {within.kind, within.bandwidth, within.peer_to_peer, std::min(devices, machine.devices),
          domain,      nics.count,       nics.bandwidth,      nics.transport};
}

const Engine& Generator::engine(const Job& job, EngineDegrees degrees) const {
  return engines_.get({degrees, links_of(*job.cluster, degrees.devices())},
                      [&] { return Engine(job, degrees, coefficients_, slowdown_); });
}

std::vector<EngineDegrees> Generator::degrees_to_try(const Job& job, double most) const {
  const EngineStrategy asked = asked_of(job);
  if (asked.tensor) return {degrees_of(asked)};
  const Cluster& cluster = *job.cluster;
  const Count node = cluster.pools.front().machine.devices;
  const Count domain = std::min<Count>(scale_up_domain_size(cluster, cluster.pools.front()), 16);
  const Count heads = splittable_heads(*job.workload->model.layer_stack);
  // A trainer's devices have engines too, in verl.
  const Count devices = std::gcd(generating_devices(job), training_devices(job));
  const bool can_split = job.workload->generation.engine != EngineKind::transformers;
  std::vector<EngineDegrees> found;
  for (const Count tensor : divisors_of(can_split ? std::gcd(devices, heads) : 1)) {
    const EngineDegrees degrees{tensor, asked.expert.value_or(1)};
    if (tensor > kMostEngineDevices || (node % tensor != 0 && tensor % node != 0) ||
        degrees.devices() % tensor != 0 || degrees.devices() % degrees.expert != 0)
      continue;
    // Across the network, only as far as it takes to leave the cache half of the room.
    if (tensor > domain && !found.empty() &&
        2 * engine(job, found.back()).weights() <= most * accelerator_of(cluster).memory)
      break;
    found.push_back(degrees);
  }
  return found;
}

Drained Generator::drained(const Job& job, EngineDegrees degrees, Bytes cache,
                           const ResponseLengths& lengths) const {
  const Workload& workload = *job.workload;
  const Generation& asked = workload.generation;
  // An engine that runs ahead works on later batches while the long responses of one end.
  const Count batches =
      asked_of(job).devices && workload.rl.staleness > 0
          ? std::min<Count>(workload.rl.staleness + (workload.rl.partial_rollouts ? 1 : 0), 64)
          : 1;
  const Count all = workload.global_batch * batches;
  const Count own = ceil_div(all, generating_devices(job) / degrees.tensor);
  const bool is_static = asked.engine == EngineKind::transformers;
  const Engine& its = engine(job, degrees);
  const Count most = max_sequences_of(job);
  // Many machines and splits come to the same.
  Drained done = drains_.get({&its, &lengths == &lengths_, own, all, most, cache}, [&] {
    return drain(
        {.responses = static_cast<double>(own),
         .all_responses = static_cast<double>(all),
         .prompt = static_cast<double>(is_static ? asked.longest_prompt() : asked.prompt_len),
         .sharing = is_static ? 1.0 : std::min(asked.samples_per_prompt, own),
         .max_sequences = static_cast<double>(most),
         .cache = cache,
         .reserves_cache = is_static || asked.engine == EngineKind::tensorrt_llm},
        lengths, its.costs());
  });
  done.time = (done.time + asked.tool_time) / batches;
  done.preemptions /= batches;
  return done;
}

Rollout Generator::rollout_with(const Job& job, EngineDegrees degrees, double room,
                                double most) const {
  const Generation& asked = job.workload->generation;
  const Engine& its = engine(job, degrees);
  const Bytes capacity = accelerator_of(*job.cluster).memory;
  const Bytes fixed = its.weights() + its.workspace();
  const auto longest = static_cast<double>(asked.longest_prompt() + asked.longest_response());
  Drained done = drained(job, degrees, Bytes{1e30}, lengths_);
  // Transformers cannot make a response wait.
  const Bytes least =
      asked.engine == EngineKind::transformers ? done.cache : its.cache().held(longest);
  const Bytes wanted = std::max(done.cache, least);

  Rollout rollout{asked_of(job), {}, its.weights(), its.workspace(), {}};
  rollout.strategy.tensor = degrees.tensor;
  // With room for longer responses, and at least TRL's default.
  const double ample =
      std::max(0.3, std::ceil((fixed + 1.5 * wanted) / capacity * kShareSteps) / kShareSteps);
  const double share =
      *(rollout.strategy.memory = rollout.strategy.memory.value_or(std::min(ample, room)));
  rollout.fits = share * capacity - fixed >= least;
  rollout.cache = std::max(share * capacity - fixed, least);
  for (const double limit : {most, share}) {
    if (!rollout.fits || limit < share || limit * capacity - fixed >= wanted) continue;
    const Seconds with_more = done.time;
    done = drained(job, degrees, limit * capacity - fixed, lengths_);
    done.time = std::max(done.time, with_more);
    if (limit == share) break;
  }
  rollout.time = done.time;
  rollout.sequences = done.sequences;
  rollout.preemptions = done.preemptions;
  const BatchCosts costs = its.costs();
  rollout.last_token = costs.decode(1, costs.attention(longest));
  return rollout;
}

const Rollout& Generator::rollout(const Job& job, double room, double most) const {
  for (double* share : {&most, &room})
    *share = std::max(std::floor(std::min(*share, most) * kShareSteps + 1e-9), 1.0) / kShareSteps;
  const Count devices = device_count(*job.cluster);
  return rollouts_.get({asked_of(job), devices, asked_of(job).memory.value_or(room), most,
                        links_of(*job.cluster, devices)},
                       [&] {
                         std::vector<Rollout> tried;
                         for (const EngineDegrees degrees : degrees_to_try(job, most))
                           tried.push_back(rollout_with(job, degrees, room, most));
                         return std::ranges::min(tried, {}, [](const Rollout& its) {
                           return std::pair(its.fits ? Bytes{} : its.weights + its.cache, its.time);
                         });
                       });
}

Seconds Generator::tail_of(const Rollout& rollout, const Job& job) const {
  const ResponseLengths equal(job.workload->generation.response_len);
  const Bytes cache = rollout.fits ? rollout.cache : Bytes{1e30};
  if (job.workload->generation.longest_response() == job.workload->generation.response_len)
    return {};
  // Beyond that, long responses cost time by filling the cache, and nobody waits.
  const Seconds longest = rollout.last_token * job.workload->generation.longest_response();
  return std::clamp(rollout.time - drained(job, degrees_of(rollout.strategy), cache, equal).time,
                    Seconds{}, longest);
}

}  // namespace rehearse

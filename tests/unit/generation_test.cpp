#include <algorithm>
#include <deque>
#include <numeric>
#include <random>

#include "models/generation/batching.hpp"
#include "models/generation/kv_cache.hpp"
#include "tests/support/checks.hpp"

namespace rehearse::testing {
namespace {

/// 10 ms for the weights, 0.1 ms for each sequence, 1 us and a byte for each token of context.
BatchCosts linear_costs() {
  return {[](double sequences, Seconds attention) {
            return Seconds{0.01 + 1e-4 * sequences} + attention;
          },
          [](double tokens, double /*context*/) { return Seconds{1e-5 * tokens}; },
          [](double context) { return Seconds{1e-6 * context}; },
          [](double context) { return Bytes{context}; }};
}

/// vLLM's scheduler token by token: first come, first served, and the youngest is preempted.
double token_by_token(const std::vector<int>& lengths, int prompt, double cache) {
  struct Sequence {
    int context;
    int last;
  };
  std::deque<Sequence> waiting;
  for (const int length : lengths) waiting.push_back({prompt, prompt + length});
  std::vector<Sequence> running;
  double time = 0;
  while (!waiting.empty() || !running.empty()) {
    double used = 0;
    for (const Sequence& its : running) used += its.context + 1;
    for (; used > cache; running.pop_back()) {
      used -= running.back().context + 1;
      waiting.push_front(running.back());
    }
    for (; !waiting.empty() && used + waiting.front().context + 1 <= cache; waiting.pop_front()) {
      used += waiting.front().context + 1;
      time += 1e-5 * waiting.front().context;
      running.push_back(waiting.front());
    }
    time += 0.01 + 1e-4 * running.size() + 1e-6 * used;
    for (Sequence& its : running) ++its.context;
    std::erase_if(running, [](const Sequence& its) { return its.context == its.last; });
  }
  return time;
}

KvCache cache_of_model(const std::string& model, Count tensor) {
  return {scenario("workload: {model: " + model + "}").workload->model.layer_stack->stack, tensor,
          Bytes{2}};
}

constexpr const char* kOneResponse = R"(
workload: {model: llama-3-8b, task: generation, global_batch: 1,
           generation: {prompt_len: 16, response_len: 1000}}
cluster: {machine: a3-highgpu-1g}
strategy: {generation: {tensor: 1}})";

constexpr const char* kGrpoStep = R"(
workload:
  model: qwen3-4b
  task: grpo
  global_batch: 256
  generation: {prompt_len: 256, response_len: 1024, max_response_len: 4096}
  software: {library: verl, framework: pytorch}
cluster: {machine: dgx-h100}
strategy: {sharding: full, recompute: full, micro_batch: 1, generation: {tensor: 1}})";

}  // namespace

TEST_CASE("equal responses take one prefill, and one pass for each token") {
  const Drained all = drain({.responses = 8, .all_responses = 8, .prompt = 100},
                            ResponseLengths(160), linear_costs());
  // The mean context is 100 + 80 tokens.
  const double attention = 8 * 160 * 180 * 1e-6;
  CHECK(all.time.count() == near(800 * 1e-5 + 160 * (0.01 + 8e-4) + attention));
  CHECK(all.cache.count() == near(8 * 260));
  CHECK(all.preemptions == 0);

  const Drained shared = drain({.responses = 8, .all_responses = 8, .prompt = 100, .sharing = 8},
                               ResponseLengths(160), linear_costs());
  CHECK((all.time - shared.time).count() == near(700 * 1e-5));
  CHECK(shared.cache.count() == near(100 + 8 * 160));

  const double in_two_batches = 800 * 1e-5 + 2 * 160 * (0.01 + 4e-4) + attention;
  CHECK(drain({.responses = 8, .all_responses = 8, .prompt = 100, .max_sequences = 4},
              ResponseLengths(160), linear_costs())
            .time.count() == near(in_two_batches));
  const Drained reserved = drain({.responses = 8,
                                  .all_responses = 8,
                                  .prompt = 100,
                                  .cache = Bytes{4 * 260},
                                  .reserves_cache = true},
                                 ResponseLengths(160), linear_costs());
  CHECK(reserved.time.count() == near(in_two_batches));
  CHECK(reserved.preemptions == 0);
}

TEST_CASE("unequal responses take as long as under a scheduler that goes token by token") {
  constexpr int kResponses = 64;
  constexpr int kBatches = 60;
  for (const double cache : {1e9, 12'000.0, 5'000.0}) {
    std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
    std::lognormal_distribution<double> length(5, 0.7);
    double time = 0;
    double tokens = 0;
    for (int batch = 0; batch < kBatches; ++batch) {
      std::vector<int> lengths(kResponses);
      for (int& its : lengths) its = std::clamp(static_cast<int>(length(random)), 1, 2000);
      tokens += std::accumulate(lengths.begin(), lengths.end(), 0);
      time += token_by_token(lengths, 100, cache) / kBatches;
    }
    const Drained done =
        drain({.responses = kResponses,
               .all_responses = kResponses,
               .prompt = 100,
               .cache = Bytes{cache}},
              ResponseLengths(tokens / kResponses / kBatches, 2000, 0.7, 0), linear_costs());
    INFO(cache);
    CHECK(done.time.count() == near(time, 0.08));
    CHECK(done.cache.count() <= cache * (1 + 1e-6));
  }
}

TEST_CASE("the cache of a token follows the model's attention") {
  // Keys and values x 32 layers x 8 heads x 128 x 2 bytes. No device has less than a head.
  CHECK(cache_of_model("llama-3-8b", 1).held(1000).count() == near(131'072e3));
  CHECK(cache_of_model("llama-3-8b", 16).held(1000).count() == near(131'072e3 / 8));
  // 61 layers x (512 + 64) x 2 bytes, on every device.
  CHECK(cache_of_model("deepseek-v3", 8).held(1000).count() == near(70'272e3));
  // Half of its 24 layers see only 128 tokens.
  CHECK(cache_of_model("gpt-oss-20b", 1).held(1000).count() ==
        near(2 * 8 * 64 * 2 * 12 * (1000 + 128)));
  // 12 layers of attention, and 36 with a state of 32 x 128 x 128 in fp32.
  CHECK(cache_of_model("qwen3-next-80b-a3b", 1).held(1000).count() ==
        near(12 * 2 * 2 * 256 * 2 * 1000 + 36 * 32 * 128 * 128 * 4));
}

TEST_CASE("one response is paced by reading the weights, and a batch shares that") {
  // 7.5 billion weights of 2 bytes, at 3.35 TB/s, for each of 1,000 tokens.
  const double reading = 1000 * 7.5e9 * 2 / 3.35e12;
  const double one = step(kOneResponse);
  CHECK(one > reading);
  CHECK(one < 2.5 * reading);
  CHECK(step(kOneResponse, {"workload.global_batch=16"}) < 1.25 * one);
  CHECK(step(kOneResponse, {"workload.generation.precision=fp8"}) < 0.8 * one);
  // An expert model reads 3 of its 30 billion weights for one token, and nearly all for 64.
  const std::string experts = "workload.model=qwen3-30b-a3b";
  CHECK(step(kOneResponse, {experts, "workload.global_batch=64"}) >
        2.5 * step(kOneResponse, {experts}));
}

TEST_CASE("the phases of a step add up, unless generation runs ahead") {
  const auto sum = [](const Result& result) {
    return std::accumulate(result.phases.values.begin(), result.phases.values.end(), Seconds{})
        .count();
  };
  const Result grpo = simulate(kGrpoStep);
  CHECK(grpo.step_time.count() == near(sum(grpo)));
  CHECK(simulate(kGrpoStep, {"workload.rl.reference_model=true"})
            .phases[StepPhase::log_probs]
            .count() == near(2 * grpo.phases[StepPhase::log_probs].count()));
  CHECK(simulate(kGrpoStep, {"workload.task=ppo"}).phases[StepPhase::critic].count() ==
        near((grpo.phases[StepPhase::log_probs] + grpo.phases[StepPhase::update]).count(), 0.05));
  CHECK(step(kGrpoStep, {"workload.rl.reward_time=7 s"}) == near(grpo.step_time.count() + 7));

  const Result apart = simulate(kGrpoStep, {"strategy.generation.devices=4"});
  CHECK(apart.step_time.count() == near(sum(apart)));
  const Result ahead =
      simulate(kGrpoStep, {"strategy.generation.devices=4", "workload.rl.staleness=1"});
  const double generation = ahead.phases[StepPhase::generation].count();
  const double sync = ahead.phases[StepPhase::weight_sync].count();
  CHECK(ahead.step_time.count() ==
        near(std::max(generation, sum(ahead) - generation - sync) + sync));
}

TEST_CASE(
    "an engine that stays awake keeps its share, and Transformers generates with the trainer's "
    "weights") {
  const Result awake =
      simulate(kGrpoStep, {"workload.generation.sleep=false", "strategy.generation.memory=50%"});
  const Result asleep = simulate(kGrpoStep, {"strategy.generation.memory=12%"});
  REQUIRE(asleep.memory.phase == StepPhase::update);
  CHECK((awake.memory.peak - asleep.memory.peak) / kGiB == near(0.5 * 79.65, 0.01));
  // 16 GB of weights do not fit an L4 twice.
  CHECK(simulate(R"(
workload: {model: llama-3-8b, task: grpo, finetune: lora, global_batch: 8, software: {library: transformers},
           generation: {prompt_len: 64, response_len: 192, engine: transformers}}
cluster: {machine: g2-standard-8}
strategy: {micro_batch: 1, recompute: full})")
            .memory.fits());
}

TEST_CASE("memory is that of the fullest phase") {
  const Result greedy = simulate(kGrpoStep, {"strategy.generation.memory=99%"});
  CHECK(greedy.memory.phase == StepPhase::generation);
  CHECK_FALSE(greedy.memory.fits());
  // The weights alone are 8 GB of the 85.
  CHECK_FALSE(simulate(kGrpoStep, {"strategy.generation.memory=8%"}).memory.fits());
  const Result training = simulate(
      kGrpoStep,
      {"strategy.generation.memory=20%", "strategy.recompute=none", "strategy.micro_batch=2"});
  CHECK(training.memory.phase == StepPhase::update);
}

}  // namespace rehearse::testing

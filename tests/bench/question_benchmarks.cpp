// Seeded everyday questions to `advise`, each in a process of its own.
#include <algorithm>
#include <fstream>
#include <iostream>
#include <random>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/bench/process.hpp"
#include "tests/support/harness.hpp"

namespace rehearse::testing {
namespace {

/// Models of like size, with what people train them on.
struct SizeClass {
  Words models;
  Words pretraining_tokens;
  /// Of 8 GPUs.
  std::vector<int> nodes;
  std::vector<int> nodes_to_tune;
};

class Questions {
 public:
  /// Its settings, without a limit.
  Words next() {
    static const SizeClass kSmall{
        {"gpt-2", "smollm2-360m", "qwen3-0.6b", "llama-3.2-1b", "qwen3.5-2b", "qwen3-4b"},
        {"10B", "100B"},
        {1, 2, 4},
        {1}};
    static const SizeClass kMiddle{{"qwen2.5-7b", "llama-3-8b", "qwen3.5-9b", "gemma-3-12b",
                                    "qwen3-14b", "deepseek-v2-lite", "gpt-oss-20b"},
                                   {"50B", "500B"},
                                   {2, 4, 16},
                                   {1, 2}};
    static const SizeClass kLarge{{"qwen3-32b", "qwen3-30b-a3b", "nemotron-3-nano-30b-a3b",
                                   "mixtral-8x7b", "llama-3-70b", "qwen3-next-80b-a3b"},
                                  {"100B", "1T"},
                                  {8, 16, 32},
                                  {2, 4}};
    static const SizeClass kHuge{{"gpt-oss-120b", "qwen3-235b-a22b", "llama-3-405b", "deepseek-v3"},
                                 {"100B", "1T"},
                                 {64, 128},
                                 {16, 32}};
    const SizeClass& size = *pick(std::vector{&kSmall, &kSmall, &kSmall, &kMiddle, &kMiddle,
                                              &kMiddle, &kMiddle, &kLarge, &kLarge, &kHuge});
    const std::string model = pick(size.models);
    const std::string work =
        pick(Words{"pre", "pre", "pre", "full", "full", "lora", "lora", "qlora", "grpo"});
    const bool generates = work == "grpo" && model != "gpt-2";
    std::string workload = fmt::format("workload={{model: {}, ", model);
    if (generates) {
      workload +=
          "task: grpo, steps: 300, generation: {response_len: 1024, max_response_len: 4096}";
    } else if (work == "pre" || work == "grpo") {
      workload += "tokens: " + pick(size.pretraining_tokens);
    } else {
      workload += fmt::format("finetune: {}, tokens: {}", work, pick(Words{"20M", "200M"}));
    }
    workload += "}";
    const int nodes = pick(work == "pre" ? size.nodes : size.nodes_to_tune);
    const int place = pick(std::vector{0, 0, 0, 0, 0, 1, 1, 2, 2, 3});
    if (place == 0) return {workload};
    if (place == 3 && !generates && &size != &kHuge)
      return {workload, fmt::format("cluster.pools=[{{machine: dgx-h100, nodes: {0}}}, "
                                    "{{machine: dgx-a100-80gb, nodes: {0}}}]",
                                    (nodes + 1) / 2)};
    const Words slow_links{"a2-ultragpu-8g", "g6e.48xlarge", "p4de.24xlarge"};
    const Words fast_links{"a3-ultragpu-8g", "p5.48xlarge", "a4-highgpu-8g"};
    return {workload, fmt::format("cluster={{machine: {}, nodes: {}}}",
                                  pick(place == 1 ? slow_links : fast_links), nodes)};
  }

  template <class Value>
  Value pick(const std::vector<Value>& choices) {
    return choices[random_() % choices.size()];
  }

 private:
  std::mt19937_64 random_{30};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
};

struct Asked {
  Words settings;
  Usage usage;
};

/// A budget or a deadline at this share of the least that any plan needs.
std::string limit_at(double share, bool is_budget, const Json& advice) {
  if (is_budget && !advice["cheapest"].is_null())
    return fmt::format("limits.budget={:.2f}",
                       share * advice["cheapest"]["whole_run"]["cost"].get<double>());
  double time = advice["recommended"]["whole_run"]["time"];
  for (const Json& plan : advice["frontier"])
    time = std::min(time, plan["whole_run"]["time"].get<double>());
  return fmt::format("limits.deadline={:.0f}s", share * time);
}

/// A third of the questions have a limit that is met, just missed or hopeless. `missed_median` and
/// `missed_worst` are the times of the last two kinds over those without their limit.
void advise_questions(benchmark::State& state) {
  const Scratch scratch;
  const std::string answer = scratch.path("answer.json");
  const auto ask = [&](const Words& settings) {
    Words words{"advise", "--json", "--threads", "2"};
    for (const std::string& setting : settings) words.insert(words.end(), {"--set", setting});
    const Usage usage = run_process(words, answer);
    if (usage.status != 0 && usage.status != 1) state.SkipWithError("the program gave no answer");
    return Asked{settings, usage};
  };
  std::vector<Asked> all;
  std::vector<double> missed;
  for ([[maybe_unused]] auto iteration : state) {
    for (Questions questions; std::ssize(all) < state.range(0) && !state.error_occurred();) {
      Asked& asked = all.emplace_back(ask(questions.next()));
      const double share =
          questions.pick(std::vector{0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.5, 0.97, 0.1});
      const bool is_budget = questions.pick(std::vector{0, 1}) == 1;
      if (share == 0 || asked.usage.status != 0) continue;
      asked.settings.push_back(limit_at(share, is_budget, Json::parse(std::ifstream(answer))));
      const Seconds without = asked.usage.time;
      asked = ask(asked.settings);
      if (share < 1) missed.push_back(asked.usage.time / without);
    }
  }
  if (state.error_occurred() || missed.empty()) return;
  std::ranges::sort(all, std::greater{}, [](const Asked& its) { return its.usage.time; });
  std::ranges::sort(missed);
  for (const auto& [name, place] : {std::pair<std::string, std::size_t>{"median", all.size() / 2},
                                    {"p95", all.size() / 20},
                                    {"worst", 0}}) {
    state.counters[name + "_s"] = all[place].usage.time.count();
    count_units(state, name + "_units", all[place].usage.time);
  }
  state.counters["missed_median"] = missed[missed.size() / 2];
  state.counters["missed_worst"] = missed.back();
  state.counters["MiB"] =
      std::ranges::max(all, {}, [](const Asked& its) { return its.usage.memory; }).usage.memory /
      kMiB;
  all.resize(5);
  for (const Asked& its : all)
    std::cerr << fmt::format("{:.3f} s, {:.0f} MiB: advise --set '{}'\n", its.usage.time.count(),
                             its.usage.memory / kMiB, fmt::join(its.settings, "' --set '"));
}
BENCHMARK(advise_questions)->Arg(300)->Iterations(1)->Unit(benchmark::kSecond)->UseRealTime();

}  // namespace
}  // namespace rehearse::testing

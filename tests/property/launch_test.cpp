#include <random>

#include <fmt/format.h>

#include "tests/support/for_all.hpp"
#include "tools/report/advice_report.hpp"

namespace rehearse::testing {

namespace {

struct Picker {
  std::mt19937_64 random;
  const char* operator()(std::initializer_list<const char*> choices) {
    return std::data(choices)[random() % choices.size()];
  }
};

std::string vertex_question(std::uint64_t seed) {
  Picker pick{std::mt19937_64(seed)};
  std::string yaml =
      fmt::format("workload: {{model: {}, ",
                  pick({"gpt-2", "bert-large", "resnet-50", "vgg-16", "llama-3.2-1b"}));
  yaml += fmt::format("global_batch: {}, ", pick({"96", "256", "1024"}));
  yaml += fmt::format("steps: {}}}\n", pick({"1000", "10M"}));
  yaml += fmt::format("limits: {{platform: vertex, max_devices: {}, ", pick({"4", "16", "48"}));
  yaml += fmt::format("pricing: {}, ", pick({"on_demand", "on_demand", "spot"}));
  yaml += pick({"accelerators: [a100-40gb]", "accelerators: [t4, l4]", "kinds: [tpu]",
                "accelerators: [v100-16gb, xeon-cascadelake-24c]",
                "accelerators: [h200, gb200, b200]", "machines: [a2-highgpu-8g, a3-highgpu-8g]"});
  return yaml + "}\n";
}

std::string framework_question(std::uint64_t seed) {
  Picker pick{std::mt19937_64(seed)};
  std::string yaml = fmt::format(
      "workload: {{model: {}, ",
      pick({"gpt-2-xl", "llama-3-8b", "qwen2.5-7b", "qwen3-4b", "mistral-7b", "deepseek-v2-lite",
            "{base: mixtral-8x7b, layers: 6}",
            "{base: llama-2-13b, layers: 14, sliding_window: 512, full_attention_every: 2}"}));
  yaml += fmt::format("seq_len: {}, ", pick({"1024", "4096"}));
  yaml += fmt::format("global_batch: {}, ", pick({"8", "32"}));
  yaml +=
      fmt::format("software: {{framework: {}}}}}\n", pick({"megatron", "megatron", "deepspeed"}));
  return yaml + fmt::format("cluster: {{machine: {}}}\n",
                            pick({"a2-highgpu-8g", "a2-highgpu-4g, nodes: 2", "a2-ultragpu-1g",
                                  "dgx-h100, nodes: 2", "g2-standard-96"}));
}

Json plans_of(const std::string& yaml, std::size_t top) {
  const Json advice = advice_json(advise(yaml, {}, {Objective::time, top}));
  Json plans = advice["plans"];
  if (!advice["cheapest"].is_null()) plans.push_back(advice["cheapest"]);
  return plans;
}

}  // namespace

TEST_CASE(
    "every plan for Vertex AI exports to a spec that passes, takes as long, and is Google's "
    "message") {
  const Scratch scratch;
  int specs = 0;
  int with_reducers = 0;
  for_all(vertex_question, 14, [&](const std::string& yaml) {
    for (const Json& plan : plans_of(yaml, 4)) {
      const std::string path = scratch.write("plan.json", plan["scenario"].dump());
      const std::string spec = scratch.path(fmt::format("spec-{}.yaml", ++specs));
      RC_ASSERT(run({"export", path, "--to", "vertex", "-o", spec}).status == 0);
      const Json checked = run({"check", spec, "--workload", path, "--json"}).json();
      RC_ASSERT(checked["findings"].dump() == "[]");
      RC_ASSERT(checked["result"]["step_time"].get<double>() == plan["step_time"].get<double>());
      RC_ASSERT(checked["result"]["price_per_hour"].dump() == plan["price_per_hour"].dump());
      with_reducers += checked["reducers"] > 0 ? 1 : 0;
    }
  });
  for (const char* cluster :
       {"{machine: a2-highgpu-8g, nodes: 4}", "{machine: a4x-highgpu-4g, pricing: spot}"}) {
    for (const char* sync : {"reduction_server", "parameter_server"}) {
      CHECK(run({"export", "--to", "vertex", "--set", "workload.model=gpt-2", "--set",
                 fmt::format("cluster={}", cluster), "--set", fmt::format("strategy.sync={}", sync),
                 "-o", scratch.path(fmt::format("spec-{}.yaml", ++specs))})
                .status == 0);
    }
  }
  CHECK(with_reducers > 0);
  const auto parses = [](const std::string& files) {
    return std::system(fmt::format("node tests/node/parse_specs.js {}", files).c_str()) == 0;
  };
  CHECK(parses(scratch.path("spec-*.yaml")));
  CHECK_FALSE(parses(
      scratch.write("wrong.yaml", "workerPoolSpecs: [{machineSpec: {machine: n1-standard-4}}]") +
      " 2>/dev/null"));
}

TEST_CASE("every plan for Megatron or DeepSpeed exports, and imports back to the same strategy") {
  const Scratch scratch;
  for_all(framework_question, 16, [&](const std::string& yaml) {
    for (const Json& plan : plans_of(yaml, 8)) {
      const Json& given = plan["scenario"];
      const std::string framework = given["workload"]["software"]["framework"];
      RC_LOG() << given.dump();
      const bool reduces = given["strategy"]["sync"] != "all_reduce";
      RC_ASSERT(run({"export", scratch.write("plan.json", given.dump()), "--to", framework, "-o",
                     scratch.path("job")})
                    .status == (reduces ? 1 : 0));
      if (reduces) continue;
      std::vector<std::string> words{"import", scratch.path("job"), "--json"};
      if (framework == "deepspeed") {
        words.insert(
            words.end(),
            {"--model", given["workload"]["model"].dump(), "--machine", given["cluster"]["machine"],
             "--set", "workload.seq_len=" + given["workload"]["seq_len"].dump(), "--set",
             "workload.software=" + given["workload"]["software"].dump()});
      }
      const Json imported = run(words).json();
      RC_ASSERT(imported["unmapped"].dump() == "[]");
      const Json again =
          run({"simulate", scratch.write("imported.json", imported.dump()), "--json"}).json();
      RC_ASSERT(again["scenario"]["strategy"].dump() == given["strategy"].dump());
      RC_ASSERT(again["parameters"].dump() == plan["parameters"].dump());
      RC_ASSERT(again["step_time"].get<double>() == plan["step_time"].get<double>());
    }
  });
}

}  // namespace rehearse::testing

#include <sstream>

#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {

namespace {

std::string pool_of(const std::string& machine, int replicas = 1,
                    const std::string& image = "train:1") {
  return fmt::format(
      "{{machineSpec: {{machineType: {}}}, replicaCount: {}, containerSpec: {{imageUri: '{}'}}}}",
      machine, replicas, image);
}

std::string gpus_on(const std::string& machine, const std::string& type, int count) {
  return fmt::format("{}, acceleratorType: {}, acceleratorCount: {}", machine, type, count);
}

std::string a100s(int replicas) {
  return pool_of(gpus_on("a2-highgpu-8g", "NVIDIA_TESLA_A100", 8), replicas);
}

std::string reducers_of(int replicas, const std::string& machine = "n1-highcpu-16") {
  return pool_of(machine, replicas,
                 "europe-docker.pkg.dev/vertex-ai-restricted/training/reductionserver:latest");
}

/// Pool `i` is on line `i + 2`.
Outcome check_pools(const std::vector<std::string>& pools, const std::string& rest = "",
                    const Settings& flags = {}) {
  const Scratch scratch;
  Settings words{"check",
                 scratch.write("config.yaml", fmt::format("workerPoolSpecs:\n- {}\n{}",
                                                          fmt::join(pools, "\n- "), rest)),
                 "--json"};
  words.insert(words.end(), flags.begin(), flags.end());
  return run(words);
}

struct SpecFault {
  std::vector<std::string> pools;
  std::string rest;
  std::string verdict;
  std::string rule;
  int line;
  std::string words;
};

void expect(const std::vector<SpecFault>& faults) {
  for (const SpecFault& fault : faults) {
    const Outcome outcome = check_pools(fault.pools, fault.rest);
    INFO(outcome.out, outcome.err);
    const Json checked = outcome.json();
    CHECK(outcome.status == (fault.verdict == "error" ? 1 : 0));
    CHECK(checked["verdict"] == fault.verdict);
    REQUIRE(checked["findings"].size() == 1);
    CHECK(checked["findings"][0]["rule"] == fault.rule);
    CHECK(checked["findings"][0]["line"] == fault.line);
    CHECK(contains(checked["findings"].dump(), fault.words));
  }
}

}  // namespace

TEST_CASE("every shared job spec gets its verdict, for its cause" * doctest::test_suite("shared")) {
  const auto folder = shared("users/vertex");
  if (!folder) return;
  const std::map<std::string, std::string> rules{
      {"08", "gpus_on_servers"},  {"09", "tpu_with_reducers"},       {"11", "chief_count"},
      {"12", "too_few_reducers"}, {"14", "reduction_image_missing"}, {"16", "type_without_count"}};
  std::istringstream rows(file(*folder / "expected.csv"));
  std::string row;
  for (std::getline(rows, row); std::getline(rows, row);) {
    INFO(row);
    const Json checked = run({"check", *folder / row.substr(0, row.find(',')), "--json"}).json();
    CHECK(contains(row, fmt::format(",{},", checked["verdict"].get<std::string>())));
    const Json& devices = checked["training_devices"];
    CHECK(contains(row, fmt::format(",{},{}", devices.is_null() ? "" : devices.dump(),
                                    checked["reducers"].dump())));
    const auto rule = rules.find(row.substr(0, 2));
    REQUIRE(checked["findings"].size() == (rule == rules.end() ? 0 : 1));
    if (rule != rules.end()) CHECK(checked["findings"][0]["rule"] == rule->second);
  }
}

TEST_CASE("a machine that cannot be had is named with its line and what would do") {
  const auto lone = [](const std::string& machine, const std::string& rule,
                       const std::string& words) {
    return SpecFault{{pool_of(machine)}, "", "error", rule, 2, words};
  };
  expect(
      {lone(gpus_on("e2-standard-8", "NVIDIA_TESLA_T4", 1), "machine_and_accelerator",
            "n1-standard-8"),  // R37
       lone("n1-standard-8, acceleratorType: NVIDIA_TESLA_T4", "type_without_count",
            "1, 2, 4"),  // R38
       lone(gpus_on("n1-standard-32", "NVIDIA_TESLA_V100", 1), "accelerator_count", "4, 8"),
       lone(gpus_on("a2-highgpu-8g", "NVIDIA_TESLA_A100", 4), "accelerator_count", "a2-highgpu-4g"),
       lone(gpus_on("a2-ultragpu-8g", "NVIDIA_TESLA_A100", 8), "machine_and_accelerator",
            "NVIDIA_A100_80GB"),
       lone(gpus_on("n1-standard-8", "NVIDIA_TESLA_K80", 1), "accelerator_type", "NVIDIA_TESLA_T4"),
       lone(gpus_on("cloud-tpu", "TPU_V2", 48), "accelerator_count", "8, 32, 64"),
       lone(gpus_on("a4x-highgpu-4g", "NVIDIA_GB200", 4), "reservation", "reservationAffinity"),
       lone("n1-standard-8, acceleratorCount: 2", "count_without_type", "add the type"),
       lone("g2-standard-48", "accelerator_missing", "acceleratorCount: 4"),
       lone("c3-standard-44", "machine_type", "c2-standard-4"),
       lone("ct5lp-hightpu-4t", "topology", "4x4"),
       lone("ct5lp-hightpu-8t, tpuTopology: 4x4", "topology", "2x4"),
       {{"{machineSpec: {machineType: n1-standard-4}, replicaCount: 1}"},
        "",
        "error",
        "task",
        2,
        "imageUri"}});
}

TEST_CASE("pools that do not go together are named") {
  const std::string tpu = "ct6e-standard-4t, tpuTopology: 4x4";
  const std::string cpu = "n1-standard-16";
  expect({{{a100s(4)}, "", "error", "chief_count", 2, "move 3 to pool 1"},
          {{"{}", a100s(2)}, "", "error", "no_chief", 1, "first pool"},
          {{pool_of(tpu, 4)}, "", "error", "chief_count", 2, "topology"},
          {{pool_of(tpu), pool_of(tpu)}, "", "error", "tpu_pools", 3, "one pool"},
          {{pool_of(tpu), "{}", reducers_of(4)}, "", "error", "tpu_with_reducers", 4, "NCCL"},
          {{a100s(1), reducers_of(4)}, "", "error", "reducers_in_wrong_pool", 3, "third"},
          {{pool_of(cpu), pool_of(cpu, 3), reducers_of(4)},
           "",
           "error",
           "reducers_without_gpus",
           4,
           "NCCL"},
          {{a100s(1), "{}", "{}", "{}", a100s(1)}, "", "error", "too_many_pools", 6, "at most 4"},
          {{a100s(1), "{}", reducers_of(4)},
           "",
           "warning",
           "reducers_for_one_node",
           4,
           "$2.61"},  // 4 x 0.5668 x 1.15
          {{a100s(1), a100s(3), reducers_of(12)},
           "",
           "warning",
           "too_few_reducers",
           4,
           "13 are needed"},  // 400 / 32
          {{a100s(1), a100s(3), reducers_of(13, "n1-standard-4")},
           "",
           "warning",
           "too_few_reducers",
           4,
           "40 are needed"},
          {{a100s(1), a100s(3), reducers_of(50)}, "", "warning", "too_many_reducers", 4, "use 13"},
          {{a100s(1), a100s(3), reducers_of(13, "n1-highcpu-96")},
           "",
           "warning",
           "large_reducers",
           4,
           "no faster"},
          {{a100s(1), a100s(3), reducers_of(13, gpus_on("n1-highcpu-16", "NVIDIA_TESLA_T4", 1))},
           "",
           "warning",
           "gpus_on_servers",
           4,
           "$5.23"},  // 13 x 0.4025
          {{a100s(1), a100s(3), pool_of("n1-highcpu-16", 13)},
           "",
           "warning",
           "reduction_image_missing",
           4,
           "reductionserver"},
          {{pool_of(gpus_on("a2-highgpu-4g", "NVIDIA_TESLA_A100", 4)), a100s(3)},
           "",
           "warning",
           "unlike_workers",
           3,
           "slower"},
          {{a100s(1), "{}", "{}", pool_of(cpu, 2)},
           "",
           "warning",
           "several_evaluators",
           5,
           "at most one"},
          {{a100s(1), a100s(3), reducers_of(13)},
           "scheduling: {strategy: FLEX_START}",
           "error",
           "flex_start",
           4,
           "remove the reducers"},
          {{a100s(1)},
           "scheduling: {strategy: FLEX_START, timeout: 700000s}",
           "error",
           "flex_start",
           3,
           "7 days"},
          {{pool_of(tpu)}, "scheduling: {strategy: SPOT}", "error", "spot", 3, "pod"},
          {{pool_of(cpu + "}, acceleratorCount: 1, x: {")},
           "",
           "error",
           "misplaced",
           2,
           "into `machineSpec`"},
          {{a100s(1)}, "scheduling: {timeout: 7 days}", "error", "duration", 3, "604800s"}});
  // Google's own examples, parameter servers, and fields that are not known.
  const std::string v100s = gpus_on("n1-highmem-96", "NVIDIA_TESLA_V100", 8);
  CHECK(check_pools({pool_of(v100s), pool_of(v100s, 4), reducers_of(16)}).json()["verdict"] ==
        "ok");
  CHECK(
      check_pools({pool_of(cpu), a100s(2), pool_of("n1-highmem-8", 2)}, "labels: {a: b}\nnew: [1]")
          .json()["verdict"] == "ok");
}

TEST_CASE("with a workload, check shows what the corrected spec saves") {
  const Settings workload{
      "--set", "workload={model: bert-large, seq_len: 128, global_batch: 2048, steps: 10000}"};
  const Json few = check_pools({a100s(1), a100s(7), reducers_of(4)}, "", workload).json();
  CHECK(few["result"]["price_per_hour"].get<double>() == near(1.15 * (8 * 29.3871 + 4 * 0.5668)));
  CHECK(few["corrected"]["scenario"]["cluster"]["servers"]["nodes"] == 25);
  CHECK(few["saves"]["total_time"].get<double>() > few["corrected"]["total_time"].get<double>());
  CHECK(few["saves"]["cost"].get<double>() ==
        near(few["result"]["cost"].get<double>() - few["corrected"]["cost"].get<double>()));
  const Json kept = check_pools({a100s(4), "{}", reducers_of(2)},
                                "serviceAccount: me\nscheduling: {timeout: 2000000s}", workload)
                        .json()["corrected_spec"];
  CHECK(kept["workerPoolSpecs"][1]["replicaCount"] == 3);
  CHECK(kept["workerPoolSpecs"][1]["containerSpec"]["imageUri"] == "train:1");
  CHECK(kept["scheduling"]["timeout"] == "2000000s");
  CHECK(kept["serviceAccount"] == "me");
  const Scratch scratch;
  CHECK(run({"check",
             scratch.write("pools.py", "worker_pool_specs = " + kept["workerPoolSpecs"].dump(4)),
             "--json"})
            .json()["verdict"] == "ok");
  const Json evaluated =
      check_pools({a100s(1), "{}", "{}", pool_of(gpus_on("n1-highmem-8", "NVIDIA_TESLA_T4", 1))},
                  "", workload)
          .json();
  CHECK(evaluated["result"]["price_per_hour"].get<double>() ==
        near(1.15 * (29.3871 + 0.9464 / 2 + 0.35)));
  CHECK(check_pools({a100s(1)}, "scheduling: {timeout: 600s}", workload)
            .json()["findings"][0]["rule"] == "timeout");
  CHECK(check_pools({a100s(1)}, "", {"--set", "workload.model=llama-3-405b"})
            .json()["findings"][0]["rule"] == "does_not_fit");
}

TEST_CASE("check names the bucket of an exported spec until it is filled in") {
  const Scratch scratch;
  std::string spec =
      run({"export", "--to", "vertex", "--set", "workload={model: gpt-2, steps: 100}", "--set",
           "cluster.machine=a2-highgpu-8g"})
          .out;
  CHECK(contains(run({"check", scratch.write("open.yaml", spec)}).out, "BUCKET is still"));
  spec.replace(spec.find("/gcs/BUCKET/"), 12, "/gcs/mine/");
  const Outcome filled = run({"check", scratch.write("filled.yaml", spec)});
  CHECK(filled.status == 0);
  CHECK_FALSE(contains(filled.out, "BUCKET"));
}

TEST_CASE("advice for Vertex AI has its shapes, prices, quota and timeout") {
  const std::string yaml =
      "{workload: {model: gpt-2, tokens: 2T}, limits: {platform: vertex, max_devices: 16, "
      "accelerators: [tpu-v5p, a10g, a100-40gb]}}";
  const Advice advice = advise(yaml);
  CHECK(advice.rejected.size() == 2);
  const Scratch scratch;
  const Json best = run({"advise", scratch.write("job.yaml", yaml), "--json"}).json()["plans"][0];
  CHECK(best["scenario"]["cluster"]["machine"] == "a2-megagpu-16g");
  CHECK(best["price_per_hour"].get<double>() == near(55.7395 * 1.15));
  CHECK(contains(best["platform_needs"].dump(), "16 NVIDIA_TESLA_A100 (the default is 8)"));
  CHECK(contains(best["platform_needs"].dump(), "would pass the default timeout of 7 days"));
}

TEST_CASE("a corrected job keeps every other field, and the form that it came in") {
  const Scratch scratch;
  const auto corrected = [&](const std::string& text) {
    const std::string out = scratch.path("fixed");
    run({"check", scratch.write("job", text), "--set", "workload.model=gpt-2", "-o", out});
    return file(out);
  };
  // A chief of two replicas is the fault.
  Json pools = Json::parse(
      R"([{"machineSpec": {"machineType": "a3-highgpu-8g", "acceleratorType": "NVIDIA_H100_80GB", "acceleratorCount": 8},
      "replicaCount": 2, "diskSpec": {"bootDiskType": "pd-ssd", "bootDiskSizeGb": 900},
      "containerSpec": {"imageUri": "mine", "args": ["yes", "1.10", ""]}}])");
  Json job{{"displayName", "mine"},
           {"jobSpec", {{"workerPoolSpecs", pools}, {"serviceAccount", "a@b"}}},
           {"labels", {{"myTeam", "ml"}}},
           {"encryptionSpec", {{"kmsKeyName", "k"}}}};
  const std::string in_json = job.dump();
  const std::string in_yaml = yaml_text(job);
  pools[0]["replicaCount"] = 1;
  job["jobSpec"]["workerPoolSpecs"] = {pools[0], pools[0]};
  // Compared without the order of keys.
  const auto parsed = [](const std::string& text) { return nlohmann::json::parse(text); };
  CHECK(parsed(corrected(in_json)) == parsed(job.dump()));
  const std::string yaml = corrected(in_yaml);
  CHECK(yaml.starts_with("displayName: mine\n"));
  CHECK(parsed(json_of(parse_document(std::make_shared<const Source>(Source{"fixed", yaml})))
                   .dump()) == parsed(job.dump()));

  const Json sdk = Json::parse(corrected(
      R"([{"machine_spec": {"machine_type": "n1-standard-8"}, "replica_count": 2, "container_spec": {"image_uri": "mine"}}])"));
  CHECK(sdk[1]["replica_count"] == 1);
  CHECK(sdk[1]["container_spec"]["image_uri"] == "mine");
  CHECK(sdk[1]["machine_spec"]["machine_type"] == "n1-standard-8");
}

TEST_CASE("an enum may be given by its number, as Google's notebooks do") {
  const Scratch scratch;
  const auto checked = [&](int type, int strategy) {
    return run({"check", "--json", "--set", "workload.model=gpt-2",
                scratch.write(
                    "job.yaml",
                    fmt::format("workerPoolSpecs: [{{replicaCount: 1, containerSpec: {{imageUri: "
                                "a}}, machineSpec: {{machineType: cloud-tpu, acceleratorType: {}, "
                                "acceleratorCount: 8}}}}]\nscheduling: {{strategy: {}}}",
                                type, strategy))})
        .json();
  };
  CHECK(checked(7, 3)["result"]["accelerator"] == "tpu-v3");
  CHECK(checked(6, 4)["result"]["scenario"]["cluster"]["pricing"] == "spot");
  CHECK(checked(99, 3)["findings"][0]["rule"] == "accelerator_type");
}

TEST_CASE("a spec of G4 machines is simulated") {
  const Scratch scratch;
  const Json checked =
      run({"check", "--json", "--set", "workload.model=gpt-2",
           scratch.write("job.yaml",
                         "workerPoolSpecs: [{replicaCount: 1, containerSpec: {imageUri: a}, "
                         "machineSpec: {machineType: g4-standard-384, acceleratorType: "
                         "NVIDIA_RTX_PRO_6000, acceleratorCount: 8}}]")})
          .json();
  CHECK(checked["result"]["accelerator"] == "rtx-pro-6000");
  CHECK(checked["result"]["devices"] == 8);
}

}  // namespace rehearse::testing

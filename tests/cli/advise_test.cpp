#include <fmt/format.h>

#include "tests/support/checks.hpp"
#include "tools/interop/launch/start_command.hpp"

namespace rehearse::testing {

namespace {

Outcome advise_gpt2(const std::vector<std::string>& more) {
  std::vector<std::string> words{"advise",
                                 "--model",
                                 "gpt-2",
                                 "--tokens",
                                 "20B",
                                 "--set",
                                 "limits.accelerators=[a100-40gb,tpu-v6e,xeon-icelake-32c]",
                                 "--set",
                                 "limits.providers=gcp"};
  words.insert(words.end(), more.begin(), more.end());
  return run(words);
}

Json rejection_of(const Json& advice, const std::string& option) {
  for (const Json& entry : advice["rejected"]) {
    if (entry["option"] == option) return entry;
  }
  FAIL("no rejection of ", option);
  return {};
}

}  // namespace

TEST_CASE("a job that fits only with the narrow gradients that it asks for has a plan") {
  // With the optimizer on the host, 14.8B parameters take 55 GiB at 4 bytes each, and 83 at 6.
  const Outcome advice = command_on("advise", R"(version: 1
workload: {model: qwen3-14b, seq_len: 512, global_batch: 8, steps: 100, software: {framework: megatron}}
cluster: {machine: {accelerator: h100, devices: 1, host_memory: 1TB}, nodes: 1}
strategy: {gradient_precision: bf16}
)",
                                    {});
  CHECK(advice.status == 0);
}

TEST_CASE("each usual option gets its best plan, which is what a search kept to it finds") {
  const Json advice = advise_gpt2({"--json", "--max-devices", "8", "--objective", "time", "--set",
                                   "workload.model=qwen3-0.6b"})
                          .json();
  REQUIRE(advice["plans"][0]["kind"] == "tpu");
  const Json alone = advise_gpt2({"--json", "--max-devices", "8", "--objective", "time", "--set",
                                  "workload.model=qwen3-0.6b", "--set", "limits.kinds=gpu"})
                         .json();
  CHECK(rejection_of(advice, "gpu")["plan"]["step_time"] == alone["plans"][0]["step_time"]);
  CHECK(contains(rejection_of(advice, "gpu")["reason"].get<std::string>(), "slower"));
  CHECK(rejection_of(advice, "one gpu")["plan"]["devices"] == 1);
  CHECK(advice["plans"][0]["porting"].is_string());
  CHECK(advice["without_porting"]["kind"] == "gpu");
  CHECK(advise_gpt2({"--json", "--max-devices", "8", "--objective", "time", "--set",
                     "workload.model=qwen3-0.6b", "--set", "workload.software.framework=jax"})
            .json()["without_porting"]
            .is_null());
}

TEST_CASE("a drawn network that is too large to search is refused, and can still be simulated") {
  // 2,501 nodes with four links each.
  const std::string links = "{from: 'node[0-2500]', bandwidth: 100 Gbit/s, to: ";
  const Scratch scratch;
  const std::string job =
      scratch.write("job.yaml",
                    "{workload: {model: gpt-2, global_batch: 20008}, cluster: {machine: dgx-h100, "
                    "nodes: 2501, network: {switches: [a, b, c, d], links: [" +
                        links + "a}, " + links + "b}, " + links + "c}, " + links + "d}]}}}");
  CHECK(
      contains(run({"advise", job}).err, "up to 10,000 drawn links, and this scenario has 10,004"));
  CHECK(run({"simulate", job}).status == 0);
}

TEST_CASE("--why-not takes hardware, a count and strategy keys, and refuses a misspelling") {
  const Json advice =
      advise_gpt2({"--json", "--max-devices", "8", "--why-not", "accelerator=t4", "--why-not",
                   "devices=2", "--why-not", "tensor=4", "--why-not", "strategy.tensor=5",
                   "--why-not", "cluster.machine=a2-highgpu-2g"})
          .json();
  CHECK(rejection_of(advice, "accelerator=t4")["plan"]["accelerator"] == "t4");
  CHECK(rejection_of(advice, "devices=2")["plan"]["devices"] == 2);
  CHECK(rejection_of(advice, "tensor=4")["plan"]["scenario"]["strategy"]["tensor"] == 4);
  CHECK(rejection_of(advice, "strategy.tensor=5")["plan"].is_null());
  CHECK(rejection_of(advice,
                     "cluster.machine=a2-highgpu-2g")["plan"]["scenario"]["cluster"]["machine"] ==
        "a2-highgpu-2g");
  CHECK(advise_gpt2({"--why-not", "kind=gpuu"}).status == 2);
}

TEST_CASE("a time limit changes nothing where it suffices, and says so where it does not") {
  const Json whole = advise_gpt2({"--json", "--max-devices", "8"}).json();
  CHECK(whole["search"]["complete"] == true);
  CHECK(whole["search"]["gap"] == 0);
  Json timed = advise_gpt2({"--json", "--max-devices", "8", "--time-limit", "1 h"}).json();
  // It tries the plans in another order.
  for (const char* count : {"candidates", "simulated"})
    timed["search"][count] = whole["search"][count];
  CHECK(Json::diff(whole, timed) == Json::array());
  CHECK(advise_gpt2({"--json", "--time-limit", "1 us"}).json()["search"]["complete"] == false);
  const Scratch scratch;
  const std::string text =
      advise_gpt2({"--time-limit", "1 us", "--html", scratch.path("page.html")}).out;
  CHECK(contains(text, "time limit"));
  CHECK_FALSE(contains(text, "clearly faster"));
  for (const char* limit : {"0", "5", "soon"})
    CHECK(advise_gpt2({"--time-limit", limit}).status == 2);
}

TEST_CASE("a model that is too deep to search is refused, and can still be simulated") {
  const Scratch scratch;
  const std::string path =
      scratch.write("deep.yaml",
                    "workload: {model: {base: gpt-2, layers: 100000}, global_batch: 64}\ncluster: "
                    "{machine: dgx-h100, nodes: 2}");
  const Outcome outcome = run({"advise", path});
  CHECK(outcome.status == 2);
  CHECK(contains(outcome.err, "deep.yaml:1:"));
  CHECK(contains(outcome.err, "up to 4,096 layers"));
  CHECK(run({"simulate", path, "--json"}).json()["fits"] == false);
}

TEST_CASE("every change that is offered gives a plan when it is made") {
  const std::vector<std::vector<std::string>> hopeless{
      {"--max-devices", "1", "--deadline", "4h"},
      {"--max-devices", "2", "--budget", "5"},
      {"--max-devices", "1", "--set", "workload.model=llama-2-13b", "--set",
       "strategy={offload: none, recompute: none}"}};
  for (std::vector<std::string> words : hopeless) {
    words.emplace_back("--json");
    const Outcome outcome = advise_gpt2(words);
    CHECK(outcome.status == 1);
    const Json remedies = outcome.json()["remedies"];
    CHECK_FALSE(remedies.empty());
    for (const Json& remedy : remedies) {
      std::vector<std::string> changed = words;
      changed.insert(changed.end(), {"--set", remedy["change"].get<std::string>()});
      CHECK_MESSAGE(advise_gpt2(changed).json()["recommended"].is_object(), remedy["change"]);
    }
  }
}

TEST_CASE("a deadline inside the range of a plan is at risk, and one beyond it is not") {
  const Json plan = advise_gpt2({"--json", "--max-devices", "1"}).json()["plans"][0];
  const auto with_deadline = [&](double factor, const std::string& flag) {
    return advise_gpt2({flag, "--max-devices", "1", "--deadline",
                        std::to_string(plan["total_time"].get<double>() * factor) + " s"});
  };
  CHECK(with_deadline(1.02, "--json").json()["plans"][0]["deadline_at_risk"] == true);
  CHECK(contains(with_deadline(1.1, "--top=1").out, "at risk"));
  CHECK(with_deadline(3, "--json").json()["plans"][0]["deadline_at_risk"] == false);
}

TEST_CASE("--why-not tells a price from a plan, and resizes a given cluster") {
  const Json advice = advise_gpt2({"--json", "--set", "cluster.machine=a2-highgpu-8g", "--why-not",
                                   "pricing=spot", "--why-not", "devices=16"})
                          .json();
  CHECK(contains(rejection_of(advice, "pricing=spot")["reason"].get<std::string>(), "cheaper"));
  CHECK(rejection_of(advice, "devices=16")["plan"]["scenario"]["cluster"]["nodes"] == 2);
}

TEST_CASE("more devices stop paying on a slow network, and go on paying on a fast one") {
  const auto pays_up_to = [](const std::string& machine) {
    return run({"advise", "--json", "--model", "bert-large", "--max-devices", "32", "--set",
                "workload.global_batch=1024", "--set", "workload.seq_len=128", "--set",
                "limits.machines=" + machine})
        .json()["scaling"]["pays_up_to"]
        .get<int>();
  };
  CHECK(pays_up_to("a2-highgpu-8g") < 32);
  CHECK(pays_up_to("dgx-a100") == 32);
}

TEST_CASE("QLoRA is offered on GPUs alone") {
  const Json advice =
      advise_gpt2({"--json", "--max-devices", "4", "--set", "workload.finetune=qlora"}).json();
  REQUIRE_FALSE(advice["plans"].empty());
  for (const Json& plan : advice["plans"]) CHECK(plan["kind"] == "gpu");
  CHECK(contains(rejection_of(advice, "tpu-v6e")["reason"].get<std::string>(), "GPU kernels"));
}

TEST_CASE("oversubscription that no traffic meets is a warning") {
  const std::string job =
      "{workload: {model: gpt-2}, cluster: {machine: dgx-h100, nodes: 4, fabric: "
      "{oversubscription: 2}}}";
  CHECK(contains(simulate(job).notes.warnings().at(0), "one leaf switch holds all 4 nodes"));
  CHECK(simulate(job, {"cluster.fabric.nodes_per_leaf=2"}).notes.warnings().empty());
}

TEST_CASE("a key without effect is a warning that names it") {
  const std::string job =
      "{workload: {model: gpt-2}, cluster: {machine: dgx-h100}, strategy: {micro_batch: 1}}";
  CHECK(simulate(job).notes.warnings().empty());
  for (const std::string setting :
       {"strategy.shard_group=4", "strategy.schedule=gpipe", "strategy.virtual_stages=2",
        "strategy.sequence_parallel=true", "strategy.overlap_tensor=true",
        "strategy.expert_dispatch=deepep", "cluster.fabric={kind: rail}",
        "workload.dataset_samples=10"}) {
    const Result result = simulate(job, {setting});
    const std::size_t start = setting.find('.') + 1;
    REQUIRE_MESSAGE(result.notes.warnings().size() == 1, setting);
    CHECK(contains(result.notes.warnings().front(),
                   setting.substr(start, setting.find('=') - start)));
    CHECK(result.step_time == simulate(job).step_time);
  }
}

TEST_CASE("small models get plain data parallelism, and a recommender sharded tables") {
  for (const char* model : {"resnet-50", "bert-large"}) {
    const Advice advice =
        advise(fmt::format("{{workload: {{model: {}}}, cluster: {{machine: dgx-h100}}}}", model));
    CHECK(complexity_of(advice.recommended()->job.strategy) == 0);
    CHECK(takes_torchrun(advice.recommended()->job));
  }
  const Result tables = *advise(example("recommender"), {"strategy=null"}).recommended();
  CHECK(tables.job.strategy.embeddings == Embeddings::sharded);
  CHECK(tables.job.strategy.data == 16);
  CHECK(tables.runs_with.front() == "torchrec");
}

TEST_CASE("a job of seconds gets few devices, and the cheapest bill counts start-up") {
  const std::string job = "{workload: {model: gpt-2, tokens: 5M, global_batch: 256}}";
  CHECK(device_count(*advise(job).recommended()->job.cluster) == 1);
  const Advice advice =
      advise(job, {"workload.tokens=1B", "limits.max_devices=16", "limits.kinds=gpu"},
             {Objective::cost, 30});
  for (const Result& plan : advice.plans)
    CHECK(*advice.recommended()->whole_cost() <= 1.25 * *plan.whole_cost());
}

TEST_CASE("the whole run is held to the deadline") {
  const Json advice = advise_gpt2({"--json", "--max-devices", "8", "--objective", "cost",
                                   "--deadline", "30h", "--set", "workload.overheads.startup=20h"})
                          .json();
  CHECK(advice["recommended"]["whole_run"]["time"].get<double>() <= 30 * 3600);
  CHECK(advise_gpt2({"--json", "--max-devices", "8", "--deadline", "20h", "--set",
                     "workload.overheads.startup=20h"})
            .json()["recommended"]
            .is_null());
}

TEST_CASE("a named framework keeps to its hardware, with the best port beside it") {
  const Json advice =
      advise_gpt2({"--json", "--max-devices", "8", "--set", "workload.model=qwen3-0.6b", "--set",
                   "workload.software.framework=pytorch"})
          .json();
  CHECK(advice["recommended"]["kind"] == "gpu");
  CHECK(advice["alternatives"].back()["merit"] == "ported");
  CHECK(advice["alternatives"].back()["plan"]["runs_with"][0] == "maxtext");
  const Json open =
      advise_gpt2({"--json", "--max-devices", "8", "--set", "workload.software.framework=other"})
          .json();
  CHECK(open["recommended"]["runs_with"].empty());
}

TEST_CASE("a tight plan leads only where none is safe, and headroom moves the line") {
  const std::string job =
      "{workload: {model: llama-3-8b, seq_len: 8192, global_batch: 32}, cluster: {machine: "
      "a2-highgpu-8g}}";
  for (const double headroom : {0.0, 0.25, 0.5}) {
    const MemoryReport memory =
        advise(job, {fmt::format("limits.memory_headroom={}", headroom)}).recommended()->memory;
    CHECK(memory.fit() == Fit::safe);
    CHECK(memory.held() <= (1 - headroom) * *memory.device.capacity);
  }
  CHECK(advise(job, {"limits.memory_headroom=99%"}).recommended()->memory.fit() == Fit::tight);
}

TEST_CASE("a machine without a price does not lead over its priced twin") {
  const Advice advice = advise(
      "{workload: {model: llama-3-8b, tokens: 100B}, limits: {max_devices: 16, accelerators: "
      "[b200]}}");
  CHECK(advice.recommended()->price.has_value());
}

TEST_CASE("reducers are advised and exported, and check names them and 16-bit gradients") {
  const Scratch scratch;
  const std::string job = scratch.write(
      "job.yaml",
      "{workload: {model: bert-large, seq_len: 128, global_batch: 2048, steps: 100000, software: "
      "{framework: tensorflow}}, cluster: {machine: a2-highgpu-8g, nodes: 8, platform: vertex}}");
  const Json advice = run({"advise", job, "--json"}).json();
  // 8 nodes of 100 Gbit/s need 25 reducers of 32.
  CHECK(advice["recommended"]["scenario"]["cluster"]["servers"]["nodes"] == 25);
  CHECK(advice["also_try"][0]["change"] == "strategy.gradient_precision=bf16");
  CHECK(contains(run({"export", job, "--to", "vertex"}).out, "replicaCount: 25"));
  const std::string plain =
      scratch.write("plain.yaml", run({"export", job, "--to", "vertex", "--as-given"}).out);
  const std::string notes =
      run({"check", plain, "--workload", job, "--json"}).json()["notes"].dump();
  CHECK(contains(notes, "25 reducers"));
  CHECK(contains(notes, "bf16 gradients"));
}

TEST_CASE("the launch line exports the recommended plan, whatever is in the arguments") {
  const Scratch scratch;
  const std::string question =
      "--model gpt-2 --tokens 1B --max-devices 4 --objective cost --set 'workload.model={base: "
      "gpt-2, name: \"a b; $(touch trap)\"}'";
  const std::string text = run_in_shell("rehearse advise " + question, scratch.path()).out;
  const std::size_t start = text.find("rehearse export");
  const std::size_t end = text.find('\n', text.find("--to ", start));
  const Outcome exported =
      run_in_shell(text.substr(start, end - start) + " --json", scratch.path());
  CHECK(exported.json()["result"]["scenario"] ==
        run_in_shell("rehearse advise --json " + question, scratch.path())
            .json()["recommended"]["scenario"]);
  CHECK_FALSE(std::filesystem::exists(scratch.path("trap")));
}

TEST_CASE("with a pinned key, --search gives the other commands the recommended plan") {
  const Scratch scratch;
  const std::string job =
      scratch.write("job.yaml",
                    "{workload: {model: llama-3-8b, seq_len: 2048, global_batch: 64, steps: 1000}, "
                    "cluster: {machine: p5.48xlarge}, strategy: {tensor: 2}}");
  const Json plan = run({"advise", job, "--json"}).json()["recommended"];
  CHECK(contains(run({"advise", job}).out, "--search"));
  CHECK(run({"simulate", job, "--search", "--json"}).json()["scenario"] == plan["scenario"]);
  CHECK(run({"export", job, "--search", "--to", plan["runs_with"][0], "--json"})
            .json()["result"]["scenario"] == plan["scenario"]);
  CHECK(run({"simulate", job, "--json"}).json()["scenario"]["strategy"]["sharding"] == "none");
  CHECK(contains(run({"export", job, "--search", "--to", "megatron", "--budget", "1"}).err,
                 "meets the limits"));
}

TEST_CASE("no choice of offload beats the search where recomputation alone is not enough") {
  const std::string job =
      "{workload: {model: llama-3-8b, seq_len: 8192, global_batch: 16}, cluster: {machine: "
      "g2-standard-48}}";
  const Host host = local_host(2);
  const auto fastest = [&](const Settings& pins) {
    return chosen_plan(scenario(job, pins), {.eligible = kAnyStrategy},
                       {catalog(), shipped(), host})
        .value()
        .step_time;
  };
  const Seconds free = fastest({});
  for (const char* offload : {"optimizer", "[optimizer, activations]", "[optimizer, parameters]"})
    CHECK(free <= fastest({fmt::format("strategy.offload={}", offload)}));
}

TEST_CASE("a batch that forces a split is named, and a tight plan gets a way out") {
  CHECK(contains(
      advise("{workload: {model: resnet-50, global_batch: 100}, cluster: {machine: a2-highgpu-8g}}")
          .recommended()
          ->notes.warnings()
          .at(0),
      "96 or 104"));
  const Advice tight = advise(
      "{workload: {model: llama-3-70b, seq_len: 900, finetune: qlora, software: {framework: "
      "pytorch}}, cluster: {machine: "
      "{accelerator: rtx-4090, devices: 2}}, limits: {memory_headroom: 30%}}");
  REQUIRE(tight.recommended()->memory.fit() == Fit::tight);
  CHECK(tight.safe_if.at(0).result.memory.fit() == Fit::safe);
}

}  // namespace rehearse::testing

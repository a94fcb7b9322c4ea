#include <fstream>
#include <sstream>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "tests/support/checks.hpp"
#include "tests/support/readers.hpp"

namespace rehearse::testing {

namespace {

/// The same content as editors, Windows and web pages leave it.
std::vector<std::string> as_people_save(const std::string& text, const std::string& comment) {
  const std::string crlf = boost::replace_all_copy(text, "\n", "\r\n");
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char letter : crlf) {
    little += std::string{letter, '\0'};
    big += std::string{'\0', letter};
  }
  return {crlf,
          "\xEF\xBB\xBF" + text,
          little,
          big,
          little.substr(2),
          big.substr(2),
          comment + " caf\xE9\n" + text,
          boost::replace_all_copy(text, " ", "\u00A0"),
          "\n\n" + text + "\n\n",
          comment + " mine\n" + text,
          "```text\n" + text + "```\n"};
}

}  // namespace

TEST_CASE("every kind of file gives the same result however it was saved") {
  const Scratch scratch;
  struct Kind {
    std::string sample;
    std::string name;
    std::string comment;
    Settings words;
    std::string key;
  };
  for (const Kind& kind : std::vector<Kind>{
           {"tests/frozen/transformer.yaml", "job.yaml", "#", {"simulate"}, "step_time"},
           {"tests/frozen/other/catalog.yaml",
            "mine.yaml",
            "#",
            {"catalog", "machines", "--catalog"},
            "machines"},
           {"tests/fuzz/config/valid-experts", "config.json", "//", {"model"}, "parameters"},
           {"tests/fuzz/spec/valid-tpu", "spec.json", "//", {"check"}, "training_devices"},
           {"tests/fuzz/import/valid-deepspeed", "ds.json", "//", {"import"}, "scenario"},
           {"tests/fuzz/import/valid-script", "run.sh", "#", {"import"}, "scenario"},
           {"tests/fuzz/runs/valid-lines", "runs.jsonl", "#", {"validate"}, "overall"},
           {"tests/fuzz/runs/valid-nccl", "nccl.txt", "#", {"validate"}, "overall"},
           {"tests/frozen/other/runs.csv", "runs.csv", "#", {"validate"}, "overall"}}) {
    const auto answer = [&](const std::string& text) {
      Settings words = kind.words;
      words.insert(words.end(), {scratch.write(kind.name, text), "--json"});
      const Outcome outcome = run(words);
      return outcome.status == 0 ? outcome.json()[kind.key] : Json(outcome.err);
    };
    const Json clean = answer(file(kind.sample));
    INFO(kind.name);
    REQUIRE_FALSE((clean.is_string() || clean.is_null()));
    for (const std::string& text : as_people_save(file(kind.sample), kind.comment))
      CHECK(answer(text) == clean);
    CHECK(contains(answer("").dump(), "error: "));
    CHECK(contains(answer(std::string("\x89PNG\0\0\0\1", 8)).dump(), "binary"));
  }
}

TEST_CASE("input that arrives a byte at a time is read whole") {
  const std::string slowly =
      "(echo; sleep 0.2; echo '{workload: {model: gpt-2}, cluster: {machine: dgx-a100}}') | "
      "rehearse simulate ";
  CHECK(run_in_shell(slowly + "- --json").json()["devices"] == 8);
  CHECK(run_in_shell(slowly + "--batch -").json()["devices"] == 8);
}

TEST_CASE("a CSV cell may be quoted in part") {
  const Scratch scratch;
  const auto id_of = [&](const std::string& cell) {
    const Outcome outcome = run(
        {"validate", "--json",
         scratch.write("runs.csv", "id,model,machine,step_time\n" + cell + ",gpt-2,dgx-a100,1")});
    return outcome.status == 0 ? outcome.json()["runs"][0]["id"].get<std::string>() : outcome.err;
  };
  CHECK(id_of(R"("a, b" c)") == "a, b c");
  CHECK(id_of(R"(a "b, c")") == "a b, c");
  CHECK(id_of(R"("a ""b""")") == R"(a "b")");
  CHECK(id_of("a\rb") == "a\rb");
  CHECK(run({"simulate", "--batch", scratch.write("empty.jsonl", "\xFF\xFE")}).status == 0);
  CHECK(contains(id_of(R"("a)"), "never closed"));
}

TEST_CASE("names are taken in their usual spellings, and a choice among sizes is stated") {
  const auto named = [](const std::string& name) {
    return accelerator_of(*scenario("workload: {model: ResNet50, optimizer: AdamW}",
                                    {"cluster.machine.accelerator=" + name})
                               .cluster)
        .name;
  };
  CHECK(named("NVIDIA_TESLA_A100") == "a100-40gb");
  CHECK(named("NVIDIA A100-SXM4-80GB") == "a100-80gb");
  CHECK(named("NVIDIA GeForce RTX 4090") == "rtx-4090");
  CHECK(scenario("workload: {model: meta-llama/Llama-2-7b-chat-hf}").workload->model.name ==
        "llama-2-7b");
  for (const char* setting : {"limits.accelerators=A100", "cluster.machine.accelerator=A100"})
    CHECK(contains(
        run({"advise", "--model", "gpt-2", "--max-devices", "1", "--set", setting, "--json"}).out,
        "`A100` means a100-40gb"));
}

TEST_CASE("a model's folder is found from the file that names it") {
  const Scratch scratch;
  REQUIRE_FALSE(
      scratch.write("models/mine/config.json", file("tests/fuzz/config/valid-llama")).empty());
  // Two tables of 100 x 64, a final norm, and two layers of 12,288 + 18,432 + 128.
  CHECK(
      run({"model", scratch.write("jobs/job.yaml", "workload: {model: ../models/mine}"), "--json"})
          .json()["parameters"] == 12800 + 64 + 2 * 30848);
}

TEST_CASE("all the faults of a catalog, a config.json and repeated keys come at once") {
  const Scratch scratch;
  const auto errors_in = [](const Outcome& outcome) {
    std::size_t count = 0;
    for (std::size_t at = 0; (at = outcome.err.find(": error: ", at)) != std::string::npos; ++at)
      ++count;
    return count;
  };
  CHECK(errors_in(run({"catalog", "--catalog",
                       scratch.write("mine.yaml",
                                     "accelerators: [{name: a, base: l4, memory: 3}]\n"
                                     "machines: [{name: b, accelerator: a}, {name: c, accelerator: "
                                     "l4, devices: 0}]\nmodles: []")})) == 3);
  CHECK(
      errors_in(run(
          {"model",
           scratch.write(
               "config.json",
               R"({"model_type": "llama", "hidden_size": -1, "num_attention_heads": "x", "vocab_size": 9, "intermediate_size": 8})")})) ==
      3);
  CHECK(errors_in(run(
            {"simulate",
             scratch.write("job.yaml",
                           "workload: {model: a, model: b}\ncluster: {nodes: 1, nodes: 2}")})) ==
        2);
  CHECK(contains(
      run({"validate",
           scratch.write("runs.csv",
                         "model;global_batch;machine;step_time\ngpt-2;1.000;dgx-h100;1,5")})
          .err,
      "thousands or a decimal"));
}

TEST_CASE("separators in numbers and names are read rightly, or refused") {
  const Scratch scratch;
  const std::string job =
      "{workload: {model: gpt-2, tokens: 1,500,000}, limits: {budget: $20,000}, cluster: {machine: "
      "dgx-a100, fabric: {oversubscription: '2:1'}}}";
  CHECK(scenario(job).limits.budget->count() == 20000);
  CHECK(scenario(job).workload->length->amount == 1.5e6);
  CHECK(accelerator_of(*scenario(job, {"cluster.machine.accelerator.memory=40 GB"}).cluster)
            .memory.count() == 40e9);
  for (const auto& bad : std::vector<std::pair<std::string, std::string>>{
           {"workload.tokens=500.000", "thousands or a decimal"},
           {"limits.budget=$20.000", "thousands or a decimal"},
           {"workload.model=llama-27b", "unknown model"},
           {"limits.quota={h100: 2, h100-sxm: 16}", "given twice"},
           {"cluster.machine.nics.bandwidth=100gb/s", "bits or bytes"}})
    CHECK_THROWS_WITH(scenario(job, {bad.first}), doctest::Contains(bad.second.c_str()));
  const auto validated = [&](const std::string& heading, const std::string& cell) {
    return run({"validate", "--json",
                scratch.write("runs.csv", fmt::format("model,machine,TP,{}\ngpt-2,dgx-a100,1,{}",
                                                      heading, cell))});
  };
  CHECK(validated("Step Time [ms]", "9800").json()["runs"][0]["measured"] == 9.8);
  CHECK(contains(validated("step_time_ms", R"("9,800")").err, "thousands or a decimal"));
  CHECK(contains(validated("peak_memory", "20000").err, "MiB"));
}

TEST_CASE("a catalog changes an entry by its alias, and refuses a slip or a repeat") {
  const Scratch scratch;
  const auto with = [&](const std::string& entries) {
    return run({"simulate", "--json", "--set", "workload.model=gpt-2", "--set",
                "cluster.machine=dgx-a100-80gb", "--catalog",
                scratch.write("mine.yaml", "machines: " + entries)});
  };
  CHECK(with("[{name: dgx-a100, price_per_hour: 20}]").json()["price_per_hour"].get<double>() ==
        near(20));
  CHECK(contains(with("[{name: a3-highgpu8, price_per_hour: 20}]").err,
                 "did you mean `a3-highgpu-8g`"));
  CHECK(contains(
      with("[{name: dgx-a100, price_per_hour: 20}, {name: dgx-a100-80gb, price_per_hour: 30}]").err,
      "given twice"));
}

TEST_CASE("the fuzzer's seeds are read, and what it found is refused or read without harm") {
  for (const Reader reader : all_of<Reader>()) {
    for (const auto& entry :
         std::filesystem::directory_iterator(fmt::format("tests/fuzz/{}", name_of(reader)))) {
      INFO(entry.path().string());
      std::ostringstream bytes;
      bytes << std::ifstream(entry.path(), std::ios::binary).rdbuf();
      bool accepted = false;
      CHECK_NOTHROW(accepted = accepts(reader, bytes.str()));
      if (entry.path().filename().string().starts_with("valid-")) CHECK(accepted);
    }
  }
}

TEST_CASE("a sheet may have notes of several lines and columns of its own") {
  const Scratch scratch;
  const auto validated = [&](const std::string& text) {
    return run({"validate", "--json", scratch.write("runs.csv", text)});
  };
  const Outcome own = validated(
      "id,model,machine,note,Remarks,step_time\na,gpt-2,dgx-a100,\"one,\ntwo\",checked,1.5\nb,gpt-"
      "2,dgx-a100,,,2.5\n");
  CHECK(own.json()["runs"][0]["measured"] == 1.5);
  CHECK(own.json()["runs"][1]["measured"] == 2.5);
  CHECK(contains(own.err, "runs.csv:1:23: warning: the column `Remarks`"));
  CHECK(contains(validated("model,machine,micro_bacth,step_time\ngpt-2,dgx-a100,1,1").err,
                 "did you mean `micro_batch`"));
  CHECK(contains(
      validated("model,seq_len,machine,step_time\ngpt-2,64,dgx-a100,1\n,64,dgx-a100,1").err,
      "runs.csv:3:1: error: `workload` lacks `model`"));
}

}  // namespace rehearse::testing

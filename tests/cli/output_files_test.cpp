#include <map>

#include "tests/support/checks.hpp"

namespace rehearse::testing {
namespace {

/// A command for each kind of output, whose last word is the flag that names the file.
std::map<std::string, Settings> writing_commands(const Scratch& scratch) {
  const std::string job = scratch.write(
      "job.yaml",
      "{workload: {model: qwen3-0.6b, seq_len: 512, global_batch: 8, steps: 100}, cluster: "
      "{machine: dgx-h100}, strategy: {micro_batch: 1}}");
  const std::string runs =
      scratch.write("runs.csv",
                    "model,seq_len,global_batch,precision,machine,micro_batch,step_time\n"
                    "gpt-2,1024,8,bf16,dgx-h100,1,0.04\n");
  const std::string config = scratch.write("ds.json", R"({"train_batch_size": 8})");
  const std::string spec = scratch.write("spec.yaml", R"(workerPoolSpecs:
- machineSpec: {machineType: a3-highgpu-8g, acceleratorType: NVIDIA_H100_80GB, acceleratorCount: 8}
  replicaCount: 2
  containerSpec: {imageUri: mine}
)");
  return {{"page", {"simulate", job, "--html"}},
          {"trace", {"simulate", job, "--trace"}},
          {"plot", {"validate", runs, "--plot"}},
          {"profile", {"calibrate", runs, "-o"}},
          {"scenario", {"import", config, "--model", "gpt-2", "-o"}},
          {"export", {"export", job, "--to", "pytorch", "-o"}},
          {"spec", {"check", spec, "--set", "workload.model=gpt-2", "-o"}}};
}

Outcome write_to(Settings command, const std::string& path) {
  command.push_back(path);
  return run(command);
}

bool is_kept_from(const Settings& command, const std::string& path) {
  const std::string before = file(path);
  const Outcome outcome = write_to(command, path);
  return outcome.status == 2 && contains(outcome.err, "would be overwritten") &&
         file(path) == before;
}

}  // namespace

TEST_CASE("`compare --html a.yaml b.yaml c.yaml` leaves the first scenario as it is") {
  const Scratch scratch;
  const std::string job = "{workload: {model: gpt-2}, cluster: {machine: dgx-h100}}";
  const std::string first = scratch.write("a.yaml", job);
  const Outcome outcome = run({"compare", "--html", first, scratch.write("b.yaml", job),
                               scratch.write("c.yaml", job), "--as-given", "--no-flips"});
  CHECK(outcome.status == 2);
  CHECK(contains(outcome.err, "a.yaml` is not a page that rehearse wrote"));
  CHECK(file(first) == job);
}

TEST_CASE("an output replaces our own of its kind, and no other file") {
  const Scratch scratch;
  const std::map<std::string, Settings> commands = writing_commands(scratch);
  for (const auto& its : commands) {
    CAPTURE(its.first);
    // An empty file has nothing to lose.
    const std::string path = scratch.write(its.first, "");
    REQUIRE(write_to(its.second, path).status < 2);
    REQUIRE_FALSE(file(path).empty());
    CHECK(write_to(its.second, path).status < 2);
    for (const auto& other : commands) {
      CAPTURE(other.first);
      if (other.first != its.first) CHECK(is_kept_from(other.second, path));
    }
    for (const char* theirs :
         {"#!/bin/bash\npython train.py  # with the plan from rehearse\n",
          "workload: {model: gpt-2}\n", "<!doctype html>\n<p>Notes</p>\n", "<svg xmlns=\"\"/>\n",
          "{\n  \"train_batch_size\": 8,\n  \"gradient_clipping\": 1\n}\n",
          R"({"workerPoolSpecs": [{"machineSpec": {}, "replicaCount": 1}]})"}) {
      CAPTURE(theirs);
      CHECK(is_kept_from(its.second, scratch.write("theirs", theirs)));
    }
  }
}

TEST_CASE("an export can be written again, wherever its mark is") {
  const Scratch scratch;
  const std::string job = scratch.write(
      "job.yaml",
      "{workload: {model: qwen3-0.6b, seq_len: 512, global_batch: 8, steps: 100}, cluster: "
      "{machine: a3-highgpu-8g}, strategy: {micro_batch: 1}}");
  for (const char* target : {"deepspeed", "slurm", "skypilot", "megatron", "vertex"}) {
    CAPTURE(target);
    const std::string path = scratch.path(target);
    REQUIRE(run({"export", job, "--to", target, "-o", path}).status == 0);
    const std::string first = file(path);
    CHECK(run({"export", job, "--to", target, "--set", "workload.global_batch=16", "-o", path})
              .status == 0);
    CHECK(file(path) != first);
  }
  const std::string wrapped =
      scratch.write("wrapped", "# For something, from\n# rehearse. Predicted: 1 s.\n");
  CHECK(run({"export", job, "--to", "slurm", "-o", wrapped}).status == 0);
}

TEST_CASE("no output gets the name of a format that it is not in") {
  const Scratch scratch;
  auto commands = writing_commands(scratch);
  commands["drawing"] = {"draw", scratch.path("job.yaml"), "-o"};
  for (const auto& [kind, command] : commands) {
    for (const char* name : {"slide.png", "report.PDF"}) {
      const Outcome outcome = write_to(command, scratch.path(name));
      CHECK(outcome.status == 2);
      CHECK(contains(outcome.err, "pictures are SVG"));
      CHECK_FALSE(std::filesystem::exists(scratch.path(name)));
    }
  }
}

TEST_CASE("no file is written if another of the command is refused") {
  const Scratch scratch;
  Settings command = writing_commands(scratch).at("page");
  command.insert(command.end(), {scratch.path("new.html"), "--trace"});
  CHECK(is_kept_from(command, scratch.write("notes.txt", "mine")));
  CHECK_FALSE(std::filesystem::exists(scratch.path("new.html")));
}

}  // namespace rehearse::testing

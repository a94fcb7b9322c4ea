#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {

TEST_CASE("an output that cannot be written ends the command, and leaves what was there") {
  const Scratch scratch;
  const std::string simulate =
      "rehearse simulate --set workload.model=gpt-2 --set cluster.machine=dgx-h100 ";
  const std::string page = R"(<!doctype html><script type="application/json" id="report">)";
  const std::string old = scratch.write("page.html", page);
  for (const std::string& line :
       {simulate + "--html missing/page.html", simulate + "--html .", simulate + "> /dev/full",
        simulate + "--trace /dev/full", "ulimit -f 1; " + simulate + "--html page.html",
        std::string("rehearse init page.html"), simulate + "--html a --trace ./a"}) {
    const Outcome outcome = run_in_shell(line, scratch.path());
    INFO(line, outcome.err);
    CHECK(outcome.status == 2);
    CHECK(contains(outcome.err, "error: "));
  }
  CHECK(file(old) == page);
  CHECK(run_in_shell("ls", scratch.path()).out == "page.html\n");
}

TEST_CASE("an output never replaces an input, a link or the shell's own file") {
  const Scratch scratch;
  const std::string model = file("tests/fuzz/config/valid-llama");
  const std::string config = scratch.write("config.json", model);
  const std::string job =
      scratch.write("job.yaml", "{workload: {model: config.json}, cluster: {machine: dgx-h100}}");
  CHECK(contains(run({"export", job, "--to", "deepspeed", "-o", config}).err,
                 "would be overwritten"));
  CHECK(file(config) == model);
  CHECK(run_in_shell("echo old > log; rehearse export job.yaml --to slurm -o /dev/stdout >> log; "
                     "head -n 2 log",
                     scratch.path())
            .out == "old\n#!/usr/bin/env bash\n");
  CHECK(run_in_shell(
            "ln -s new link; rehearse export job.yaml --to slurm -o link; test -L link -a -s new",
            scratch.path())
            .status == 0);
}

TEST_CASE("a closed pipe ends an endless batch, and Ctrl-C a long search") {
  const Scratch scratch;
  const Outcome piped = run_in_shell(
      "yes '{workload: {model: gpt-2}, cluster: {machine: dgx-h100}}' | rehearse simulate --batch "
      "- | head -c 1");
  CHECK(piped.out == "{");
  CHECK(piped.err.empty());
  const Outcome stopped = run_in_shell(
      "timeout --preserve-status -s INT 1 rehearse advise --model llama-3-405b --max-devices 65536 "
      "--html page.html; echo $?; ls",
      scratch.path());
  CHECK(stopped.out == "130\n");
  CHECK(contains(stopped.err, "interrupted"));
}

TEST_CASE(
    "a million devices and ten trillion parameters are simulated, and past the limits it refuses") {
#ifdef __SANITIZE_ADDRESS__
  const std::string start = "rehearse ";
#else
  const std::string start = "ulimit -v 2097152; rehearse ";
#endif
  const std::string huge =
      "simulate --set 'workload={model: {kind: transformer, parameters: 10T}, global_batch: "
      "65536}' "
      "--set 'cluster={machine: dgx-h100, nodes: 131072}' --set 'strategy={tensor: 8, pipeline: "
      "32, micro_batch: 1}' ";
  CHECK(run_in_shell(start + huge + "--json").json()["devices"] == 1 << 20);
  const std::vector<std::pair<std::string, std::string>> cases{
      {huge + "--set cluster.nodes=300000", "the limit is 2,097,152"},
      {huge + "--set 'cluster.faults={node: 0, compute_factor: 0.5}'", "the limit is 262,144"},
      {huge + "--set workload.model.parameters=2000T", "at most"},
      {huge + "--no-fold", "at most 32,768"},
      {huge + "--no-fold --set cluster.nodes=512", "million tasks"},
      {huge + "--set workload.global_batch=536870912 --set strategy.schedule=gpipe",
       "million tasks"},
      {"advise --model llama-3-405b --max-devices 1M --exhaustive", "too many plans"},
      {"simulate /dev/zero", "binary"},
      {"simulate <(yes a long line of text)", "64 MiB"},
      {"simulate --batch /dev/zero", "binary"}};
  for (const auto& past : cases) {
    const Outcome outcome = run_in_shell(start + past.first);
    INFO(past.first, outcome.err);
    CHECK(outcome.status == 2);
    CHECK(contains(outcome.err, past.second));
  }
}

TEST_CASE("bash completes commands, flags and their values") {
  const auto completed = [](const std::string& words) {
    return run_in_shell(fmt::format("source <(rehearse completion bash); COMP_WORDS=(rehearse {}); "
                                    "COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); "
                                    "_rehearse; echo \"${{COMPREPLY[*]}}\"",
                                    words))
        .out;
  };
  CHECK(completed("ex") == "explain export\n");
  CHECK(completed("advise --why") == "--why-not\n");
  CHECK(completed("export job.yaml --to m") == "megatron maxtext\n");
  CHECK(completed("learn pipeline-b") == "pipeline-bubble\n");
  CHECK(run_in_shell("rehearse completion bash | shellcheck -").status == 0);
}

}  // namespace rehearse::testing

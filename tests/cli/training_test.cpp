#include <cstdlib>
#include <iostream>
#include <regex>

#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {

TEST_CASE("an exported job trains a tiny model, alike in one process and in two" *
          doctest::test_suite("pytorch")) {
  const char* python = std::getenv("REHEARSE_PYTORCH");  // NOLINT(concurrency-mt-unsafe)
  if (python == nullptr) {
    std::cout << "skipped: REHEARSE_PYTORCH names no environment with PyTorch and Transformers\n";
    return;
  }
  const Scratch folder;
  const std::string setup = fmt::format(
      "set -e; export PATH='{}/bin':$PATH HF_HUB_OFFLINE=1 HF_HOME=$PWD/cache MASTER_PORT=$((20000 "
      "+ $$ % 10000))\n",
      python);
  const Outcome made = run_in_shell(setup + fmt::format("python '{}/tests/support/tiny_model.py' .",
                                                        std::filesystem::current_path().string()),
                                    folder.path());
  REQUIRE_MESSAGE(made.status == 0, made.err);
  const std::string job = folder.write("job.yaml", R"(
workload: {model: model, seq_len: 32, global_batch: 8, steps: 12, precision: fp32, software: {library: transformers}}
cluster: {machine: {accelerator: xeon-icelake-32c, devices: 1, host_memory: 16 GiB}}
strategy: {micro_batch: 2})");
  const auto losses_of = [&](std::string_view settings) {
    const Outcome trained = run_in_shell(
        setup +
            fmt::format(
                "rm -rf output; rehearse export '{}' --to transformers {} > train.sh\n"
                "bash train.sh model data.jsonl --learning_rate 1e-2 --logging_steps 4; ls output",
                job, settings),
        folder.path());
    REQUIRE_MESSAGE(trained.status == 0, trained.err);
    CHECK(contains(trained.out, contains(settings, "lora") ? "adapter_model.safetensors"
                                                           : "\nmodel.safetensors"));
    const std::regex loss("'loss': '?([0-9.]+)");
    std::vector<double> losses;
    for (std::sregex_iterator match(trained.out.begin(), trained.out.end(), loss), end;
         match != end; ++match)
      losses.push_back(std::stod((*match)[1]));
    REQUIRE(losses.size() == 3);
    CHECK(losses.back() < 0.9 * losses.front());
    return losses;
  };
  // The global batch is the same, and so is what is learnt.
  CHECK(losses_of("").back() == near(losses_of("--set cluster.machine.devices=2").back(), 0.02));
  losses_of(
      "--set cluster.machine.devices=2 --set workload.finetune=lora --set strategy.recompute=full "
      "--set workload.mean_seq_len=16 --set workload.packing=true");
  losses_of("--set workload.model='{base: model, head: classification}'");

  const Outcome misnamed = run_in_shell(
      setup +
          R"(echo '{"text": "w1", "response": "w2"}' > other.jsonl; bash train.sh model other.jsonl)",
      folder.path());
  CHECK(misnamed.status != 0);
  CHECK(contains(misnamed.err, "has the columns text, response, and needs label and text"));
}

}  // namespace rehearse::testing

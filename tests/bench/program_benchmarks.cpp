// Whole processes, as a user starts them.
#include <chrono>
#include <fstream>

#include <fmt/format.h>

#include "tests/bench/process.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/traces.hpp"

namespace rehearse::testing {
namespace {

void run_program(benchmark::State& state, const std::string& command, const Words& settings,
                 const Words& flags = {"--threads", "2"}) {
  Words words{command};
  words.insert(words.end(), flags.begin(), flags.end());
  for (const std::string& setting : settings) words.insert(words.end(), {"--set", setting});
  Seconds time;
  for ([[maybe_unused]] auto iteration : state) {
    const Usage usage = run_process(words);
    if (usage.status < 0 || usage.status > (command == "advise" ? 0 : 1)) {
      state.SkipWithError("the program gave no answer");
      break;
    }
    time += usage.time;
    state.counters["MiB"] = usage.memory / kMiB;
  }
  count_units(state, "units", time / state.iterations());
}

void in_wall_time(benchmark::internal::Benchmark* each) {
  each->Unit(benchmark::kMillisecond)->UseRealTime();
}

/// The plan of the Llama 3 paper, with a batch that grows with the devices.
void simulate_405b(benchmark::State& state) {
  const std::int64_t nodes = state.range(0) / 8;
  run_program(
      state, "simulate",
      {fmt::format("workload={{model: llama-3-405b, seq_len: 8192, global_batch: {}}}", nodes),
       fmt::format("cluster={{machine: dgx-h100, nodes: {}}}", nodes),
       "strategy={tensor: 8, pipeline: 16, virtual_stages: 8, micro_batch: 1, "
       "sequence_parallel: true, sharding: optimizer}"});
}
BENCHMARK(simulate_405b)->Arg(16384)->Arg(163840)->Arg(1638400)->Apply(in_wall_time);

void simulate_micro_batches(benchmark::State& state) {
  run_program(state, "simulate",
              {fmt::format("workload={{model: llama-3-8b, seq_len: 4096, global_batch: {}}}",
                           8 * state.range(0)),
               "cluster={machine: a3-highgpu-8g, nodes: 4}",
               "strategy={pipeline: 4, micro_batch: 1, sharding: optimizer}"});
}
BENCHMARK(simulate_micro_batches)->Arg(128)->Arg(131072)->Arg(1310720)->Apply(in_wall_time);

void simulate_layers(benchmark::State& state) {
  run_program(state, "simulate",
              {fmt::format("workload.model={{base: llama-3-8b, layers: {}}}", state.range(0)),
               "cluster={machine: a3-highgpu-8g, nodes: 64}",
               "strategy={micro_batch: 1, sharding: full, recompute: full}"});
}
BENCHMARK(simulate_layers)->Arg(32)->Arg(320)->Arg(3200)->Apply(in_wall_time);

void simulate_parameters(benchmark::State& state) {
  run_program(
      state, "simulate",
      {fmt::format(
           "workload={{model: {{kind: transformer, parameters: {}T}}, global_batch: 65536}}",
           state.range(0)),
       "cluster={machine: dgx-h100, nodes: 131072}",
       "strategy={tensor: 8, pipeline: 32, micro_batch: 1, sharding: optimizer}"});
}
BENCHMARK(simulate_parameters)->Arg(1)->Arg(10)->Apply(in_wall_time);

/// A fault breaks the symmetry, so that every device is listed.
void simulate_straggler(benchmark::State& state) {
  run_program(
      state, "simulate",
      {fmt::format("workload={{model: llama-3-405b, global_batch: {}}}", state.range(0) / 8),
       fmt::format(
           "cluster={{machine: dgx-h100, nodes: {}, faults: {{node: 5, compute_factor: 0.5}}}}",
           state.range(0) / 8),
       "strategy={tensor: 8, pipeline: 16, micro_batch: 1, sharding: optimizer}"});
}
BENCHMARK(simulate_straggler)
    ->Arg(1024)
    ->Arg(10240)
    ->Arg(102400)
    ->Iterations(1)
    ->Apply(in_wall_time);

void advise_gpt3_on_a_cluster(benchmark::State& state) {
  run_program(state, "advise",
              {"workload={model: gpt-3-175b, seq_len: 2048, global_batch: 1536}",
               "cluster={machine: dgx-a100, nodes: 512}"},
              {"--threads", "1"});
}
BENCHMARK(advise_gpt3_on_a_cluster)->Iterations(3)->Apply(in_wall_time);

void advise_catalog(benchmark::State& state, const std::string& model) {
  run_program(state, "advise",
              {"workload.model=" + model, "workload.tokens=200B",
               fmt::format("limits.max_devices={}", state.range(0))});
}
void a_few_times(benchmark::internal::Benchmark* each) { in_wall_time(each->Iterations(3)); }
BENCHMARK_CAPTURE(advise_catalog, 8b, "llama-3-8b")->Arg(256)->Arg(2560)->Apply(a_few_times);
BENCHMARK_CAPTURE(advise_catalog, 70b, "llama-3-70b")->Arg(4096)->Apply(a_few_times);
BENCHMARK_CAPTURE(advise_catalog, 405b, "llama-3-405b")->Arg(16384)->Apply(a_few_times);
BENCHMARK_CAPTURE(advise_catalog, qwen3, "qwen3-30b-a3b")->Arg(256)->Apply(a_few_times);
BENCHMARK_CAPTURE(advise_catalog, qwen3_235b, "qwen3-235b-a22b")->Arg(2048)->Apply(a_few_times);
BENCHMARK_CAPTURE(advise_catalog, deepseek, "deepseek-v3")->Arg(2048)->Apply(a_few_times);

void advise_lora(benchmark::State& state) {
  run_program(
      state, "advise",
      {"workload={model: llama-3-8b, tokens: 50M, finetune: lora}", "limits.max_devices=8"});
}
BENCHMARK(advise_lora)->Apply(in_wall_time);

void advise_grpo(benchmark::State& state) {
  run_program(
      state, "advise",
      {"workload={model: qwen3-8b, task: grpo, global_batch: 1024, steps: 300}",
       "workload.generation={prompt_len: 256, response_len: 2048, max_response_len: 8192}"});
}
BENCHMARK(advise_grpo)->Apply(a_few_times);

void advise_mixed_pools(benchmark::State& state) {
  run_program(
      state, "advise",
      {"workload={model: llama-3.2-3b, seq_len: 4096, global_batch: 336, tokens: 60B}",
       "cluster.pools=[{nodes: 2, machine: {accelerator: a100-40gb, devices: 8, host_memory: 512 "
       "GiB, cpu_cores: 64, nics: {count: 1, bandwidth: 100 Gbit/s, transport: infiniband}}}, "
       "{nodes: 3, machine: {accelerator: l40s, devices: 4, host_memory: 256 GiB, cpu_cores: 32, "
       "nics: {count: 1, bandwidth: 25 Gbit/s, transport: tcp}}}]"});
}
BENCHMARK(advise_mixed_pools)->Apply(a_few_times);

void advise_two_sites(benchmark::State& state) {
  run_program(state, "advise",
              {"workload={model: llama-3-70b, seq_len: 8192, global_batch: 2048, tokens: 2T}",
               "cluster={machine: dgx-b200, nodes: 128, sites: {count: 2, bandwidth: 100 Gbit/s, "
               "latency: 20 ms}}"});
}
BENCHMARK(advise_two_sites)->Apply(a_few_times);

void advise_experts_on_slow_links(benchmark::State& state) {
  run_program(state, "advise",
              {"workload={model: qwen3-30b-a3b, seq_len: 4096, global_batch: 512}",
               "cluster={machine: a3-highgpu-8g, nodes: 32}"});
}
BENCHMARK(advise_experts_on_slow_links)->Apply(a_few_times);

void advise_mixtral_on_slow_links(benchmark::State& state) {
  run_program(state, "advise",
              {"workload={model: mixtral-8x7b, seq_len: 4096, global_batch: 1024, tokens: 200B}",
               "cluster={machine: a2-ultragpu-8g, nodes: 16}"});
}
BENCHMARK(advise_mixtral_on_slow_links)->Apply(a_few_times);

void advise_layers(benchmark::State& state) {
  run_program(state, "advise",
              {fmt::format("workload={{model: {{base: llama-3-8b, layers: {}}}, tokens: 200B}}",
                           state.range(0))});
}
BENCHMARK(advise_layers)->Arg(320)->Apply(a_few_times);

void advise_experts(benchmark::State& state) {
  run_program(state, "advise",
              {"workload={model: {base: qwen3-30b-a3b}, tokens: 200B}",
               fmt::format("workload.model.experts={}", state.range(0))});
}
BENCHMARK(advise_experts)->Arg(1280)->Apply(a_few_times);

/// The 8B search, with each machine this many times.
void advise_machines(benchmark::State& state) {
  std::string copies = "machines:\n";
  for (const Machine& machine : catalog().machines.entries()) {
    for (int copy = 1; copy < state.range(0); ++copy)
      copies += fmt::format("  - {{name: {0}-copy{1}, base: {0}}}\n", machine.name, copy);
  }
  const Scratch scratch;
  run_program(state, "advise", {"workload={model: llama-3-8b, tokens: 200B}"},
              {"--threads", "2", "--catalog", scratch.write("copies.yaml", copies)});
}
BENCHMARK(advise_machines)->Arg(10)->Apply(a_few_times);

/// Each node has a link to each of 48 switches.
void simulate_links(benchmark::State& state) {
  constexpr int kSwitches = 48;
  const std::int64_t nodes = state.range(0) / kSwitches;
  std::string switches;
  std::string links;
  for (int each = 0; each < kSwitches; ++each) {
    switches += fmt::format("s{}, ", each);
    links +=
        fmt::format("{{from: 'node[0-{}]', to: s{}, bandwidth: 100 Gbit/s}}, ", nodes - 1, each);
  }
  run_program(
      state, "simulate",
      {fmt::format("workload={{model: gpt-2, global_batch: {}}}", 8 * nodes),
       fmt::format(
           "cluster={{machine: dgx-h100, nodes: {}, network: {{switches: [{}], links: [{}]}}}}",
           nodes, switches, links),
       "strategy={micro_batch: 1}"});
}
BENCHMARK(simulate_links)->Arg(19200)->Arg(192000)->Apply(a_few_times);

/// A gigabyte of trace, with as many kernels as can be. `times_gzip` is its time over that of `gzip
/// -t`.
void diagnose_trace(benchmark::State& state) {
  const Scratch scratch;
  std::ofstream out(scratch.path("trace.json"));
  TracedRank{.loader = 5, .steps = 440'000}.write(out);
  state.counters["GB"] = static_cast<double>(out.tellp()) / 1e9;
  out.close();
  run_in_shell("gzip -1 trace.json", scratch.path());
  const auto now = std::chrono::steady_clock::now;
  const auto start = now();
  run_in_shell("gzip -t trace.json.gz", scratch.path());
  const auto unpacked = now();
  run_program(state, "diagnose", {}, {scratch.path("trace.json.gz")});
  state.counters["times_gzip"] = 1.0 * (now() - unpacked) / (unpacked - start);
}
BENCHMARK(diagnose_trace)->Iterations(1)->Apply(in_wall_time);

}  // namespace
}  // namespace rehearse::testing

// The lines are those of torchtitan 0.1.0, 0.2.2 and main of 2026-08-21: `components/metrics.py`,
// `trainer.py` and `distributed/`.

#include <algorithm>
#include <regex>
#include <set>

#include <fmt/format.h>

#include "models/hardware/cluster.hpp"
#include "tools/interop/launch/unread_settings.hpp"
#include "tools/interop/logs/log_line.hpp"
#include "tools/interop/logs/training_log.hpp"
#include "tools/interop/torchtitan/flavors.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/text/colour_codes.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

class TorchtitanLog {
 public:
  TorchtitanLog() {
    log_.job.format = "a torchtitan log";
    log_.per_token = true;
    workload()["software"]["framework"] = "torchtitan";
  }

  void read(const LogLine& line) {
    if (line.has("validate step:")) return log_.steps.disturb_next(Disturbance::evaluation);
    if (line.has("step:") && line.has("tps:") && line.has("mfu:")) return read_step(line);
    if (line.has("Saving the checkpoint") || line.has("Staging the checkpoint"))
      return log_.steps.disturb_next(Disturbance::checkpoint);
    if (line.has("Dumping profiler") || line.has("Dumping memory snapshot"))
      return log_.steps.disturb_next(Disturbance::profiler);
    if (line.has("Training starts at step")) return log_.steps.restart();
    if (line.has("device mesh with")) return read_mesh(line);
    if (line.has("Trainer is initialized with")) return read_batch(line);
    if (line.has("Using pipeline schedule")) return read_schedule(line);
    if (line.has(" capacity: ") && line.has("GiB memory")) return read_device(line);
    if (line.has(" total parameters") && line.has("size:")) {
      log_.parameters = line.count_after("size:");
      return;
    }
    if (!read_model(line) && !read_feature(line) && log_.steps.spans().empty()) report(line);
  }

  TrainingLog finish() && {
    // Its batch for each rank is that of a whole pass through the pipeline.
    if (samples_per_rank_)
      strategy()["micro_batch"] = std::max<Count>(1, *samples_per_rank_ / micro_batches_);
    if (stages_ > 1 && accumulation_ > 1) strategy()["pipeline_flushes"] = accumulation_;
    // It says nothing of a feature that is off.
    if (log_.job.devices && !workload()["software"].contains("compiled"))
      workload()["software"]["compiled"] = false;
    if (peak_ > 0)
      log_.job.scenario["measured"] = {{"peak_memory", peak_}, {"memory_kind", "reserved"}};
    return std::move(log_);
  }

 private:
  Json& workload() { return log_.job.scenario["workload"]; }
  Json& strategy() { return log_.job.scenario["strategy"]; }

  void read_step(const LogLine& line) {
    const Count step = *line.count_after("step:");
    if (std::optional<Node> memory = line.word_after("memory:");
        memory && memory->text.ends_with("GiB")) {
      memory->text.resize(memory->text.size() - 3);
      peak_ = std::max(peak_, read_number(*memory, 0, 1e6));
    }
    // Every rank may print the same step.
    const std::vector<StepSpan>& spans = log_.steps.spans();
    if (!spans.empty() && spans.back().last == step) return;
    // It is rounded, so that 0 tells no time.
    if (const double rate = *line.number_after("tps:"); rate > 0)
      log_.steps.add(step, Seconds{1 / rate});
  }

  /// `pp=2, dp_shard=4`, or until 0.1, `['pp', 'dp_shard'], [2, 4]`.
  static Count degree_in(const LogLine& line, const std::string& axis) {
    if (line.has("parallelism:"))
      return std::max<Count>(1, line.count_after(" " + axis + "=").value_or(1));
    const std::size_t name = line.text.find("'" + axis + "'");
    const std::size_t sizes = line.text.rfind('[');
    if (name == std::string_view::npos || sizes < name) return 1;
    const std::size_t names = line.text.rfind('[', name);
    std::size_t at = sizes;
    for (auto before = std::ranges::count(line.text.substr(names, name - names), ',');
         before > 0 && at != std::string_view::npos; --before)
      at = line.text.find(',', at + 1);
    if (at == std::string_view::npos) return 1;
    LogLine rest = line;
    rest.at.offset += at;
    rest.text.remove_prefix(at);
    return std::max<Count>(1, *rest.count_after(rest.text.substr(0, 1)));
  }

  void read_mesh(const LogLine& line) {
    if (!line.has("parallelism:") && !line.has("device mesh with ["))
      fail(line.at, "the degrees of this mesh cannot be read",
           "remove the line, and give the degrees in a scenario beside the log");
    double devices = 1;
    const auto degree = [&](const std::string& axis) {
      const Count size = degree_in(line, axis);
      devices *= static_cast<double>(size);
      if (devices > kMaxDevices)
        fail(line.at, "this mesh has more devices than can be simulated", "check the line");
      return size;
    };
    const Count shards = degree("dp_shard");
    const Count context = degree("cp");
    const Count tensor = degree("tp");
    strategy().update({{"data", shards * degree("dp_replicate")},
                       {"tensor", tensor},
                       {"pipeline", stages_ = degree("pp")},
                       {"context", context},
                       {"sequence_parallel", tensor > 1},
                       {"sharding", shards * context > 1 ? "full" : "none"}});
    if (shards * context > 1) strategy()["shard_group"] = shards * context;
    if (const Count expert = degree_in(line, "ep"); expert > 1)
      strategy().update({{"expert", expert}, {"expert_tensor", degree_in(line, "etp")}});
    log_.job.devices = static_cast<Count>(devices);
  }

  void read_batch(const LogLine& line) {
    const std::optional<Count> length = line.has("context length")
                                            ? line.count_after("context length")
                                            : line.count_after("sequence length");
    if (!length || *length == 0) return;
    workload()["seq_len"] = *length;
    accumulation_ = line.count_after("gradient accumulation steps").value_or(1);
    if (const auto batch = line.count_after("global batch size")) {
      workload()["global_batch"] = *batch;
      samples_per_rank_ = line.count_after("local batch size");
    } else if (const auto tokens = line.count_after("tokens per DP rank,")) {
      workload()["global_batch"] = *tokens / *length;
      samples_per_rank_ = *line.count_after("initialized with") / *length;
    }
  }

  void read_schedule(const LogLine& line) {
    const Node name = *line.word_after("pipeline schedule");
    const auto known = std::ranges::find_if(
        kPyTorchSchedules, [&](const auto& its) { return its.second == name.text; });
    if (known == kPyTorchSchedules.end()) {
      log_.job.assumed.push_back(fmt::format(
          "1F1B for the schedule {}, which is not simulated; `--set strategy.schedule=…` picks "
          "another",
          name.text));
    } else {
      strategy()["schedule"] = known->first;
    }
    micro_batches_ = std::max<Count>(1, line.count_after(name.text + " with").value_or(1));
    if (const auto chunks = line.count_after("microbatches and"); chunks > stages_)
      strategy()["virtual_stages"] = *chunks / stages_;
  }

  /// `CUDA capacity: NVIDIA H200 with 139.81GiB memory`.
  void read_device(const LogLine& line) {
    constexpr std::string_view kLabel = " capacity: ";
    const std::size_t start = line.text.find(kLabel) + kLabel.size();
    const std::size_t end = std::min(line.text.find(" (", start), line.text.rfind(" with "));
    if (end == std::string_view::npos || end <= start) return;
    log_.accelerator = Node{Node::Kind::scalar,
                            std::string(line.text.substr(start, end - start)),
                            {line.at.source, line.at.offset + start, end - start}};
    if (const auto size = line.word_after(" with "))
      log_.accelerator_memory = kGiB * leading_number(size->text);
  }

  /// `Building llama3 8B`, which until 0.2.2 goes on with `with` and the model's arguments.
  bool read_model(const LogLine& line) {
    const std::optional<Node> family = line.word_after("Building ");
    const std::optional<Node> word =
        family ? line.word_after("Building " + family->text) : std::nullopt;
    if (!word) return false;
    std::string size = word->text;
    // Version 0.2.2 has no space before it.
    if (size.ends_with("with")) size.resize(size.size() - 4);
    const bool is_known = std::ranges::count(kFlavors, family->text, &Flavor::family) > 0;
    if (!is_known && !line.has(size + " with ") && !line.has(size + "with ") &&
        !line.text.ends_with(size))
      return false;
    log_.job.unknown_model = family->text + " " + size;
    if (const std::string_view name = model_of_flavor(family->text, size); !name.empty())
      workload()["model"] = name;
    return true;
  }

  bool read_feature(const LogLine& line) {
    if (line.has("Applied full activation") || line.has("Applied FullAC")) {
      strategy()["recompute"] = "full";
    } else if (line.has("Applied selective activation") || line.has("Applied SelectiveAC")) {
      strategy()["recompute"] = "selective";
    } else if (line.has("Compiling each TransformerBlock")) {
      workload()["software"]["compiled"] = true;
    } else if (line.has("Swapped to Float8Linear")) {
      workload()["precision"] = "fp8";
    } else if (line.has("Mixed precision training is disabled") ||
               line.has(R"("mixed_precision_param": "float32")") ||
               line.has("'mixed_precision_param': 'float32'")) {
      if (!workload().contains("precision")) workload()["precision"] = "fp32";
    } else if (line.has("Async TP is enabled") || line.has("Async Tensor Parallelism")) {
      strategy()["overlap_tensor"] = true;
    } else if (line.has("Applied CPU Offloading")) {
      strategy()["offload"] = {"optimizer", "parameters"};
    } else {
      return false;
    }
    return true;
  }

  /// A message that comes before the first step tells how the job is set up.
  void report(const LogLine& line) {
    static const std::regex kWord(R"([A-Za-z_]\w*)");
    constexpr std::string_view kLevel = " - INFO - ";
    constexpr std::size_t kLongest = 80;
    const std::size_t level = line.text.find(kLevel);
    if (level == std::string_view::npos || !line.has("[titan] ")) return;
    const std::string message =
        without_colour_codes(std::string(line.text.substr(level + kLevel.size(), kLongest)));
    std::string name;
    for (std::sregex_iterator word(message.begin(), message.end(), kWord), end; word != end; ++word)
      name += (name.empty() ? "" : ".") + word->str();
    // Every rank may print the same.
    if (!name.empty() && reported_.insert(name).second)
      report_unread(log_.job, "torchtitan-log", {name, "true", message, line.at});
  }

  TrainingLog log_;
  std::optional<Count> samples_per_rank_;
  Count stages_ = 1;
  Count micro_batches_ = 1;
  Count accumulation_ = 1;
  std::set<std::string> reported_;
  double peak_ = 0;
};

}  // namespace

bool is_torchtitan_log(const Source& source) {
  return source.text.find("[titan] ") != std::string::npos ||
         (source.text.find("tps: ") != std::string::npos &&
          source.text.find("mfu: ") != std::string::npos);
}

TrainingLog read_torchtitan_log(const std::shared_ptr<const Source>& source) {
  return read_last_start(source, "device mesh with", [](std::span<const LogLine> lines) {
    TorchtitanLog log;
    for (const LogLine& line : lines) log.read(line);
    return std::move(log).finish();
  });
}

}  // namespace rehearse

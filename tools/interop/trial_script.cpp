#include "tools/interop/trial_script.hpp"

#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/interop/launch/python_module.hpp"
#include "tools/interop/transformers/model_config.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/scenario/scenario.hpp"
#include "tools/io/text/checksum.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

constexpr Count kUsualTrialSteps = 10;

/// It is stopped long before it would save or end.
Result endless(Result plan) {
  constexpr Count kNeverReached = 1000;
  auto workload = std::make_shared<Workload>(*plan.job.workload);
  workload->length = RunLength{LengthUnit::steps, kNeverReached};
  workload->overheads = {};
  workload->overheads.steps_per_checkpoint = kNeverReached;
  plan.job.workload = workload;
  return plan;
}

std::string heredoc(std::string_view name, const std::string& text) {
  return fmt::format("cat >\"$work/{}\" <<'END_OF_FILE'\n{}END_OF_FILE\n\n", name, text);
}

class TrialWriter {
 public:
  TrialWriter(Target target, const std::vector<Result>& plans, const Catalog& catalog)
      : target_(target),
        plans_(plans),
        first_(plans.front()),
        workload_(*first_.job.workload),
        cluster_(*first_.job.cluster),
        catalog_(catalog),
        steps_(trial_steps(std::ranges::max_element(plans, {}, &Result::step_time)->step_time)) {
    choose_model();
  }

  TrialFiles write(Seconds time) && {
    std::string files = heredoc("runner.py", python_program("trial_runner", runner_constants())) +
                        heredoc("measure.py", python_program("trial_measure", measure_constants()));
    for (std::size_t place = 0; place < plans_.size(); ++place) {
      files += heredoc(fmt::format("plan-{}.sh", place + 1), plan_script(plans_[place]));
      done_.texts["plans.jsonl"] += json_text(write_scenario(plans_[place].job), false);
    }
    add_needs();
    const std::string script = "#!/usr/bin/env bash\n" +
                               slurm_directives("trial", cluster_, 3 * time + kHour / 2, false) +
                               heading(time) + usage() + prelude() + files +
                               "python3 \"$work/runner.py\" \"$@\" &\n"
                               "trap 'kill $! && wait $!; exit 1' INT TERM HUP\nwait $!\n";
    done_.texts["run.sh"] = with_checksum(script);
    ExportBuilder task(first_, catalog_, framework_of(first_.job), "SkyPilot");
    task.start.packages = packages_;
    task.start.image = image_;
    write_skypilot_trial(task, heading(time), script);
    if (task.errors.empty()) done_.texts["task.yaml"] = with_checksum(task.text);
    return std::move(done_);
  }

 private:
  [[nodiscard]] bool has_plain_decoder() const {
    const Transformer* sizes = workload_.model.transformer();
    return sizes != nullptr && sizes->experts == 0 && !sizes->mla && sizes->sliding_window == 0 &&
           workload_.finetune.method == FinetuneMethod::full;
  }

  void choose_model() {
    if (target_ == Target::megatron || target_ == Target::torchtitan) return;
    const Model& model = workload_.model;
    const SoftwareStack& stack = first_.job.stack;
    const bool is_plain_task = workload_.task == Task::language_modeling && workload_.images == 0;
    const bool is_own = target_ == Target::pytorch && stack.framework->library == Library::none;
    needs_processor_ = !is_plain_task || !has_tokens(model) || kind_of(model) == ModelKind::speech;
    if (!is_own && !needs_processor_) config_ = config_json_for(workload_, catalog_);
    takes_model_ = !is_own;
    // The module sets up no kernels of the model's.
    if (target_ == Target::pytorch &&
        (kind_of(model) != ModelKind::decoder || !predicts_tokens(model) || !is_plain_task ||
         stack.fused_kernels || stack.loss != Loss::plain || (is_own && !has_plain_decoder()))) {
      done_.argument = "train.py";
      needed_ =
          "your train.py as the first argument: a program that runs `plan.train`, as `rehearse "
          "export --to pytorch` shows.";
    } else if (is_own) {
      done_.stand_in =
          "A plain decoder of the same shape stands in for your model code. To time your own, give "
          "run.sh the train.py that runs `plan.train`.";
    } else if (config_.empty()) {
      done_.argument = "MODEL";
      needed_ =
          "MODEL as the first argument: its folder, or its name on the Hub. Its weights are not "
          "read.";
    } else if (!model.config_json || config_ != *model.config_json) {
      done_.stand_in =
          "The model is built from its sizes. To use its own config.json, give run.sh its folder "
          "or its name on the Hub.";
    }
  }

  /// AutoModel builds a model in shards, which a host may be too small to hold whole.
  [[nodiscard]] bool starts_from_scratch() const {
    return (target_ == Target::transformers && workload_.is_pretraining) ||
           (target_ == Target::automodel && workload_.finetune.method == FinetuneMethod::full);
  }

  [[nodiscard]] Json runner_constants() const {
    Json constants{{"NODES", node_count(cluster_)},
                   {"DEVICES_PER_NODE", cluster_.pools.front().machine.devices},
                   {"STEPS", steps_},
                   {"WARM_UP_STEPS", steps_ < kUsualTrialSteps ? 2 : 3},
                   {"ON_GPUS", kind_of(cluster_) == DeviceKind::gpu},
                   {"TAKES_MODEL", takes_model_},
                   {"NEEDS_WEIGHTS", takes_model_ && !starts_from_scratch()},
                   {"CONFIG", config_},
                   {"NEEDED_ARGUMENT", needed_}};
    for (const Result& plan : plans_) {
      constants["PLANS"].push_back(
          {{"name", strategy_phrase(plan.job)}, {"predicted", plan.step_time.count()}});
      constants["SCENARIOS"].push_back(write_scenario(plan.job));
    }
    return constants;
  }

  [[nodiscard]] Json measure_constants() const {
    Json constants{
        {"TARGET", name_of(target_)}, {"STEPS", steps_}, {"NEEDS_PROCESSOR", needs_processor_}};
    if (has_tokens(workload_.model)) constants["VOCABULARY"] = workload_.model.layer_stack->vocab;
    if (const Transformer* its = workload_.model.transformer()) {
      constants["SHAPE"] = {{"layers", its->layers},
                            {"hidden", its->hidden},
                            {"heads", its->heads},
                            {"kv_heads", its->kv_heads},
                            {"head_dim", its->head_dim},
                            {"ffn", its->ffn},
                            {"vocab", its->vocab},
                            {"gated", its->gated_ffn},
                            {"bias", its->ffn_bias},
                            {"tied", its->tied_embeddings},
                            {"norm", name_of(its->norm)},
                            {"unfused", first_.job.stack.attention == AttentionKernel::unfused},
                            {"rotary", its->positions == Positions::rotary}};
    }
    return constants;
  }

  /// The export itself, with its program started through measure.py.
  std::string plan_script(const Result& plan) {
    const Result long_run = endless(plan);
    ExportBuilder part = export_part(target_, long_run, catalog_);
    // Those that are easily overlooked, such as a kernel that the plan counts on.
    for (const std::string& need : part.needs) {
      const auto names_it = [&](const std::string& note) { return note.ends_with(need); };
      if (std::ranges::any_of(part.notes, names_it) && std::ranges::count(done_.needs, need) == 0)
        done_.needs.push_back(need);
    }
    StartCommand& start = part.start;
    start.program.insert(start.program.begin(), R"("$JOB_FOLDER/../measure.py")");
    if (starts_from_scratch()) start.last_arguments = "--from_scratch";
    if (target_ == Target::megatron)
      start.program.emplace_back("--mock-data --tokenizer-type NullTokenizer --lr 1e-5");
    for (const std::string& package : start.packages) {
      if (std::ranges::count(packages_, package) == 0) packages_.push_back(package);
    }
    image_ = start.image;
    return "set -euo pipefail\n" + start.setup(plan.job) + start.command(plan.job);
  }

  void add_needs() {
    std::vector<std::string>& needs = done_.needs;
    if (!needed_.empty()) needs.push_back(capitalised(needed_));
    if (target_ == Target::megatron || target_ == Target::torchtitan)
      needs.push_back(fmt::format("A checkout of {} as the working folder, with its requirements.",
                                  support_of(target_, *first_.job.stack.framework)->software));
    if (!packages_.empty())
      needs.push_back(fmt::format("The packages: pip install {}", fmt::join(packages_, " ")));
    if (!image_.empty()) needs.push_back("An environment such as the container " + image_ + ".");
    if (takes_model_ && !starts_from_scratch() && first_.facts.parameters > 1'000'000'000)
      needs.push_back(fmt::format(
          "{} of disk beside run.sh for each node, and as much host memory, for random weights.",
          size_text(Bytes{2} * first_.facts.parameters)));
  }

  [[nodiscard]] std::string heading(Seconds time) const {
    return comment_lines(fmt::format("A trial in {}, from rehearse. {}", title_of(target_),
                                     workload_sentence(workload_, first_.facts))) +
           comment_lines(fmt::format("It runs {} for {} steps each on {}. Predicted: {}.",
                                     plural(std::ssize(plans_), "plan"), steps_,
                                     hardware_phrase(cluster_), time_text(time, 2))) +
           "#\n# You supply:\n" + comment_list(done_.needs) + "#\n";
  }

  [[nodiscard]] std::string usage() const {
    return comment_lines(fmt::format(
        "Start it with `sbatch`, or with `bash`{}. It adds to results.jsonl beside it, and writes "
        "logs/. A plan is "
        "stopped when it hangs; REHEARSE_TIMEOUT sets after how many seconds without a step.",
        node_count(cluster_) > 1 ? " on every node, with NODE_RANK (from 0) and MASTER_ADDR set"
                                 : ""));
  }

  [[nodiscard]] std::string prelude() const {
    return std::string(R"sh(set -euo pipefail
script=$0
if [[ -n ${SLURM_JOB_ID:-} && -z ${SLURM_STEP_ID:-}${NODE_RANK:-} ]]; then
  # sbatch runs a copy, in a folder of its own.
  [[ $(basename "$0") == run.sh ]] ||
    script=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's/^ *Command=\(.*run\.sh\).*/\1/p')
  MASTER_ADDR=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | sed -n 1p)
  export MASTER_ADDR
  # shellcheck disable=SC2016
  exec srun --kill-on-bad-exit=1 bash -c 'NODE_RANK=$SLURM_NODEID exec bash "$@"' bash "$script" "$@"
fi
)sh") +
           (node_count(cluster_) > 1 ? ": \"${NODE_RANK:?set it to the number of this node, from "
                                       "0}\" \"${MASTER_ADDR:?set it to the first node}\"\n"
                                     : "export NODE_RANK=0\n") +
           R"sh(work=$(mktemp -d "$(cd "$(dirname "$script")" && pwd)/work.XXXXXX")
trap 'rm -rf "$work"' EXIT

)sh";
  }

  Target target_;
  const std::vector<Result>& plans_;
  const Result& first_;
  const Workload& workload_;
  const Cluster& cluster_;
  const Catalog& catalog_;
  Count steps_;
  bool takes_model_ = false;
  bool needs_processor_ = false;
  std::string config_;
  std::string needed_;
  std::vector<std::string> packages_;
  std::string image_;
  TrialFiles done_;
};

}  // namespace

std::optional<Target> trial_target(const Result& plan) {
  const Workload& workload = *plan.job.workload;
  // A model of random weights does not end its responses as a trained one does.
  if (generates(workload)) return std::nullopt;
  // Random weights cannot be quantized so.
  if (workload.finetune.method == FinetuneMethod::qlora &&
      workload.finetune.quantization == Quantization::gptq)
    return std::nullopt;
  if (plan.job.cluster->torus || plan.job.cluster->pools.size() > 1 || island_count(plan.job) > 1)
    return std::nullopt;
  for (const Target target : {Target::transformers, Target::torchtitan, Target::pytorch,
                              Target::megatron, Target::automodel}) {
    if (runs_with(plan, target)) return target;
  }
  return std::nullopt;
}

Count trial_steps(Seconds step_time) {
  return step_time > Seconds{15} ? kUsualTrialSteps / 2 : kUsualTrialSteps;
}

TrialFiles write_trial(Target target, const std::vector<Result>& plans, Seconds time,
                       const Catalog& catalog) {
  return TrialWriter(target, plans, catalog).write(time);
}

}  // namespace rehearse

#include "tools/interop/import.hpp"

#include <numeric>
#include <set>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "tools/interop/launch/unread_settings.hpp"
#include "tools/interop/logged_run.hpp"
#include "tools/io/document/csv.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/document/settings.hpp"
#include "tools/io/scenario/cluster_keys.hpp"
#include "tools/io/scenario/hardware_keys.hpp"
#include "tools/io/scenario/hub_names.hpp"
#include "tools/io/scenario/scenario.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

constexpr std::string_view kUsualMachine = "dgx-h100";

Imported from_hint(const Source& source, std::size_t at) {
  const std::string& text = source.text;
  const std::size_t start = at + kScenarioHint.size();
  const auto line = static_cast<std::size_t>(std::ranges::count(text.substr(0, at), '\n')) + 1;
  Imported job;
  job.format = "rehearse";
  const Node scenario = parse_document(std::make_shared<const Source>(
      Source{source.name, text.substr(start, text.find_first_of("\r\n", start) - start), line}));
  if (!scenario.is_map() || !std::ranges::all_of(scenario.children, [](const Node& its) {
        return its.is_map() || its.key == "version";
      }))
    fail(scenario.at, "this comment no longer holds the scenario that was exported",
         "export the file again, or remove the comment");
  job.scenario = json_of(scenario);
  job.assumed.push_back(
      fmt::format("the file is as it was exported: only its comment on line {} is read, so repeat "
                  "any change with `--set`",
                  line));
  return job;
}

/// The formats that are YAML or JSON. Each is told by one of its keys, and has another beside it
/// where that one is common.
struct ConfigFormat {
  std::vector<std::string_view> keys;
  std::vector<std::string_view> beside;
  Imported (*read)(const Node&, const Catalog&);
};

template <class HasKey>
const ConfigFormat* format_with(HasKey has_key) {
  static const std::vector<ConfigFormat> kFormats{
      {{"base_model"}, {}, from_axolotl},
      {{"model_name_or_path"},
       {"stage", "finetuning_type", "template", "cutoff_len", "lora_rank"},
       from_llama_factory},
      {{"model_name_or_path"},
       {"dataset_name", "dataset_mixture", "dataset_mixer", "datasets", "use_peft", "max_length",
        "max_seq_length", "num_generations"},
       from_trl},
      {{"model"},
       {"model_class", "dist_config", "cutoff_len", "peft_config"},
       from_llama_factory_v1},
      {{"distributed_type", "compute_environment"}, {}, from_accelerate},
      {{"train_batch_size", "train_micro_batch_size_per_gpu", "zero_optimization"},
       {},
       [](const Node& config, const Catalog&) { return from_deepspeed(config); }}};
  const auto found = std::ranges::find_if(kFormats, [&](const ConfigFormat& its) {
    return std::ranges::any_of(its.keys, has_key) &&
           (its.beside.empty() || std::ranges::any_of(its.beside, has_key));
  });
  return found != kFormats.end() ? &*found : nullptr;
}

bool is_yaml_config(const Source& source) {
  // A script may hold one in a here-document.
  if (source.text.starts_with("#!") || source.text.find("<<'") != std::string::npos ||
      source.text.find("<<E") != std::string::npos)
    return false;
  std::set<std::string, std::less<>> keys;
  for (const auto& line : lines_of(source))
    keys.insert(
        boost::trim_copy_if(line->text.substr(0, line->text.find(':')), boost::is_any_of(" \"'")));
  return format_with([&](std::string_view key) { return keys.contains(key); }) != nullptr;
}

std::optional<Imported> from_config(const Node& config, const Catalog& catalog) {
  if (const auto* format =
          format_with([&](std::string_view key) { return config.find(key) != nullptr; }))
    return format->read(config, catalog);
  // Other tools have these as flags.
  const auto is_section = [&](std::string_view key) {
    return config.find(key) != nullptr && config.find(key)->is_map();
  };
  if (is_section("bf16") || is_section("fp16")) return from_deepspeed(config);
  return std::nullopt;
}

bool is_torchtitan_config(const Source& source) {
  const Lines lines = lines_of(source);
  const auto has_section = [&](std::string_view name) {
    return std::ranges::any_of(lines, [&](const auto& line) {
      return boost::trim_left_copy(line->text).starts_with(name);
    });
  };
  return !source.text.starts_with("#!") && has_section("[model]") &&
         (has_section("[training]") || has_section("[parallelism]"));
}

std::optional<Imported> job_in(const std::shared_ptr<const Source>& source,
                               const Catalog& catalog) {
  const std::size_t first = source->text.find_first_not_of(" \t\r\n");
  const bool is_json = first != std::string::npos &&
                       (source->text[first] == '{' || source->text.compare(first, 2, "//") == 0 ||
                        source->text.compare(first, 2, "/*") == 0);
  if (is_json) return from_config(parse_document(source), catalog);
  if (const std::size_t hint = source->text.rfind("\n" + std::string(kScenarioHint));
      hint != std::string::npos)
    return from_hint(*source, hint + 1);
  if (is_torchtitan_config(*source)) return from_torchtitan(parse_toml(source), catalog);
  if (is_yaml_config(*source)) return from_config(parse_document(source), catalog);
  if (auto job = from_verl(source, catalog)) return job;
  auto job = from_trainer_command(source, catalog);
  return job ? job : from_megatron(source, catalog);
}

/// A near miss is offered, and never taken.
std::string unknown_model_note(const std::string& name, const Catalog& catalog) {
  const auto near = likely_meant(name_without_release(name, catalog), catalog.models.names());
  return fmt::format(
      "no model, since `{}` is not in the catalog; add `--model` with its config.json{}", name,
      near ? fmt::format(", or `--model {}` if it has that shape", *near) : "");
}

void settle_shard_group(Node& document, Imported& job, const Catalog& catalog) {
  const Node* cluster = document.find("cluster");
  if (!job.shards_within_node || document.find("strategy")->find("shard_group") != nullptr) return;
  if (cluster == nullptr) {
    job.assumed.emplace_back("sharding over all devices; for that within a node, give `--machine`");
    return;
  }
  apply_setting(document,
                fmt::format("strategy.shard_group={}",
                            read_cluster(*cluster, catalog).pools.front().machine.devices));
}

void settle_cluster(Node& document, Imported& job, const Catalog& catalog) {
  const auto given = [&](std::string_view key) {
    const Node* cluster = document.find("cluster");
    return cluster != nullptr ? cluster->find(key) : nullptr;
  };
  if (given("tpu") != nullptr || given("pools") != nullptr) return;
  if (given("machine") == nullptr) {
    if (job.machine.empty() && !job.devices && !job.nodes && given("nodes") == nullptr) {
      job.assumed.emplace_back(
          "no cluster, since the file names none; add `--machine` and `--set cluster.nodes=N`");
      return;
    }
    if (job.machine.empty()) job.machine = kUsualMachine;
    if (!job.machine_is_named)
      job.assumed.push_back(fmt::format(
          "the machines are {}, since the file does not name them; name yours with `--machine`",
          job.machine));
    apply_setting(document, "cluster.machine=" + job.machine, "the file's machine");
  }
  if (given("nodes") != nullptr) {
    // The user's count goes before the file's.
    const Count devices = read_count(*given("nodes"), 1, kMaxDevices) *
                          read_machine(*given("machine"), catalog).devices;
    if (job.devices.value_or(devices) == devices) return;
    job.assumed.push_back(
        fmt::format("the {} devices of the settings, though the file is written for {}", devices,
                    *job.devices));
    const auto strategy = std::ranges::find(document.children, "strategy", &Node::key);
    if (strategy == document.children.end()) return;
    std::erase_if(strategy->children, [](const Node& key) {
      return key.key == "data" && key.at.source->name != "--set";
    });
    return;
  }
  const Count has = read_machine(*given("machine"), catalog).devices;
  if (!job.devices) {
    const Count used = std::min(job.devices_per_node.value_or(has), has);
    const Count nodes = job.nodes.value_or(std::lcm(job.least_devices, used) / used);
    if (used != has) apply_setting(document, fmt::format("cluster.machine.devices={}", used));
    if (job.nodes || nodes > 1) apply_setting(document, fmt::format("cluster.nodes={}", nodes));
    if (job.nodes) return;
    job.assumed.push_back(fmt::format(
        "{}; change it with `--set cluster.nodes=N`",
        nodes > 1 ? fmt::format("{} nodes, the fewest that its parallel degrees allow", nodes)
                  : "one node, since the file does not say"));
    return;
  }
  const Count each = job.devices_per_node <= has
                         ? job.devices_per_node.value_or(std::gcd(*job.devices, has))
                         : std::gcd(*job.devices, has);
  if (each != has) apply_setting(document, fmt::format("cluster.machine.devices={}", each));
  if (each != job.devices_per_node && *job.devices > each)
    job.assumed.push_back(plural(each, "device") + " on each node");
  apply_setting(document, fmt::format("cluster.nodes={}", *job.devices / each));
}

void settle_batch(Node& document, Imported& job, const Catalog& catalog) {
  if (!job.samples_per_replica && !job.micro_batches) return;
  const Node* cluster = document.find("cluster");
  if (cluster == nullptr) {
    job.assumed.push_back(
        fmt::format("the {} is left open, since it follows from the number of devices",
                    job.micro_batches ? "micro-batch" : "global batch"));
    return;
  }
  const auto given = [&](const char* section, const char* key) -> std::optional<Count> {
    const Node* map = document.find(section);
    const Node* value = map != nullptr ? map->find(key) : nullptr;
    return value != nullptr ? std::optional(read_count(*value, 1, 1'000'000'000)) : std::nullopt;
  };
  Count replicas = device_count(read_cluster(*cluster, catalog));
  for (const char* axis : {"tensor", "pipeline", "context"})
    replicas = std::max<Count>(1, replicas / given("strategy", axis).value_or(1));
  const auto batch = given("workload", "global_batch");
  if (job.samples_per_replica && !batch)
    apply_setting(document,
                  fmt::format("workload.global_batch={:.0f}",
                              static_cast<double>(replicas) * *job.samples_per_replica),
                  "the file's batch");
  if (job.micro_batches && !batch && !job.samples_per_replica)
    job.assumed.push_back(
        fmt::format("the {} accumulation steps are left out; give `workload.global_batch`",
                    *job.micro_batches));
  if (job.micro_batches && batch && !given("strategy", "micro_batch"))
    apply_setting(document,
                  fmt::format("strategy.micro_batch={}",
                              std::max<Count>(1, *batch / replicas / *job.micro_batches)));
}

void lay_over(Node& document, const Node& map, const std::string& prefix) {
  for (const Node& value : map.children) {
    const std::string key = prefix + value.key;
    // The log gives the time.
    if (key == "measured.step_time") continue;
    if (value.is_map() && (prefix.empty() || key == "workload.software")) {
      lay_over(document, value, key + ".");
    } else {
      set_key(document, key, value.key_at, value);
    }
  }
}

/// The scenario may be saved in another folder.
void settle_model_path(const Node& document, Json& scenario, const Catalog& catalog) {
  const Node* workload = document.find("workload");
  const Node* model = workload != nullptr ? workload->find("model") : nullptr;
  if (model == nullptr || !model->is_scalar() || catalog.models.find(model->text) != nullptr)
    return;
  const std::filesystem::path path = std::filesystem::path(model->at.source->folder) / model->text;
  if (catalog.files->kind_of(path) != Files::Kind::missing)
    scenario["workload"]["model"] = std::filesystem::absolute(path).lexically_normal().string();
}

}  // namespace

Imported import_job(const std::shared_ptr<const Source>& source,
                    const std::vector<Setting>& settings, const Catalog& catalog) {
  if (is_megatron_log(*source) || is_torchtitan_log(*source) || is_step_log(*source)) {
    TrainingLog log = read_training_log(source, nullptr, catalog);
    return job_in_log(log, source, nullptr, settings, catalog);
  }
  std::optional<Imported> job = job_in(source, catalog);
  if (!job)
    fail({source}, "this file is of no tool that `import` reads",
         "it reads commands of Megatron, LLaMA-Factory, TRL and verl; configurations of DeepSpeed, "
         "Accelerate, Axolotl, LLaMA-Factory, TRL and torchtitan 0.2; rehearse's exports; and "
         "Slurm's topology.conf, `nvidia-smi topo -m` and `ibnetdiscover`. For "
         "`accelerate launch`, give the recipe that it runs. A "
         "model's config.json goes to `--model`, a Vertex AI spec to `check`, and a log to "
         "`validate`");
  return settle_import(std::move(*job), *source, nullptr, settings, catalog);
}

Imported settle_import(Imported job, const Source& source, const Node* beside,
                       const std::vector<Setting>& settings, const Catalog& catalog) {
  refuse_major_settings(job, beside, settings);
  Node document = parse_document(std::make_shared<const Source>(
      Source{"the scenario from " + source.name, yaml_text(job.scenario)}));
  if (beside != nullptr) lay_over(document, *beside, "");
  for (const Setting& setting : settings) apply_setting(document, setting.text, setting.origin);
  settle_cluster(document, job, catalog);
  settle_batch(document, job, catalog);
  settle_shard_group(document, job, catalog);
  Json whole = json_of(document);
  job.scenario = Json::object();
  for (const char* key : {"version", "workload", "cluster", "strategy"}) {
    if (whole.contains(key)) job.scenario[key] = whole[key];
  }
  job.scenario.update(whole);
  settle_model_path(document, job.scenario, catalog);

  const Node* workload = document.find("workload");
  if (workload != nullptr && workload->find("model") == nullptr) {
    job.assumed.push_back(
        job.unknown_model.empty()
            ? "no model, since the file names none; add `--model` and `--set workload.seq_len=N`"
            : unknown_model_note(job.unknown_model, catalog));
    // Any model will do to check the other keys.
    apply_setting(document, "workload.model=gpt-2");
  }
  const Scenario read = read_scenario(std::move(document), catalog);
  if (read.cluster && read.workload && job.scenario["workload"].contains("model")) {
    const SoftwareStack stack = stack_for(*read.workload, *read.cluster);
    const Job settled{read.workload, read.cluster, stack,
                      with_defaults(read.strategy, stack, *read.cluster)};
    if (const auto invalid = validate_strategy(settled))
      job.assumed.push_back("it cannot run as it is: " + invalid->message);
  }
  return job;
}

}  // namespace rehearse

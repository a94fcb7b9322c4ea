#include <cmath>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/interop/launch/export_builder.hpp"
#include "tools/io/hardware_phrases.hpp"
#include "tools/io/skypilot_names.hpp"

namespace rehearse {
namespace {

std::string literal_block(std::string_view key, const std::string& lines) {
  std::string text = fmt::format("{}: |\n  {}", key, boost::replace_all_copy(lines, "\n", "\n  "));
  boost::replace_all(text, "\n  \n", "\n\n");
  return boost::trim_right_copy(text) + "\n";
}

/// Room for the downloaded model and for two checkpoints, and at least SkyPilot's default.
Count disk_gigabytes(const ExportBuilder& builder) {
  const ModelFacts& facts = builder.plan.facts;
  const Bytes needed = Bytes{4} * facts.parameters + 2 * Bytes{12} * facts.trainable_parameters;
  return std::max<Count>(256, 100 + std::llround(needed / Bytes{1e9}));
}

Json skypilot_resources(ExportBuilder& builder) {
  const Cluster& cluster = builder.cluster;
  const Machine& machine = cluster.pools.front().machine;
  const std::optional<std::string> cloud = skypilot_cloud(cluster.torus ? "gcp" : machine.provider);
  Json resources = Json::object();
  if (cloud) resources["infra"] = *cloud;
  if (cluster.torus) {
    resources["accelerators"] =
        skypilot_accelerator(machine) + cluster.torus->name.substr(cluster.torus->name.rfind('-'));
  } else {
    const Machine* listed = builder.catalog.machines.find(machine.name);
    const bool is_listed =
        cloud && cloud != "k8s" && listed != nullptr && listed->devices == machine.devices;
    if (const std::string type = is_listed ? skypilot_instance_type(*listed) : ""; !type.empty()) {
      resources["instance_type"] = type;
    } else if (machine.host_memory && builder.plan.memory.host.needed > Bytes{}) {
      resources["memory"] =
          fmt::format("{:.0f}+", std::ceil(1.1 * builder.plan.memory.host.needed / kGiB));
    }
    if (kind_of(cluster) == DeviceKind::gpu)
      resources["accelerators"] =
          fmt::format("{}:{}", skypilot_accelerator(machine), machine.devices);
  }
  if (needs_rocm(accelerator_of(cluster))) resources["image_id"] = "docker:rocm/pytorch:latest";
  resources["use_spot"] = cluster.pricing == Pricing::spot;
  resources["disk_size"] = disk_gigabytes(builder);
  if (!cluster.torus && node_count(cluster) > 1 && machine.nics &&
      machine.nics->transport != Transport::tcp && cloud &&
      std::ranges::count(spelled("aws", "gcp", "nebius", "k8s"), *cloud) > 0)
    resources["network_tier"] = "best";
  if (!cloud)
    builder.notes.emplace_back(
        "The machine is of no cloud that SkyPilot knows, so it picks one with these devices. Its "
        "links and its price may differ.");
  if (cloud == "k8s")
    builder.notes.push_back(
        fmt::format("SkyPilot reaches {} through Kubernetes, so set up a cluster there first.",
                    provider_title(cluster)));
  if (cluster.pricing == Pricing::spot)
    builder.notes.emplace_back(
        "Spot machines can be taken away: start it with `sky jobs launch`, and keep checkpoints in "
        "a bucket.");
  return resources;
}

}  // namespace

void check_skypilot(ExportBuilder& builder) {
  const Cluster& cluster = builder.cluster;
  if (auto unlike = refuse_unlike_machines(builder.job, builder.software))
    builder.errors.push_back(std::move(*unlike));
  builder.require(builder.strategy.sync == Sync::all_reduce, "strategy.sync",
                  name_of(builder.strategy.sync), "use `sync: all_reduce`, or `--to vertex`");
  builder.require(!cluster.platform, "cluster.platform", "a job on Vertex AI",
                  "remove it, or use `--to vertex`");
  const Accelerator& device = accelerator_of(cluster);
  builder.require(
      device.kind == DeviceKind::cpu || builder.catalog.accelerators.find(device.name) != nullptr,
      "cluster.machine", "an accelerator that has no name in the catalog",
      "use one from `rehearse catalog`");
  if (!cluster.torus) {
    builder.require(node_count(cluster) == 1 ||
                        !skypilot_rents_one_node(cluster.pools.front().machine.provider),
                    "cluster.nodes", "several nodes on " + provider_title(cluster),
                    "use one node, or another provider");
    builder.require(
        node_count(cluster) == 1 || framework_of(builder.job).launcher == Launcher::torchrun ||
            framework_of(builder.job).launcher == Launcher::none,
        "cluster.nodes", "several GPU nodes for a framework that torchrun does not start",
        "use `--to slurm`");
    return;
  }
  builder.require(cluster.torus->slices == 1 &&
                      cluster.torus->name.find('-') != std::string::npos &&
                      device.devices_per_chip == 1,
                  "cluster.tpu", "TPU v7, several slices or a slice without a name",
                  "use one slice of another generation, or `--to vertex`");
}

void write_skypilot(ExportBuilder& builder, const ExportBuilder* inner, std::string_view target) {
  const bool is_trainer = target == "transformers";
  // The image's own Python has the ROCm build of PyTorch.
  const std::string python =
      needs_rocm(accelerator_of(builder.cluster)) ? "conda deactivate || true\n" : "";
  std::string run =
      python +
      "set -euo pipefail\nMASTER_ADDR=$(head -n 1 <<<\"$SKYPILOT_NODE_IPS\")\nexport MASTER_ADDR "
      "NODE_RANK=$SKYPILOT_NODE_RANK\n";
  std::vector<std::string> packages = skypilot_packages(target);
  if (inner != nullptr) {
    builder.software += " and " + inner->software;
    std::ranges::copy(inner->notes, std::back_inserter(builder.notes));
    std::ranges::copy(inner->start.packages, std::back_inserter(packages));
    run += inner->saving_command() + inner->start.command;
  } else {
    builder.notes.emplace_back("No export sets this strategy up, so your train.py has to.");
    run += framework_of(builder.job).launcher == Launcher::torchrun
               ? builder.torchrun() + " train.py"
               : "python3 train.py";
  }
  const Json task{{"name", boost::to_lower_copy(job_name(builder.workload.model))},
                  {"num_nodes", builder.cluster.torus ? 1 : node_count(builder.cluster)},
                  {"resources", skypilot_resources(builder)},
                  {"workdir", "."},
                  {"envs", {{"ARGS", is_trainer ? Json() : Json("")}}}};
  builder.text =
      builder.heading() +
      comment_lines(
          is_trainer
              ? "Start it in the folder of your data. Add `--secret HF_TOKEN` for a gated model."
              : "Start it in the folder of your program, with its arguments. The comments under "
                "`run` say what it needs.") +
      comment_lines(fmt::format("  sky launch -c train task.yaml --env ARGS='{}'",
                                is_trainer ? "MODEL DATA --learning_rate 1e-4" : "...")) +
      comment_lines(
          "The machines are billed until `sky down train`, which also deletes their disks: fetch "
          "what you trained first.") +
      yaml_text(task) +
      literal_block(
          "setup",
          fmt::format(
              "{}{}if [ -f requirements.txt ]; then pip install -r requirements.txt; fi\n", python,
              packages.empty() ? "" : fmt::format("pip install {}\n", fmt::join(packages, " ")))) +
      literal_block("run", run + " $ARGS\n") + builder.scenario_hint();
}

}  // namespace rehearse

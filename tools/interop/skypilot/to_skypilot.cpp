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

/// Room for the downloaded model, two checkpoints, a third while it is written and the trained
/// model; and at least SkyPilot's default.
Count disk_gigabytes(const ExportBuilder& builder) {
  const ModelFacts& facts = builder.plan.facts;
  const Bytes needed =
      Bytes{4} * facts.parameters + (3 * Bytes{14} + Bytes{4}) * facts.trainable_parameters;
  return std::max<Count>(256, 100 + std::llround(needed / Bytes{1e9}));
}

/// Where the machines come from.
struct Rental {
  explicit Rental(const Cluster& cluster)
      : machine(cluster.pools.front().machine),
        needs_fast_network(!cluster.torus && node_count(cluster) > 1 && machine.nics &&
                           machine.nics->transport != Transport::tcp &&
                           !machine.nics->transport_assumed),
        cloud(skypilot_cloud(cluster.torus ? "gcp" : machine.provider)) {
    if (needs_fast_network && skypilot_lists("fast_through_kubernetes", machine)) cloud = "k8s";
  }

  const Machine& machine;
  bool needs_fast_network;
  std::optional<std::string> cloud;
};

void check_rental(ExportBuilder& builder) {
  const Cluster& cluster = builder.cluster;
  const Accelerator& device = accelerator_of(cluster);
  builder.require(
      device.kind == DeviceKind::cpu || builder.catalog.accelerators.find(device.name) != nullptr,
      "cluster.machine", "an accelerator that has no name in the catalog",
      "use one from `rehearse catalog`");
  if (cluster.torus) {
    return builder.require(cluster.torus->slices == 1 &&
                               cluster.torus->name.find('-') != std::string::npos &&
                               device.devices_per_chip == 1,
                           "cluster.tpu", "TPU v7, several slices or a slice without a name",
                           "use one slice of another generation, or `--to vertex`");
  }
  const Rental rental(cluster);
  const Machine& machine = rental.machine;
  constexpr const char* kByHand =
      "rent the machines yourself, and use `--to slurm` or the framework's own export";
  if (node_count(cluster) > 1 && skypilot_rents_one_node(machine.provider))
    return builder.require(false, "cluster.nodes", "several nodes on " + provider_title(cluster),
                           "use one node, or another provider");
  // A catalog of the user's own may be newer than ours.
  if (machine.provenance.built_in && skypilot_lists("unlisted", machine))
    builder.require(false, "cluster.machine",
                    fmt::format("{}, which its catalog does not list", machine.name), kByHand);
  if (rental.needs_fast_network && rental.cloud != "k8s" &&
      !skypilot_lists("fast_network", machine))
    builder.require(false, "cluster.nodes",
                    "the fast network between these nodes, which the prediction counts on",
                    kByHand);
}

Json skypilot_resources(const ExportBuilder& builder, const Rental& rental) {
  const Cluster& cluster = builder.cluster;
  const Machine& machine = rental.machine;
  Json resources = Json::object();
  if (rental.cloud) resources["infra"] = *rental.cloud;
  if (cluster.torus) {
    resources["accelerators"] =
        skypilot_accelerator(machine) + cluster.torus->name.substr(cluster.torus->name.rfind('-'));
  } else {
    const Machine* listed = builder.catalog.machines.find(machine.name);
    const bool is_listed = rental.cloud && rental.cloud != "k8s" && listed != nullptr &&
                           listed->devices == machine.devices;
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
  if (!builder.start.image.empty()) resources["image_id"] = "docker:" + builder.start.image;
  resources["use_spot"] = cluster.pricing == Pricing::spot;
  resources["disk_size"] = disk_gigabytes(builder);
  if (rental.needs_fast_network) resources["network_tier"] = "best";
  return resources;
}

void add_rental_needs(ExportBuilder& builder, const Rental& rental) {
  if (!rental.cloud)
    builder.notes.emplace_back(
        "The machine is of no cloud that SkyPilot knows, so it picks one with these devices. Its "
        "links and its price may differ.");
  if (node_count(builder.cluster) > 1 && rental.machine.nics &&
      rental.machine.nics->transport_assumed)
    builder.need_and_note(
        "A check of the network between the nodes, for which the prediction has only an "
        "assumption.");
  if (rental.cloud == "k8s")
    builder.need_and_note(
        fmt::format("A Kubernetes cluster of these machines on {}{}. SkyPilot does not set them up "
                    "as plain VMs.",
                    provider_title(builder.cluster),
                    rental.needs_fast_network ? ", with their fast network" : ""));
  if (rental.cloud == "aws" && rental.needs_fast_network)
    builder.need_and_note(
        "`aws: {use_internal_ips: true, use_ssm: true}` in ~/.sky/config.yaml, without which "
        "SkyPilot attaches one EFA card only.");
}

std::string setup_script(const ExportBuilder& builder) {
  const std::vector<std::string>& packages = builder.start.packages;
  return (packages.empty() ? "" : fmt::format("pip install {}\n", fmt::join(packages, " "))) +
         "if [ -f requirements.txt ]; then pip install -r requirements.txt; fi\n";
}

void check_task(ExportBuilder& builder) {
  const Cluster& cluster = builder.cluster;
  if (auto unlike = refuse_unlike_machines(builder.job, builder.software, false))
    builder.errors.push_back(std::move(*unlike));
  builder.require(builder.strategy.sync == Sync::all_reduce, "strategy.sync",
                  name_of(builder.strategy.sync), "use `sync: all_reduce`, or `--to vertex`");
  builder.require(!cluster.sites, "cluster.sites", "a job in several sites", "use `--to slurm`");
  builder.require(!cluster.platform, "cluster.platform", "a job on Vertex AI",
                  "remove it, or use `--to vertex`");
  check_rental(builder);
}

/// Settles the image, and returns the lines that choose the Python.
std::string choose_python(ExportBuilder& builder) {
  StartCommand& start = builder.start;
  if (needs_rocm(accelerator_of(builder.cluster)))
    start.image = takes_torchrun(builder.job)
                      ? "rocm/pytorch:latest"
                      : fmt::format("rocm/{}:latest", framework_of(builder.job).name);
  // The image's own Python has the build for its devices. MaxText needs a newer one than
  // SkyPilot's.
  const bool needs_python = start.image.empty() && builder.inner_target == "maxtext";
  return !start.image.empty() ? "conda deactivate || true\n"
         : needs_python       ? "[ -d ~/rehearse-python ] || uv venv --seed --python 3.12 "
                                "~/rehearse-python\nsource ~/rehearse-python/bin/activate\n"
                              : "";
}

constexpr const char* kSkyPilotPeers =
    "MASTER_ADDR=$(head -n 1 <<<\"$SKYPILOT_NODE_IPS\")\n"
    "export MASTER_ADDR NODE_HOSTS=$SKYPILOT_NODE_IPS NODE_RANK=$SKYPILOT_NODE_RANK\n"
    "set -- $ARGS\n";

}  // namespace

void write_skypilot_trial(ExportBuilder& builder, const std::string& heading,
                          const std::string& script) {
  check_task(builder);
  if (!builder.has_text()) return;
  const std::string python = choose_python(builder);
  const Rental rental(builder.cluster);
  add_rental_needs(builder, rental);
  const Json task{{"name", "trial"},
                  {"num_nodes", node_count(builder.cluster)},
                  {"resources", skypilot_resources(builder, rental)},
                  {"workdir", "."},
                  {"envs", {{"ARGS", ""}}}};
  builder.text =
      heading + comment_list(builder.needs) +
      comment_lines(
          "Start it in your working folder, with any arguments of run.sh in `--env ARGS=...`. "
          "The machines are billed until the last command.") +
      "#   sky launch -c trial task.yaml\n#   rsync trial:trial/results.jsonl .\n#   sky down "
      "trial\n" +
      yaml_text(task) + literal_block("setup", python + setup_script(builder)) +
      literal_block("run", python + "set -euo pipefail\n" + kSkyPilotPeers +
                               "mkdir -p ~/trial\ncat >~/trial/run.sh <<'END_OF_TRIAL'\n" + script +
                               "END_OF_TRIAL\nbash ~/trial/run.sh \"$@\"\n");
}

void write_skypilot(ExportBuilder& builder) {
  check_task(builder);
  if (!builder.has_text()) return;

  const Cluster& cluster = builder.cluster;
  StartCommand& start = builder.start;
  const std::string python = choose_python(builder);
  const Rental rental(cluster);
  add_rental_needs(builder, rental);
  const std::string name = boost::to_lower_copy(job_name(builder.workload.model));
  const bool is_own = start.program.empty();
  if (is_own) start.program = {"train.py"};
  Json task{{"name", name},
            {"num_nodes", cluster.torus ? 1 : node_count(cluster)},
            {"resources", skypilot_resources(builder, rental)},
            {"workdir", "."},
            {"envs", {{"ARGS", is_own ? Json("") : Json()}}}};
  const bool is_spot = cluster.pricing == Pricing::spot;
  // A node's own disk is seen by no other, and goes when a spot machine is taken away.
  const bool has_bucket = is_spot || node_count(cluster) > 1;
  if (has_bucket) {
    task["envs"].update({{"BUCKET", nullptr}, {"OUTPUT_DIR", "/checkpoints/" + name}});
    task["file_mounts"]["/checkpoints"] = {{"name", "$BUCKET"}, {"mode", "MOUNT"}};
    builder.needs.emplace_back(
        "BUCKET, a name for the bucket that holds the checkpoints. SkyPilot creates it in a cloud "
        "with storage that you have set up.");
  }
  builder.text =
      builder.heading() + builder.instructions() +
      comment_lines(
          "Start it in the folder of your files, with the arguments in ARGS. Add `--secret "
          "HF_TOKEN` for a gated model.") +
      comment_lines(fmt::format(
          "  sky {} train task.yaml{} --env ARGS='{}'", is_spot ? "jobs launch -n" : "launch -c",
          has_bucket ? " --env BUCKET=NAME" : "", is_own ? "..." : start.example)) +
      (is_spot ? ""
               : comment_lines(fmt::format(
                     "The machines are billed until `sky down train`{}.",
                     has_bucket ? "" : ", which also deletes their disks: fetch output/ first"))) +
      yaml_text(task) + literal_block("setup", python + setup_script(builder)) +
      literal_block("run", python + script_prelude() + kSkyPilotPeers + start.setup(builder.job) +
                               start.command(builder.job)) +
      builder.scenario_hint();
}

}  // namespace rehearse

#include "tools/interop/vertex/job_spec.hpp"

#include <algorithm>
#include <cmath>
#include <regex>
#include <sstream>

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include "tools/io/document/fields.hpp"

namespace rehearse {
namespace {

// By their numbers in `accelerator_type.proto` and `custom_job.proto` of the API's v1.
constexpr auto kAcceleratorTypes =
    spelled("ACCELERATOR_TYPE_UNSPECIFIED", "NVIDIA_TESLA_K80", "NVIDIA_TESLA_P100",
            "NVIDIA_TESLA_V100", "NVIDIA_TESLA_P4", "NVIDIA_TESLA_T4", "TPU_V2", "TPU_V3",
            "NVIDIA_TESLA_A100", "NVIDIA_A100_80GB", "TPU_V4_POD", "NVIDIA_L4", "TPU_V5_LITEPOD",
            "NVIDIA_H100_80GB", "NVIDIA_H100_MEGA_80GB", "NVIDIA_H200_141GB", "NVIDIA_B200",
            "NVIDIA_GB200", "NVIDIA_RTX_PRO_6000");
constexpr auto kSchedulingStrategies =
    spelled("STRATEGY_UNSPECIFIED", "ON_DEMAND", "LOW_COST", "STANDARD", "SPOT", "5", "FLEX_START");

bool holds_word(const Node& node, std::string_view word) {
  return normalised(node.text).find(word) != std::string::npos ||
         std::ranges::any_of(node.children,
                             [&](const Node& child) { return holds_word(child, word); });
}

PoolSpec read_pool_spec(const Node& node) {
  PoolSpec pool;
  pool.map = SpecMap(node);
  pool.machine = pool.map.section("machineSpec");
  pool.machine_type = pool.machine.text("machineType");
  pool.accelerator_type = pool.machine.enum_name("acceleratorType", kAcceleratorTypes);
  if (pool.accelerator_type == "ACCELERATOR_TYPE_UNSPECIFIED") pool.accelerator_type.clear();
  pool.accelerator_count = pool.machine.count("acceleratorCount").value_or(0);
  pool.topology = pool.machine.text("tpuTopology");
  pool.replicas = pool.map.count("replicaCount").value_or(0);
  pool.image = pool.map.section("containerSpec").text("imageUri");
  for (const VmShape& shape : vertex_rules().shapes) {
    // The topology sizes a newer TPU, whatever else is said.
    const bool same_devices =
        !shape.topology.empty() || (shape.accelerator_type == pool.accelerator_type &&
                                    shape.accelerator_count == pool.accelerator_count);
    if (shape.machine_type == pool.machine_type && shape.topology == pool.topology && same_devices)
      pool.shape = &shape;
  }
  return pool;
}

}  // namespace

SpecMap::SpecMap(const Node& node)
    : node_(node.is_map() ? &node : nullptr), at_(node.key_at.source ? node.key_at : node.at) {
  if (node.is_map() || node.kind == Node::Kind::null) return;
  fail(node.at,
       fmt::format("{} must be a map of fields", node.key.empty() ? "this" : "`" + node.key + "`"),
       "write it as `field: value` lines; docs/vertex.md shows a job spec");
}

const Node* SpecMap::find(std::string_view key) const {
  if (node_ == nullptr) return nullptr;
  const Node* found = nullptr;
  for (const Node& child : node_->children) {
    if (child.kind == Node::Kind::null || normalised(child.key) != normalised(key)) continue;
    if (found != nullptr)
      fail(child.key_at, fmt::format("`{}` and `{}` are the same field", found->key, child.key),
           "remove one of the two");
    found = &child;
  }
  return found;
}

SpecMap SpecMap::section(std::string_view key) const {
  if (const Node* child = find(key)) return SpecMap(*child);
  SpecMap absent;
  absent.at_ = at_;
  return absent;
}

std::string SpecMap::text(std::string_view key) const {
  const Node* child = find(key);
  return child != nullptr ? read_text(*child) : "";
}

std::string SpecMap::enum_name(std::string_view key,
                               std::span<const std::string_view> names) const {
  std::string given = text(key);
  for (std::size_t number = 0; number < names.size(); ++number) {
    if (given == std::to_string(number)) return std::string(names[number]);
  }
  return given;
}

std::optional<Count> SpecMap::count(std::string_view key) const {
  const Node* child = find(key);
  return child != nullptr ? std::optional(read_count(*child, 0, 1'000'000)) : std::nullopt;
}

bool SpecMap::flag(std::string_view key) const {
  return find(key) != nullptr && read_flag(*find(key));
}

Location SpecMap::at(std::string_view key) const {
  const Node* child = key.empty() ? nullptr : find(key);
  if (child == nullptr) return at_;
  return child->is_scalar() ? child->at : child->key_at;
}

bool SpecMap::mentions(std::string_view word) const {
  return node_ != nullptr && holds_word(*node_, word);
}

bool PoolSpec::is_tpu() const {
  return accelerator_type.starts_with("TPU") ||
         std::ranges::any_of(vertex_rules().shapes, [&](const VmShape& its) {
           return its.is_tpu() && its.machine_type == machine_type;
         });
}

bool PoolSpec::has_gpus() const {
  const VmShape* nearest = nearest_shape();
  return !is_tpu() && (!accelerator_type.empty() || (nearest != nullptr && nearest->gpus() > 0));
}

bool PoolSpec::runs_reduction_image() const {
  return normalised(image.substr(image.rfind('/') + 1)).starts_with("reductionserver");
}

const VmShape* PoolSpec::nearest_shape() const {
  if (shape != nullptr) return shape;
  const VmShape* nearest = nullptr;
  double most = 0.5;
  double chips = is_tpu() && topology.empty() ? accelerator_count / 2.0 : 1;
  std::istringstream sides(topology);
  for (double side = 0; sides >> side; sides.ignore()) chips *= side;
  for (const VmShape& its : vertex_rules().shapes) {
    const bool same_type = its.accelerator_type == accelerator_type;
    const double likeness =
        (same_type ? (accelerator_type.empty() ? 0.4 : 4) : 0) +
        (its.machine_type == machine_type ? 2 : 0) +
        (accelerator_count > 0 && same_type && its.accelerator_count == accelerator_count ? 3 : 0) +
        (its.is_tpu() && is_tpu() ? 0.05 * std::min(its.chips / chips, chips / its.chips) : 0);
    if (likeness <= most) continue;
    most = likeness;
    nearest = &its;
  }
  return nearest;
}

std::string JobSpec::scheduling_strategy() const {
  return scheduling().enum_name("strategy", kSchedulingStrategies);
}

Pricing JobSpec::pricing() const {
  return scheduling_strategy() == "SPOT" ? Pricing::spot : Pricing::on_demand;
}

std::vector<const PoolSpec*> JobSpec::trainers() const {
  const PoolSpec& workers = pools[kWorkerPool];
  const PoolSpec& servers = pools[kServerPool];
  // Beside parameter servers, a chief without the workers' GPUs only coordinates.
  const bool coordinates = servers.runs() && !servers.runs_reduction_image() && workers.runs() &&
                           workers.has_gpus() && !pools[kChiefPool].has_gpus();
  std::vector<const PoolSpec*> found;
  for (const std::size_t index : {kChiefPool, kWorkerPool}) {
    const PoolSpec& pool = pools[index];
    if (pool.runs() && !pool.runs_reduction_image() && !(coordinates && index == kChiefPool))
      found.push_back(&pool);
  }
  return found;
}

Count JobSpec::training_nodes() const {
  Count nodes = 0;
  for (const PoolSpec* pool : trainers()) nodes += pool->replicas;
  return nodes;
}

bool JobSpec::lacks_reduction_image() const {
  const PoolSpec& servers = pools[kServerPool];
  // Parameter servers hold the model, and have no use for the family with least memory.
  return servers.runs() && !servers.runs_reduction_image() && pools[kChiefPool].has_gpus() &&
         servers.machine_type.find("highcpu") != std::string::npos &&
         !spec.mentions("parameterserver") && !servers.map.mentions("parameterserver");
}

JobSpec read_job_spec(Source source) {
  // A Python literal is YAML, once the name that it is assigned to is blanked out.
  static const std::regex kAssignment(R"(^\s*\w+\s*=(?=\s*[\[{]))");
  const std::string start = source.text.substr(0, 100);
  if (std::smatch match; std::regex_search(start, match, kAssignment))
    std::replace_if(
        source.text.begin(), source.text.begin() + match.length(),
        [](char letter) { return letter != '\n'; }, ' ');
  const auto shared = std::make_shared<const Source>(std::move(source));
  Node document = parse_document(shared);
  if (!document.at.source) document.at = {shared};
  JobSpec job;
  job.document = std::make_shared<const Node>(std::move(document));
  const Node* pools = job.document.get();
  if (!pools->is_list()) {
    job.spec = job.job = SpecMap(*pools);
    for (const char* key : {"customJob", "jobSpec", "trialJobSpec", "trainingTaskInputs"}) {
      if (const Node* inner = job.spec.find(key)) {
        job.path.push_back(inner->key);
        job.spec = job.spec.section(key);
      }
      if (key == std::string_view("customJob")) job.job = job.spec;
    }
    pools = job.spec.find("workerPoolSpecs");
  }
  if (pools == nullptr) {
    fail(job.spec.at(), "this is no Vertex AI job spec: it has no `workerPoolSpecs`",
         "give the file that `gcloud ai custom-jobs create --config` takes; `rehearse export --to "
         "vertex` writes one");
  }
  job.pools_at = pools->key_at.source ? pools->key_at : pools->at;
  job.pools = list_of(read_pool_spec)(*pools);
  job.pools.resize(std::max(job.pools.size(), kMostPools));
  for (std::size_t index = 0; index < job.pools.size(); ++index) job.pools[index].index = index;
  return job;
}

std::optional<Seconds> api_duration(const Node& node) {
  const Node* whole = node.find("seconds");
  const std::string text = whole != nullptr ? whole->text + "s" : node.text;
  double seconds = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), seconds,
                                                   fast_float::chars_format::fixed);
  if (error != std::errc() || std::string_view(end) != "s" || !std::isfinite(seconds) ||
      seconds < 0)
    return std::nullopt;
  return Seconds{seconds};
}

}  // namespace rehearse

#pragma once

#include <span>

#include "tools/interop/vertex/vertex_shapes.hpp"
#include "tools/io/document/document.hpp"

namespace rehearse {

/// The roles of the worker pools, which their positions alone set.
inline constexpr std::size_t kChiefPool = 0;
inline constexpr std::size_t kWorkerPool = 1;
inline constexpr std::size_t kServerPool = 2;
inline constexpr std::size_t kEvaluatorPool = 3;
inline constexpr std::size_t kMostPools = 4;

/// A map of a job spec, whose keys may be in camelCase or in snake_case. It may be absent.
class SpecMap {
 public:
  SpecMap() = default;
  explicit SpecMap(const Node& node);

  explicit operator bool() const { return node_ != nullptr; }
  /// Null for a key that is absent or null. Throws for one that is given in both spellings.
  [[nodiscard]] const Node* find(std::string_view key) const;
  [[nodiscard]] std::span<const Node> fields() const {
    return node_ != nullptr ? std::span(node_->children) : std::span<const Node>();
  }
  [[nodiscard]] SpecMap section(std::string_view key) const;
  /// Empty where it is absent.
  [[nodiscard]] std::string text(std::string_view key) const;
  /// The name of an enum's value, which may be given by its number in `names`.
  [[nodiscard]] std::string enum_name(std::string_view key,
                                      std::span<const std::string_view> names) const;
  [[nodiscard]] std::optional<Count> count(std::string_view key) const;
  [[nodiscard]] bool flag(std::string_view key) const;
  /// The place of a key's value, else of the map, else of the nearest above it.
  [[nodiscard]] Location at(std::string_view key = "") const;
  /// Whether any value in it holds the word, with separators and case ignored.
  [[nodiscard]] bool mentions(std::string_view word) const;

 private:
  const Node* node_ = nullptr;
  Location at_;
};

struct PoolSpec {
  std::size_t index = 0;
  SpecMap map;
  SpecMap machine;
  std::string machine_type;
  std::string accelerator_type;
  Count accelerator_count = 0;
  std::string topology;
  Count replicas = 0;
  std::string image;
  /// Null where Vertex AI takes no such `machineSpec`.
  const VmShape* shape = nullptr;

  /// False for `{}`, which holds a place.
  [[nodiscard]] bool is_written() const { return machine || replicas > 0; }
  [[nodiscard]] bool runs() const { return replicas > 0; }
  [[nodiscard]] bool is_tpu() const;
  [[nodiscard]] bool has_gpus() const;
  [[nodiscard]] bool runs_reduction_image() const;
  /// The accepted shape that is most like it, where its machine type or accelerator is known.
  [[nodiscard]] const VmShape* nearest_shape() const;
};

struct JobSpec {
  std::shared_ptr<const Node> document;
  /// The whole job, and the map that holds `workerPoolSpecs`. A bare list of pools has neither.
  SpecMap job;
  SpecMap spec;
  /// The keys that lead from the document to `spec`.
  std::vector<std::string> path;
  /// At least four, with places held for those that are not given.
  std::vector<PoolSpec> pools;
  Location pools_at;

  [[nodiscard]] SpecMap scheduling() const { return spec.section("scheduling"); }
  [[nodiscard]] std::string scheduling_strategy() const;
  [[nodiscard]] Pricing pricing() const;
  /// The machines of pools 0 and 1 that run the training code.
  [[nodiscard]] std::vector<const PoolSpec*> trainers() const;
  [[nodiscard]] Count training_nodes() const;
  /// Whether pool 2 looks like reducers, but runs another image.
  [[nodiscard]] bool lacks_reduction_image() const;
};

/// From gcloud's YAML, the REST API's JSON or the Python SDK's list. Throws `InputError` for what
/// is no job spec, or has a value of the wrong type.
JobSpec read_job_spec(Source source);

/// `604800s`, or the SDK's `{seconds: 604800}`; nothing for any other form.
std::optional<Seconds> api_duration(const Node& node);

}  // namespace rehearse

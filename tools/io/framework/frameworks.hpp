#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/io/framework/features.hpp"

namespace rehearse {

/// How the processes of a job start and find each other.
enum class Launcher : std::uint8_t { none, torchrun, jax, tensorflow };
constexpr auto names_of(Launcher /*tag*/) {
  return spelled("none", "torchrun", "jax", "tensorflow");
}

/// A file of `configs/frameworks/` or `configs/exports/`, without its traits. `other.yaml` explains
/// each key.
struct Framework {
  std::string name;
  /// As its makers write it.
  std::string title;
  /// The software and version whose source the lists are from; else the name.
  std::string software;
  /// The framework whose traits it has, if they are not its own.
  std::string base;
  bool has_own_traits = false;
  std::vector<std::string> aliases;
  Launcher launcher = Launcher::none;
  /// Where a scenario names no framework.
  Table<DeviceKind, bool> default_on;

  Table<DeviceKind, bool> devices;
  Table<DeviceKind, bool> ports_to;
  std::vector<std::string> not_on;
  std::vector<const Schedule*> schedules;
  /// Capabilities that it does not list, and combinations that it does.
  Features lacking;
  Features only_if_pinned;
  /// Empty for any.
  std::vector<Precision> precisions;
  std::vector<Precision> gradient_precisions;
  std::vector<Optimizer> optimizers;
  std::vector<FinetuneMethod> methods;
  std::vector<ModelKind> models;
  /// Of those that generate; empty for none.
  std::vector<Task> tasks;
  std::vector<Weights> weights;
  bool fused_attention_only = false;
  bool low_precision_state = false;
  bool unlike_machines = false;
  /// Its own program trains, with a plain loss over whole sequences.
  bool pretraining_only = false;
  /// Those that come ready to train.
  Table<ModelKind, bool> has_models;
  /// The devices for which people turn to it; empty for all that it runs on.
  std::vector<DeviceKind> usual_on;
  /// Whether the models that it has come with hand-fused kernels.
  bool has_fused_models = false;
  /// The `model_type`s that it has code for, and those of them that it can cut into stages. Empty
  /// for any.
  std::vector<std::string> families;
  std::vector<std::string> pipelined_families;
};

const std::vector<Framework>& frameworks();
/// An unknown name is a bug.
const Framework& framework_named(std::string_view name);
/// For an export that sets up less than its framework can run. An unknown name is a bug.
const Framework& export_named(std::string_view name);
inline const Framework& framework_of(const Job& job) {
  return framework_named(job.stack.framework->name);
}
/// The one that the scenario names, else the default on GPUs.
inline const Framework& framework_of(const Workload& workload) {
  return framework_named(workload.frameworks[DeviceKind::gpu]->name);
}

/// `other` stands for no software in particular, and so may do anything.
inline bool is_open(const Framework& framework) { return framework.name == "other"; }

/// The library that the model's code is from, on GPUs.
inline Library library_of(const Workload& workload) {
  return workload.frameworks[DeviceKind::gpu]->library;
}

/// The clause that says so.
std::string assumed_library(const Workload& workload);
inline bool is_in_transformers(const Model& model) {
  return model.layer_stack && !model.details.family.empty() &&
         kind_of(model) != ModelKind::diffusion;
}
/// These two are for a library other than `none`.
std::vector<std::string> frameworks_under(Library library);
std::vector<std::string> aliases_of(Library library);

inline bool has_export(Library library) {
  return library == Library::transformers || library == Library::verl;
}

/// What the stack can run: the framework, or as much of it as its library sets up.
const Framework& software_of(const FrameworkProfile& profile);

/// Gives the workload the traits of its year and its library. Without a framework, each device gets
/// its default, and adapters are taken to be those of Transformers.
void set_framework(Workload& workload, const Framework* framework);

/// The library that someone would train it with who named no software.
Library usual_library(const Workload& workload);

}  // namespace rehearse

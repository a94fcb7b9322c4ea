#include <fmt/format.h>

#include "tools/interop/vertex/findings.hpp"

namespace rehearse {
namespace {

/// The distinct values of a field over the shapes that pass a test, in the order of the rules.
template <class Test, class Field>
std::vector<std::string> shape_values(Test test, Field field) {
  std::vector<std::string> values;
  for (const VmShape& shape : vertex_rules().shapes) {
    if (!test(shape)) continue;
    std::string value = fmt::format("{}", shape.*field);
    if (!value.empty() && std::ranges::count(values, value) == 0)
      values.push_back(std::move(value));
  }
  return values;
}

std::string one_of(std::vector<std::string> values) {
  constexpr std::size_t kMostShown = 18;
  if (values.size() > kMostShown) {
    values.erase(values.begin() + 4, values.end() - 1);
    values.insert(values.begin() + 4, "...");
  }
  return fmt::format("{}{}", values.size() > 1 ? "one of " : "", fmt::join(values, ", "));
}

class MachineCheck {
 public:
  MachineCheck(const PoolSpec& pool, Findings& findings) : pool_(pool), findings_(findings) {}

  void run() {
    const bool known_machine = check_machine_type();
    if (!known_machine) return;
    const bool by_topology = !on_machine(&VmShape::topology).empty();
    if (by_topology) return check_topology();
    if (!pool_.topology.empty())
      return error("topology", "tpuTopology",
                   fmt::format("{} has no TPU topology", pool_.machine_type),
                   "remove `tpuTopology`");
    if (pool_.accelerator_type.empty()) return check_bare_machine();
    if (check_accelerator_type()) check_count();
  }

 private:
  void error(const char* rule, std::string_view field, const std::string& cause, std::string fix) {
    findings_.error(rule, pool_.machine.at(field), fmt::format("pool {}: {}", pool_.index, cause),
                    std::move(fix));
  }

  template <class Field>
  [[nodiscard]] std::vector<std::string> on_machine(Field field) const {
    return shape_values([&](const VmShape& its) { return its.machine_type == pool_.machine_type; },
                        field);
  }

  /// Those that take the accelerator: in that number, if any does.
  [[nodiscard]] std::vector<std::string> machines_for_accelerator() const {
    const auto of_type = [&](const VmShape& its) {
      return its.accelerator_type == pool_.accelerator_type;
    };
    const auto exact = shape_values(
        [&](const VmShape& its) {
          return of_type(its) && its.accelerator_count == pool_.accelerator_count;
        },
        &VmShape::machine_type);
    return exact.empty() ? shape_values(of_type, &VmShape::machine_type) : exact;
  }

  bool check_machine_type() {
    if (!on_machine(&VmShape::machine_type).empty()) return true;
    std::vector<std::string> known = machines_for_accelerator();
    if (pool_.accelerator_type.empty() || known.empty())
      known = nearest(pool_.machine_type,
                      shape_values([](const VmShape&) { return true; }, &VmShape::machine_type), 3);
    error("machine_type", "machineType",
          pool_.machine_type.empty()
              ? "`machineSpec.machineType` is missing"
              : fmt::format("Vertex AI training does not take the machine type {}",
                            pool_.machine_type),
          pool_.machine_type.empty() && pool_.accelerator_type.empty()
              ? "add one, such as n1-standard-8"
              : "use " + one_of(known));
    return false;
  }

  void check_topology() {
    error("topology", "tpuTopology",
          pool_.topology.empty()
              ? fmt::format("{} needs a `tpuTopology`, which gives its size", pool_.machine_type)
              : fmt::format("{} has no topology {}", pool_.machine_type, pool_.topology),
          "set `tpuTopology` to " + one_of(on_machine(&VmShape::topology)));
  }

  void check_bare_machine() {
    const VmShape& meant = *pool_.nearest_shape();
    if (meant.accelerator_type.empty()) {
      return error("count_without_type", "acceleratorCount",
                   "`acceleratorCount` is given without an `acceleratorType`",
                   "add the type, or remove the count");
    }
    error("accelerator_missing", "machineType",
          fmt::format("{} needs its accelerators named, and has no `acceleratorType`",
                      pool_.machine_type),
          fmt::format("add `acceleratorType: {}` and `acceleratorCount: {}`",
                      meant.accelerator_type, meant.accelerator_count));
  }

  bool check_accelerator_type() {
    const std::string& type = pool_.accelerator_type;
    const std::vector<std::string> here = on_machine(&VmShape::accelerator_type);
    if (std::ranges::count(here, type) > 0) return true;
    const std::vector<std::string> machines = machines_for_accelerator();
    if (!machines.empty()) {
      error("machine_and_accelerator", "acceleratorType",
            fmt::format("{} cannot take the accelerator {}", pool_.machine_type, type),
            fmt::format("set `machineType` to {}{}", one_of(machines),
                        here.empty() ? "" : "; or `acceleratorType` to " + one_of(here)));
      return false;
    }
    const auto all = shape_values([](const VmShape&) { return true; }, &VmShape::accelerator_type);
    const bool unused = std::ranges::count(vertex_rules().unused_types, type) > 0;
    error("accelerator_type", "acceleratorType",
          unused ? fmt::format("no machine for training takes the accelerator {}", type)
                 : fmt::format("{} is no accelerator type", type),
          "use " + one_of(here.empty() ? all : here));
    return false;
  }

  void check_count() {
    const std::string counts = one_of(shape_values(
        [&](const VmShape& its) {
          return its.machine_type == pool_.machine_type &&
                 its.accelerator_type == pool_.accelerator_type;
        },
        &VmShape::accelerator_count));
    if (pool_.accelerator_count == 0) {
      return error("type_without_count", "acceleratorType",
                   "`acceleratorType` is given without an `acceleratorCount`",
                   "set `acceleratorCount` to " + counts);
    }
    const VmShape& other = *pool_.nearest_shape();
    error("accelerator_count", "acceleratorCount",
          fmt::format("{} cannot take a count of {} {}{}", pool_.machine_type,
                      pool_.accelerator_count, pool_.accelerator_type,
                      pool_.is_tpu() ? " cores" : ""),
          fmt::format("set `acceleratorCount` to {}{}", counts,
                      other.accelerator_count == pool_.accelerator_count
                          ? "; or `machineType` to " + one_of(machines_for_accelerator())
                          : ""));
  }

  const PoolSpec& pool_;
  Findings& findings_;
};

void check_accepted_shape(const PoolSpec& pool, Findings& findings) {
  const VmShape& shape = *pool.shape;
  if (!shape.support_ended.empty()) {
    findings.warn("support_ended", pool.machine.at("acceleratorType"),
                  fmt::format("pool {}: support for {} ended on {}", pool.index,
                              shape.accelerator_type, shape.support_ended),
                  "use a newer GPU, such as NVIDIA_L4");
  }
  const std::string reservation =
      pool.machine.section("reservationAffinity").text("reservationAffinityType");
  if (shape.needs_reservation && (reservation.empty() || reservation == "NO_RESERVATION")) {
    findings.error("reservation", pool.machine.at("machineType"),
                   fmt::format("pool {}: {} needs a reservation", pool.index, shape.machine_type),
                   "add `reservationAffinity` to `machineSpec`");
  }
  if (!shape.topology.empty() && (!pool.accelerator_type.empty() || pool.accelerator_count > 0)) {
    findings.warn(
        "accelerator_on_topology", pool.machine.at("acceleratorType"),
        fmt::format("pool {}: `tpuTopology` alone sizes {}", pool.index, shape.machine_type),
        "remove `acceleratorType` and `acceleratorCount`");
  }
  if (reservation == "SPECIFIC_RESERVATION" &&
      pool.machine.section("reservationAffinity").find("values") == nullptr) {
    findings.error("reservation", pool.machine.at("reservationAffinity"),
                   fmt::format("pool {}: the reservation is not named", pool.index),
                   "add `key` and `values`");
  }
  if (!shape.tensorflow && pool.image.find("/training/tf-") != std::string::npos) {
    findings.warn("support_ended", pool.map.section("containerSpec").at("imageUri"),
                  fmt::format("pool {}: TensorFlow is not supported on {}", pool.index, shape.chip),
                  "use JAX or PyTorch, or a TPU up to v5e");
  }
  const SpecMap disk = pool.map.section("diskSpec");
  const std::string type = disk.text("bootDiskType");
  if (!shape.boot_disk.empty() && !type.empty() && type != shape.boot_disk) {
    findings.error(
        "boot_disk", disk.at("bootDiskType"),
        fmt::format("pool {}: {} cannot boot from {}", pool.index, shape.machine_type, type),
        "use " + shape.boot_disk);
  }
}

void check_places_of_fields(const PoolSpec& pool, Findings& findings) {
  const auto belongs = [&](const SpecMap& map, std::initializer_list<const char*> fields,
                           const char* place) {
    for (const char* name : fields) {
      if (const Node* field = map.find(name))
        findings.error("misplaced", field->key_at,
                       fmt::format("pool {}: `{}` is in the wrong place", pool.index, field->key),
                       fmt::format("move it {}", place));
    }
  };
  belongs(pool.map, {"machineType", "acceleratorType", "acceleratorCount", "tpuTopology"},
          "into `machineSpec`");
  belongs(pool.map, {"imageUri"}, "into `containerSpec`");
  belongs(pool.map, {"scheduling"}, "beside `workerPoolSpecs`");
  belongs(pool.machine, {"replicaCount", "containerSpec", "diskSpec"}, "beside `machineSpec`");
}

void check_task(const PoolSpec& pool, Findings& findings) {
  const SpecMap container = pool.map.section("containerSpec");
  const SpecMap package = pool.map.section("pythonPackageSpec");
  const auto error = [&](const char* rule, const Location& at, const std::string& cause,
                         const std::string& fix) {
    findings.error(rule, at, fmt::format("pool {}: {}", pool.index, cause), fix);
  };
  if (container && package) {
    error("task", package.at(), "`containerSpec` and `pythonPackageSpec` exclude each other",
          "keep one of the two");
  } else if (package) {
    for (const char* field : {"executorImageUri", "packageUris", "pythonModule"}) {
      if (package.find(field) == nullptr)
        error("task", package.at(), fmt::format("`pythonPackageSpec` lacks `{}`", field), "add it");
    }
  } else if (pool.image.empty()) {
    error("task", container.at(), "it has no image to run",
          "add `containerSpec.imageUri`, or a `pythonPackageSpec`");
  }
  const Node* variables = (container ? container : package).find("env");
  if (variables != nullptr && !variables->is_list())
    error("variables", variables->key_at, "`env` must be a list",
          "write each as `- {name: NAME, value: TEXT}`");
  if (pool.index == kChiefPool && pool.image == "IMAGE_URI")
    findings.notes.emplace_back("IMAGE_URI is still to be filled in.");
  const auto lacks_bucket = [](const Node& variable) {
    const Node* value = variable.find("value");
    return value != nullptr && value->text.starts_with("/gcs/BUCKET/");
  };
  if (pool.index == kChiefPool && variables != nullptr &&
      std::ranges::any_of(variables->children, lacks_bucket))
    findings.notes.emplace_back("BUCKET is still to be filled in.");
  const Count most = vertex_rules().most_variables;
  if (variables != nullptr && std::ssize(variables->children) > most) {
    error("variables", variables->key_at,
          fmt::format("`env` has {} variables, and the limit is {}", variables->children.size(),
                      most),
          "move some into a file or the image");
  }
}

}  // namespace

void check_pool(const PoolSpec& pool, Findings& findings) {
  if (pool.shape != nullptr) {
    check_accepted_shape(pool, findings);
  } else {
    MachineCheck(pool, findings).run();
  }
  check_places_of_fields(pool, findings);
  check_task(pool, findings);
  const VertexRules& rules = vertex_rules();
  const SpecMap disk = pool.map.section("diskSpec");
  const Count size = disk.count("bootDiskSizeGb").value_or(0);
  if (size > 0 && (size < rules.least_disk_gb || size > rules.most_disk_gb)) {
    findings.error("boot_disk", disk.at("bootDiskSizeGb"),
                   fmt::format("pool {}: a boot disk cannot have {} GB", pool.index, size),
                   fmt::format("use {} to {}", rules.least_disk_gb, rules.most_disk_gb));
  }
}

}  // namespace rehearse

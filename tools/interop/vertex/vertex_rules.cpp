#include "tools/interop/vertex/vertex_rules.hpp"

#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include "models/hardware/cluster.hpp"
#include "tools/io/document/fields.hpp"
#include "tools/io/scenario/hardware_keys.hpp"
#include "tools/io/scenario/tpu_keys.hpp"
#include "tools/io/text/embedded_files.hpp"

namespace rehearse {
namespace {

class VertexRulesReader {
 public:
  VertexRules read(const Node& document) && {
    Fields fields(document);
    fields.optional("version", read_version);
    fields.expect("premium");
    fields.require("default_timeout", rules_.default_timeout, read_duration);
    fields.require("flex_start_timeout", rules_.flex_start_timeout, read_duration);
    fields.require("most_name_length", rules_.most_name_length, read_amount);
    fields.require("most_variables", rules_.most_variables, read_amount);
    fields.require("least_disk_gb", rules_.least_disk_gb, read_amount);
    fields.require("most_disk_gb", rules_.most_disk_gb, read_amount);
    fields.require("reduction_images", rules_.reduction_images, list_of(read_text));
    fields.require("unused_types", rules_.unused_types, list_of(read_text));
    for (const Node& family : fields.find("families")->children) add_family(family);
    for (const Node& gpu : fields.find("gpus")->children) add_gpu(gpu);
    for (const Node& tpu : fields.find("tpus")->children) add_tpu(tpu);
    fields.finish();
    return std::move(rules_);
  }

 private:
  static Count read_amount(const Node& node) { return read_count(node, 0, 1'000'000); }

  static BytesPerSecond egress_of(Count vcpus, BytesPerSecond most) {
    return std::clamp(2 * vcpus * kGigabitPerSecond, 10 * kGigabitPerSecond, most);
  }

  void add_family(const Node& node) {
    VmShape shape;
    std::string family;
    std::vector<Count> sizes;
    Fields fields(node);
    fields.require("name", family, read_text);
    fields.require("vcpus", sizes, list_of(read_amount));
    fields.require("like", shape.host_like, read_text);
    fields.read("quota", shape.vcpu_quota, read_amount);
    const auto egress = fields.optional("egress", read_bandwidth).value_or(32 * kGigabitPerSecond);
    const bool takes_gpus = fields.optional("takes_gpus", read_flag).value_or(false);
    fields.finish();
    for (const Count vcpus : sizes) {
      shape.name = shape.machine_type = fmt::format("{}-{}", family, vcpus);
      shape.vcpus = vcpus;
      shape.egress = egress_of(vcpus, egress);
      rules_.shapes.push_back(shape);
      if (takes_gpus) gpu_hosts_.push_back(shape);
    }
  }

  void add_attached(const Node& node, VmShape shape) {
    Count most_vcpus = 0;
    BytesPerSecond egress;
    Fields fields(node);
    fields.require("count", shape.accelerator_count, read_amount);
    fields.require("most_vcpus", most_vcpus, read_amount);
    fields.require("egress", egress, read_bandwidth);
    fields.read("like", shape.gpus_like, read_text);
    const auto also = fields.optional("also", read_text);
    fields.finish();
    const std::string& type = shape.accelerator_type;
    const std::string gpu = boost::to_lower_copy(type.substr(type.rfind('_') + 1));
    for (const VmShape& host : gpu_hosts_) {
      if (host.vcpus > most_vcpus && host.machine_type != also) continue;
      shape.machine_type = host.machine_type;
      shape.name = fmt::format("{}-{}x{}", host.machine_type, shape.accelerator_count, gpu);
      shape.host_like = host.host_like;
      shape.vcpus = host.vcpus;
      shape.vcpu_quota = host.vcpu_quota;
      shape.egress = egress_of(host.vcpus, egress);
      rules_.shapes.push_back(shape);
    }
  }

  void add_gpu(const Node& node) {
    VmShape shape;
    Fields fields(node);
    fields.require("type", shape.accelerator_type, read_text);
    fields.read("quota", shape.device_quota, read_amount);
    fields.read("support_ended", shape.support_ended, read_text);
    fields.read("boot_disk", shape.boot_disk, read_text);
    fields.read("needs_reservation", shape.needs_reservation, read_flag);
    fields.read("flex_start", shape.flex_start, read_flag);
    const Node* attached = fields.find("attached");
    const Node* machines = fields.find("machines");
    fields.finish();
    if (attached != nullptr) {
      for (const Node& entry : attached->children) add_attached(entry, shape);
      return;
    }
    for (const Node& entry : machines->children) {
      shape.name = shape.machine_type = entry.key;
      shape.accelerator_count = read_amount(entry);
      rules_.shapes.push_back(shape);
    }
  }

  void add_tpu(const Node& node) {
    constexpr Count kBoardCores = 8;
    constexpr Count kLeastPodCores = 32;
    VmShape shape;
    Count most_spot_chips = 0;
    Fields fields(node);
    fields.require("machine", shape.machine_type, read_text);
    fields.read("type", shape.accelerator_type, read_text);
    fields.require("chip", shape.chip, read_text);
    fields.read("quota", shape.device_quota, read_amount);
    fields.read("tensorflow", shape.tensorflow, read_flag);
    fields.require("most_spot_chips", most_spot_chips, read_amount);
    const Node* topologies = fields.find("topologies");
    const Node* pods = fields.find("pod_cores");
    fields.finish();
    const auto add = [&](Count chips) {
      shape.chips = chips;
      shape.spot = chips <= most_spot_chips;
      rules_.shapes.push_back(shape);
    };
    if (topologies != nullptr) {
      for (const Node& topology : topologies->children) {
        shape.topology = topology.text;
        add(product_of(read_topology(topology)));
      }
      return;
    }
    const Count step = read_amount(*pods->find("step"));
    const Count most = read_amount(*pods->find("most"));
    for (Count cores = kBoardCores; cores <= most;
         cores = cores == kBoardCores ? kLeastPodCores : cores + step) {
      shape.accelerator_count = cores;
      add(cores / 2);
    }
  }

  VertexRules rules_;
  std::vector<VmShape> gpu_hosts_;
};

}  // namespace

const VertexRules& vertex_rules() {
  static const VertexRules kRules =
      VertexRulesReader().read(parse_json(embedded_sources("platforms/vertex.yaml").front()));
  return kRules;
}

}  // namespace rehearse

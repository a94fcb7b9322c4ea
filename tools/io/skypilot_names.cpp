#include "tools/io/skypilot_names.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "tools/io/document/fields.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/text/embedded_files.hpp"

namespace rehearse {
namespace {

const Node& skypilot_table(std::string_view key) {
  static const Node kFile = parse_json(embedded_sources("platforms/skypilot.yaml").front());
  return *kFile.find(key);
}

/// The other side of the first row that has this name on one side, and applies.
std::optional<std::string> translated(std::string_view from, std::string_view to,
                                      const std::string& name, const std::string& provider,
                                      const std::string& machine) {
  for (const Node& row : skypilot_table("accelerators").children) {
    const Node* its_provider = row.find("provider");
    const Node* part = row.find("machine");
    if (boost::iequals(row.find(from)->text, name) &&
        (its_provider == nullptr || its_provider->text == provider) &&
        (part == nullptr || boost::icontains(machine, part->text)))
      return row.find(to)->text;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> skypilot_cloud(const std::string& provider) {
  const Node* cloud = skypilot_table("clouds").find(provider);
  return cloud != nullptr ? std::optional(cloud->text) : std::nullopt;
}

bool skypilot_rents_one_node(const std::string& provider) {
  return std::ranges::count(skypilot_table("one_node_only").children, provider, &Node::text) > 0;
}

std::string provider_of_skypilot(const std::string& cloud) {
  const std::string name = boost::to_lower_copy(cloud);
  const std::vector<Node>& clouds = skypilot_table("clouds").children;
  const auto found = std::ranges::find(clouds, name, &Node::text);
  return found != clouds.end() ? found->key : name;
}

std::string skypilot_accelerator(const Machine& machine) {
  const Accelerator& device = *machine.accelerator;
  return translated("ours", "theirs", device.name, machine.provider, machine.name)
      .value_or(device.kind == DeviceKind::tpu ? device.name : boost::to_upper_copy(device.name));
}

const Accelerator* accelerator_of_skypilot(const std::string& name, const std::string& provider,
                                           const std::string& machine, const Catalog& catalog) {
  return catalog.accelerators.find(
      translated("theirs", "ours", name, provider, machine).value_or(name));
}

std::string plain_machine_name(const std::string& provider, Count devices,
                               const std::string& accelerator) {
  return fmt::format("{}-{}x-{}", provider, devices, accelerator);
}

std::string skypilot_instance_type(const Machine& machine) {
  if (machine.name.starts_with(machine.provider + "-")) return {};
  const std::size_t gpus = machine.name.rfind(fmt::format("-{}x", machine.devices));
  return machine.provider == "gcp" ? machine.name.substr(0, gpus) : machine.name;
}

bool skypilot_lists(std::string_view table, const Machine& machine) {
  const Node* parts = skypilot_table(table).find(machine.provider);
  return parts != nullptr && std::ranges::any_of(parts->children, [&](const Node& part) {
           return machine.name.find(part.text) != std::string::npos;
         });
}

}  // namespace rehearse

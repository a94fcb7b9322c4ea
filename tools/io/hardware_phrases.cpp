#include "tools/io/hardware_phrases.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

std::string workers_name(const Cluster& cluster) {
  if (cluster.torus) {
    const Torus& torus = *cluster.torus;
    const std::string slice =
        torus.name.empty() ? fmt::format("{} slice", fmt::join(torus.shape, "x")) : torus.name;
    return torus.slices > 1 ? fmt::format("{} x {}", torus.slices, slice) : slice;
  }
  std::vector<std::string> pools;
  for (const Pool& pool : cluster.pools) {
    pools.push_back(fmt::format("{} x {}", exact_text(pool.nodes), machine_name(pool.machine)));
  }
  return fmt::to_string(fmt::join(pools, " + "));
}

}  // namespace

std::string machine_name(const Machine& machine) {
  if (!machine.name.empty()) return machine.name;
  return machine.accelerator ? fmt::format("{}-device node", machine.devices) : "host";
}

std::string accelerator_name(const Cluster& cluster) {
  const std::string& first = accelerator_of(cluster.pools.front()).name;
  const auto same = [&](const Pool& pool) { return accelerator_of(pool).name == first; };
  return std::ranges::all_of(cluster.pools, same) ? first : "mixed";
}

std::string kind_name(const Cluster& cluster) {
  const DeviceKind first = accelerator_of(cluster.pools.front()).kind;
  const auto same = [&](const Pool& pool) { return accelerator_of(pool).kind == first; };
  return std::string(std::ranges::all_of(cluster.pools, same) ? name_of(first) : "mixed");
}

std::string accelerator_title(const Cluster& cluster) {
  const std::string name = accelerator_name(cluster);
  const std::string& title = accelerator_of(cluster).provenance.title;
  return name == "mixed"  ? "mixed devices"
         : !title.empty() ? title
         : name.empty()   ? "custom device"
                          : name;
}

std::string provider_title(const std::string& provider) {
  static const std::map<std::string_view, std::string> kTitles{{"gcp", "Google Cloud"},
                                                               {"aws", "AWS"},
                                                               {"azure", "Azure"},
                                                               {"nvidia", ""},
                                                               {"lambda", "Lambda"},
                                                               {"nebius", "Nebius"},
                                                               {"datacrunch", "DataCrunch"},
                                                               {"coreweave", "CoreWeave"},
                                                               {"runpod", "RunPod"},
                                                               {"crusoe", "Crusoe"},
                                                               {"digitalocean", "DigitalOcean"},
                                                               {"gmicloud", "GMI Cloud"}};
  const auto found = kTitles.find(provider);
  return found == kTitles.end() ? provider : found->second;
}

std::string provider_title(const Cluster& cluster) {
  if (cluster.platform) return "Vertex AI";
  const std::string& provider = cluster.pools.front().machine.provider;
  return provider_title(cluster.torus && provider.empty() ? "gcp" : provider);
}

std::string_view device_noun(const Cluster& cluster) {
  if (kind_of(cluster) == DeviceKind::tpu)
    return accelerator_of(cluster).devices_per_chip > 1 ? "device (two per chip)" : "TPU chip";
  return kind_of(cluster) == DeviceKind::gpu ? "GPU" : "CPU socket";
}

std::string hardware_phrase(const Cluster& cluster) {
  const std::string provider = provider_title(cluster);
  std::string text =
      fmt::format("{} x {} ({}{})", exact_text(device_count(cluster)), accelerator_title(cluster),
                  workers_name(cluster), provider.empty() ? "" : ", " + provider);
  if (cluster.sites) return fmt::format("{} in {} sites", text, cluster.sites->count);
  if (!cluster.servers) return text;
  const Servers& servers = *cluster.servers;
  return text + (servers.colocated
                     ? fmt::format(" with {}", plural(servers.nodes, "colocated server"))
                     : fmt::format(" with {} x {}", servers.nodes, machine_name(servers.machine)));
}

std::string hardware_cell(const Cluster& cluster) {
  std::string device = kind_name(cluster) == "cpu" ? "CPU" : accelerator_title(cluster);
  if (device.starts_with("NVIDIA ")) device.erase(0, device.find(' ') + 1);
  return fmt::format("{} x {}", exact_text(device_count(cluster)), device);
}

std::string machine_cell(const Cluster& cluster) {
  std::string name =
      cluster.torus ? workers_name(cluster) : machine_name(cluster.pools.front().machine);
  // Azure's names all start so, and a table has no room for it.
  if (name.starts_with("Standard_")) name.erase(0, name.find('_') + 1);
  return name;
}

}  // namespace rehearse

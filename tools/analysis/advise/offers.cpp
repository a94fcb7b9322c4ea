#include "tools/analysis/advise/offers.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

#include "models/workload/model_facts.hpp"
#include "tools/analysis/advise/cluster_parts.hpp"
#include "tools/interop/vertex/vertex_shapes.hpp"
#include "tools/io/framework/frameworks.hpp"
#include "tools/io/scenario/cluster_defaults.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

/// Vertex AI's default quota of 2,200 vCPUs allows 137; far more than that is no real option.
constexpr Count kMostServers = 512;

template <class Value>
bool allows(const std::vector<Value>& allowed, const Value& value) {
  return allowed.empty() || std::ranges::find(allowed, value) != allowed.end();
}

/// Only the catalog's listing shows these, and a search copies a machine dozens of times.
void drop_references(Provenance& its) {
  if (!its.built_in) return;
  its.aliases.clear();
  its.sources.clear();
  its.note.clear();
}

class OfferBuilder {
 public:
  OfferBuilder(const Scenario& scenario, const Catalog& catalog, std::optional<Count> max_devices,
               Parts parts)
      : scenario_(scenario),
        catalog_(catalog),
        max_devices_(max_devices.value_or(kMaxDevices)),
        parts_(parts),
        batch_divisors_(divisors_of(update_batch(*scenario.workload))) {}

  Offers build() && {
    if (scenario_.cluster) {
      add_given(*scenario_.cluster);
      return std::move(available_);
    }
    for (const Machine& machine : catalog_.machines.entries()) add_machine(machine);
    for (const Accelerator& chip : catalog_.accelerators.entries()) add_slices(chip);
    drop_unpriced();
    for (const Rejection& named : off_platform_) {
      const auto has_it = [&](const Offer& offer) {
        return accelerator_of(*offer.cluster).name == named.option;
      };
      if (std::ranges::none_of(available_.offers, has_it)) reject(named.option, named.reason);
    }
    return std::move(available_);
  }

 private:
  /// Zero where the limits rule the hardware out.
  [[nodiscard]] Count most_devices(const Accelerator& device, const std::string& provider) const {
    const Limits& limits = scenario_.limits;
    if (!allows(limits.kinds, device.kind) || !allows(limits.accelerators, device.name) ||
        !allows(limits.providers, provider)) {
      return 0;
    }
    const auto quota = limits.quota.find(device.name);
    return quota == limits.quota.end() ? max_devices_ : std::min(max_devices_, quota->second);
  }

  /// One, three and five times a power of two, and what divides the batch. A higher limit keeps
  /// them all.
  [[nodiscard]] std::set<Count> unit_counts(Count most, Count devices_each) const {
    std::set<Count> counts;
    for (Count power = 1; power <= most; power *= 2) counts.insert({power, 3 * power, 5 * power});
    for (const Count replicas : batch_divisors_) {
      counts.insert(replicas);
      if (replicas % devices_each == 0) counts.insert(replicas / devices_each);
    }
    std::erase_if(counts, [&](Count count) { return count < 1 || count > most; });
    return counts;
  }

  void reject(const std::string& option, const std::string& reason) {
    if (std::ranges::find(available_.rejected, option, &Rejection::option) ==
        available_.rejected.end()) {
      available_.rejected.push_back({option, reason});
    }
  }

  /// What has no price cannot be rented. It is kept where it is the user's own or is asked for,
  /// unless the same devices have a price elsewhere.
  void drop_unpriced() {
    const Limits& limits = scenario_.limits;
    const bool is_named = !limits.accelerators.empty() || !limits.machines.empty();
    const auto devices_of = [](const Cluster& its) {
      return std::pair<Count, std::string>(device_count(its), accelerator_of(its).name);
    };
    std::set<std::pair<Count, std::string>> priced;
    for (const Offer& offer : available_.offers) {
      if (price_of(*offer.cluster)) priced.insert(devices_of(*offer.cluster));
    }
    std::erase_if(available_.offers, [&](const Offer& offer) {
      const Cluster& its = *offer.cluster;
      if (const std::optional<Rent> rent = rent_of(its)) {
        // A contract without a known term has no known cost.
        const bool is_by_quote =
            rent->availability == Availability::contract && rent->min_term == Seconds{};
        return is_by_quote && its.pools.front().machine.provenance.built_in &&
               limits.machines.empty() && limits.providers.empty();
      }
      const Machine& machine = its.pools.front().machine;
      if (machine.price.availability == Availability::spot) return limits.machines.empty();
      // A provider that is named may have no prices, or none for its clusters.
      const bool is_providers =
          !limits.providers.empty() && (priced.empty() || machine.price.on_demand);
      return priced.contains(devices_of(its)) ||
             !(is_named || is_providers || !machine.provenance.built_in);
    });
  }

  void add_given(const Cluster& cluster) {
    for (const Pool& pool : cluster.pools) {
      const Accelerator& device = accelerator_of(pool);
      const bool named = allows(scenario_.limits.machines,
                                cluster.torus ? cluster.torus->name : pool.machine.name);
      const Count most = named ? most_devices(device, pool.machine.provider) : 0;
      if (most >= pool.nodes * pool.machine.devices && max_devices_ >= device_count(cluster))
        continue;
      return reject(device.name,
                    most == 0 ? "`limits` do not allow the cluster's hardware"
                              : fmt::format("the cluster has more than the {} that `limits` allow",
                                            plural(most, "device")));
    }
    if (const auto invalid = validate_platform(cluster))
      return reject(accelerator_of(cluster).name, invalid->message);
    if (parts_ != Parts::fewer_nodes) add(cluster);
    // Faults, servers and shares name the nodes or the pools of the whole.
    if (parts_ == Parts::whole || !cluster.faults.empty() || cluster.servers ||
        scenario_.strategy.batch_shares || (cluster.network && parts_ == Parts::fewer_nodes))
      return;
    if (parts_ == Parts::useful) {
      for (Cluster& part : useful_parts_of(cluster)) add(std::move(part));
      return;
    }
    for (const Count nodes :
         unit_counts(node_count(cluster) - 1, cluster.pools.front().machine.devices)) {
      Cluster part = cluster;
      part.pools.front().nodes = nodes;
      add(std::move(part));
    }
  }

  [[nodiscard]] std::optional<ValidationError> validate_platform(const Cluster& cluster) const {
    if (!cluster.platform) return std::nullopt;
    return validate_for_vertex(cluster, *scenario_.workload, catalog_);
  }

  void add_machine(const Machine& machine) {
    if (!machine.accelerator || machine.accelerator->kind == DeviceKind::tpu) return;
    const Limits& limits = scenario_.limits;
    if (!allows(limits.machines, machine.name)) return;
    if (machine.retired && limits.accelerators.empty() && limits.machines.empty()) return;
    Count most = most_devices(*machine.accelerator, machine.provider) / machine.devices;
    // An unknown network is risked only where the user asked for the provider, and for the kind of
    // machine that clusters are made of.
    const bool may_assume_nics =
        !machine.provider.empty() && (!limits.providers.empty() || !limits.machines.empty()) &&
        machine.devices >= 8 && machine.interconnect.kind != InterconnectKind::pcie;
    if (!machine.nics && !may_assume_nics)
      most = std::min(most, machine.nvlink_domain.value_or(machine.devices) / machine.devices);
    Machine lean = machine;
    drop_references(lean.provenance);
    drop_references(lean.accelerator->provenance);
    for (const Count nodes : unit_counts(most, machine.devices)) {
      Cluster cluster;
      cluster.pools.push_back({lean, nodes});
      if (!machine.nics) assume_nics(cluster);
      add_priced(std::move(cluster));
    }
  }

  /// Each size in its usual shape, and beyond the largest, several of the largest.
  void add_slices(const Accelerator& chip) {
    std::map<Count, const TpuSlice*> sizes;
    for (const TpuSlice& slice : catalog_.tpu_slices.entries()) {
      if (slice.accelerator.name == chip.name && allows(scenario_.limits.machines, slice.name))
        sizes.try_emplace(product_of(slice.topology), &slice);
    }
    for (const auto& [chips, slice] : sizes) {
      const Count most = most_devices(chip, slice->provider) / chips;
      const bool largest = chips == sizes.rbegin()->first;
      for (const Count slices : unit_counts(largest ? most : std::min<Count>(most, 1), chips)) {
        add_priced(tpu_cluster(*slice, slices));
      }
    }
  }

  void add_priced(Cluster cluster) {
    cluster.pricing = scenario_.limits.pricing;
    if (exceeded_node_limit(cluster)) return;
    if (scenario_.limits.platform) move_to_vertex(cluster);
    if (const auto invalid = validate_platform(cluster)) {
      if (!scenario_.limits.accelerators.empty() || !scenario_.limits.machines.empty())
        off_platform_.push_back({accelerator_of(cluster).name, invalid->message});
      return;
    }
    if (cluster.pricing == Pricing::on_demand || price_of(cluster)) add(std::move(cluster));
  }

  void add(Cluster cluster) {
    if (const auto invalid = validate_hardware(*scenario_.workload, cluster)) {
      return reject(accelerator_of(cluster.pools.front()).name,
                    invalid->message + (scenario_.cluster ? "; " + invalid->help : ""));
    }
    const DeviceKind kind = kind_of(cluster);
    const Framework& framework = framework_named(scenario_.workload->frameworks[kind]->name);
    if (!scenario_.cluster && !framework.devices[kind]) {
      return reject(
          accelerator_of(cluster.pools.front()).name,
          fmt::format("{} does not run on {}", framework.name, cluster.torus ? "TPUs" : "CPUs"));
    }
    if (kind != DeviceKind::gpu && scenario_.workload->finetune.method == FinetuneMethod::qlora) {
      return reject(accelerator_of(cluster).name, "QLoRA's 4-bit weights need GPU kernels");
    }
    const std::optional<Sync> sync = scenario_.strategy.sync;
    // An all-reduce has no use for servers, and need not pay for them, unless links are drawn to
    // them.
    if (sync && !uses_servers(*sync)) {
      if (!cluster.network) cluster.servers.reset();
      return offer(std::move(cluster), false);
    }
    if (!cluster.servers && !can_take_servers(cluster)) {
      if (!sync) offer(std::move(cluster), false);
      return;
    }
    if (!sync && !(cluster.servers && cluster.network)) {
      Cluster plain = cluster;
      plain.servers.reset();
      offer(std::move(plain), false);
    }
    if (cluster.servers) return offer(std::move(cluster), false);
    add_with_servers(std::move(cluster));
  }

  void offer(Cluster cluster, bool only_reducers) {
    available_.offers.push_back(
        {std::make_shared<const Cluster>(std::move(cluster)), only_reducers});
  }

  void add_with_servers(Cluster cluster) {
    const std::optional<Sync> sync = scenario_.strategy.sync;
    Servers& servers = cluster.servers.emplace(usual_servers(cluster, catalog_));
    drop_references(servers.machine.provenance);
    if (sync == Sync::parameter_server) {
      // Whole tensors fill servers unevenly, so that they get twice the 16 bytes of a parameter.
      const Bytes state = Bytes{32} * facts_of(*scenario_.workload).trainable_parameters;
      const auto to_hold =
          static_cast<Count>(std::ceil(state / servers.machine.host_memory.value_or(state)));
      servers.nodes = std::min(kMostServers, std::max(servers.nodes, to_hold));
      return offer(std::move(cluster), false);
    }
    // Reducers are a service of Vertex AI, to which a given cluster moves only when asked.
    if (servers.nodes > kMostServers || (scenario_.cluster && !cluster.platform && !sync)) return;
    const bool is_managed = runs_on_vertex(cluster);
    if (is_managed) move_to_vertex(cluster);
    if (is_managed || scenario_.cluster) offer(std::move(cluster), true);
  }

  /// The same for every number of a catalog's machine.
  bool runs_on_vertex(const Cluster& cluster) {
    const auto [known, is_new] = on_vertex_.try_emplace(cluster.pools.front().machine.name);
    if (is_new || scenario_.cluster)
      known->second = !validate_for_vertex(cluster, *scenario_.workload, catalog_);
    return known->second;
  }

  [[nodiscard]] bool can_take_servers(const Cluster& cluster) const {
    const Machine& machine = cluster.pools.front().machine;
    const bool asked_for = scenario_.strategy.sync &&
                           (scenario_.cluster || scenario_.strategy.sync == Sync::parameter_server);
    const bool on_google_gpus =
        machine.provider == "gcp" && machine.accelerator->kind == DeviceKind::gpu;
    return !cluster.torus && !has_long_links(cluster) && machine.nics &&
           !generates(*scenario_.workload) &&
           (asked_for || (on_google_gpus && node_count(cluster) > 1));
  }

  const Scenario& scenario_;
  const Catalog& catalog_;
  Count max_devices_;
  Parts parts_;
  std::vector<Count> batch_divisors_;
  Offers available_;
  std::map<std::string, bool> on_vertex_;
  /// Hardware that the limits name, in a form that the platform lacks.
  std::vector<Rejection> off_platform_;
};

}  // namespace

Offers offers_for(const Scenario& scenario, const Catalog& catalog,
                  std::optional<Count> max_devices, Parts parts) {
  return OfferBuilder(scenario, catalog, max_devices, parts).build();
}

}  // namespace rehearse

#include <cmath>

#include <fmt/format.h>

#include "tools/interop/vertex/findings.hpp"
#include "tools/io/scenario/cluster_defaults.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

class RoleCheck {
 public:
  RoleCheck(const JobSpec& job, const Catalog& catalog, Findings& findings)
      : job_(job),
        chief_(job.pools[kChiefPool]),
        servers_(job.pools[kServerPool]),
        catalog_(catalog),
        findings_(findings) {}

  void run() {
    check_places();
    check_chief();
    const bool has_tpu = std::ranges::any_of(job_.pools, &PoolSpec::is_tpu);
    if (has_tpu) return check_tpu_job();
    check_workers();
    if (servers_.runs()) {
      check_idle_gpus();
      servers_.runs_reduction_image() ? check_reducers() : check_parameter_servers();
    }
    check_evaluators();
  }

 private:
  [[nodiscard]] std::optional<Machine> machine_in(const PoolSpec& pool) const {
    return pool.shape != nullptr ? machine_of(*pool.shape, catalog_) : std::nullopt;
  }

  /// Zero where it is not known.
  [[nodiscard]] BytesPerSecond egress_of(const PoolSpec& pool) const {
    if (pool.shape != nullptr && pool.shape->egress) return *pool.shape->egress;
    const auto machine = machine_in(pool);
    return machine ? machine->nics.value_or(Nics{}).total() : BytesPerSecond{};
  }

  /// ", for $12 per hour": what a pool costs, less as many of another machine. Empty if unknown.
  [[nodiscard]] std::string waste_of(const PoolSpec& pool,
                                     const std::optional<Machine>& instead = {}) const {
    const auto machine = machine_in(pool);
    const auto price = machine ? terms_of(machine->price, job_.pricing(), 1).price : std::nullopt;
    const auto other =
        instead ? terms_of(instead->price, job_.pricing(), 1).price : DollarsPerSecond{};
    if (!price || !other) return "";
    return fmt::format(
        ", which wastes {} per hour",
        money_text((*price - *other) * kHour * pool.replicas * (1 + vertex_premium())));
  }

  static Location image_at(const PoolSpec& pool) {
    return pool.map.section("containerSpec").at("imageUri");
  }

  void check_places() {
    if (job_.pools.size() > kMostPools) {
      findings_.error("too_many_pools", job_.pools[kMostPools].map.at(),
                      fmt::format("a job has at most {} worker pools", kMostPools),
                      "put the chief, the workers, the servers and the evaluator in one pool each");
    }
    for (const PoolSpec& pool : job_.pools) {
      if (pool.index != kChiefPool && pool.is_written() && !pool.runs()) {
        findings_.warn(
            "no_replicas", pool.map.at("replicaCount"),
            fmt::format("pool {} has a machine but no replicas, and runs nothing", pool.index),
            "set `replicaCount`, or write the pool as `{}`");
      }
      if (pool.index == kServerPool || !pool.runs_reduction_image()) continue;
      findings_.error("reducers_in_wrong_pool", image_at(pool),
                      fmt::format("pool {} runs the Reduction Server image, but reducers work only "
                                  "in pool 2, the third",
                                  pool.index),
                      "make it the third pool; `{}` holds the place of an unused one");
    }
  }

  void check_chief() {
    if (!chief_.is_written()) {
      findings_.error("no_chief", job_.pools_at, "pool 0, the chief, is empty",
                      "give the first pool a `machineSpec` and `replicaCount: 1`");
    } else if (chief_.replicas == 0) {
      findings_.error("chief_count", chief_.map.at("replicaCount"),
                      "pool 0, the chief, takes exactly 1 replica, and has none",
                      "set `replicaCount: 1`");
    } else if (chief_.replicas > 1) {
      findings_.error(
          "chief_count", chief_.map.at("replicaCount"),
          fmt::format("pool 0, the chief, takes exactly 1 replica, not {}", chief_.replicas),
          chief_.is_tpu()
              ? "set `replicaCount: 1`; the topology or the cores give a TPU's size, however many "
                "hosts it has"
              : fmt::format("set `replicaCount: 1`, and move {} to pool 1", chief_.replicas - 1));
    }
  }

  void check_tpu_job() {
    for (const PoolSpec& pool : job_.pools) {
      if (pool.index == kChiefPool || !pool.runs()) continue;
      if (pool.runs_reduction_image()) {
        findings_.error("tpu_with_reducers", image_at(pool),
                        "Reduction Server plugs into NCCL on NVIDIA GPUs, and cannot serve a TPU",
                        "remove the reducers: a TPU slice reduces over its own links");
      } else {
        findings_.error(
            "tpu_pools", pool.map.at(),
            fmt::format("a TPU job has one pool, and this one also has pool {}", pool.index),
            "put the TPU alone in pool 0, and grow it by its topology or cores");
      }
    }
  }

  void check_workers() {
    const std::vector<const PoolSpec*> trainers = job_.trainers();
    if (trainers.size() < 2 || chief_.shape == nullptr || trainers[1]->shape == nullptr ||
        chief_.shape == trainers[1]->shape)
      return;
    const PoolSpec& workers = *trainers[1];
    const std::string both = fmt::format("the chief is {} and the workers are {}",
                                         chief_.shape->name, workers.shape->name);
    const bool same_gpus = chief_.accelerator_type == workers.accelerator_type &&
                           chief_.accelerator_count == workers.accelerator_count;
    const bool asynchronous = servers_.runs() && !servers_.runs_reduction_image();
    if (asynchronous ||
        (same_gpus && chief_.has_gpus() && egress_of(chief_) == egress_of(workers))) {
      findings_.notes.push_back("The machines differ: " + both + ".");
      return;
    }
    findings_.warn(
        "unlike_workers", workers.machine.at("machineType"),
        fmt::format("pools 0 and 1 differ: {}. Both train, and every step waits for the slower",
                    both),
        "give both pools the same `machineSpec`");
  }

  void check_idle_gpus() {
    if (!servers_.has_gpus()) return;
    const bool reducers = servers_.runs_reduction_image();
    const Machine* host = catalog_.machines.find(
        servers_.machine_type.starts_with("n1-") ? servers_.machine_type : kUsualServer);
    findings_.warn(
        "gpus_on_servers", servers_.machine.at("acceleratorType"),
        fmt::format(
            "the {} of pool 2 never use their {}{}", reducers ? "reducers" : "parameter servers",
            plural(servers_.replicas * std::max<Count>(1, servers_.accelerator_count), "GPU"),
            host != nullptr ? waste_of(servers_, *host) : ""),
        fmt::format("remove `acceleratorType` and `acceleratorCount`{}",
                    reducers ? fmt::format(", and use {}", kUsualServer) : ""));
  }

  void check_reducers() {
    const std::vector<std::string>& images = vertex_rules().reduction_images;
    if (std::ranges::count(images, servers_.image.substr(0, servers_.image.find_first_of(":@"))) ==
        0) {
      if (servers_.image.find("/vertex-ai") != std::string::npos) {
        findings_.error("reduction_image", image_at(servers_),
                        "this is not the address of Google's Reduction Server image",
                        fmt::format("use {}:latest", images.front()));
      } else {
        findings_.notes.push_back(
            fmt::format("Pool 2 is taken to run a copy of {}.", images.front()));
      }
    }
    const std::vector<const PoolSpec*> trainers = job_.trainers();
    if (trainers.empty()) return;
    if (std::ranges::none_of(trainers, &PoolSpec::has_gpus)) {
      return findings_.error(
          "reducers_without_gpus", image_at(servers_),
          "Reduction Server plugs into NCCL on NVIDIA GPUs, and the workers have none",
          "remove pool 2, or give the workers GPUs");
    }
    if (job_.training_nodes() == 1) {
      return findings_.warn("reducers_for_one_node", servers_.map.at("replicaCount"),
                            "a single node sends nothing to its reducers" + waste_of(servers_),
                            "remove pool 2");
    }
    if (job_.training_nodes() == 2)
      findings_.notes.emplace_back(
          "On two nodes, reducers carry as many bytes as a ring does, and gain little.");
    check_reducer_count(trainers);
  }

  void check_reducer_count(const std::vector<const PoolSpec*>& trainers) {
    BytesPerSecond workers;
    for (const PoolSpec* pool : trainers) {
      if (egress_of(*pool) == BytesPerSecond{}) return;
      workers += egress_of(*pool) * pool->replicas;
    }
    const BytesPerSecond each = egress_of(servers_);
    if (each == BytesPerSecond{}) return;
    const Machine& usual = *catalog_.machines.find(kUsualServer);
    const auto needed_at = [&](BytesPerSecond rate) {
      return std::llround(std::ceil(workers / rate - 1e-9));
    };
    const Count needed = needed_at(each);
    const std::string sum =
        fmt::format("{} {} Gbit/s for the workers' {}",
                    servers_.replicas == 1 ? "1 reducer has"
                                           : fmt::format("{} reducers have", servers_.replicas),
                    number_text(each * servers_.replicas / kGigabitPerSecond, 9),
                    number_text(workers / kGigabitPerSecond, 9));
    const std::string fix =
        fmt::format("use {} of {}", needed_at(usual.nics->total()), kUsualServer);
    const Location at = servers_.map.at("replicaCount");
    if (servers_.replicas < needed) {
      // A ring puts 2 (n - 1) / n of the gradients on each NIC, and reducers put them on once.
      const double nodes = job_.training_nodes();
      const bool ring_wins = workers / (each * servers_.replicas) > 2 * (nodes - 1) / nodes;
      findings_.warn(
          "too_few_reducers", at,
          fmt::format("too few reducers: {}, and {} are needed{}", sum, needed,
                      ring_wins ? "; a plain all-reduce has more bandwidth than these" : ""),
          fix + ", or remove pool 2");
    } else if (servers_.replicas > 2 * needed) {
      findings_.warn("too_many_reducers", at, fmt::format("more reducers than can help: {}", sum),
                     fix);
    }
    if (!servers_.has_gpus() && servers_.shape->vcpus > usual.cpu_cores) {
      findings_.warn("large_reducers", servers_.machine.at("machineType"),
                     fmt::format("{} sends no faster than {}{}", servers_.machine_type,
                                 kUsualServer, waste_of(servers_, usual)),
                     fmt::format("use {}", kUsualServer));
    }
  }

  void check_parameter_servers() {
    if (!job_.lacks_reduction_image()) {
      findings_.notes.emplace_back("Pool 2 runs your own image, and counts as parameter servers.");
      return;
    }
    findings_.warn("reduction_image_missing", image_at(servers_),
                   "pool 2 is shaped like reducers but runs another image, so it counts as "
                   "parameter servers and no Reduction Server starts",
                   fmt::format("set its `imageUri` to {}:latest; if parameter servers are meant, "
                               "use machines with more memory",
                               vertex_rules().reduction_images.front()));
  }

  void check_evaluators() {
    const PoolSpec& evaluators = job_.pools[kEvaluatorPool];
    if (!evaluators.runs() || evaluators.runs_reduction_image()) return;
    findings_.notes.emplace_back("Pool 3, the evaluator, is billed but does not train.");
    if (evaluators.replicas == 1) return;
    findings_.warn("several_evaluators", evaluators.map.at("replicaCount"),
                   fmt::format("pool 3 has {} evaluators, and TensorFlow expects at most one",
                               evaluators.replicas),
                   "set `replicaCount: 1`; workers belong in pool 1");
  }

  const JobSpec& job_;
  const PoolSpec& chief_;
  const PoolSpec& servers_;
  const Catalog& catalog_;
  Findings& findings_;
};

}  // namespace

void check_roles(const JobSpec& job, const Catalog& catalog, Findings& findings) {
  RoleCheck(job, catalog, findings).run();
}

}  // namespace rehearse

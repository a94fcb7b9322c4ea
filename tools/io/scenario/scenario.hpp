#pragma once

#include <memory>
#include <optional>

#include "models/collective/folded_cluster.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/scenario/catalog.hpp"
#include "tools/io/scenario/limits.hpp"
#include "tools/io/scenario/validation.hpp"

namespace rehearse {

enum class MemoryKind : std::uint8_t { allocated, reserved, device };
constexpr auto names_of(MemoryKind /*tag*/) { return spelled("allocated", "reserved", "device"); }

/// The keys of a measured run. They never change the prediction of their own scenario.
struct Measurement {
  std::string id;
  std::string suite;
  std::string source;
  std::string sweep;
  /// Of a step, or of a collective.
  std::optional<Seconds> time;
  bool fits = true;
  std::optional<Bytes> peak_memory;
  MemoryKind memory_kind = MemoryKind::allocated;
  /// The part of a step in which the device did nothing, as a trace shows it.
  std::optional<Seconds> idle;
  /// Why a run measured nothing, other than for lack of memory.
  std::string failure;
};

struct Scenario {
  /// Null for a lone collective.
  std::shared_ptr<const Workload> workload;
  /// Null when the hardware is left to `advise`.
  std::shared_ptr<const Cluster> cluster;
  StrategyRequest strategy;
  /// It has a `strategy` that says how the job runs, so that a key that is left out is off.
  bool describes_strategy = false;
  Limits limits;
  std::optional<Transfer> collective;
  Measurement measured;
  /// What it was read from, to point errors at.
  std::shared_ptr<const Node> document;

  [[noreturn]] void refuse(const ValidationError& invalid) const {
    fail(document->locate(invalid.key), invalid.message, invalid.help);
  }
};

Scenario read_scenario(Node document, const Catalog& catalog);
/// With every choice filled in, so that it needs no other file to give the same result.
Json write_scenario(const Job& job);
/// The same as a measured run.
Json write_run(const Job& job, const Measurement& measured);
Format scenario_format();

bool describes_strategy(const Node& document);

}  // namespace rehearse

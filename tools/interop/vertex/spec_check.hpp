#pragma once

#include "models/training/result.hpp"
#include "tools/interop/vertex/findings.hpp"
#include "tools/io/document/document_writer.hpp"

namespace rehearse {

// NOLINTNEXTLINE(bugprone-exception-escape): the JSON library's null value cannot throw.
struct SpecCheck {
  Findings findings;
  /// Unknown where a pool of trainers has no accepted shape.
  std::optional<Count> training_devices;
  Count reducers = 0;
  /// With a workload: the spec as it is written, if it can run, and with its faults put right.
  std::optional<Result> written;
  std::optional<Result> corrected;
  /// Null without `corrected`.
  Json corrected_spec;
  /// The same as a file, with all that was around the spec.
  std::string corrected_file;
};

SpecCheck check_spec(const JobSpec& job, const Catalog& catalog);

/// What Vertex AI asks of a plan beside its money: quota, a reservation, a longer timeout.
std::vector<std::string> vertex_needs(const Result& plan);

}  // namespace rehearse

#pragma once

#include "models/training/result.hpp"
#include "tools/interop/vertex/job_spec.hpp"
#include "tools/io/document/document_writer.hpp"

namespace rehearse {

/// gcloud's `--config` for a plan that Vertex AI can launch, with `IMAGE_URI` to fill in.
Json spec_for(const Result& plan);

/// The user's spec on the plan's machines, with its images and all other fields as they were.
Json spec_moved_to(const Result& plan, const JobSpec& job);

/// The user's whole file with the pools and the scheduling of that spec, in the form that it came
/// in.
std::string job_file_with(const Json& spec, const JobSpec& job);

/// A timeout that the top of the run's range stays under, where the default is too short for it.
std::optional<Seconds> timeout_for(const Result& plan);

}  // namespace rehearse

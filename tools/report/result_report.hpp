#pragma once

#include <optional>

#include "models/collective/lone_collective.hpp"
#include "models/training/lowering/step_trace.hpp"
#include "tools/analysis/advise/remedies.hpp"
#include "tools/interop/targets.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/report/page.hpp"
namespace rehearse {

inline constexpr int kSchemaVersion = 1;

Json result_json(const Result& result);
Json remedies_json(const std::vector<Remedy>& remedies);
std::string result_text(const Result& result, const std::vector<Remedy>& remedies, TextStyle style);
std::optional<Target> best_target(const Result& result);
/// That of its best export, else of its framework.
std::string software_title(const Result& result);
void add_time_table(Page& page, const Result& result);
void add_memory_table(Page& page, const Result& result);
void add_transfer_table(Page& page, const Result& result);
/// A row for each of a few stages, or for each stream of one device, and a blank line.
void add_timeline(Page& page, const StepTrace& trace);
/// The devices that a timeline shows: one of each stage, or of evenly spread stages.
std::vector<const StepTrace::Device*> shown_devices(const StepTrace& trace, std::size_t most);
/// The format of Chrome's tracing and of Perfetto.
Json chrome_trace(const StepTrace& trace);
/// What follows a remedy for the users of a library.
std::string library_clause(const Remedy& remedy);
void add_remedies(Page& page, const std::vector<Remedy>& remedies);
/// With what the platform asks for.
void add_warnings(Page& page, const Result& result);
void add_assumptions(Page& page, const std::vector<std::string>& assumptions);

Json collective_json(const CollectiveResult& result, const Cluster& cluster);
std::string collective_text(const CollectiveResult& result, const Transfer& transfer,
                            const Cluster& cluster, TextStyle style);

}  // namespace rehearse

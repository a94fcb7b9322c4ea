#include <fmt/format.h>

#include "tools/interop/vertex/spec_check.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/change_report.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {
namespace {

constexpr std::size_t kBarWidth = 24;

std::string run_sentence(const Result& result) {
  const std::string price =
      result.price ? money_text(*result.price * kHour) + " per hour" +
                         (result.availability > Availability::spot || result.min_term > Seconds{}
                              ? " " + terms_phrase(result)
                              : "")
                   : "no price is known";
  if (!result.total_time())
    return fmt::format("{}. The length of the run is not given.",
                       result.price ? price : "Not known");
  if (!result.cost())
    return fmt::format("{}; {}.", ranged_time(*result.total_time(), result.range), price);
  return fmt::format("{} and about {}, at {}.", ranged_time(*result.total_time(), result.range),
                     money_text(*result.cost(), 2), price);
}

}  // namespace

std::optional<Target> best_target(const Result& result) {
  const auto targets = all_of<Target>();
  const auto found = std::ranges::find_if(targets, [&](Target its) {
    return !result.runs_with.empty() && result.runs_with.front() == name_of(its);
  });
  return found == targets.end() ? std::nullopt : std::optional(*found);
}

std::string software_title(const Result& result) {
  if (const Workload& workload = *result.job.workload; generates(workload)) {
    if (!trains(workload)) return std::string(title_of(workload.generation.engine));
    const Library library = result.job.stack.framework->library;
    const std::string trainer = framework_of(result.job).title;
    if (library == Library::transformers) return "TRL";
    return library == Library::none
               ? trainer
               : fmt::format("{} ({})", library == Library::verl ? "verl" : "NeMo RL", trainer);
  }
  for (const Target target : all_of<Target>()) {
    if (is_current_software(target) && runs_with(result, target))
      return std::string(title_of(target));
  }
  return framework_of(result.job).title;
}

void add_time_table(Page& page, const Result& result) {
  std::vector<Page::Row> rows{{"Time of a step, on the busiest device", "", "", ""}};
  for (const TimeCategory category : all_of<TimeCategory>()) {
    const double share = result.breakdown[category] / result.step_time;
    if (share < 0.0005) continue;
    rows.push_back({fmt::format("  {}", category_phrase(category)),
                    time_text(result.breakdown[category]), percent_text(share),
                    bar(share, kBarWidth)});
  }
  page.table(rows, "lrrl");
}

void add_memory_table(Page& page, const Result& result) {
  const MemoryReport& memory = result.memory;
  const StateWidths widths = state_widths(result.job);
  const Table<MemoryPart, Bytes> each{{widths.weight, widths.gradient, widths.optimizer}};
  const bool one_width = result.job.workload->model.recommender() == nullptr &&
                         result.job.workload->finetune.method == FinetuneMethod::full;
  const Bytes scale = std::max(memory.device.needed, memory.device.capacity.value_or(Bytes{}));
  std::vector<Page::Row> rows{
      {result.job.strategy.pipeline > 1
           ? fmt::format("Memory of the fullest device, stage {}", memory.stage)
           : "Memory of the fullest device",
       "", "", ""}};
  for (const MemoryPart part : all_of<MemoryPart>()) {
    if (memory.parts[part] == Bytes{}) continue;
    const std::string width = one_width && each[part] > Bytes{}
                                  ? fmt::format(", {} per parameter", size_text(each[part]))
                                  : "";
    rows.push_back({fmt::format("  {:<35}", std::string(memory_part_phrase(part)) + width),
                    memory_text(memory.parts[part]), percent_text(memory.parts[part] / scale),
                    bar(memory.parts[part] / scale, kBarWidth)});
  }
  if (memory.host.needed > Bytes{})
    rows.push_back({"  offloaded, on each host", memory_text(memory.host.needed)});
  page.table(rows, "lrrl");
}

void add_transfer_table(Page& page, const Result& result) {
  std::vector<Page::Row> rows{{result.rollout ? "Traffic of an update" : "Traffic of a step", "",
                               "calls", "size", "if alone", "limited by"}};
  for (const TransferSummary& transfer : result.transfers) {
    rows.push_back(
        {fmt::format("  {}", name_of(transfer.group_kind)),
         std::string(operation_phrase(transfer.operation)), number_text(transfer.calls, 3),
         fmt::format("{} {}", size_text(transfer.bytes / transfer.calls), name_of(transfer.type)),
         time_text(transfer.time), std::string(name_of(transfer.link))});
  }
  page.table(rows, "llrrrl");
}

std::string library_clause(const Remedy& remedy) {
  return remedy.in_library.empty()
             ? ""
             : fmt::format(". In Transformers: {}", fmt::join(remedy.in_library, ", "));
}

void add_remedies(Page& page, const std::vector<Remedy>& remedies) {
  page.begin(Section::changes);
  for (const Remedy& remedy : remedies) {
    const Result& then = remedy.result;
    const std::string outcome = fmt::format("{} per step, {}{}", time_text(then.step_time, 2),
                                            memory_text(then.memory.held()),
                                            then.memory.fit() == Fit::tight ? ", tight" : "");
    add_change(page, &remedy == &remedies.front() ? "Fits if" : "or",
               fmt::format("`{}` ({}){}", remedy.change.text(), outcome, library_clause(remedy)),
               {remedy.change.settings(), then, outcome + library_clause(remedy)});
  }
  page.begin(Section::details);
}

void add_warnings(Page& page, const Result& result) {
  const std::vector<std::string> needs = vertex_needs(result);
  page.begin(Section::warnings);
  if (!needs.empty()) page.item("Vertex", fmt::format("{}", fmt::join(needs, " ")));
  for (const std::string& warning : result.notes.warnings()) page.item("Warning", warning);
  page.begin(Section::details);
}

void add_assumptions(Page& page, const std::vector<std::string>& assumptions) {
  page.begin(Section::assumptions);
  if (!assumptions.empty()) page.item("Assumed", fmt::format("{}.", fmt::join(assumptions, "; ")));
  page.begin(Section::details);
}

std::string result_text(const Result& result, const std::vector<Remedy>& remedies,
                        TextStyle style) {
  const Job& job = result.job;
  Page page(style);
  page.paragraph(workload_sentence(*job.workload, result.facts));
  page.blank_line();
  page.item("On", hardware_phrase(*job.cluster));
  page.item("Plan", strategy_phrase(job) +
                        (trains(*job.workload)
                             ? (result.rollout ? "; in " : ", in ") + software_title(result)
                             : ""));
  if (result.memory.fits()) {
    page.item("Fits", fit_sentence(result));
    if (job.strategy.tensor * job.strategy.pipeline * job.strategy.expert > 1)
      page.item("", fmt::format("The fullest device computes with {} parameters.",
                                count_text(result.memory.parameters)));
  } else {
    page.begin(Section::verdict);
    page.item("Too big", "It does not fit. " + shortfall_sentence(result));
    add_remedies(page, remedies);
  }
  page.item("Step", fmt::format("{}{}: {} of the dense {} peak of {}/s per device.",
                                ranged_time(result.step_time, result.range),
                                result.memory.fits() ? "" : " if it did fit",
                                percent_text(result.mfu()), name_of(job.stack.precision),
                                flops_text(result.peak * Seconds{1} / device_count(*job.cluster))));
  if (result.rollout) page.item("Phases", phases_sentence(result));
  page.item(result.whole_run ? "Steps" : "Price", run_sentence(result));
  if (result.whole_run) page.item("In all", whole_run_sentence(result));
  add_warnings(page, result);
  page.blank_line();
  add_time_table(page, result);
  page.blank_line();
  if (job.strategy.pipeline > 1 && !style.blocks && result.trace) add_timeline(page, *result.trace);
  add_memory_table(page, result);
  page.blank_line();
  if (!result.transfers.empty()) {
    add_transfer_table(page, result);
    page.blank_line();
  }
  add_assumptions(page, result.notes.assumptions());
  return std::move(page).text();
}

std::string collective_text(const CollectiveResult& result, const Transfer& transfer,
                            const Cluster& cluster, TextStyle style) {
  Page page(style);
  page.paragraph(fmt::format("{} of {} on {}.", name_of(transfer.operation),
                             size_text(transfer.bytes), hardware_phrase(cluster)));
  page.blank_line();
  page.item(
      "Time",
      fmt::format("{}, by the {} algorithm: a bus bandwidth of {}.", time_text(result.time),
                  result.algorithm == Algorithm::automatic ? "direct" : name_of(result.algorithm),
                  rate_text(result.bus_bandwidth)));
  if (result.link) {
    page.item(
        "Limit",
        fmt::format("The busiest {} carries {} one way at {}, which takes {}; latency is the rest.",
                    name_of(result.link->kind), size_text(result.link_bytes),
                    rate_text(result.link->capacity),
                    time_text(result.link_bytes / result.link->capacity)));
  }
  add_assumptions(page, cluster.notes.assumptions());
  return std::move(page).text();
}

}  // namespace rehearse

#include "tools/report/catalog_report.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/io/scenario/families.hpp"
#include "tools/io/scenario/hardware_keys.hpp"
#include "tools/io/scenario/model_keys.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

Json with_provenance(Json entry, const Provenance& provenance) {
  entry.update({{"aliases", provenance.aliases},
                {"source", provenance.sources},
                {"unverified", provenance.unverified}});
  if (!provenance.title.empty()) entry["title"] = provenance.title;
  if (!provenance.maker.empty()) entry["maker"] = provenance.maker;
  if (!provenance.note.empty()) entry["note"] = provenance.note;
  return entry;
}

ModelFacts facts_of(const Model& model) {
  Workload workload;
  workload.model = model;
  workload.seq_len = model.usual_seq_len.value_or(1);
  workload.image_size = {1, 1};
  return facts_of(workload);
}

/// Numbers each source the first time that it is cited.
class Footnotes {
 public:
  std::string cite(const Provenance& provenance) {
    if (provenance.sources.empty()) return "-";
    const std::string& source = provenance.sources.front();
    auto found = std::ranges::find(sources_, source);
    if (found == sources_.end()) found = sources_.insert(found, source);
    return fmt::format("[{}]", found - sources_.begin() + 1);
  }

  void add_to(Page& page) const {
    for (std::size_t i = 0; i < sources_.size(); ++i)
      page.item(fmt::format("[{}]", i + 1), sources_[i]);
  }

 private:
  std::vector<std::string> sources_;
};

std::string price_cell(const std::optional<DollarsPerSecond>& price, Count units) {
  return price ? fmt::format("{:.2f}", (*price * kHour).count() * units) : "-";
}

void add_accelerators(Page& page, const Catalog& catalog, Footnotes& notes) {
  std::vector<Page::Row> rows{
      {"accelerator", "kind", "TFLOP/s", "", "GiB", "GB/s", "links, GB/s", ""}};
  for (const Accelerator& device : catalog.accelerators.entries()) {
    Precision precision = Precision::fp32;
    for (const Precision half : {Precision::fp16, Precision::bf16})
      precision = peak_of(device, half) ? half : precision;
    rows.push_back({device.name, std::string(name_of(device.kind)),
                    number_text(device.flops[precision].count() / 1e12, 4),
                    std::string(name_of(precision)),
                    device.memory > Bytes{} ? number_text(device.memory / kGiB) : "host",
                    number_text(device.memory_bandwidth / kGigabytePerSecond, 4),
                    fmt::format("{} {}", name_of(device.interconnect.kind),
                                number_text(device.interconnect.bandwidth / kGigabytePerSecond)),
                    notes.cite(device.provenance)});
  }
  page.table(rows, "llrlrrll");
  page.paragraph(
      "Peaks are dense. Memory is followed by its bandwidth, and links are one direction.");
  page.blank_line();
}

void add_machines(Page& page, const Catalog& catalog, Footnotes& notes) {
  std::vector<Page::Row> rows{
      {"machine", "provider", "devices", "network, Gbit/s", "$/h", "spot", "price date", ""}};
  for (const Machine& machine : catalog.machines.entries()) {
    rows.push_back(
        {machine.name, machine.provider,
         machine.accelerator
             ? fmt::format("{} {}", number_text(machine.devices * machine.device_share),
                           machine.accelerator->name)
             : "-",
         machine.nics ? fmt::format("{} {}", number_text(machine.nics->total() / kGigabitPerSecond),
                                    name_of(machine.nics->transport))
                      : "-",
         price_cell(machine.price.on_demand, 1), price_cell(machine.price.spot, 1),
         machine.retired ? "retired" : machine.price.date, notes.cite(machine.provenance)});
  }
  for (const TpuSlice& slice : catalog.tpu_slices.entries()) {
    const Count chips = product_of(slice.topology);
    rows.push_back({slice.name, slice.provider, fmt::format("{} {}", chips, slice.accelerator.name),
                    fmt::format("{}", fmt::join(slice.topology, "x")),
                    price_cell(slice.price.on_demand, chips), price_cell(slice.price.spot, chips),
                    slice.price.date, notes.cite(slice.provenance)});
  }
  page.table(rows, "llllrrll");
  page.blank_line();
}

void add_models(Page& page, const Catalog& catalog, Footnotes& notes) {
  std::vector<Page::Row> rows{{"model", "parameters", "active", "layers", ""}};
  for (const Model& model : catalog.models.entries()) {
    const ModelFacts facts = facts_of(model);
    rows.push_back({model.name, exact_text(facts.parameters),
                    count_text(static_cast<double>(facts.active_parameters)),
                    exact_text(layer_count(model)), notes.cite(model.provenance)});
  }
  page.table(rows, "lrrrl");
  page.blank_line();
}

bool shows(std::string_view chosen, std::string_view section) {
  return chosen.empty() || chosen == section;
}

}  // namespace

Json catalog_json(const Catalog& catalog, std::string_view section) {
  Json document{{"schema_version", kSchemaVersion}};
  const auto add = [&](const char* key, const auto& entries, const auto& write) {
    for (const auto& entry : entries.entries())
      document[key].push_back(with_provenance(write(entry), entry.provenance));
  };
  if (shows(section, "accelerators")) add("accelerators", catalog.accelerators, write_accelerator);
  if (shows(section, "machines")) {
    add("machines", catalog.machines, write_machine);
    add("tpu_slices", catalog.tpu_slices, [](const TpuSlice& slice) {
      Json entry{{"name", slice.name},
                 {"provider", slice.provider},
                 {"accelerator", slice.accelerator.name},
                 {"chips", product_of(slice.topology)},
                 {"topology", fmt::format("{}", fmt::join(slice.topology, "x"))}};
      entry.update(write_price(slice.price));
      return entry;
    });
  }
  if (shows(section, "models")) {
    add("models", catalog.models, [](const Model& model) {
      return Json{{"name", model.name},
                  {"parameters", facts_of(model).parameters},
                  {"model", write_model(model)}};
    });
  }
  if (shows(section, "families")) document["families"] = Families(catalog.families).names();
  return document;
}

std::string catalog_text(const Catalog& catalog, std::string_view section, TextStyle style) {
  Page page(style);
  Footnotes notes;
  if (shows(section, "accelerators")) add_accelerators(page, catalog, notes);
  if (shows(section, "machines")) add_machines(page, catalog, notes);
  if (shows(section, "models")) add_models(page, catalog, notes);
  if (shows(section, "families")) {
    page.paragraph(fmt::format("A config.json is read for these families: {}.",
                               fmt::join(Families(catalog.families).names(), ", ")));
    page.blank_line();
  }
  notes.add_to(page);
  page.paragraph("`--json` has every key, all the sources, and what is unverified.");
  return std::move(page).text();
}

}  // namespace rehearse

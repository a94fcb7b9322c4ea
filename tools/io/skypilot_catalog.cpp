#include "tools/io/skypilot_catalog.hpp"

#include <cmath>
#include <map>
#include <regex>
#include <set>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "tools/io/document/csv.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/scenario/hardware_keys.hpp"
#include "tools/io/skypilot_names.hpp"
#include "tools/io/text/text_file.hpp"

namespace rehearse {
namespace {

/// In one machine.
constexpr double kMostAccelerators = 1024;

/// One row: a machine, or on Google Cloud a machine without its GPUs, or those GPUs.
struct Listing {
  std::string instance_type;
  std::string accelerator;
  /// Azure rents parts of a GPU.
  double devices = 0;
  std::optional<double> cores;
  std::optional<Bytes> memory;
  std::string region;
  std::optional<DollarsPerSecond> on_demand;
  std::optional<DollarsPerSecond> spot;
};

class PriceList {
 public:
  PriceList(const Files& files, const std::filesystem::path& path) : lines_(files, path) {
    while (const auto line = lines_.next()) {
      if (read_header(line)) return;
    }
    fail({},
         fmt::format("`{}` has no header with the columns InstanceType, AcceleratorName, "
                     "AcceleratorCount and Price",
                     path.string()),
         "give SkyPilot's catalog as it is, such as ~/.sky/catalogs");
  }

  std::optional<Listing> next() {
    const auto line = lines_.next();
    if (!line) return std::nullopt;
    auto cells = cells_of(line, separator_);
    if (!cells)
      fail({line, line->text.rfind('"')}, "this quote is never closed", "add the closing quote");
    cells_ = std::move(*cells);
    if (cells_.size() <= columns_.at("price") && !cells_.empty() && !cells_.front().text.empty())
      fail(cells_.back().at, "this row ends before its price",
           "complete it, or remove it; SkyPilot fetches the file again if you delete it");
    const auto scaled = [&](const char* column, auto unit) {
      const auto value = number(column);
      return value ? std::optional(*value * unit) : std::nullopt;
    };
    return Listing{text("InstanceType"),
                   text("AcceleratorName"),
                   number("AcceleratorCount", kMostAccelerators).value_or(0),
                   number("vCPUs"),
                   scaled("MemoryGiB", kGiB),
                   text("Region"),
                   scaled("Price", per(Dollars{1}, kHour)),
                   scaled("SpotPrice", per(Dollars{1}, kHour))};
  }

 private:
  bool read_header(const std::shared_ptr<const Source>& line) {
    for (const char separator : {',', ';', '\t'}) {
      columns_.clear();
      const std::vector<Node> header = cells_of(line, separator).value_or(std::vector<Node>{});
      for (std::size_t column = 0; column < header.size(); ++column)
        columns_[normalised(header[column].text)] = column;
      separator_ = separator;
      if (std::ranges::all_of(
              spelled("instancetype", "acceleratorname", "acceleratorcount", "price"),
              [&](std::string_view its) { return columns_.contains(its); }))
        return true;
    }
    return false;
  }

  [[nodiscard]] const Node* cell(const char* column) const {
    const auto found = columns_.find(normalised(column));
    if (found == columns_.end() || found->second >= cells_.size()) return nullptr;
    const Node& its = cells_[found->second];
    return its.text.empty() || boost::iequals(its.text, "nan") ? nullptr : &its;
  }

  [[nodiscard]] std::string text(const char* column) const {
    return cell(column) != nullptr ? cell(column)->text : "";
  }

  [[nodiscard]] std::optional<double> number(const char* column, double most = 1e6) const {
    if (cell(column) == nullptr) return std::nullopt;
    Node value = *cell(column);
    value.key = column;
    // Semicolons go with decimal commas.
    if (separator_ == ';') std::ranges::replace(value.text, ',', '.');
    return read_number(value, 0, most);
  }

  LineReader lines_;
  char separator_ = ',';
  std::map<std::string, std::size_t, std::less<>> columns_;
  std::vector<Node> cells_;
};

bool is_version_folder(const std::filesystem::path& path) {
  static const std::regex kVersion("v[0-9]{1,4}");
  return std::regex_match(path.filename().string(), kVersion);
}

/// SkyPilot names the folder for the cloud, and someone who copies the file may name that. Where
/// the name is no cloud's, as with `Downloads/vms.csv`, the machines in the file tell.
std::string provider_of_list(const std::filesystem::path& path, const std::vector<Listing>& rows,
                             const Catalog& known) {
  const std::filesystem::path folder =
      std::filesystem::absolute(path).lexically_normal().parent_path();
  std::string named = provider_of_skypilot(
      boost::iequals(path.stem().string(), "vms") ? folder.filename() : path.stem());
  if (skypilot_cloud(named) || is_version_folder(folder.parent_path()) ||
      std::ranges::count(known.machines.entries(), named, &Machine::provider) > 0)
    return named;
  std::set<std::string> providers;
  for (const Listing& row : rows) {
    const Machine* same = known.machines.find(row.instance_type);
    if (same != nullptr && skypilot_cloud(same->provider)) providers.insert(same->provider);
  }
  if (providers.size() > 1)
    fail({},
         fmt::format("`{}` has machines of {}, and its name does not say which cloud it is for",
                     path.string(), listed({providers.begin(), providers.end()})),
         fmt::format("give each cloud a file that is named for it, such as `{}.csv`",
                     *providers.begin()));
  return providers.empty() ? named : *providers.begin();
}

class CloudPrices {
 public:
  CloudPrices(std::string provider, const std::filesystem::path& path, const Catalog& known)
      : provider_(std::move(provider)), source_(path.string()), known_(known) {}

  void add(const Listing& row) {
    if (row.instance_type.empty()) {
      gpus_[{row.accelerator, row.devices, row.region}] = row;
    } else if (row.accelerator.empty() || row.devices == 0) {
      hosts_.emplace(row.instance_type, row);
    } else if (const auto* device =
                   accelerator_of_skypilot(row.accelerator, provider_, row.instance_type, known_);
               device != nullptr && device->kind == DeviceKind::gpu &&
               row.devices == std::floor(row.devices)) {
      offer(name_of_row(row, *device), row, device);
    }
  }

  Json entries() && {
    for (const Machine& machine : known_.machines.entries()) {
      if (machine.provider == provider_) add_from_parts(machine);
    }
    Json list = Json::array();
    for (auto& [name, best] : best_) list.push_back(entry_of(best));
    return list;
  }

 private:
  struct Best {
    std::string name;
    const Accelerator* device;
    Listing row;
    std::string spot_region{};
  };

  [[nodiscard]] std::string name_of_row(const Listing& row, const Accelerator& device) const {
    const Machine* same = known_.machines.find(row.instance_type);
    if (same != nullptr && same->provider == provider_ &&
        same->devices == std::llround(row.devices))
      return same->name;
    std::string plain = plain_machine_name(provider_, std::llround(row.devices), device.name);
    const Machine* unnamed = known_.machines.find(plain);
    return same != nullptr || unnamed != nullptr ? plain : row.instance_type;
  }

  void add_from_parts(const Machine& machine) {
    const bool has_gpus = machine.accelerator && machine.accelerator->kind == DeviceKind::gpu;
    const auto [first, last] = hosts_.equal_range(skypilot_instance_type(machine));
    for (auto host = first; host != last; ++host) {
      Listing row = host->second;
      if (has_gpus) {
        const auto gpus = gpus_.find(
            {skypilot_accelerator(machine), static_cast<double>(machine.devices), row.region});
        if (gpus == gpus_.end()) continue;
        for (const auto price : {&Listing::on_demand, &Listing::spot})
          row.*price = row.*price && gpus->second.*price
                           ? std::optional(*(row.*price) + *(gpus->second.*price))
                           : std::nullopt;
      }
      offer(machine.name, row, nullptr);
    }
  }

  void offer(const std::string& name, const Listing& row, const Accelerator* device) {
    const auto is_lower = [](std::optional<DollarsPerSecond> price,
                             std::optional<DollarsPerSecond> other) {
      return price > DollarsPerSecond{} && (!other || price < other);
    };
    if (!is_lower(row.on_demand, {}) && !is_lower(row.spot, {})) return;
    const Listing unpriced{{}, {}, row.devices, row.cores, row.memory, {}, {}, {}};
    Best& best =
        best_.try_emplace(normalised_name(name), Best{name, device, unpriced}).first->second;
    if (is_lower(row.spot, best.row.spot)) {
      best.row.spot = row.spot;
      best.spot_region = row.region;
    }
    if (!is_lower(row.on_demand, best.row.on_demand)) return;
    best.row.on_demand = row.on_demand;
    best.row.region = row.region;
  }

  [[nodiscard]] Json entry_of(const Best& best) const {
    const Listing& row = best.row;
    const Machine* same = known_.machines.find(best.name);
    Json entry{{"name", best.name}, {"source", source_}};
    if (same == nullptr)
      entry.update({{"provider", provider_},
                    {"accelerator", best.device->name},
                    {"devices", std::llround(row.devices)}});
    if (row.memory > Bytes{} && (same == nullptr || !same->host_memory))
      entry["host_memory"] = fmt::format("{} GiB", *row.memory / kGiB);
    if (row.cores >= 1 && (same == nullptr || !same->cpu_cores))
      entry["cpu_cores"] = std::llround(*row.cores);
    if (row.on_demand) entry["price_per_hour"] = write_hourly_price(*row.on_demand);
    // The list tells nothing of terms, which a new price would otherwise clear.
    const Json known = same != nullptr ? write_price(same->price) : Json::object();
    for (const char* key : {"availability", "min_term", "clusters"}) {
      if (known.contains(key)) entry[key] = known[key];
    }
    // A spot price that the file lacks stays the catalog's, of its own region.
    const std::string spot_region = row.spot                              ? best.spot_region
                                    : same != nullptr && same->price.spot ? same->price.region
                                                                          : "";
    if (!row.region.empty())
      entry["price_region"] = spot_region.empty() || spot_region == row.region
                                  ? row.region
                                  : fmt::format("{} (spot: {})", row.region, spot_region);
    if (row.spot) entry["spot_price_per_hour"] = write_hourly_price(*row.spot);
    return entry;
  }

  std::string provider_;
  std::string source_;
  const Catalog& known_;
  std::multimap<std::string, Listing> hosts_;
  std::map<std::tuple<std::string, double, std::string>, Listing> gpus_;
  std::map<std::string, Best> best_;
};

}  // namespace

std::vector<std::filesystem::path> skypilot_price_lists(const Files& files,
                                                        const std::filesystem::path& path) {
  if (files.kind_of(path) != Files::Kind::folder)
    return boost::iequals(path.extension().string(), ".csv") ? std::vector{path}
                                                             : std::vector<std::filesystem::path>{};
  if (files.kind_of(path / "vms.csv") == Files::Kind::file) return {path / "vms.csv"};
  if (files.kind_of(path / "catalogs") == Files::Kind::folder)
    return skypilot_price_lists(files, path / "catalogs");
  std::map<int, std::filesystem::path> versions;
  std::vector<std::filesystem::path> lists;
  for (const std::filesystem::path& inside : files.list(path)) {
    const std::string name = inside.filename();
    if (is_version_folder(inside)) versions[std::stoi(name.substr(1))] = inside;
    if (files.kind_of(inside / "vms.csv") == Files::Kind::file) lists.push_back(inside / "vms.csv");
  }
  std::ranges::sort(lists);
  return versions.empty() ? lists : skypilot_price_lists(files, versions.rbegin()->second);
}

Node read_skypilot_prices(const Files& files, const std::filesystem::path& path,
                          const Catalog& known) {
  PriceList list(files, path);
  std::vector<Listing> rows;
  while (auto row = list.next()) rows.push_back(std::move(*row));
  CloudPrices cloud(provider_of_list(path, rows, known), path, known);
  for (const Listing& row : rows) cloud.add(row);
  return parse_json(std::make_shared<const Source>(
      Source{"the machines of " + path.string(),
             json_text({{"machines", std::move(cloud).entries()}}, true)}));
}

}  // namespace rehearse

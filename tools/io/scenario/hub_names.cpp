#include "tools/io/scenario/hub_names.hpp"

#include <regex>

#include <boost/algorithm/string.hpp>

#include "tools/io/text/text_file.hpp"

namespace rehearse {

// These words leave the shape as it is: a tuning, a date, a context length or a 16-bit type. A
// version may change it, so that it goes last.
std::string name_without_release(const std::string& hub_name, const Catalog& catalog) {
  static const std::regex kRelease(
      R"(-(hf|base|instruct|chat|it|pt|sft|dpo|think|thinking|(0\d|1[0-2]|2\d)\d\d|\d+k|bf16|fp16)(?=-|$))",
      std::regex::icase);
  static const std::regex kVersion(R"(-v[01]\.\d$)", std::regex::icase);
  constexpr std::size_t kLongest = 96;
  std::string name = hub_name.substr(hub_name.rfind('/') + 1, kLongest);
  if (boost::istarts_with(name, "meta-llama")) name.erase(0, name.find('-') + 1);
  // Without a size before it, `base` is one.
  const std::size_t base = boost::to_lower_copy(name).find("-base");
  if (base != std::string::npos &&
      std::none_of(name.begin(), name.begin() + static_cast<std::ptrdiff_t>(base), is_digit) &&
      catalog.models.find(name.substr(0, base)) == nullptr)
    return name;
  for (const std::regex* words : {&kRelease, &kVersion}) {
    if (catalog.models.find(name) == nullptr) name = std::regex_replace(name, *words, "");
  }
  return name;
}

// The layout is that of huggingface_hub 1.x, in `file_download.py`.
std::optional<std::filesystem::path> cached_config(const std::string& hub_name,
                                                   const Files& files) {
  const std::filesystem::path cache = files.hub_cache();
  if (cache.empty() || std::ranges::count(hub_name, '/') != 1) return std::nullopt;
  const std::filesystem::path folder =
      cache / ("models--" + boost::replace_all_copy(hub_name, "/", "--"));
  if (files.kind_of(folder / "refs/main") != Files::Kind::file) return std::nullopt;
  const std::filesystem::path config =
      folder / "snapshots" / boost::trim_copy(read_source(files, folder / "refs/main")->text) /
      "config.json";
  return files.kind_of(config) == Files::Kind::file ? std::optional(config) : std::nullopt;
}

}  // namespace rehearse

#include "tools/interop/launch/unread_settings.hpp"

#include <algorithm>
#include <map>
#include <regex>
#include <set>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "tools/io/document/fields.hpp"
#include "tools/io/text/embedded_files.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

using SettingNames = std::vector<std::string>;

struct SettingKind {
  std::string name;
  std::string cause;
  std::string fix;
  std::string key;
  SettingNames words;
  SettingNames values;
};

struct SettingLists {
  std::set<std::string> harmless;
  SettingNames common_words;
  std::map<std::string, SettingNames> defaults;
  /// The kind of each setting that matters; empty for a minor one.
  std::map<std::string, std::string> kinds;
};

Node import_list(std::string_view name) {
  return parse_json(embedded_sources(fmt::format("imports/{}.yaml", name)).at(0));
}

const std::vector<SettingKind>& setting_kinds() {
  static const std::vector<SettingKind> kKinds = [] {
    std::vector<SettingKind> kinds;
    const Node file = import_list("kinds");
    for (const Node& entry : file.children) {
      SettingKind& kind = kinds.emplace_back();
      kind.name = entry.key;
      Fields fields(entry);
      fields.require("cause", kind.cause, read_text);
      fields.require("fix", kind.fix, read_text);
      fields.read("key", kind.key, read_text);
      fields.read("words", kind.words, list_of(read_text));
      fields.read("values", kind.values, list_of(read_text));
      fields.finish();
    }
    return kinds;
  }();
  return kKinds;
}

void add_lists(SettingLists& lists, std::string_view format) {
  const Node file = import_list(format);
  const auto names = list_of(read_text);
  Fields fields(file);
  for (const std::string& other : fields.optional("includes", names).value_or(SettingNames{}))
    add_lists(lists, other);
  for (const std::string& name : fields.optional("harmless", names).value_or(SettingNames{}))
    lists.harmless.insert(name);
  for (const std::string& name : fields.optional("minor", names).value_or(SettingNames{}))
    lists.kinds[name] = "";
  fields.read("common_words", lists.common_words, names);
  if (const Node* major = fields.find("major")) {
    for (const Node& kind : major->children) {
      for (const std::string& name : names(kind)) lists.kinds[name] = kind.key;
    }
  }
  if (const Node* defaults = fields.find("defaults")) {
    for (const Node& values : defaults->children) lists.defaults[values.key] = names(values);
  }
  fields.finish();
}

const SettingLists& setting_lists(std::string_view format) {
  static const auto kLists = [] {
    std::map<std::string, SettingLists, std::less<>> lists;
    for (const auto& source : embedded_sources("imports/")) {
      const std::string file = std::filesystem::path(source->name).filename().string();
      const std::string name = file.substr(0, file.rfind(".yaml"));
      if (name != "kinds") add_lists(lists[name], name);
    }
    return lists;
  }();
  return kLists.at(std::string(format));
}

/// In lower case, and a number in one spelling: `5e8` is `500000000`.
std::string plain_value(const std::string& value) {
  static const std::regex kNumber(R"(-?\d{1,18}(\.\d{0,18})?([eE][-+]?\d{1,2})?)");
  if (value.size() < 48 && std::regex_match(value, kNumber))
    return fmt::format("{}", leading_number(value));
  const std::string word = boost::to_lower_copy(value);
  return word == "no" || word == "off" ? "false" : word == "yes" || word == "on" ? "true" : word;
}

bool turns_off(const std::string& value) { return value == "false" || value == "0"; }

/// The kind that the name or the value of a setting on no list points to, or nothing.
std::string likely_kind(const std::string& name, const std::string& value,
                        const SettingLists& lists) {
  std::string words = "_" + boost::replace_all_copy(name, ".", "_") + "_";
  for (const std::string& word : lists.common_words)
    boost::replace_all(words, "_" + word + "_", "_");
  for (const SettingKind& kind : setting_kinds()) {
    const auto has = [&](const std::string& part) { return words.find(part) != std::string::npos; };
    if (std::ranges::any_of(kind.words, has) || std::ranges::count(kind.values, value) > 0)
      return kind.name;
  }
  return {};
}

bool gives_key(const std::string& key, const Node* beside, const std::vector<Setting>& settings) {
  if (key.empty()) return false;
  for (std::string_view rest = key; beside != nullptr && !rest.empty();)
    beside = beside->find(take_word(rest));
  // One key of a model, such as its vocabulary, does not say what the rest of it is.
  return beside != nullptr || std::ranges::any_of(settings, [&](const Setting& its) {
           return its.text.starts_with(key + "=") ||
                  (key != "workload.model" && its.text.starts_with(key + "."));
         });
}

}  // namespace

void report_unread(Imported& job, std::string_view format, const UnreadSetting& setting) {
  const SettingLists& lists = setting_lists(format);
  const std::string name = boost::replace_all_copy(boost::to_lower_copy(setting.name), "-", "_");
  const std::string value = plain_value(setting.value);
  // Without its value, which may be an access token.
  const auto ignore = [&] {
    job.ignored.push_back({setting.text.substr(0, setting.text.find_first_of(" =")), setting.at});
  };
  if (value.empty() || value == "none" || value == "null") return ignore();
  // The nearest section that is listed decides for the keys in it.
  for (std::string key = name;; key.resize(key.rfind('.'))) {
    const auto usual = lists.defaults.find(key);
    const auto kind = lists.kinds.find(key);
    const bool has_default = usual != lists.defaults.end();
    const auto is_value = [&](const std::string& its) { return plain_value(its) == value; };
    if (lists.harmless.contains(key) ||
        (has_default && std::ranges::any_of(usual->second, is_value)))
      return ignore();
    if (kind != lists.kinds.end()) {
      if (!has_default && key == name && turns_off(value)) return ignore();
      return job.unmapped.push_back({setting.text, setting.at, kind->second});
    }
    if (has_default) return job.unmapped.push_back({setting.text, setting.at});
    if (key.find('.') == std::string::npos) break;
  }
  job.unmapped.push_back(
      {setting.text, setting.at, turns_off(value) ? "" : likely_kind(name, value, lists)});
}

void refuse_major_settings(const Imported& job, const Node* beside,
                           const std::vector<Setting>& settings) {
  std::vector<Diagnostic> refusals;
  for (const SettingKind& kind : setting_kinds()) {
    const auto first = std::ranges::find(job.unmapped, kind.name, &Leftover::kind);
    if (first == job.unmapped.end() || gives_key(kind.key, beside, settings)) continue;
    std::vector<std::string> others;
    for (auto its = first + 1; its != job.unmapped.end(); ++its) {
      if (its->kind == kind.name)
        others.push_back(fmt::format("`{}` (line {})", its->setting, line_of(its->at)));
    }
    refusals.push_back(
        {first->at, fmt::format("`{}` {}", first->setting, kind.cause), kind.fix,
         others.empty() ? "" : fmt::format("the same goes for {}", fmt::join(others, ", "))});
  }
  if (!refusals.empty()) throw InputError(std::move(refusals));
}

}  // namespace rehearse

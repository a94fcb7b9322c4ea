#include "tools/interop/megatron/script_context.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace rehearse {
namespace {

/// From the last Python program on, so that two launchers of one job compare equal.
std::vector<std::string> program_words(const ShellCommand& command) {
  std::vector<std::string> words;
  if (command.front().text == "echo" || command.front().text == "printf") return words;
  bool has_flags = false;
  for (const ShellWord& word : command) {
    if (word.text.ends_with(".py") && !has_flags) words = {word.text};
    if (words.empty() || !word.known) continue;
    has_flags = has_flags || word.text.starts_with("--");
    if (has_flags) words.push_back(word.text);
  }
  return words;
}

}  // namespace

void report_context(const ShellScript& script, const ShellCommand& command, Imported& job) {
  const std::vector<std::string> own = program_words(command);
  for (const ShellCommand& other : script.commands) {
    const ShellWord& first = other.front();
    if ((first.text == "source" || first.text == ".") && other.size() > 1)
      job.unmapped.push_back({"source " + other[1].text, first.at});
    const std::vector<std::string> words = program_words(other);
    if (words != own && std::ranges::count(words, "--num-layers") > 0)
      fail(first.at,
           fmt::format("the script starts a second job here, unlike that of line {}",
                       line_of(command.front().at)),
           "import a script with only one of them");
  }
  for (const auto& [name, value] : script.variables) {
    if (value.empty() || !(name.starts_with("NVTE_") || name.starts_with("NCCL_"))) continue;
    if (name.starts_with("NCCL_DEBUG") || name.starts_with("NVTE_DEBUG")) continue;
    const bool turns_off =
        value.front().text == "0" && (name == "NVTE_FLASH_ATTN" || name == "NVTE_FUSED_ATTN");
    // With one of the two kernels left, attention is still fused.
    const auto other =
        script.variables.find(name == "NVTE_FLASH_ATTN" ? "NVTE_FUSED_ATTN" : "NVTE_FLASH_ATTN");
    const bool unfuses = turns_off && other != script.variables.end() && !other->second.empty() &&
                         other->second.front().text == "0";
    job.unmapped.push_back(
        {name + "=" + value.front().text, value.front().at, unfuses ? "attention" : ""});
  }
}

bool sets_expandable_segments(const ShellScript& script) {
  return std::ranges::any_of(script.variables, [](const auto& variable) {
    const auto& [name, value] = variable;
    return name.starts_with("PYTORCH_") && !value.empty() &&
           value.front().text.find("expandable_segments:True") != std::string::npos;
  });
}

}  // namespace rehearse

#include "tools/interop/megatron/megatron_log.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <sstream>
#include <vector>

#include <fmt/format.h>

#include "models/hardware/cluster.hpp"
#include "tools/io/document/quantities.hpp"

namespace rehearse {
namespace {

// As `_print_args` and `training_log` of Megatron-LM core 0.19 write them.
constexpr std::string_view kTimeLabel = "elapsed time per iteration (ms):";
constexpr std::string_view kDots = " ....";

/// The printed arguments whose flag has another name, or is their opposite. Others are alike.
std::string flag_for(const std::string& name, const std::string& value) {
  static const std::map<std::string, std::string> kWhenFalse{
      {"add_bias_linear", "--disable-bias-linear"}};
  static const std::map<std::string, std::string> kRenamed{
      {"fp8", "fp8-format"},
      {"virtual_pipeline_model_parallel_size", "num-virtual-stages-per-pipeline-rank"}};
  if (value == "False") return kWhenFalse.contains(name) ? kWhenFalse.at(name) : "";
  if (value == "None" || value.empty()) return {};
  std::string flag = "--" + (kRenamed.contains(name) ? kRenamed.at(name) : name);
  if (value == "True") return flag;
  // Of an enum, its member; of a list, its first item.
  std::string word = value.starts_with("AttnBackend.") ? value.substr(value.find('.') + 1) : value;
  std::erase_if(word, [](char letter) {
    return std::string_view("[]()' ").find(letter) != std::string_view::npos;
  });
  const bool is_plain = std::ranges::all_of(word, [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("._,-").find(static_cast<char>(letter)) != std::string_view::npos;
  });
  return is_plain ? flag + " " + word : "";
}

}  // namespace

bool is_megatron_log(const Source& source) {
  return source.text.find(kTimeLabel) != std::string::npos ||
         source.text.find("- end of arguments -") != std::string::npos;
}

Imported from_megatron_log(const std::shared_ptr<const Source>& source, const Catalog& catalog) {
  // One flag on the line of each argument, so that a fault is blamed on that line.
  std::string command;
  std::vector<double> times;
  std::map<std::string, Node> printed;
  std::size_t offset = 0;
  std::istringstream lines(source->text);
  for (std::string line; std::getline(lines, line); offset += line.size() + 1) {
    command += command.empty() ? "pretrain_gpt.py " : "";
    if (const std::size_t label = line.find(kTimeLabel); label != std::string::npos) {
      std::string number;
      std::istringstream(line.substr(label + kTimeLabel.size())) >> number;
      times.push_back(
          read_number({Node::Kind::scalar, number, {source, offset + label, kTimeLabel.size()}},
                      1e-3, 1e12) /
          1000);
    } else if (const std::size_t dots = line.find(kDots);
               dots != std::string::npos && times.empty()) {
      const std::size_t name = line.find_last_of(" :", dots - 1) + 1;
      const std::size_t value = std::min(line.find_first_not_of(". ", dots), line.size());
      const Node& argument = printed[line.substr(name, dots - name)] = {
          Node::Kind::scalar,
          line.substr(value, line.find_last_not_of(" \r") + 1 - value),
          {source, offset + value}};
      command += flag_for(line.substr(name, dots - name), argument.text);
    }
    if (times.empty()) command += " \\\n";
  }
  if (times.empty())
    fail({source}, "this log has no iteration's time",
         "give a log that reaches a line with `elapsed time per iteration`");
  if (times.size() > 1) times.erase(times.begin());
  std::ranges::sort(times);

  const auto count_of = [&](const char* name) {
    if (!printed.contains(name))
      fail({source}, fmt::format("this log does not print the argument `{}`", name),
           "give the log from its start, where Megatron lists its arguments");
    return read_count(printed.at(name), 1, kMaxDevices);
  };
  const Count devices = count_of("world_size");
  const bool lacks_heads = !printed.contains("num_attention_heads");
  if (lacks_heads)
    command +=
        fmt::format("--num-attention-heads {} ", std::max<Count>(1, count_of("hidden_size") / 128));
  if (!printed.contains("bf16")) command += "--bf16";
  Imported job =
      from_megatron(std::make_shared<const Source>(Source{source->name, command + "\n"}), catalog);
  if (lacks_heads || !printed.contains("bf16"))
    job.assumed.emplace_back(
        "heads of 128 and bf16, where the log's list of arguments is cut short; give the model "
        "with `--set workload.model=NAME`");
  // The list holds hundreds of defaults, which nobody chose.
  job.unmapped.clear();
  job.ignored.clear();
  job.format = "a Megatron log";
  job.devices = devices;
  job.scenario["measured"] = {
      {"step_time", (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2}};
  return job;
}

}  // namespace rehearse

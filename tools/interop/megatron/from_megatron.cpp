#include <algorithm>
#include <regex>

#include <fmt/format.h>

#include "tools/interop/launch/unread_settings.hpp"
#include "tools/interop/megatron/megatron_hybrid.hpp"
#include "tools/interop/megatron/megatron_job.hpp"
#include "tools/interop/megatron/script_context.hpp"
#include "tools/io/document/fields.hpp"

namespace rehearse {
namespace {

/// The last command that has most of Megatron's flags, and does not just print them.
const ShellCommand* training_command(const ShellScript& script) {
  constexpr auto kSigns = spelled("numlayers", "hiddensize", "microbatchsize",
                                  "tensormodelparallelsize", "globalbatchsize");
  const ShellCommand* found = nullptr;
  Count most = 1;
  for (const ShellCommand& command : script.commands) {
    const Count signs = std::ranges::count_if(command, [&](const ShellWord& word) {
      return word.text.starts_with("--") &&
             std::ranges::count(kSigns, normalised(word.text.substr(0, word.text.find('=')))) > 0;
    });
    const bool prints = command.front().text == "echo" || command.front().text == "printf";
    if (signs < most || (signs == most && prints && found != nullptr)) continue;
    most = signs;
    found = &command;
  }
  return found;
}

void read_launch(const Source& source, const ShellScript& script, Flags& flags, Imported& job) {
  Flags slurm;
  slurm.add(script.directives);
  const auto either = [&](std::initializer_list<std::string_view> names) {
    const auto own = flags.known_count(names);
    return own ? own : slurm.known_count(names);
  };
  job.devices_per_node = either({"nproc-per-node", "num-gpus", "gpus-per-node", "gres"});
  // Under torchrun there is one task on a node, and otherwise one for each GPU.
  if (const auto tasks = either({"ntasks-per-node"}); !job.devices_per_node && tasks > 1)
    job.devices_per_node = tasks;
  if (!job.devices_per_node) job.devices_per_node = visible_devices(script);
  const auto nodes = either({"nnodes", "num-nodes", "nodes", "N"});
  job.nodes = nodes;
  const bool names_nodes = std::ranges::count(flags.all(), "nnodes", &Flags::Flag::name) > 0;
  if (job.devices_per_node && (nodes || !names_nodes))
    job.devices = *job.devices_per_node * nodes.value_or(1);
  if (const auto all = either({"gpus"}); all && !job.devices) job.devices = all;
  if (const auto tasks = either({"ntasks", "n"});
      !job.devices && !job.devices_per_node && tasks > nodes.value_or(1))
    job.devices = tasks;
  for (const Flags::Flag& option : slurm.all()) {
    if (option.name != "gres" && option.name != "gpus-per-node") continue;
    for (const std::string label : {"a100", "h100", "h200", "b200"}) {
      if (normalised(option.value.text).find(label) != std::string::npos)
        job.machine = "dgx-" + label;
    }
  }
  const std::string& text = source.text;
  if (const std::size_t hint = text.find("\n" + std::string(kMachineHint));
      hint != std::string::npos) {
    const std::size_t start = hint + 1 + kMachineHint.size();
    job.machine = text.substr(start, text.find_first_of("\r\n", start) - start);
    job.machine_is_named = true;
  }
}

/// The Python file or module that the command runs. A launcher or a wrapper comes before it.
const ShellWord* program_of(const ShellCommand& command) {
  const ShellWord* program = nullptr;
  for (std::size_t index = 0; index < command.size(); ++index) {
    const std::string& text = command[index].text;
    const bool is_module =
        index > 0 && command[index - 1].text == "-m" && !text.starts_with("torch.");
    const bool is_value = program != nullptr && command[index - 1].text.starts_with("--");
    if (!text.starts_with("--") && (is_module || (text.ends_with(".py") && !is_value)))
      program = &command[index];
  }
  return program;
}

/// Megatron's generation, evaluation and conversion take the same flags as its training. Returns
/// the program's name without its folder and ending.
std::string read_program(const ShellWord& program, const Flags& flags, Imported& job) {
  static const std::regex kOtherWork(
      "(^|[-_])(generat|infer|serve|eval|predict|convert|export|quantiz)");
  static const std::regex kTraining("train|finetun|sft");
  std::string name = program.text;
  if (name.ends_with(".py")) name.resize(name.size() - 3);
  name = name.substr(name.find_last_of("/.") + 1, 200);
  const bool has_schedule = std::ranges::any_of(flags.all(), [](const Flags::Flag& its) {
    return its.name == "lr" || its.name.starts_with("train-");
  });
  if (std::regex_search(name, kOtherWork) ||
      !(has_schedule || std::regex_search(name, kTraining))) {
    fail(program.at,
         fmt::format("`{}` trains nothing, and only training is simulated", program.text),
         "give the command that trains the model, such as `pretrain_gpt.py` with `--train-iters`");
  }
  const bool has_pattern = std::ranges::any_of(flags.all(), [](const Flags::Flag& its) {
    return std::ranges::count(kPatternFlags, its.name) > 0;
  });
  if (!name.starts_with("pretrain_gpt") && !name.starts_with("pretrain_bert") &&
      !(has_pattern && (name == "pretrain_hybrid" || name == "pretrain_mamba")))
    report_unread(job, "megatron", {name, "true", program.text, program.at});
  return name;
}

/// Its steps are one quoted value, which the shell reader parts: `0:16 250B:32`. The last is kept.
ShellCommand with_last_batch_step(ShellCommand command) {
  auto step = std::ranges::find(command, "--step-batch-size-schedule", &ShellWord::text);
  if (step == command.end() || ++step == command.end()) return command;
  const auto end = std::find_if(step + 1, command.end(), [](const ShellWord& word) {
    return !is_digit(word.text.front()) || word.text.find(':') == std::string::npos;
  });
  command.erase(step, end - 1);
  return command;
}

}  // namespace

std::optional<Imported> from_megatron(const std::shared_ptr<const Source>& source,
                                      const Catalog& catalog) {
  ShellScript script = read_shell_script(source, HereDocuments::skip);
  // A job may be handed to `sbatch`, `ssh` or a container as a here-document.
  if (training_command(script) == nullptr) script = read_shell_script(source, HereDocuments::read);
  if (training_command(script) == nullptr) return std::nullopt;
  const ShellCommand& command = *training_command(script);
  MegatronCommand launch{.at = command.front().at};
  launch.flags.add(with_last_batch_step(command));
  Imported job;
  for (const ShellCommand& other : script.commands) {
    if (&other == &command || !other.front().text.starts_with("--")) continue;
    job.assumed.push_back(
        fmt::format("line {} is left out, as a shell would: a comment or a missing backslash "
                    "cuts it off the command",
                    line_of(other.front().at)));
  }
  if (script.has_branches)
    job.assumed.emplace_back(
        "the script has loops or tests that cannot be decided here, and their lines are all "
        "read, once");
  read_launch(*source, script, launch.flags, job);
  report_context(script, command, job);
  if (const ShellWord* program = program_of(command))
    launch.is_bert = read_program(*program, launch.flags, job).starts_with("pretrain_bert");
  Imported imported = megatron_job(std::move(launch), std::move(job), catalog);
  if (!sets_expandable_segments(script))
    imported.scenario["workload"]["software"]["expandable_segments"] = false;
  return imported;
}

}  // namespace rehearse

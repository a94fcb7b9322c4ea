#include <algorithm>

#include <fmt/format.h>

#include "tools/interop/launch/imported.hpp"
#include "tools/interop/shell/flags.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/document/settings.hpp"

namespace rehearse {
namespace {

using Word = ShellCommand::const_iterator;

/// `train` of LLaMA-Factory, the task of `trl`, or a script that takes LLaMA-Factory's flags.
Word trainer_verb(const ShellCommand& command) {
  const auto program = std::ranges::find_if(command, [](const ShellWord& its) {
    return its.text == "llamafactory-cli" || its.text == "lmf" || its.text == "trl";
  });
  const bool is_named = program != command.end() && program + 1 != command.end() &&
                        (program == command.begin() || (program - 1)->text != "install");
  if (is_named && (program->text == "trl" || (program + 1)->text == "train")) return program + 1;
  if (std::ranges::count(command, "--finetuning_type", &ShellWord::text) == 0) return command.end();
  return std::ranges::find_if(command,
                              [](const ShellWord& its) { return its.text.ends_with(".py"); });
}

void require_known(const ShellWord& word) {
  if (!word.known)
    fail(word.at, fmt::format("the file does not give the value of `{}`", word.text),
         "write the value in its place, or set the variable at the top of the file");
}

Node configuration_file(const ShellWord& path, const Catalog& catalog) {
  require_known(path);
  const std::filesystem::path beside = std::filesystem::path(path.at.source->folder) / path.text;
  const bool is_beside = catalog.files->kind_of(beside) == Files::Kind::file;
  return read_document(*catalog.files, is_beside ? beside : std::filesystem::path(path.text),
                       path.at);
}

/// A file, with `--key value` or `key=value` over it. A key alone is a switch, and several values
/// are a list.
Node configuration_in(Word word, Word end, const Catalog& catalog) {
  Node config{Node::Kind::map, {}, word->at};
  if (++word != end && word->text == "--config") ++word;
  if (word != end && (word->text.ends_with(".yaml") || word->text.ends_with(".yml")))
    config = configuration_file(*word++, catalog);
  const auto is_flag = [](const ShellWord& its) { return its.text.starts_with("--"); };
  while (word != end) {
    const std::size_t equals = word->text.find('=');
    if (!is_flag(*word) && equals == std::string::npos) {
      require_known(*word);
      fail(word->at, fmt::format("`{}` is no setting", word->text), "write it as `--key value`");
    }
    std::string key = word->text.substr(0, equals).substr(is_flag(*word) ? 2 : 0);
    std::ranges::replace(key, '-', '_');
    const Location key_at = word->at;
    Node value{Node::Kind::scalar, "true", key_at};
    if (equals != std::string::npos) value.text = word->text.substr(equals + 1);
    const auto next = equals == std::string::npos ? std::find_if(word + 1, end, is_flag) : word + 1;
    for (++word; word != next; ++word)
      value.children.push_back({Node::Kind::scalar, word->text, word->at, {}, key, key_at});
    if (value.children.size() == 1) value = Node(value.children.front());
    // The Trainer's parser has these for switches that are on by default.
    if (key.starts_with("no_") && key != "no_cuda" && value.text == "true") {
      key.erase(0, 3);
      value.text = "false";
    }
    if (!value.children.empty()) value.kind = Node::Kind::list;
    set_key(config, key, key_at, std::move(value));
  }
  return config;
}

void read_processes(const ShellScript& script, const ShellCommand& launcher, Imported& job) {
  Flags flags;
  flags.add(launcher);
  const auto variable = [&](const char* name) -> std::optional<Count> {
    const auto found = script.variables.find(name);
    if (found == script.variables.end() || found->second.size() != 1 || !found->second[0].known)
      return std::nullopt;
    return read_count({Node::Kind::scalar, found->second[0].text, found->second[0].at, {}, name}, 1,
                      1'000'000);
  };
  for (const auto& count : {visible_devices(script), variable("NPROC_PER_NODE"),
                            flags.known_count({"nproc-per-node", "num-gpus"})}) {
    if (count) job.devices_per_node = count;
  }
  for (const auto& count : {variable("NNODES"), flags.known_count({"nnodes"})}) {
    if (count) job.nodes = count;
  }
  if (job.devices_per_node) job.devices = *job.devices_per_node * job.nodes.value_or(1);
}

}  // namespace

std::optional<Imported> from_trainer_command(const std::shared_ptr<const Source>& source,
                                             const Catalog& catalog) {
  const ShellScript script = read_shell_script(source, HereDocuments::skip);
  const ShellCommand* found = nullptr;
  for (const ShellCommand& command : script.commands) {
    if (trainer_verb(command) == command.end() || command.front().text == "echo") continue;
    if (found != nullptr)
      fail(command.front().at, "this script trains a second job", "keep one of its commands");
    found = &command;
  }
  if (found == nullptr) return std::nullopt;
  const auto verb = trainer_verb(*found);
  const auto redirection = std::find_if(verb, found->end(), [](const ShellWord& its) {
    const std::size_t sign = its.text.find_first_not_of("012");
    return sign != std::string::npos && (its.text[sign] == '>' || its.text == "<");
  });
  Node config = configuration_in(verb, redirection, catalog);
  const bool is_trl = verb != found->begin() && (verb - 1)->text == "trl";
  if (is_trl && verb->text != "sft" && verb->text != "dpo" && verb->text != "grpo")
    fail(verb->at, fmt::format("`trl {}` is not modelled", verb->text),
         "the modelled ones are `sft`, `dpo` and `grpo`");
  if (is_trl) set_key(config, "trl_command", verb->at, {Node::Kind::scalar, verb->text, verb->at});
  if (!is_trl && config.find("model") != nullptr) return from_llama_factory_v1(config, catalog);
  Imported job = is_trl ? from_trl(config, catalog) : from_llama_factory(config, catalog);
  read_processes(script, {found->begin(), verb}, job);
  return job;
}

}  // namespace rehearse

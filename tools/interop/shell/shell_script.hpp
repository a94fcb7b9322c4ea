#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/names.hpp"
#include "tools/io/text/diagnostic.hpp"

namespace rehearse {

struct ShellWord {
  std::string text;
  Location at;
  /// False where it holds a variable or a command whose value only running the script would tell.
  bool known = true;
};

using ShellCommand = std::vector<ShellWord>;

struct ShellScript {
  std::vector<ShellCommand> commands;
  /// The last value of each.
  std::map<std::string, ShellCommand> variables;
  /// The words of its `#SBATCH` lines.
  ShellCommand directives;
  /// It has loops, or tests that only running it would decide. Their lines are all read, once.
  bool has_branches = false;
};

/// Most hold data, but some hold commands.
enum class HereDocuments : bool { skip, read };

/// Expands variables, arrays, defaults and integer arithmetic, and runs nothing. Spaces part words
/// even inside quotes, since launch scripts pass whole commands in them.
ShellScript read_shell_script(const std::shared_ptr<const Source>& source,
                              HereDocuments here_documents);

/// The GPUs of a node that CUDA_VISIBLE_DEVICES leaves to the script.
std::optional<Count> visible_devices(const ShellScript& script);

}  // namespace rehearse

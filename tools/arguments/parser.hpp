#pragma once

#include <string>
#include <vector>

#include "tools/arguments/arguments.hpp"

namespace rehearse {

/// `words` come without the name of the program. Throws `InputError`.
Arguments parse_arguments(std::vector<std::string> words);

/// What the parser of the command line knows, in a form that needs none of its headers.
struct CommandHelp {
  struct Flag {
    /// Such as `-o` and `--output`; none for a positional argument.
    std::vector<std::string> names;
    /// Empty for a switch.
    std::string value;
    std::string purpose;
    std::vector<std::string> choices;
  };

  std::string name;
  std::string purpose;
  std::string example;
  std::vector<Flag> flags;
};

std::vector<CommandHelp> command_help();

}  // namespace rehearse

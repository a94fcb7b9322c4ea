#include "tools/cli/cli.hpp"

#include <ostream>

#include "tools/arguments/parser.hpp"
#include "tools/cli/manual.hpp"
#include "tools/cli/playground.hpp"
#include "tools/cli/printing.hpp"

namespace rehearse {
namespace {

Status dispatch(std::vector<std::string> words, const Console& console) {
  if (words.empty()) {
    console.err << parse_arguments({"--help"}).help;
    return Status::bad_input;
  }
  const Arguments arguments = parse_arguments(std::move(words));
  const std::string& name = arguments.command;
  const auto print = [&](const std::string& text) {
    console.out << text;
    return Status::answered;
  };
  if (name.empty()) return print(arguments.help);
  if (name == "man") return print(man_page(command_help()));
  if (name == "completion") return print(completion_script(arguments.subject, command_help()));
  if (name == "playground") return run_playground(arguments, console);
  return (arguments.batch.empty() ? run_and_print : run_batch)(arguments, console);
}

}  // namespace

Status run_cli(std::vector<std::string> arguments, const Console& console) {
  try {
    const Status status = dispatch(std::move(arguments), console);
    if (console.out.flush()) return status;
    console.err << "error: the output could not be written\n";
  } catch (const InputError& error) {
    console.err << error.what();
  } catch (const std::bad_alloc&) {
    console.err << "error: out of memory\nhelp: ask for a shorter answer\n";
  } catch (const std::exception& error) {
    console.err << "error: this is a bug in rehearse: " << error.what() << '\n';
    return Status::internal_error;
  }
  return Status::bad_input;
}

}  // namespace rehearse

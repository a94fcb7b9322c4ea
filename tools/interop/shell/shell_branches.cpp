#include "tools/interop/shell/shell_branches.hpp"

#include <algorithm>
#include <utility>

#include <fnmatch.h>

namespace rehearse {
namespace {

std::string joined_words(ShellCommand::const_iterator from, ShellCommand::const_iterator to) {
  std::string text;
  for (; from < to; ++from) text += from->known ? from->text : "";
  return text;
}

/// Of `if [ a = b ]` and the like. Empty words have vanished by now.
std::optional<bool> outcome_of(const ShellCommand& command) {
  if (command.size() < 3 || !command[1].text.starts_with('[') ||
      !command.back().text.ends_with(']'))
    return std::nullopt;
  const auto first = command.begin() + 2;
  const auto last = command.end() - 1;
  const auto is_operator = [](const ShellWord& word) {
    return word.text.starts_with('-') || word.text.ends_with('=') || word.text == "!";
  };
  const auto runs_command = [](const ShellWord& word) {
    return word.text.find_first_of("(`") != std::string::npos;
  };
  if (std::count_if(first, last, is_operator) != 1 || std::any_of(first, last, runs_command))
    return std::nullopt;
  const auto sign = std::find_if(first, last, is_operator);
  const std::string left = joined_words(first, sign);
  const std::string right = joined_words(sign + 1, last);
  if (sign->text == "-z" || sign->text == "-n") return right.empty() == (sign->text == "-z");
  if (sign->text == "=" || sign->text == "==" || sign->text == "-eq") return left == right;
  if (sign->text == "!=" || sign->text == "-ne") return left != right;
  return std::nullopt;
}

}  // namespace

bool ShellBranches::runs() const { return std::ranges::all_of(frames_, &Frame::runs); }

void ShellBranches::enter(std::optional<bool> holds) {
  Frame& frame = frames_.back();
  guessed_ = guessed_ || (!holds && !frame.taken);
  frame.runs = !frame.taken && holds.value_or(true);
  frame.taken = frame.taken || holds.value_or(false);
}

bool ShellBranches::take_keyword(std::string_view word) {
  if (frames_.empty()) return false;
  if (word == "else") enter(true);
  if (word == "fi" || word == "esac") frames_.pop_back();
  return word == "else" || word == "fi" || word == "esac" || word == "then";
}

bool ShellBranches::take_command(const ShellCommand& command, char end) {
  constexpr std::size_t kDeepest = 64;
  const std::string& word = command.front().text;
  guessed_ = guessed_ || word == "for" || word == "while";
  if ((word == "if" || word == "case") && frames_.size() < kDeepest) frames_.emplace_back();
  if (frames_.empty()) return false;
  Frame& frame = frames_.back();
  if (word == "if" || word == "elif") {
    enter(end == '&' || end == '|' ? std::nullopt : outcome_of(command));
  } else if (word == "case") {
    frame.subject = joined_words(command.begin() + 1, command.end() - 1);
  } else if (frame.subject && command.size() == 1 && (end == '|' || end == ')')) {
    frame.matches =
        frame.matches || fnmatch(word.substr(0, 100).c_str(), frame.subject->c_str(), 0) == 0;
    if (end == ')') enter(std::exchange(frame.matches, false));
  } else {
    return false;
  }
  return true;
}

}  // namespace rehearse

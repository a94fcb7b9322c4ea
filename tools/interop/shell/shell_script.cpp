#include "tools/interop/shell/shell_script.hpp"

#include <algorithm>
#include <map>

#include "tools/interop/shell/shell_arithmetic.hpp"
#include "tools/interop/shell/shell_branches.hpp"

namespace rehearse {
namespace {

bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

class ShellReader {
 public:
  ShellReader(const std::shared_ptr<const Source>& source, HereDocuments here_documents)
      : source_(source), text_(source->text), here_documents_(here_documents) {}

  ShellScript read() && {
    while (next_ < text_.size()) {
      ShellCommand command = read_command();
      const char end = next_ <= text_.size() ? text_[next_ - 1] : '\n';
      if (!command.empty() && !branches_.take_command(command, end) && branches_.runs())
        script_.commands.push_back(std::move(command));
    }
    script_.has_branches = branches_.guessed();
    script_.variables = {variables_.begin(), variables_.end()};
    return std::move(script_);
  }

 private:
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return next_ + ahead < text_.size() ? text_[next_ + ahead] : '\0';
  }
  [[nodiscard]] bool at_any(std::string_view letters) const {
    return letters.find(peek()) != std::string_view::npos;
  }

  /// A backslash that ends its line, even with the spaces after it that pasting leaves.
  bool take_continuation() {
    if (peek() != '\\') return false;
    const std::size_t end = text_.find_first_not_of(" \t\r", next_ + 1);
    if (end != std::string_view::npos && text_[end] != '\n') return false;
    next_ = std::min(end, text_.size() - 1) + 1;
    return true;
  }

  void skip_comment() {
    const std::size_t end = std::min(text_.find('\n', next_), text_.size());
    if (text_.substr(next_).starts_with("#SBATCH")) {
      for (next_ += 7; (next_ = std::min(text_.find_first_not_of(" \t\r", next_), end)) < end &&
                       peek() != '#';) {
        const std::size_t length = std::min(text_.find_first_of(" \t\r", next_), end) - next_;
        script_.directives.push_back(
            {std::string(text_.substr(next_, length)), {source_, next_, length}});
        next_ += length;
      }
      set_slurm_variables();
    }
    next_ = end;
  }

  /// To the end of the line that closes it, or only past the word that opens it.
  void skip_here_document() {
    const std::size_t start = std::min(text_.find_first_not_of("<- '\"", next_), text_.size());
    for (next_ = start; is_name_letter(peek());) ++next_;
    if (here_documents_ == HereDocuments::read) {
      next_ = std::min(text_.find('\n', next_), text_.size());
      return;
    }
    const std::size_t end =
        text_.find("\n" + std::string(text_.substr(start, next_ - start)), next_);
    if (end != std::string_view::npos) next_ = std::min(text_.find('\n', end + 1), text_.size());
  }

  void set_slurm_variables() {
    const ShellCommand& words = script_.directives;
    const auto set = [&](std::string_view option, std::initializer_list<const char*> names) {
      if (words.empty()) return;
      ShellWord value = words.back();
      const bool joined = value.text.starts_with(std::string(option) + "=");
      if (!joined && (words.size() < 2 || words[words.size() - 2].text != option)) return;
      value.text.erase(0, joined ? option.size() + 1 : 0);
      for (const char* name : names) variables_[name] = {value};
    };
    for (const char* option : {"--nodes", "-N"})
      set(option, {"SLURM_NNODES", "SLURM_JOB_NUM_NODES"});
    set("--gpus-per-node", {"SLURM_GPUS_PER_NODE", "SLURM_GPUS_ON_NODE"});
  }

  /// To the end of the statement or, in an array, to its closing bracket.
  ShellCommand read_command(bool in_array = false) {
    ShellCommand words;
    while (next_ < text_.size()) {
      if (take_continuation()) continue;
      if (at_any(in_array ? ")" : "\n;&|()")) break;
      if (at_any(" \t\r\n;&|(")) {
        ++next_;
      } else if (peek() == '<' && peek(1) == '<' && peek(2) != '<') {
        skip_here_document();
      } else if (peek() == '#') {
        skip_comment();
      } else if (in_array || !(only_declares(words) && take_assignment())) {
        std::ranges::move(read_field(), std::back_inserter(words));
        if (!in_array && words.size() == 1 && branches_.take_keyword(words.front().text))
          words.clear();
        // `case` may have its first pattern on the same line.
        if (words.size() > 1 && words.front().text == "case" && words.back().text == "in")
          return words;
      }
    }
    ++next_;
    return words;
  }

  static bool only_declares(const ShellCommand& words) {
    constexpr auto kKeywords =
        spelled("export", "local", "declare", "readonly", "-a", "-x", "-r", "do", "{");
    return words.size() < 4 && std::ranges::all_of(words, [&](const ShellWord& word) {
             return std::ranges::count(kKeywords, word.text) > 0;
           });
  }

  bool take_assignment() {
    std::size_t length = 0;
    while (is_name_letter(peek(length))) ++length;
    const bool appends = peek(length) == '+';
    if (length == 0 || peek(length + (appends ? 1 : 0)) != '=') return false;
    const std::string name(text_.substr(next_, length));
    next_ += length + (appends ? 2 : 1);
    const bool is_array = peek() == '(';
    next_ += is_array ? 1 : 0;
    ShellCommand value = is_array ? read_command(true) : read_field();
    if (!branches_.runs()) return true;
    if (!appends) variables_[name].clear();
    std::ranges::move(value, std::back_inserter(variables_[name]));
    return true;
  }

  /// What stands between unquoted spaces.
  ShellCommand read_field(std::string_view ends = " \t\r\n;&|()") {
    if (++depth_ > kDeepest)
      fail({source_, next_}, "the script's variables are nested too deeply", "simplify it");
    ShellCommand words(1);
    char quote = '\0';
    for (std::size_t opened = 0; next_ < text_.size() || quote != '\0';) {
      if (next_ >= text_.size())
        fail({source_, opened}, "this quote is never closed", "add the closing quote");
      if (quote == '\0' && (at_any(ends) || take_continuation())) break;
      if (quote != '\0' && take_continuation()) continue;
      next_ += peek() == '\\' ? 1 : 0;
      const bool escaped = next_ > 0 && text_[next_ - 1] == '\\';
      if (at_any("'\"")) {
        if (!escaped && (quote == '\0' || quote == peek())) quote = quote == '\0' ? peek() : '\0';
        opened = next_++;
      } else if (at_any(" \t\r\n")) {
        if (!words.back().text.empty()) words.emplace_back();
        ++next_;
      } else if (at_any("$`")) {
        append(words, read_expansion());
      } else {
        append(words, {{std::string(1, peek()), {source_, next_}}});
        ++next_;
      }
    }
    --depth_;
    std::erase_if(words, [](const ShellWord& word) { return word.text.empty(); });
    return words;
  }

  void append(ShellCommand& words, const ShellCommand& more) {
    for (const ShellWord& part : more) {
      if (&part != &more.front()) words.emplace_back();
      ShellWord& word = words.back();
      if (word.text.empty()) {
        word.at = part.at;
      } else if (part.at.offset == word.at.offset + word.at.length) {
        word.at.length += part.at.length;
      }
      word.text += part.text;
      word.known = word.known && part.known;
      size_ += part.text.size();
      if (size_ > kMostLetters)
        fail({source_, next_}, "the script is too long, with its variables expanded",
             "give only the launch command");
    }
  }

  /// Past the bracket that closes the one at hand.
  void skip_brackets(char open, char close) {
    int depth = 0;
    do {
      depth += static_cast<int>(peek() == open) - static_cast<int>(peek() == close);
    } while (++next_ < text_.size() && depth > 0);
  }

  ShellCommand read_expansion() {
    const std::size_t start = next_++;
    std::optional<ShellCommand> value;
    if (text_[start] == '`') {
      next_ = std::min(text_.find('`', next_), text_.size() - 1) + 1;
    } else if (peek() == '(') {
      const bool is_sum = peek(1) == '(';
      skip_brackets('(', ')');
      const auto number =
          is_sum ? shell_arithmetic(text_.substr(start + 1, next_ - start - 1),
                                    [&](const std::string& name) {
                                      const auto found = variables_.find(name);
                                      return found != variables_.end() && found->second.size() == 1
                                                 ? found->second.front().text
                                                 : "";
                                    })
                 : std::nullopt;
      if (number) value = {{std::to_string(*number), {source_, start, next_ - start}}};
    } else {
      value = read_variable();
    }
    next_ = std::min(next_, text_.size());
    return value.value_or(ShellCommand{
        {std::string(text_.substr(start, next_ - start)), {source_, start, next_ - start}, false}});
  }

  std::optional<ShellCommand> read_variable() {
    const bool braced = peek() == '{';
    next_ += braced ? 1 : 0;
    std::string name;
    for (; is_name_letter(peek()) || (name.empty() && at_any("@*#?")); ++next_) name += peek();
    const auto found = variables_.find(name);
    std::optional<ShellCommand> value =
        found != variables_.end() ? std::optional(found->second) : std::nullopt;
    if (!braced) return value;
    if (peek() == '[' && (peek(1) == '@' || peek(1) == '*') && peek(2) == ']') next_ += 3;
    next_ += peek() == ':' ? 1 : 0;
    if (at_any("-=")) {
      const bool assigns = text_[next_++] == '=';
      ShellCommand fallback = read_field("}");
      if (!value || value->empty()) value = std::move(fallback);
      if (assigns) variables_[name] = *value;
    } else if (peek() != '}') {
      if (peek() != '?') value.reset();
      next_ = std::min(text_.find('}', next_), text_.size());
    }
    ++next_;
    return value;
  }

  static constexpr int kDeepest = 32;
  static constexpr std::size_t kMostLetters = 1'000'000;

  std::shared_ptr<const Source> source_;
  std::string_view text_;
  HereDocuments here_documents_;
  std::size_t next_ = 0;
  std::map<std::string, ShellCommand> variables_;
  ShellScript script_;
  ShellBranches branches_;
  int depth_ = 0;
  std::size_t size_ = 0;
};

}  // namespace

ShellScript read_shell_script(const std::shared_ptr<const Source>& source,
                              HereDocuments here_documents) {
  return ShellReader(source, here_documents).read();
}

std::optional<Count> visible_devices(const ShellScript& script) {
  const auto found = script.variables.find("CUDA_VISIBLE_DEVICES");
  if (found == script.variables.end() || found->second.size() != 1 || !found->second.front().known)
    return std::nullopt;
  return std::ranges::count(found->second.front().text, ',') + 1;
}

}  // namespace rehearse

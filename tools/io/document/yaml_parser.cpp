// yaml-cpp's own tree keeps duplicate keys, ignores `<<` and later documents, and allows cycles,
// so that its events are used instead.
#include <map>
#include <sstream>

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include "tools/io/document/tree_builder.hpp"

namespace rehearse {
namespace {

class YamlEvents final : public YAML::EventHandler {
 public:
  explicit YamlEvents(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(Node{Node::Kind::null, {}, at(mark)}, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end())
      fail(at(mark), "an alias stands inside its own anchor", "remove it");
    builder_.count_copy(found->second, at(mark));
    builder_.add(found->second);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    Location place = at(mark);
    place.length = value.size();
    const char first = source_->text[place.offset];
    if (first == '"' || first == '\'') {
      if (source_->text.find(first, place.offset + 1) == std::string::npos) {
        fail(at(mark), "this quote is never closed", "add the closing quote");
      }
      place.length += 2;
    }
    add(Node{Node::Kind::scalar, value, place}, anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  [[nodiscard]] Location at(const YAML::Mark& mark) const {
    return {source_, std::min<std::size_t>(std::max(mark.pos, 0), source_->text.size())};
  }
  Node root() && { return std::move(builder_).root(); }

 private:
  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      builder_.count_copy(node, node.at);
      anchored_[anchor] = node;
    }
    builder_.add(std::move(node));
  }
  void open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    builder_.open(kind, at(mark));
    open_anchors_.push_back(anchor);
  }
  void close() {
    add(builder_.close(), open_anchors_.back());
    open_anchors_.pop_back();
  }

  std::shared_ptr<const Source> source_;
  TreeBuilder builder_;
  std::map<YAML::anchor_t, Node> anchored_;
  std::vector<YAML::anchor_t> open_anchors_;
};

void refuse_tab_indentation(const std::shared_ptr<const Source>& source) {
  const std::string& text = source->text;
  for (std::size_t line = 0; line < text.size();
       line = std::min(text.find('\n', line), text.size()) + 1) {
    const std::size_t indent = text.find_first_not_of(' ', line);
    const std::size_t content = text.find_first_not_of(" \t", line);
    if (content != std::string::npos && indent < content && text[content] > ' ' &&
        text[content] != '#') {
      fail({source, indent}, "this line is indented with a tab, which YAML forbids",
           "indent with spaces");
    }
  }
}

Node parse_yaml(const std::shared_ptr<const Source>& source) {
  // yaml-cpp takes about a second for this much, and may hold all of it before its first event.
  constexpr std::size_t kMostYamlBytes = std::size_t{1} << 20U;
  if (source->text.size() > kMostYamlBytes)
    fail({source}, "this YAML document is larger than 1 MiB",
         "check that it is the right file; use ranges and `count`, or JSON");
  std::istringstream stream(source->text);
  YamlEvents events(source);
  try {
    YAML::Parser parser(stream);
    parser.HandleNextDocument(events);
    YamlEvents second(source);
    if (parser.HandleNextDocument(second)) {
      const Node extra = std::move(second).root();
      if (extra.kind != Node::Kind::null) {
        fail(extra.at, "a second document starts here", "keep one document in a file");
      }
    }
  } catch (const YAML::Exception& error) {
    fail(events.at(error.mark), "this is not valid YAML: " + error.msg,
         "check the indentation, brackets and quotes up to here; inside braces, quote values "
         "such as \"node[0]\"");
  }
  return std::move(events).root();
}

}  // namespace

Node parse_document(const std::shared_ptr<const Source>& source) {
  const std::size_t first = source->text.find_first_not_of(" \t\r\n");
  const std::string_view start =
      std::string_view(source->text).substr(std::min(first, source->text.size()), 2);
  const bool has_comment =
      (start == "//" || start == "/*") && source->text.find_first_of("{[") != std::string::npos;
  // A sweep sets thousands of whole numbers, which the JSON parser reads far quicker.
  const bool is_whole_number = !start.empty() && !start.starts_with('0') &&
                               source->text.find_first_not_of("0123456789") == std::string::npos;
  if (!has_comment && !is_whole_number && !start.starts_with('{') && !start.starts_with('[')) {
    refuse_tab_indentation(source);
    return parse_yaml(source);
  }
  try {
    return parse_json(source);
  } catch (const InputError&) {
    // Braces also begin YAML's flow style, which can read the NaN and Infinity that Python writes.
    const auto has = [&](const char* word) { return source->text.find(word) != std::string::npos; };
    if ((has_comment || source->name.ends_with(".json")) && !has("NaN") && !has("Infinity")) throw;
    return parse_yaml(source);
  }
}

}  // namespace rehearse

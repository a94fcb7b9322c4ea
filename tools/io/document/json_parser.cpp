#include <nlohmann/json.hpp>

#include "tools/io/document/tree_builder.hpp"

namespace rehearse {
namespace {

/// The library does not say where its tokens are, so this walks the text in step with it.
class JsonEvents final : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit JsonEvents(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  bool null() override { return add(Node{Node::Kind::null, {}, next_token()}); }
  bool boolean(bool /*value*/) override { return add_as_written(); }
  bool number_integer(number_integer_t /*value*/) override { return add_as_written(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return add_as_written(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override {
    return add_as_written();
  }
  bool string(string_t& value) override {
    return add(Node{Node::Kind::scalar, value, next_token()});
  }
  bool key(string_t& value) override { return string(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Node::Kind::map); }
  bool start_array(std::size_t /*size*/) override { return open(Node::Kind::list); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string what = error.what();
    const std::size_t cause = what.find(" - ");
    fail({source_, position > 0 ? position - 1 : 0},
         "this is not valid JSON: " + (cause == std::string::npos ? what.substr(what.find(']') + 2)
                                                                  : what.substr(cause + 3, 120)),
         "check the commas, quotes and brackets before this point");
  }

  Node root() && { return std::move(builder_).root(); }

 private:
  Location next_token() {
    const std::string& text = source_->text;
    std::size_t start = text.find_first_not_of(" \t\r\n,:", cursor_);
    while (text[start] == '/') {
      const std::size_t end = text[start + 1] == '/' ? text.find_first_of("\r\n", start)
                                                     : text.find("*/", start + 2) + 2;
      start = text.find_first_not_of(" \t\r\n,:", end);
    }
    cursor_ = start + 1;
    if (text[start] == '"') {
      while (text[cursor_] != '"') cursor_ += text[cursor_] == '\\' ? 2 : 1;
      ++cursor_;
    } else if (std::string_view("[]{}").find(text[start]) == std::string_view::npos) {
      cursor_ = std::min(text.find_first_of(" \t\r\n,]}/", start), text.size());
    }
    return {source_, start, cursor_ - start};
  }

  bool add(Node node) {
    builder_.add(std::move(node));
    return true;
  }
  bool add_as_written() {
    const Location at = next_token();
    return add(Node{Node::Kind::scalar, source_->text.substr(at.offset, at.length), at});
  }
  bool open(Node::Kind kind) {
    builder_.open(kind, next_token());
    return true;
  }
  bool close() {
    next_token();
    return add(builder_.close());
  }

  std::shared_ptr<const Source> source_;
  TreeBuilder builder_;
  std::size_t cursor_ = 0;
};

}  // namespace

Node parse_json(const std::shared_ptr<const Source>& source) {
  JsonEvents events(source);
  nlohmann::json::sax_parse(source->text, &events, nlohmann::json::input_format_t::json, true,
                            true);
  return std::move(events).root();
}

}  // namespace rehearse

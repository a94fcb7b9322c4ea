#include "tools/interop/transformers/quantized_checkpoint.hpp"

#include <regex>

#include <boost/algorithm/string/case_conv.hpp>

namespace rehearse {

std::string quantization_in_config(const Node& config_json) {
  const Node* config = config_json.find("quantization_config");
  if (config == nullptr || !config->is_map()) return {};
  const auto field = [&](std::string_view key) {
    const Node* value = config->find(key);
    return value != nullptr ? boost::to_lower_copy(value->text) : "";
  };
  std::string method = field("quant_method");
  if ((method == "gptq" || method == "awq") && field("bits") == "4") return method;
  // MXFP4 has no backward pass, so Transformers widens it for training.
  if (method == "mxfp4") return {};
  return field("load_in_4bit") == "true" ? "nf4" : "other";
}

std::string quantization_in_name(std::string& name) {
  static const std::regex kFormat(
      R"([-_.](gptq|awq|aqlm|hqq|eetq|bnb|nf4|gguf|exl2|(nv|mx)?fp[48]|int[2-8]|[2-8]-?bits?|w\da\d+|(pre)?quantized)(?=$|[-_.]))");
  static const std::regex kOtherWidth(R"(int[235-8]|[235-8]-?bit|w[235-8]a|fp8)");
  const std::size_t start = name.rfind('/') + 1;
  const std::string own = boost::to_lower_copy(name.substr(start, 200));
  std::smatch first;
  if (!std::regex_search(own, first, kFormat)) return {};
  name.resize(start + first.position());
  const std::string ending = own.substr(first.position());
  const auto has = [&](std::string_view word) { return ending.find(word) != std::string::npos; };
  if (std::regex_search(ending, kOtherWidth)) return "other";
  return has("gptq") ? "gptq" : has("awq") ? "awq" : has("bnb") || has("nf4") ? "nf4" : "other";
}

}  // namespace rehearse

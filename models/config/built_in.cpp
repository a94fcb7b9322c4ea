#include "models/config/built_in.hpp"

#include "models/config/quantities.hpp"

namespace rehearse {

std::vector<Node> embedded_documents(std::string_view prefix) {
  std::vector<Node> documents;
  for (const EmbeddedFile& file : embedded_files()) {
    if (!file.path.starts_with(prefix)) continue;
    documents.push_back(parse_json(std::make_shared<const Source>(
        Source{"configs/" + std::string(file.path), std::string(file.text)})));
  }
  return documents;
}

Catalog built_in_catalog(const std::vector<Node>& users) {
  return read_catalog(embedded_documents("catalog/"), users);
}

Coefficients built_in_coefficients() {
  Coefficients coefficients;
  for (const Node& document : embedded_documents("coefficients.yaml")) {
    for (const Node& entry : document.children) {
      coefficients.set(entry.key, read_number(*entry.find("prior"), 0, 1e9));
    }
  }
  return coefficients;
}

}  // namespace rehearse

#include "tools/io/inputs.hpp"

#include <utility>

#include "tools/io/built_in.hpp"
#include "tools/io/scenario/hugging_face.hpp"
#include "tools/io/skypilot_catalog.hpp"
#include "tools/io/text/text_file.hpp"

namespace rehearse {

Catalog catalog_with(const std::shared_ptr<const Files>& files,
                     const std::vector<std::string>& paths) {
  std::vector<Node> documents;
  for (const std::string& path : paths) {
    const std::vector<std::filesystem::path> lists = skypilot_price_lists(*files, path);
    // Each is held against those before it, since two clouds may use the same name.
    for (const std::filesystem::path& list : lists)
      documents.push_back(read_skypilot_prices(*files, list, built_in_catalog(files, documents)));
    if (!lists.empty() && files_in(*files, path, {".yaml", ".yml", ".json"}).empty()) continue;
    for (Node& document : read_catalog_files(*files, path))
      documents.push_back(std::move(document));
  }
  return built_in_catalog(files, documents);
}

Node document_in(const std::shared_ptr<const Source>& source) {
  Node document = parse_document(source);
  if (document.kind == Node::Kind::null) document.at = {source};

  if (document.find("schema_version") != nullptr) {
    const Node* plans = document.find("plans");
    const Node* first =
        plans != nullptr && !plans->children.empty() ? &plans->children.front() : nullptr;
    for (const Node* result : {document.find("recommended"), first, document.find("corrected"),
                               document.find("result"), &std::as_const(document)}) {
      if (result != nullptr && result->find("scenario") != nullptr)
        return *result->find("scenario");
    }
    fail(document.locate("schema_version"), "this output of rehearse holds no plan",
         "give a scenario, or the `--json` of a command that found one");
  }
  if (is_config_json(document)) {
    fail(document.locate("model_type"), "this is a model's config.json, not a scenario",
         "pass it as `rehearse advise --model FILE`, or name it under `workload.model`");
  }
  return document;
}

}  // namespace rehearse

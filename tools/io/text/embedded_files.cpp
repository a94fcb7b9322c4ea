#include "tools/io/text/embedded_files.hpp"

namespace rehearse {

std::vector<std::shared_ptr<const Source>> embedded_sources(std::string_view prefix) {
  std::vector<std::shared_ptr<const Source>> sources;
  for (const EmbeddedFile& file : embedded_files()) {
    if (!file.path.starts_with(prefix)) continue;
    sources.push_back(std::make_shared<const Source>(
        Source{"configs/" + std::string(file.path), std::string(file.text)}));
  }
  return sources;
}

}  // namespace rehearse

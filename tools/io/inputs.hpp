#pragma once

#include "tools/io/scenario/catalog.hpp"

namespace rehearse {

/// The shipped catalog under the user's files and folders.
Catalog catalog_with(const std::shared_ptr<const Files>& files,
                     const std::vector<std::string>& paths);

/// A scenario or a what-if file. The JSON of another command stands for the plan that it found.
Node document_in(const std::shared_ptr<const Source>& source);

}  // namespace rehearse

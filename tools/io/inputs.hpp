#pragma once

#include "models/coefficients.hpp"
#include "tools/io/scenario/catalog.hpp"

namespace rehearse {

/// The shipped catalog under the user's files and folders.
Catalog catalog_with(const std::shared_ptr<const Files>& files,
                     const std::vector<std::string>& paths);

/// The shipped coefficients under a profile, unless its path is empty.
Coefficients coefficients_with(const Files& files, const std::string& profile);

/// A scenario or a what-if file. The JSON of another command stands for the plan that it found.
Node document_in(const std::shared_ptr<const Source>& source);

}  // namespace rehearse

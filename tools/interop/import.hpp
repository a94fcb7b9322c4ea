#pragma once

#include "tools/interop/launch/imported.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/scenario/catalog.hpp"
#include "tools/io/text/setting.hpp"

namespace rehearse {

/// Tells the format from the text. The settings go over the scenario, before the cluster is filled
/// in. Throws `InputError` where the result is no valid scenario, but for a missing model, and
/// where it would leave out a major setting.
Imported import_job(const std::shared_ptr<const Source>& source,
                    const std::vector<Setting>& settings, const Catalog& catalog);
/// The same from what was read. `beside` is a scenario that goes over it, or null.
Imported settle_import(Imported job, const Source& source, const Node* beside,
                       const std::vector<Setting>& settings, const Catalog& catalog);

}  // namespace rehearse

#pragma once

#include "tools/interop/logs/training_log.hpp"
#include "tools/io/text/setting.hpp"

namespace rehearse {

/// Tells the framework from the text. `state` is a `trainer_state.json` of the same run, or null.
TrainingLog read_training_log(const std::shared_ptr<const Source>& source,
                              const std::shared_ptr<const Source>& state, const Catalog& catalog);

/// Whether the user names the machine, in the scenario `beside` a log (which may be null) or in
/// `settings`.
bool gives_machine(const Node* beside, const std::vector<Setting>& settings);

/// The job with the time of its steady steps under `measured`, or with `fits: false` if it ran out
/// of memory before any. `beside` is a scenario, or null, that gives what the log does not. Throws
/// `InputError` where the two disagree on the batch.
Imported job_in_log(TrainingLog& log, const std::shared_ptr<const Source>& source,
                    const Node* beside, const std::vector<Setting>& settings,
                    const Catalog& catalog);

void refuse_untimed(const TrainingLog& log, const std::shared_ptr<const Source>& source);

}  // namespace rehearse

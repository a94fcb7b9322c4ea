#pragma once

#include "tools/interop/logs/training_log.hpp"

namespace rehearse {

/// For a log that names its GPU, where the user gives no machine: the maker's own with that GPU.
/// Throws `InputError` for a GPU that the catalog lacks.
void name_logged_machine(TrainingLog& log, const Catalog& catalog);

/// Notes where the machine that is simulated has another GPU than the log names.
void note_other_accelerator(const TrainingLog& log, const Machine& machine, const Catalog& catalog,
                            std::vector<std::string>& notes);

}  // namespace rehearse

#pragma once

#include "tools/analysis/response.hpp"

namespace rehearse {

/// What the playground lets people choose from or take away: the plans of advice, the entries of
/// the catalog, the control of a lesson, and the files of a trial. Null for other answers.
Json choices_in(const Answer& answer);

}  // namespace rehearse

#pragma once

#include "models/workload/model_details.hpp"
#include "tools/io/scenario/keys.hpp"

namespace rehearse {

const Keys<ModelDetails>& detail_keys();

}  // namespace rehearse

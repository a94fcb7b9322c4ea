#pragma once

#include "models/names.hpp"

namespace rehearse {

/// Equal flows are hashed on to the paths of each of several like bundles. Returns the expected
/// load of the fullest path of all, over the mean load.
double fullest_over_mean(double flows, Count paths, double bundles);

}  // namespace rehearse

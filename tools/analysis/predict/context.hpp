#pragma once

#include "models/coefficients.hpp"
#include "tools/io/host.hpp"
#include "tools/io/scenario/catalog.hpp"

namespace rehearse {
/// What every question is answered with.
struct Context {
  const Catalog& catalog;
  const Coefficients& coefficients;
  const Host& host;
};

}  // namespace rehearse

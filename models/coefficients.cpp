#include "models/coefficients.hpp"

#include <stdexcept>

namespace rehearse {

double Coefficients::operator()(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) throw std::logic_error("no coefficient " + std::string(name));
  return found->second;
}

double Coefficients::operator()(std::string_view name, std::string_view variant) const {
  const auto found = values_.find(std::string(name).append(".").append(variant));
  return found == values_.end() ? (*this)(name) : found->second;
}

}  // namespace rehearse

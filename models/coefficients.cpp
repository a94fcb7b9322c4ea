#include "models/coefficients.hpp"

#include <stdexcept>

namespace rehearse {

double Coefficients::operator()(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) throw std::logic_error("no coefficient " + std::string(name));
  if (read_ != nullptr) read_->insert(found->first);
  return found->second;
}

double Coefficients::operator()(std::string_view name, std::string_view variant) const {
  thread_local std::string refined;
  const auto found = values_.find(refined.assign(name).append(".").append(variant));
  if (found == values_.end()) return (*this)(name);
  if (read_ != nullptr) read_->insert(found->first);
  return found->second;
}

double Coefficients::operator()(std::string_view name, std::string_view variant,
                                std::string_view fallback) const {
  return (*this)(
      name, values_.contains(std::string(name).append(".").append(variant)) ? variant : fallback);
}

std::optional<double> Coefficients::find(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

void Coefficients::override_for(const std::string& architecture, Coefficients calibrated) {
  calibrated.calibrated_ = true;
  overrides_[architecture] = std::make_shared<const Coefficients>(std::move(calibrated));
}

void Coefficients::set_measurements(const std::shared_ptr<const Measurements>& runs,
                                    bool on_all_hardware) {
  if (on_all_hardware) measurements_ = runs;
  for (auto& [architecture, shared] : overrides_) {
    auto own = std::make_shared<Coefficients>(*shared);
    own->measurements_ = runs;
    shared = std::move(own);
  }
}

const Coefficients& Coefficients::for_architecture(const std::string& architecture) const {
  const auto found = overrides_.find(architecture);
  return found == overrides_.end() ? *this : *found->second;
}

}  // namespace rehearse

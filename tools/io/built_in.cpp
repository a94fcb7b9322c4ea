#include "tools/io/built_in.hpp"

#include "tools/io/text/embedded_files.hpp"

namespace rehearse {

Catalog built_in_catalog(std::shared_ptr<const Files> files, const std::vector<Node>& users) {
  std::vector<Node> documents;
  for (const auto& source : embedded_sources("catalog/")) documents.push_back(parse_json(source));
  return read_catalog(documents, users, std::move(files));
}

const std::vector<CoefficientSpec>& coefficient_specs() {
  static const std::vector<CoefficientSpec> kSpecs =
      read_coefficient_specs(parse_json(embedded_sources("coefficients.yaml").front()));
  return kSpecs;
}

Coefficients prior_coefficients() {
  Coefficients coefficients;
  for (const CoefficientSpec& spec : coefficient_specs()) coefficients.set(spec.name, spec.prior);
  return coefficients;
}

Coefficients built_in_coefficients() {
  const Node fitted = parse_json(embedded_sources("fitted.yaml").front());
  return with_profile(prior_coefficients(), read_profile(fitted, coefficient_specs()));
}

}  // namespace rehearse

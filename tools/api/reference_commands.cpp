#include "tools/api/commands.hpp"
#include "tools/io/scenario/schema.hpp"
#include "tools/io/text/embedded_files.hpp"

namespace rehearse {
namespace {

/// A scenario around whatever `model` was given: a name, a config.json, its folder, or a scenario.
Node document_around_model(const std::string& subject, const Catalog& catalog) {
  const bool is_file = subject == "-" || subject.ends_with(".yaml") || subject.ends_with(".yml") ||
                       (catalog.models.find(subject) == nullptr &&
                        catalog.files->kind_of(subject) == Files::Kind::file);
  Node model{Node::Kind::scalar,
             subject,
             {std::make_shared<const Source>(Source{"model", subject}), 0, subject.size()}};
  if (is_file) {
    model = read_document(*catalog.files, subject);
    if (model.find("workload") != nullptr) return model;
  }
  model.key = "model";
  model.key_at = model.at;
  const Node workload{Node::Kind::map, {}, model.at, {model}, "workload", model.at};
  return {Node::Kind::map, {}, model.at, {workload}};
}

}  // namespace

Response respond(const ModelRequest& request, const Call& call) {
  const Scenario scenario =
      call.scenario(document_around_model(request.model, call.catalog()), request.settings);
  if (!scenario.workload)
    scenario.refuse({"collective", "a lone collective has no model", "give a `workload`"});
  return {Status::answered, summarise(scenario.workload, call.coefficients())};
}

Response respond(const CatalogRequest& request, const Call& call) {
  return {Status::answered, CatalogListing{call.environment, request.section}};
}

Response respond(const InitRequest& /*request*/, const Call& /*call*/) {
  return {Status::answered, StarterFile{embedded_sources("starter.yml").front()->text}};
}

Response respond(const SchemaRequest& /*request*/, const Call& call) {
  return {Status::answered, ScenarioSchema{scenario_schema(call.catalog())}};
}

}  // namespace rehearse

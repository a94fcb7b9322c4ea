#pragma once

#include "tools/api/request.hpp"
#include "tools/io/host.hpp"

namespace rehearse {

/// What every command is answered with.
struct Call {
  const Host& host;
  std::shared_ptr<const Environment> environment;
  Detail detail;
  const Request& request;
  /// They come back with an answer and with errors alike.
  std::vector<Diagnostic>& warnings;

  [[nodiscard]] const Files& files() const { return *host.files; }
  [[nodiscard]] const Catalog& catalog() const { return environment->catalog; }
  [[nodiscard]] const Coefficients& coefficients() const { return environment->coefficients; }
  [[nodiscard]] Context context() const { return {catalog(), coefficients(), host}; }

  [[nodiscard]] std::shared_ptr<const Source> source(const InputFile& file) const;
  [[nodiscard]] Scenario scenario(Node document, const std::vector<Setting>& settings) const;
  [[nodiscard]] Scenario scenario(const ScenarioInput& input) const;
  [[nodiscard]] Scenario scenario(const ScenarioInput& input, LeftOut left_out) const;
  /// Adds the timeline of its step, if the report is at least this rich.
  void trace(Result& result, Detail from = Detail::html) const;
};

QuestionArguments arguments_of(const ScenarioInput& input, Objective objective,
                               const Request& whole);

/// The value of a flag, so that an error can point at it.
Node flag_value(const std::string& flag, const std::string& text);

inline Status yes_or_no(bool yes) { return yes ? Status::answered : Status::answer_is_no; }

Response respond(const LoadRequest& request, const Call& call);
Response respond(const SimulateRequest& request, const Call& call);
Response respond(const AdviseRequest& request, const Call& call);
Response respond(const CompareRequest& request, const Call& call);
Response respond(const ExplainRequest& request, const Call& call);
Response respond(const LearnRequest& request, const Call& call);
Response respond(const CheckRequest& request, const Call& call);
Response respond(const ExportRequest& request, const Call& call);
Response respond(const TrialRequest& request, const Call& call);
Response respond(const DrawRequest& request, const Call& call);
Response respond(const DiagnoseRequest& request, const Call& call);
Response respond(const ImportRequest& request, const Call& call);
Response respond(const ModelRequest& request, const Call& call);
Response respond(const CatalogRequest& request, const Call& call);
Response respond(const ValidateRequest& request, const Call& call);
Response respond(const CalibrateRequest& request, const Call& call);
Response respond(const FitRequest& request, const Call& call);
Response respond(const InitRequest& request, const Call& call);
Response respond(const SchemaRequest& request, const Call& call);

}  // namespace rehearse

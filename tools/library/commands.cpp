#include "tools/arguments/invocation.hpp"
#include "tools/arguments/parser.hpp"
#include "tools/library/input.hpp"
#include "tools/report/response_report.hpp"

namespace rehearse::commands {
namespace {

Report report_of(Flags words, const Flags& flags, const Paths& operands,
                 const Input* input = nullptr) {
  words.insert(words.end(), flags.begin(), flags.end());
  for (const std::filesystem::path& operand : operands) {
    // It would be taken for a flag.
    if (!operand.empty())
      words.push_back(operand.string().starts_with("-") && operand != "-" ? "." / operand
                                                                          : operand);
  }
  Arguments arguments;
  try {
    arguments = parse_arguments(std::move(words));
    if (!arguments.batch.empty())
      fail({}, "`--batch` is for the program",
           "call `simulate` for each scenario, from as many threads as you like");
  } catch (const InputError& error) {
    throw_errors({Status::bad_input, {}, error.diagnostics()});
  }
  if (input != nullptr) {
    if (!arguments.catalogs.empty() || !arguments.profile.empty() || !arguments.measured.empty())
      throw_errors({Status::bad_input,
                    {},
                    {{{},
                      "an `Input` has its catalog, profile and measured runs already",
                      "give them in `ReadOptions`"}}});
    arguments.loaded = Input::Parts::of(*input);
  }
  const auto files = std::make_shared<LocalFiles>();
  const Response response =
      run_and_write(arguments, Detail::text, local_host(arguments.threads, files), *files);
  throw_errors(response);
  Report report{response.status == Status::answered,
                response_text(response, {.verbose = arguments.verbose}, arguments.output),
                json_text(response_json(response), true),
                {}};
  for (const Diagnostic& warning : response.warnings)
    report.warnings.push_back(render(warning, "warning"));
  if (std::string remarks = response_remarks(response); !remarks.empty())
    report.warnings.push_back(std::move(remarks));
  return report;
}

Report report_on(Flags words, const Job& job, const Flags& flags) {
  const auto* path = std::get_if<std::filesystem::path>(&job);
  return report_of(std::move(words), flags, path != nullptr ? Paths{*path} : Paths{},
                   std::get_if<Input>(&job));
}

}  // namespace

Report advise(const Job& job, const Flags& flags) { return report_on({"advise"}, job, flags); }
Report simulate(const Job& job, const Flags& flags) { return report_on({"simulate"}, job, flags); }
Report explain(const Job& job, const Flags& flags) { return report_on({"explain"}, job, flags); }
Report export_to(const std::string& target, const Job& job, const Flags& flags) {
  return report_on({"export", "--to", target}, job, flags);
}
Report draw(const Job& job, const Flags& flags) { return report_on({"draw"}, job, flags); }
Report trial(const Job& job, const std::filesystem::path& folder, const Flags& flags) {
  return report_on({"trial", "-o", folder}, job, flags);
}
Report diagnose(const Paths& files, const Flags& flags) {
  return report_of({"diagnose"}, flags, files);
}
Report compare(const Paths& files, const Flags& flags) {
  return report_of({"compare"}, flags, files);
}
Report learn(const std::string& lesson, const Flags& flags) {
  return report_of({"learn"}, flags, {lesson});
}
Report check(const std::filesystem::path& spec, const Flags& flags) {
  return report_of({"check"}, flags, {spec});
}
Report import_job(const std::filesystem::path& file, const Flags& flags) {
  return report_of({"import"}, flags, {file});
}
Report model(const std::string& name_or_path, const Flags& flags) {
  return report_of({"model"}, flags, {name_or_path});
}
Report catalog(const std::string& section, const Flags& flags) {
  return report_of({"catalog"}, flags, {section});
}
Report validate(const Paths& runs, const Flags& flags) {
  return report_of({"validate"}, flags, runs);
}
Report calibrate(const Paths& runs, const std::filesystem::path& profile, const Flags& flags) {
  return report_of({"calibrate", "-o", profile}, flags, runs);
}
Report fit(const Paths& runs, const Flags& flags) { return report_of({"fit"}, flags, runs); }
Report init() { return report_of({"init"}, {}, {}); }
Report schema(const Flags& flags) { return report_of({"schema"}, flags, {}); }

}  // namespace rehearse::commands

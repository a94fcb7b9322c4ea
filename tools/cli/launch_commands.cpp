#include "tools/analysis/launch/spec_trial.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/text/text_file.hpp"
#include "tools/report/launch_report.hpp"

namespace rehearse {
namespace {

/// Text goes to the file of `--output` if there is one, and JSON always to standard output.
void deliver(const std::string& text, const Json& document, const Arguments& arguments,
             const Console& console) {
  if (!arguments.output.empty() && !text.empty()) write_whole_file(arguments.output, text);
  if (arguments.json) {
    console.out << json_text(document, true);
  } else if (arguments.output.empty()) {
    console.out << text;
  }
}

}  // namespace

Status run_check(const Arguments& arguments, const Console& console) {
  const Catalog catalog = catalog_for(arguments);
  const JobSpec job = read_job_spec(*read_source(arguments.subject));
  SpecCheck check;
  if (arguments.workload.empty() && arguments.settings.empty()) {
    if (!arguments.output.empty())
      fail({}, "a correction is chosen by simulating it", "add `--workload FILE`, or drop `-o`");
    check = check_spec(job, catalog);
  } else {
    const Coefficients coefficients = coefficients_for(arguments);
    Workers workers(arguments.threads);
    const Node document = arguments.workload.empty() ? Node{} : document_in(arguments.workload);
    check = check_spec(job, scenario_from(document, arguments, catalog),
                       {catalog, coefficients, workers});
  }
  if (!arguments.output.empty() && check.corrected)
    write_whole_file(arguments.output, yaml_text(check.corrected_spec));
  if (!arguments.output.empty() && !check.corrected)
    console.err << "There is no correction to write.\n";
  console.out << (arguments.json ? json_text(check_json(check), true)
                                 : check_text(check, {console.colour}));
  return check.findings.verdict() == Verdict::error ? Status::answer_is_no : Status::answered;
}

Status run_export(const Arguments& arguments, const Console& console) {
  const Catalog catalog = catalog_for(arguments);
  const Coefficients coefficients = coefficients_for(arguments);
  Workers workers(arguments.threads);
  const Export exported = export_to(arguments.target, scenario_for(arguments, catalog),
                                    {catalog, coefficients, workers});
  deliver(exported.text, export_json(exported), arguments, console);
  console.out.flush();
  console.err << export_remarks(exported);
  return exported.refusals.empty() && exported.plan->memory.fits() ? Status::answered
                                                                   : Status::answer_is_no;
}

Status run_import(const Arguments& arguments, const Console& console) {
  std::vector<std::string> settings;
  for (const auto& shortcut : arguments.shortcuts) settings.push_back(shortcut.second);
  settings.insert(settings.end(), arguments.settings.begin(), arguments.settings.end());
  const Imported job = import_job(read_source(arguments.subject), settings, catalog_for(arguments));
  deliver(import_text(job), import_json(job), arguments, console);
  // On a terminal, the comments have just shown the same.
  if (!arguments.json && (console.in == nullptr || !arguments.output.empty()))
    console.err << import_remarks(job);
  return Status::answered;
}

}  // namespace rehearse

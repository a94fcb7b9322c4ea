#include "tools/cli/commands.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/io/built_in.hpp"
#include "tools/io/scenario/schema.hpp"
#include "tools/io/text/embedded_files.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {

Status run_init(const Arguments& arguments, const Console& console) {
  const std::string text = embedded_sources("starter.yml").front()->text;
  const std::string& path = arguments.output;
  if (path.empty() || path == "-") {
    console.out << text;
    return Status::answered;
  }
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored))
    fail({}, "`" + path + "` exists already", "name a new file");
  write_whole_file(path, text);
  console.err << "Wrote " << path << ". Edit it, and run `rehearse advise " << path << "`.\n";
  return Status::answered;
}

Status run_schema(const Arguments& arguments, const Console& console) {
  console.out << json_text(scenario_schema(catalog_for(arguments)), true);
  return Status::answered;
}

}  // namespace rehearse

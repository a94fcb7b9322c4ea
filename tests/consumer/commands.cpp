// Calls each command of the public header, from the root of the repository.
#include <cstdlib>
#include <fstream>
#include <iostream>

#include <rehearse/rehearse.hpp>

namespace {

void expect(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return;
  std::cerr << "`" << part << "` is not in:\n" << text;
  std::exit(1);
}

}  // namespace

int main() {
  using namespace rehearse::commands;
  const std::string other = "tests/frozen/other/";
  const auto job =
      rehearse::read_string("{workload: {model: gpt-2}, cluster: {machine: dgx-a100}}");
  expect(simulate(job).json, rehearse::simulate(job).json);
  expect(simulate(job, {"--set", "cluster.nodes=2"}).json, "\"devices\": 16");
  expect(simulate(other + "collective.yaml").json, "bus_bandwidth");
  expect(simulate(job, {"--as-given", "--set", "workload.model=llama-3-70b"}).yes ? "yes" : "no",
         "no");
  expect(advise(job, {"--verbose"}).text, "Recommended");
  expect(explain(job).json, "bottleneck");
  expect(export_to("pytorch", job).text, "import torch");
  expect(compare({other + "what-if.yaml"}, {"--no-flips"}).json, "winner");
  expect(learn().text, "pipeline-bubble");
  expect(check(other + "spec.yaml").json, "verdict");
  expect(import_job(other + "megatron-command.txt").text, "workload:");
  // As its makers publish it.
  expect(model("gpt-2").json, "124439808");
  expect(catalog("machines").text, "dgx-a100");
  expect(validate({other + "runs.csv"}).json, "median_error");
  expect(calibrate({other + "runs.csv"}, "/dev/null").json, "error_before");
  expect(fit({other + "runs.csv"}).json, "held_at_prior");
  expect(init().text, "workload:");
  expect(schema().json, "properties");
  try {
    simulate(job, {"--set", "cluster.nodse=2"});
    return 1;
  } catch (const rehearse::Error& error) {
    expect(error.file + ":" + std::to_string(error.line) + " " + error.cause + "; " + error.fix,
           "--set:1 unknown key `nodse` in `cluster`; did you mean `nodes`?");
  }
  const std::filesystem::path notes = std::filesystem::temp_directory_path() / "rehearse-notes.txt";
  std::ofstream(notes) << "mine";
  try {
    simulate(job, {"--html", notes});
    return 1;
  } catch (const rehearse::Error& error) {
    expect(error.cause, "is not a page that rehearse wrote");
  }
  std::filesystem::remove(notes);
}

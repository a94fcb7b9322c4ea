#include "tests/support/readers.hpp"

#include <cmath>

#include "models/workload/model_facts.hpp"
#include "tests/support/harness.hpp"
#include "tools/interop/logged_run.hpp"
#include "tools/interop/runs/measured_runs.hpp"
#include "tools/interop/topology/cluster_import.hpp"
#include "tools/interop/traces/rank_trace.hpp"
#include "tools/io/built_in.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/document/settings.hpp"
#include "tools/io/scenario/hugging_face.hpp"
#include "tools/io/skypilot_catalog.hpp"
#include "tools/io/text/text_file.hpp"
#include "tools/io/what_if/lesson_file.hpp"
#include "tools/report/launch_report.hpp"

namespace rehearse::testing {
namespace {

constexpr const char* kOwnConfig =
    R"({"model_type": "my_llama", "depth": 2, "hidden_size": 64, "intermediate_size": 96,
  "num_attention_heads": 4, "vocab_size": 100})";

void insist(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

template <class Read, class Write>
bool reads_back(const Node& node, Read read, Write write) {
  std::optional<decltype(read(node))> value;
  try {
    value = read(node);
  } catch (const InputError&) {
    return false;
  }
  insist(std::isfinite(value->count()) && value->count() >= 0, "a quantity is out of range");
  insist(read(Node{Node::Kind::scalar, write(*value)}) == *value, "a quantity does not read back");
  return true;
}

bool is_quantity(const Node& node) {
  const bool size = reads_back(node, read_size, write_size);
  const bool rate = reads_back(node, read_bandwidth,
                               [](BytesPerSecond its) { return write_bandwidth(its, true); });
  const bool peak = reads_back(node, read_flop_rate, write_flop_rate);
  const bool time = reads_back(node, read_duration, write_duration);
  const bool money =
      reads_back(node, read_money, [](Dollars its) { return Json(its.count()).dump(); });
  return size || rate || peak || time || money || read_length(node) > 0;
}

void read_as(Reader reader, const std::shared_ptr<const Source>& source) {
  const auto as_scenario = [](Node document) {
    return read_scenario(std::move(document), catalog());
  };
  if (reader == Reader::scenario) {
    const Scenario read = as_scenario(parse_document(source));
    if (read.workload) insist(facts_of(*read.workload).parameters > 0, "a model has no parameters");
  } else if (reader == Reader::config) {
    Node document;
    set_key(document, "workload.model", {source}, parse_document(source));
    if (document.find("workload")->find("model")->find("model_type") == nullptr)
      read_hugging_face(parse_document(source), built_in_catalog(nullptr));
    insist(facts_of(*as_scenario(document).workload).parameters > 0, "a model has no parameters");
  } else if (reader == Reader::spec) {
    check_text(check_spec(read_job_spec(*source), catalog()), {});
  } else if (reader == Reader::runs) {
    std::vector<Diagnostic> warnings;
    read_runs(source, catalog(), as_scenario, warnings);
  } else if (reader == Reader::log) {
    if (!is_training_log(*source)) fail({}, "no log");
    TrainingLog log = read_training_log(source, nullptr, catalog());
    job_in_log(log, source, nullptr, {{"cluster.machine=dgx-h100"}}, catalog());
  } else if (reader == Reader::lesson) {
    const Lesson lesson = read_lesson(parse_document(source));
    with_figures(lesson.question, scenarios_of(lesson, {}, catalog()).base);
    check_flip(lesson, catalog());
  } else if (reader == Reader::family) {
    Catalog with_family = catalog();
    const Node document = parse_document(source);
    const Node* families = document.find("families");
    if (families == nullptr) fail({}, "no family");
    with_family.families = read_catalog({}, {document}, nullptr).families;
    read_hugging_face(parse_json(std::make_shared<const Source>(Source{"config.json", kOwnConfig})),
                      with_family);
  } else if (reader == Reader::prices) {
    read_skypilot_prices(MemoryFiles({{"aws/vms.csv", source->text}}), "aws/vms.csv", catalog());
  } else if (reader == Reader::trace) {
    Host host = local_host(1);
    host.files = std::make_shared<MemoryFiles>(
        std::map<std::string, std::string>{{"rank0.json", source->text}});
    std::vector<Diagnostic> warnings;
    const Seconds step = step_time_of(read_traces({"rank0.json"}, host, warnings));
    insist(std::isfinite(step.count()) && step > Seconds{}, "a traced step has no length");
  } else {
    const std::optional<Imported> cluster = import_cluster(source, nullptr, {}, catalog());
    import_text(cluster ? *cluster : import_job(source, {}, catalog()));
  }
}

}  // namespace

bool accepts(Reader reader, const std::string& bytes) {
  const auto source = std::make_shared<const Source>(Source{"input", decode_text(bytes)});
  // `read_source` refuses these as binary.
  if (source->text.find('\0') != std::string::npos) return false;
  try {
    if (reader == Reader::quantity)
      return is_quantity({Node::Kind::scalar, source->text, {source}});
    read_as(reader, source);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace rehearse::testing

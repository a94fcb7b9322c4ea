// What a release promises: its files open, its keys and flags stay, and its schema tells the truth.
#include <regex>
#include <set>
#include <sstream>

#include <fmt/format.h>

#include "tests/support/checks.hpp"
#include "tests/support/random_scenario.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/text/text_file.hpp"

namespace rehearse::testing {

namespace {

void check_is_part(const Json& part, const Json& whole, const std::string& path) {
  INFO(path);
  if (part.is_primitive()) {
    CHECK(whole == part);
    return;
  }
  REQUIRE(whole.type() == part.type());
  for (const auto& entry : part.items()) {
    const Json::json_pointer key("/" + entry.key());
    REQUIRE_MESSAGE(whole.contains(key), entry.key());
    check_is_part(entry.value(), whole[key], path + "." + entry.key());
  }
}

/// A key may go only with an upgrade step.
bool is_retired(const std::string& pointer) {
  return contains(file("CHANGELOG.md"),
                  fmt::format("`{}` is gone", pointer.substr(1, pointer.find('/', 1) - 1)));
}

/// Each dotted key that a schema allows, and each `key=value` among its named values.
void list_keys(const Json& schema, const Json& whole, const std::string& path,
               std::set<std::string>& keys) {
  if (schema.contains("$ref"))
    return list_keys(whole[Json::json_pointer(schema["$ref"].get<std::string>().substr(1))], whole,
                     path, keys);
  for (const Json& form : schema.value("anyOf", Json::array())) list_keys(form, whole, path, keys);
  for (const Json& name : schema.value("enum", Json::array()))
    keys.insert(path + "=" + name.dump());
  const Json properties = schema.value("properties", Json::object());
  for (const auto& entry : properties.items()) {
    const std::string key = path.empty() ? entry.key() : path + "." + entry.key();
    keys.insert(key);
    list_keys(entry.value(), whole, key, keys);
  }
}

}  // namespace

TEST_CASE("every frozen key and named value of a scenario is still known") {
  const Json schema = run({"schema"}).json();
  std::set<std::string> known;
  list_keys(schema, schema, "", known);
  std::istringstream promised(file("tests/frozen/scenario-keys.txt") +
                              file("tests/frozen/1.1/scenario-keys.txt") +
                              file("tests/frozen/2.0/scenario-keys.txt"));
  for (std::string key; promised >> key;) CHECK_MESSAGE(known.contains(key), key);
}

TEST_CASE("a profile opens under another fit, and says so") {
  const Scratch scratch;
  const auto with = [](const std::string& profile) {
    return run(
        {"simulate", "configs/examples/llama-3-8b-on-h100.yaml", "--json", "--profile", profile});
  };
  CHECK(with("tests/frozen/other/every-coefficient.yaml").status == 0);
  const std::string values =
      "version: 1\narchitectures: [hopper]\ncoefficients: {retired.name: 1, attention.backward: "
      "1e6}\n";
  CHECK(with(scratch.write("now.yaml", values)).status == 2);
  CHECK(contains(with(scratch.write("old.yaml", values + "fit: '0'")).out, "calibrate again"));
  REQUIRE(
      run({"calibrate", "tests/frozen/other/runs.csv", "-o", scratch.path("new.yaml")}).status ==
      0);
  CHECK_FALSE(contains(with(scratch.path("new.yaml")).out, "calibrate again"));
}

TEST_CASE("every value of the frozen scenarios comes back in their results") {
  auto files = files_in(LocalFiles(), "tests/frozen", {".yaml"});
  for (const char* release : {"tests/frozen/1.1", "tests/frozen/2.0"})
    std::ranges::copy(files_in(LocalFiles(), release, {".yaml"}), std::back_inserter(files));
  CHECK(files.size() >= 9);
  for (const auto& path : files) {
    const Outcome outcome = run({"simulate", path, "--json"});
    REQUIRE_MESSAGE(outcome.status < 2, outcome.err);
    check_is_part(json_of(read_document(LocalFiles(), path)), outcome.json()["scenario"], path);
  }
}

TEST_CASE("the frozen catalog and profile still take effect") {
  const std::string folder = "tests/frozen/other/";
  const Json plan =
      run({"advise", folder + "question.yaml", "--catalog", folder + "catalog.yaml", "--json"})
          .json()["plans"][0];
  CHECK(plan["devices"] == 4);
  CHECK(plan["price_per_hour"].get<double>() == near(4));
  CHECK(plan["scenario"]["workload"]["global_batch"] == 64);
  const Json runs =
      run({"validate", folder + "runs.csv", "--profile", folder + "profile.yaml", "--json"})
          .json()["runs"];
  REQUIRE(runs.size() == 2);
  for (const Json& its : runs)
    CHECK(its["predicted"].get<double>() == near(its["measured"].get<double>(), 0.08));
}

TEST_CASE("the frozen lesson and model family still open") {
  const std::string folder = "tests/frozen/1.1/other/";
  const Json lesson = run({"learn", folder + "lesson.yaml", "--json"}).json();
  CHECK(lesson["options"].size() == 2);
  CHECK(lesson["flip"] == "workload.global_batch=32768");
  // Two tables of 100 x 64, a final norm, and two layers of attention, MLP, two norms and two of a
  // head's width.
  CHECK(run({"model", folder + "config.json", "--catalog", folder + "family.yaml", "--json"})
            .json()["parameters"] ==
        12800 + 64 + 2 * (4 * 64 * 64 + 3 * 64 * 256 + 2 * 64 + 2 * 16));
}

TEST_CASE("the frozen catalog, lesson, results and profile of release 2.0 still take effect") {
  const std::string folder = "tests/frozen/2.0/other/";
  CHECK(run({"learn", folder + "lesson.yaml", "--json", "--set", "workload.precision=bf16"})
            .json()["flipped"] == true);
  CHECK(contains(run({"catalog", "--catalog", folder + "catalog.yaml", "--json"}).out,
                 R"("maker": "Our lab")"));
  for (const auto& [flag, name] :
       {std::pair{"--measured", "results.jsonl"}, {"--profile", "profile.yaml"}})
    CHECK(run({"simulate", folder + "job.yaml", "--json", flag, folder + name})
              .json()["step_time"]
              .get<double>() == near(0.25, 0.02));
}

TEST_CASE("the frozen JSON keys and flags are all there") {
  Json promised = Json::parse(file("tests/frozen/keys.json"));
  for (const char* added : {"tests/frozen/1.1/keys.json", "tests/frozen/2.0/keys.json"}) {
    for (const Json& command : Json::parse(file(added))) promised.push_back(command);
  }
  for (const Json& command : promised) {
    const auto words = command["run"].get<Settings>();
    INFO(words.front());
    const std::string help = run({words.front(), "--help"}).out;
    for (const Json& flag : command["flags"])
      CHECK_MESSAGE(std::regex_search(help, std::regex("[ ,]" + flag.get<std::string>() + "[ ,]")),
                    flag);
    if (command["keys"].empty()) continue;
    const Json document = run(words).json();
    for (const Json& key : command["keys"])
      CHECK_MESSAGE(
          (document.contains(Json::json_pointer(key.get<std::string>())) || is_retired(key)), key);
  }
}

TEST_CASE(
    "by an independent validator, the schema takes what the reader takes, and refuses mistakes") {
  const Scratch scratch;
  const std::string schema = scratch.write("schema.json", run({"schema"}).out);
  const auto verdicts = [&](const std::string& files) {
    const Outcome outcome =
        run_in_shell(fmt::format("node tests/node/check_schema.js {} {}", schema, files));
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    return "\n" + outcome.out;
  };
  std::string good =
      scratch.write("starter.yaml", run({"init"}).out) +
      " configs/examples/*.yaml tests/frozen/*.yaml tests/frozen/other/{question,collective}.yaml ";
  good += scratch.write("typed.yaml",
                        "{workload: {model: gpt-2, optimizer: AdamW, tokens: 1.2M, x-why: 1}, "
                        "strategy: {sharding: ZeRO-3, offload: false, data: null}}");
  for (int seed = 0; seed < 40; ++seed)
    good += " " + scratch.write(fmt::format("{}.yaml", seed), random_scenario(seed));
  good +=
      " " + scratch.write(
                "result.json",
                run({"simulate", "tests/frozen/servers.yaml", "--json"}).json()["scenario"].dump());
  const std::string taken = verdicts(good);
  CHECK_MESSAGE(!contains(taken, "\ninvalid"), taken);

  std::string bad;
  for (const char* text :
       {"worklod: {}", "workload: {modle: gpt-2}", "strategy: {sharding: some}",
        "strategy: {tensor: 0}", "strategy: {tensor: [2]}", "cluster: {nodes: eight}",
        "cluster: {machine: {nics: {bandwidth: 100}}}", "cluster: {pools: [{machine: a, node: 2}]}",
        "workload: {model: {kind: recommender, heads: 2}}", "limits: {kinds: [fpga]}",
        "strategy: {sequence_parallel: maybe}"})
    bad += " " + scratch.write(fmt::format("bad-{}.yaml", bad.size()), text);
  const std::string refused = verdicts(bad);
  CHECK_MESSAGE(!contains(refused, "\nvalid"), refused);
}

}  // namespace rehearse::testing

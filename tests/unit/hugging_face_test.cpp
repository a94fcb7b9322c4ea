#include <fstream>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {

namespace {

std::vector<std::vector<std::string>> csv_rows(const std::filesystem::path& path) {
  std::vector<std::vector<std::string>> rows;
  std::ifstream input(path);
  std::string line;
  std::getline(input, line);
  while (std::getline(input, line)) boost::split(rows.emplace_back(), line, boost::is_any_of(","));
  return rows;
}

Outcome count_config(const std::string& config) {
  const Scratch scratch;
  return run({"model", "--json", scratch.write("config.json", config)});
}

}  // namespace

TEST_CASE("every shared config.json is counted exactly, or refused where that is allowed" *
          doctest::test_suite("shared")) {
  const auto folder = shared("users/hf");
  if (!folder) return;
  const auto rows = csv_rows(*folder / "expected.csv");
  REQUIRE(rows.size() > 30);
  for (const auto& row : rows) {
    INFO(row[0]);
    const Outcome outcome = run({"model", "--json", *folder / row[0]});
    if (row[0].starts_with("mamba")) {
      CHECK(outcome.status == 2);
      CHECK(contains(outcome.err, "is not modelled"));
      continue;
    }
    CHECK(outcome.json()["parameters"] == std::stoll(row[1]));
    CHECK(outcome.json()["active_parameters"] == std::stoll(row[2]));
    CHECK(facts_of(
              *scenario(Json{{"workload", {{"model", outcome.json()["model"]}}}}.dump()).workload)
              .parameters == std::stoll(row[1]));
  }
  for (const auto& row : csv_rows(*folder / "lora.csv")) {
    const std::string adapters =
        fmt::format("workload.finetune={{method: lora, rank: {}, targets: [{}]}}", row[1],
                    boost::replace_all_copy(row[2], " ", ", "));
    CHECK(run({"model", "--json", *folder / row[0], "--set", adapters})
              .json()["trainable_parameters"] == std::stoll(row[3]));
  }
}

TEST_CASE("a small Qwen has biases that no key announces, and narrow keys and values") {
  // Attention 2 x 8 x 8 + 2 x 8 x 4 + 16 biases, MLP 3 x 8 x 20, two norms; two tables; a norm.
  CHECK(
      count_config(
          R"({"model_type": "qwen2", "num_hidden_layers": 3, "hidden_size": 8, "num_attention_heads": 4,
      "num_key_value_heads": 2, "intermediate_size": 20, "vocab_size": 10, "clip": Infinity})")
          .json()["parameters"] == 3 * (208 + 480 + 16) + 160 + 8);
}

TEST_CASE("OPT-350m projects its embeddings and has no final norm") {
  CHECK(
      count_config(
          R"({"model_type": "opt", "num_hidden_layers": 24, "hidden_size": 1024, "num_attention_heads": 16, "ffn_dim": 4096,
      "vocab_size": 50272, "word_embed_proj_dim": 512, "do_layer_norm_before": false})")
          .json()["parameters"] == 331'196'416);
}

TEST_CASE("an unknown architecture and a missing size are named") {
  CHECK(contains(count_config(R"({"model_type": "rwkv", "hidden_size": 8})").err,
                 "config.json:1:16: error: the architecture `rwkv` is not modelled"));
  CHECK(contains(count_config(R"({"model_type": "llama", "hidden_size": 8})").err,
                 "lacks `num_hidden_layers`"));
}

TEST_CASE("today's config.json files are counted exactly, and written as they are read" *
          doctest::test_suite("shared")) {
  const auto folder = shared("users/hf-current");
  if (!folder) return;
  const auto rows = csv_rows(*folder / "expected.csv");
  REQUIRE(rows.size() == 23);
  for (const auto& row : rows) {
    INFO(row[0]);
    const Json counted = run({"model", "--json", *folder / row[0]}).json();
    CHECK(counted["parameters"] == std::stoll(row[1]));
    const Json again = count_config(counted["model"].dump()).json();
    CHECK(again["parameters"] == counted["parameters"]);
    CHECK(again["model"] == counted["model"]);
  }
  // As Diffusers 0.35 counts FLUX.1-dev.
  CHECK(run({"model", "--json", *folder / "flux-1-dev.json"}).json()["parameters"] ==
        11'901'408'320);
}

TEST_CASE("an unknown family gets the nearest known one, and can be described in a catalog") {
  const Scratch folder;
  const std::string config = folder.write("config.json", R"({"model_type": "qwen2_tiny",
      "depth": 3, "hidden_size": 8, "num_attention_heads": 4, "intermediate_size": 20, "vocab_size": 10})");
  CHECK(contains(run({"model", config}).err, "the nearest known family is `qwen2"));
  const auto with_family = [&](const std::string& keys) {
    return run({"model", "--json", config, "--catalog",
                folder.write("mine.yaml",
                             "families:\n  - name: qwen2_tiny\n    base: llama\n"
                             "    synonyms: {num_hidden_layers: [depth]}\n" +
                                 keys)});
  };
  // Four matrices of 8 x 8, three of 8 x 20 and two norms; two tables; a norm.
  CHECK(with_family("").json()["parameters"] == 3 * (256 + 480 + 16) + 160 + 8);
  CHECK(with_family("    model: {ffn: 2 * intermediate_size}").json()["parameters"] ==
        3 * (256 + 960 + 16) + 160 + 8);
  for (const char* fault : {"model: {ffn: 2 * (intermediate_size}", "model: {ffn: 2 * width}",
                            "modle: {}", "values: {ffn: ffn + 1}", "model: {ffn: '1,024'}",
                            "model: {ffn: 8 % 0}", "model: {ffn: hidden_size = 7}"})
    CHECK_MESSAGE(contains(with_family(fmt::format("    {}", fault)).err, "mine.yaml:5"), fault);
}

TEST_CASE("a field that changes the shape and is not understood is refused") {
  const auto llama_with = [](const char* field) {
    return count_config(
        fmt::format(R"({{"model_type": "llama", "num_hidden_layers": 2, "hidden_size": 8,
        "num_attention_heads": 4, "intermediate_size": 20, "vocab_size": 10,
        {}}})",
                    field));
  };
  for (const char* field : {R"("num_experts": 8)", R"("kv_lora_rank": 4)",
                            R"("layer_types": ["linear_attention", "full_attention"])"})
    CHECK_MESSAGE(contains(llama_with(field).err, "config.json:3"), field);
  CHECK(llama_with(R"("num_experts": null)").status == 0);
  CHECK(contains(llama_with(R"("num_side_layers": 2)").out, "`num_side_layers` is no field"));
}

TEST_CASE("Wan 2.1 has Diffusers' parameters, and a video its tokens") {
  const Scratch folder;
  const std::string config = folder.write("config.json", R"({"_class_name": "WanTransformer3DModel",
      "num_layers": 30, "num_attention_heads": 12, "ffn_dim": 8960})");
  const Scenario video =
      scenario(fmt::format("workload: {{model: '{}', image_size: 832x480, frames: 81}}", config));
  CHECK(facts_of(*video.workload).parameters == 1'418'996'800);
  CHECK(context_length(*video.workload) == 52 * 30 * 21);
}

}  // namespace rehearse::testing

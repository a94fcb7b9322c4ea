#include "tools/report/model_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "tools/io/scenario/model_keys.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

constexpr std::array kParts{MemoryPart::weights, MemoryPart::gradients, MemoryPart::optimizer,
                            MemoryPart::activations, MemoryPart::logits};

/// "48 layers, hidden 2048: 36 of gated_deltanet and experts, 12 of attention and experts".
std::string stack_phrase(const Stack& stack) {
  std::vector<Count> counts(stack.layer_types.size());
  for (Count layer = 0; layer < stack.layers; ++layer) ++counts[stack.type_of(layer)];
  std::vector<std::string> types;
  for (std::size_t index = 0; index < counts.size(); ++index) {
    std::vector<std::string_view> parts;
    stack.layer_types[index].for_each([&](const auto& its) { parts.push_back(its.kName); });
    if (counts[index] > 0)
      types.push_back(fmt::format("{} {} ({})", counts[index], stack.layer_types[index].name,
                                  fmt::join(parts, ", ")));
  }
  return fmt::format("{}, hidden {}: {}", plural(stack.layers, "layer"), stack.hidden,
                     fmt::join(types, ", "));
}

std::string shape_phrase(const Model& model) {
  if (!model.layer_stack) return plural(layer_count(model), "layer");
  const Transformer* shape = model.transformer();
  if (shape == nullptr) return stack_phrase(model.layer_stack->stack);
  std::string text = fmt::format(
      "{}, hidden {}, {} of {} ({} for keys and values), {}ffn {}, vocab {}{}",
      plural(shape->layers, "layer"), shape->hidden, plural(shape->heads, "head"),
      shape->mla ? shape->mla->nope_dim + shape->mla->rope_dim : shape->head_dim,
      shape->mla ? "latent" : std::to_string(shape->kv_heads), shape->gated_ffn ? "gated " : "",
      shape->ffn, shape->vocab, shape->tied_embeddings ? " (tied)" : "");
  if (shape->experts > 0)
    text += fmt::format(", {} of {} experts with ffn {}", shape->experts_per_token, shape->experts,
                        shape->expert_ffn);
  if (shape->sliding_window > 0) text += fmt::format(", sliding window {}", shape->sliding_window);
  return text;
}

std::vector<std::string> guesses(const Workload& workload) {
  Notes notes = workload.model.notes;
  notes.append(workload.notes);
  notes.drop(NoteKind::batch);
  return notes.assumptions();
}

}  // namespace

Json model_json(const ModelSummary& summary) {
  const auto& workload = summary.job.workload;
  const ModelFacts& facts = summary.facts;
  const MemoryReport& memory = summary.memory;
  Json document{{"schema_version", kSchemaVersion},
                {"name", workload->model.name},
                {"parameters", facts.parameters},
                {"active_parameters", facts.active_parameters},
                {"trainable_parameters", facts.trainable_parameters},
                {"forward_flops_per_sample", facts.forward_flops_per_sample.count()},
                {"flops_per_sample", facts.flops_per_sample.count()}};
  if (has_tokens(workload->model)) {
    document["seq_len"] = workload->seq_len;
    document["flops_per_token"] = facts.flops_per_sample.count() / tokens_per_sample(*workload);
    document["flops_per_token_unmasked"] =
        (facts.flops_per_sample + facts.masked_flops_per_sample).count() /
        tokens_per_sample(*workload);
  }
  for (const MemoryPart part : kParts)
    document["memory"][std::string(name_of(part))] = memory.parts[part] / kGiB;
  document["assumptions"] = guesses(*workload);
  document["model"] = write_model(workload->model);
  return document;
}

std::string model_text(const ModelSummary& summary, TextStyle style) {
  const auto& workload = summary.job.workload;
  const ModelFacts& facts = summary.facts;
  Page page(style);
  page.paragraph(
      fmt::format("{}: {} parameters", workload->model.name, exact_text(facts.parameters)));
  page.blank_line();
  page.item("Shape", shape_phrase(workload->model));
  if (const auto& layers = workload->model.layer_stack) {
    if (layers->encoder) page.item("Encoder", stack_phrase(*layers->encoder));
    if (layers->vision) page.item("Vision", stack_phrase(layers->vision->stack));
  }
  if (facts.active_parameters < facts.parameters) {
    page.item("Active",
              exact_text(facts.active_parameters) + " for each token, with both embeddings");
  }
  if (workload->finetune.method == FinetuneMethod::full) {
    if (facts.trainable_parameters < facts.parameters)
      page.item("Trained", exact_text(facts.trainable_parameters));
  } else {
    page.item("Trained",
              fmt::format("{} in adapters of rank {}", exact_text(facts.trainable_parameters),
                          workload->finetune.rank));
  }
  if (!has_tokens(workload->model)) {
    page.item("Work", fmt::format("{} per sample forward, and {} with the backward pass",
                                  flops_text(facts.forward_flops_per_sample),
                                  flops_text(facts.flops_per_sample)));
  } else {
    const auto per_token = [&](Flops flops) {
      return flops_text(flops / tokens_per_sample(*workload));
    };
    page.item("Work", fmt::format("{} a token, forward and backward, at {} tokens{}",
                                  per_token(facts.flops_per_sample), exact_text(workload->seq_len),
                                  facts.masked_flops_per_sample > Flops{}
                                      ? fmt::format(", counting only the attention that the causal "
                                                    "mask leaves ({} with full attention)",
                                                    per_token(facts.flops_per_sample +
                                                              facts.masked_flops_per_sample))
                                      : ""));
  }
  const MemoryReport& memory = summary.memory;
  page.blank_line();
  std::vector<Page::Row> rows{
      {fmt::format("Memory in {}, undivided", name_of(summary.job.stack.precision)), "", ""}};
  for (const MemoryPart part : kParts) {
    if (memory.parts[part] == Bytes{}) continue;
    const auto count = static_cast<double>(
        part == MemoryPart::weights ? facts.parameters : facts.trainable_parameters);
    rows.push_back({fmt::format("  {}", name_of(part)), memory_text(memory.parts[part]),
                    part <= MemoryPart::optimizer
                        ? size_text(memory.parts[part] / count) + " a parameter"
                        : "for one sample"});
  }
  page.table(rows, "lrl");
  if (!guesses(*workload).empty()) page.blank_line();
  for (const std::string& warning : workload->notes.warnings()) page.item("Warning", warning);
  add_assumptions(page, guesses(*workload));
  return std::move(page).text();
}

}  // namespace rehearse

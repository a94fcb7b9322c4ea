#include "tools/io/scenario/scenario_writer.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

#include "tools/io/document/quantities.hpp"
#include "tools/io/scenario/transformer_keys.hpp"

namespace rehearse {
namespace {

template <class Enum>
Json names_set_in(const Table<Enum, bool>& chosen) {
  Json names = Json::array();
  for (const Enum value : all_of<Enum>()) {
    if (chosen[value]) names.push_back(name_of(value));
  }
  return names;
}

Json number(double value) {
  return value == std::floor(value) && value < 1e18 ? Json(std::llround(value)) : Json(value);
}

/// Keys beyond those of the common format appear only where they say something.
void write_refinements(const Transformer& model, Json& map) {
  for (const auto& [key, field] : kTransformerBiases) {
    if (model.*field != model.ffn_bias) map[std::string(key)] = model.*field;
  }
  if (model.norm_vectors != (model.norm == Norm::layernorm ? 2 : 1))
    map["norm_vectors"] = model.norm_vectors;
  if (model.norms_per_layer != 2) map["norms_per_layer"] = model.norms_per_layer;
  if (!model.final_norm) map["final_norm"] = false;
  if (model.qk_norm != QkNorm::none) map["qk_norm"] = name_of(model.qk_norm);
  for (const auto& [key, field] : kExtraKeys) {
    if (model.extra_parameters.*field > 0)
      map["extra_parameters"][std::string(key)] = model.extra_parameters.*field;
  }
}

Json write_shape(const Transformer& model) {
  Json map{{"kind", "transformer"}};
  for (const TransformerCount& count : kTransformerCounts) {
    if (model.*count.field > 0) map[std::string(count.key)] = model.*count.field;
  }
  for (const auto& [key, field] : kTransformerFlags) map[std::string(key)] = model.*field;
  map.update({{"bias", model.ffn_bias},
              {"norm", name_of(model.norm)},
              {"positions", name_of(model.positions)}});
  for (const auto& [key, field] : kLatentKeys) {
    if (model.mla) map["mla"][std::string(key)] = (*model.mla).*field;
  }
  write_refinements(model, map);
  return map;
}

Json write_shape(const Recommender& model) {
  Json tables = Json::array();
  for (const EmbeddingTables& table : model.tables) {
    tables.push_back({{"count", table.count},
                      {"rows", table.rows},
                      {"dim", table.dim},
                      {"lookups", number(table.lookups)}});
  }
  return {{"kind", "recommender"},
          {"tables", tables},
          {"dense_features", model.dense_features},
          {"bottom_mlp", model.bottom_mlp},
          {"top_mlp", model.top_mlp},
          {"interaction", name_of(model.interaction)},
          {"embedding_gradients", name_of(model.embedding_gradients)}};
}

Json write_shape(const LayerList& model) {
  Json layers = Json::array();
  for (const PlainLayers& layer : model.layers) {
    layers.push_back({{"count", layer.count},
                      {"parameters", layer.parameters},
                      {"flops", number(layer.flops.count())},
                      {"bytes_moved", number(layer.bytes_moved.count())},
                      {"activation_bytes", number(layer.activation_bytes.count())},
                      {"output_bytes", number(layer.output_bytes.count())}});
  }
  return {{"kind", "layers"}, {"layers", layers}, {"backward_factor", model.backward_factor}};
}

Json write_shape(const Convnet& model) {
  Json stages = Json::array();
  for (const ConvolutionStage& stage : model.stages) {
    Json layers = Json::array();
    for (const Convolution& layer : stage.layers) {
      layers.push_back({{"inputs", layer.inputs},
                        {"outputs", layer.outputs},
                        {"taps", layer.taps},
                        {"side", layer.side},
                        {"stride", layer.stride},
                        {"norm", layer.norm},
                        {"merges", layer.merges}});
    }
    stages.push_back({{"count", stage.count}, {"layers", layers}});
  }
  return {{"kind", "convnet"}, {"stages", stages}};
}

Json write_input(const InputPipeline& input) {
  Json map = Json::object();
  if (input.bytes_per_sample) map["bytes_per_sample"] = write_size(*input.bytes_per_sample);
  if (input.cpu_per_sample) map["cpu_per_sample"] = write_duration(*input.cpu_per_sample);
  if (input.storage_bandwidth)
    map["storage_bandwidth"] = write_bandwidth(*input.storage_bandwidth, false);
  return map;
}

Json write_overheads(const Overheads& overheads) {
  Json map{{"startup", write_duration(overheads.startup)},
           {"restart", write_duration(overheads.restart)},
           {"device_mtbf", write_duration(overheads.device_mtbf)},
           {"spot_lifetime", write_duration(overheads.spot_lifetime)}};
  if (overheads.checkpoint_bandwidth)
    map["checkpoint_bandwidth"] = write_bandwidth(*overheads.checkpoint_bandwidth, false);
  if (overheads.checkpoint_interval)
    map["checkpoint_interval"] = write_duration(*overheads.checkpoint_interval);
  return map;
}

Json write_workload(const Workload& workload, const SoftwareStack& stack) {
  const Model& model = workload.model;
  Json map{{"model", model.provenance.built_in ? Json(model.name) : write_model(model)}};
  if (model.transformer() != nullptr) map["seq_len"] = workload.seq_len;
  map["global_batch"] = workload.global_batch;
  if (workload.length)
    map[std::string(name_of(workload.length->unit))] = number(workload.length->amount);
  if (workload.dataset_samples) map["dataset_samples"] = *workload.dataset_samples;
  map["precision"] = name_of(stack.precision);
  map["optimizer"] = name_of(workload.optimizer);
  map["finetune"]["method"] = name_of(workload.finetune.method);
  if (workload.finetune.method != FinetuneMethod::full) {
    map["finetune"].update(
        {{"rank", workload.finetune.rank}, {"targets", names_set_in(workload.finetune.targets)}});
  }
  map["software"] = {{"framework", stack.framework->name},
                     {"year", workload.year},
                     {"attention", name_of(stack.attention)},
                     {"compiled", stack.compiled}};
  for (const Need need : workload.needs) map["needs"].push_back(name_of(need));
  if (const Json input = write_input(workload.input); !input.empty()) map["input"] = input;
  if (workload.length) map["overheads"] = write_overheads(workload.overheads);
  return map;
}

Json write_strategy(const Strategy& strategy) {
  Json map{{"data", strategy.data},
           {"tensor", strategy.tensor},
           {"pipeline", strategy.pipeline},
           {"context", strategy.context},
           {"expert", strategy.expert},
           {"expert_tensor", strategy.expert_tensor},
           {"micro_batch", strategy.micro_batch},
           {"schedule", name_of(strategy.schedule)},
           {"virtual_stages", strategy.virtual_stages}};
  if (!strategy.layers_per_stage.empty()) map["layers_per_stage"] = strategy.layers_per_stage;
  for (const Axis axis : strategy.order) map["order"].push_back(name_of(axis));
  map.update({{"collective", name_of(strategy.collective)},
              {"sharding", name_of(strategy.sharding)},
              {"shard_group", strategy.shard_group},
              {"sequence_parallel", strategy.sequence_parallel},
              {"recompute", name_of(strategy.recompute)}});
  if (strategy.recompute_layers) map["recompute_layers"] = *strategy.recompute_layers;
  const Json offload = names_set_in(strategy.offload);
  map.update({{"offload", offload.empty()       ? Json("none")
                          : offload.size() == 1 ? offload.front()
                                                : offload},
              {"sync", name_of(strategy.sync)},
              {"gradient_precision", name_of(strategy.gradient_precision)},
              {"overlap_gradients", strategy.overlap_gradients},
              {"overlap_tensor", strategy.overlap_tensor},
              {"embeddings", name_of(strategy.embeddings)}});
  return map;
}

}  // namespace

Json write_model(const Model& model) {
  Json map = std::visit([](const auto& shape) { return write_shape(shape); }, model.shape);
  if (map["kind"] != model.name) map["name"] = model.name;
  return map;
}

bool has_same_shape(const Model& a, const Model& b) {
  const auto write = [](const auto& shape) { return write_shape(shape); };
  return std::visit(write, a.shape) == std::visit(write, b.shape);
}

Json write_scenario(const Job& job) {
  return {{"version", 1},
          {"workload", write_workload(*job.workload, job.stack)},
          {"cluster", write_cluster(*job.cluster)},
          {"strategy", write_strategy(job.strategy)}};
}

}  // namespace rehearse

#include <fmt/format.h>

#include "tools/interop/launch/export_builder.hpp"
#include "tools/interop/vertex/spec_check.hpp"
#include "tools/interop/vertex/spec_writer.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

std::string launcher_comment(const ExportBuilder& builder) {
  const Job& job = builder.job;
  const Count nodes = node_count(builder.cluster);
  const std::string_view strategy = tensorflow_strategy(job);
  const bool has_export = !builder.inner_target.empty();
  std::string text =
      comment_lines(has_export ? fmt::format("The image has to hold a second export, which sets up "
                                             "the strategy, the checks and the "
                                             "checkpoints, and lists what else it needs:")
                               : fmt::format("The image has to run the plan's strategy, save into "
                                             "OUTPUT_DIR every {}, and resume from there.",
                                             plural(builder.save_steps(), "step")));
  if (has_export) {
    text += comment_lines(fmt::format(
        "  rehearse import config.yaml -o plan.yaml && rehearse export plan.yaml --to {}",
        builder.inner_target));
    if (nodes > 1 && takes_torchrun(job))
      text += comment_lines("Its NODE_RANK is Vertex AI's RANK.");
  }
  const bool is_plain = job.strategy.tensor * job.strategy.pipeline * job.strategy.context == 1 &&
                        job.strategy.sharding == Sharding::none;
  const Launcher launcher = framework_of(job).launcher;
  if (launcher == Launcher::jax) {
    text += comment_lines(
        "In JAX: call jax.distributed.initialize(); `export --to maxtext` gives the mesh.");
  } else if (builder.cluster.torus && launcher != Launcher::tensorflow) {
    text += comment_lines("In PyTorch: use PyTorch/XLA with PJRT_DEVICE=TPU.");
  } else if (launcher != Launcher::tensorflow && job.strategy.sync != Sync::parameter_server) {
    text += comment_lines("In PyTorch, its entry point is:");
    text += comment_lines(fmt::format(
        "  torchrun {} --nproc_per_node {} train.py",
        nodes == 1
            ? "--standalone"
            : fmt::format(
                  R"(--nnodes {} --node_rank "$RANK" --master_addr "$MASTER_ADDR" --master_port "$MASTER_PORT")",
                  nodes),
        builder.devices_per_node()));
    if (nodes > 1)
      text += comment_lines(
          "Google documents only CLUSTER_SPEC; if these variables are not set, take them from it.");
  }
  text += comment_lines(
      fmt::format("In TensorFlow, this shape goes with tf.distribute.{}{}{}.", strategy,
                  job.strategy.sync == Sync::reduction_server ? " over NCCL" : "",
                  is_plain ? "" : ", which neither shards nor splits a model as the plan does"));
  if (job.strategy.sync == Sync::parameter_server)
    text += comment_lines(
        "The plan counts the chief as a worker. Where it only coordinates, add a replica to pool "
        "1.");
  if (job.strategy.sync == Sync::reduction_server)
    text += comment_lines(
        "For the reducers, the image needs NCCL 2.7 or later and the google-reduction-server "
        "package, which the prebuilt images have.");
  return text;
}

/// A node's disk goes with the job, and Vertex AI mounts every bucket under /gcs.
Json resumable(Json spec, const Job& job) {
  Json& pools = spec["workerPoolSpecs"];
  for (std::size_t index = 0; index < std::min(pools.size(), kServerPool); ++index) {
    if (!pools[index].empty())
      pools[index]["containerSpec"]["env"].push_back(
          {{"name", "OUTPUT_DIR"}, {"value", "/gcs/BUCKET/" + job_name(job.workload->model)}});
  }
  if (node_count(*job.cluster) > 1 && !job.cluster->torus)
    spec["scheduling"]["restartJobOnWorkerRestart"] = true;
  return spec;
}

}  // namespace

void write_vertex(ExportBuilder& builder) {
  if (auto invalid = validate_for_vertex(builder.cluster, builder.workload, builder.catalog)) {
    builder.errors.push_back(std::move(*invalid));
    return;
  }
  builder.require(!builder.cluster.sites, "cluster.sites", "a job in several sites",
                  "use `--to slurm`");
  if (!builder.has_text()) return;
  const std::string body = yaml_text(resumable(spec_for(builder.plan), builder.job));
  const JobSpec spec = read_job_spec({"config.yaml", body});
  std::string warnings;
  if (uses(builder.job, Feature::split_beside_servers))
    warnings = comment_lines(
        builder.notes.emplace_back("Warning: Google documents its servers for plain "
                                   "data parallelism alone, and this model is split."));
  for (const SpecFinding& finding : check_spec(spec, builder.catalog).findings.list) {
    builder.notes.push_back(
        fmt::format("Warning: {}; {}.", finding.diagnostic.message, finding.diagnostic.help));
    warnings += comment_lines(builder.notes.back());
  }
  builder.text =
      builder.heading() + "#\n" +
      comment_lines(
          "  gcloud ai custom-jobs create --region=REGION --display-name=NAME "
          "--config=config.yaml") +
      comment_lines(
          fmt::format("Fill in REGION, NAME, the BUCKET for the checkpoints, and IMAGE_URI, your "
                      "training image{}.",
                      worker_shape(builder.cluster)->needs_reservation
                          ? "; RESERVATION is projects/PROJECT/zones/ZONE/reservations/NAME"
                          : "")) +
      comment_lines(quota_sentence(fleets_of(builder.cluster), builder.cluster.pricing)) +
      warnings + "#\n" + launcher_comment(builder) + body + builder.scenario_hint();
}

}  // namespace rehearse

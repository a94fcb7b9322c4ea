# The messages that torchtitan 0.1.0, 0.2.2 and main of 2026-08-21 print before they train. A name is a message's
# words with dots between them, so that its first words stand for it.
harmless: [starting.job, torchtitan.version, successfully.created.meshes, peak.flops.used, total.parameter.count,
  cuda.memory.usage, xpu.memory.usage, tensorboard, wandb, gc, synchronizing, saved.job.configs, preparing,
  building.tiktoken, tiktokenizer, loading, finished, no.checkpoint, checkpointing.active, checkpointer, replica, initial_load_path,
  chatprocessor, model.definion, sac.save.list, pp.rank, no.pipeline_parallel_split_points, standard.moe,
  optimizer.adam, optimizer.adamw, process.group.destroyed, destroying, terminating, sleeping, training.completed,
  # These follow from the mesh.
  applied.fsdp, applied.hsdp, applied.ddp, applied.fully_shard, applied.tensor.parallelism,
  applied.context.parallel, mixed.precision.training.is.handled,
  # These come with the line that tells fp8.
  float8.training.active, float8.tensorwise, using._auto_filter_for_recipe, applied.float8]
minor: [compiling.the.loss, regional_inductor, recorded.cuda.graph, deterministic, batch.invariant, profiling.active,
  memory.profiler.active, running.with, using.eager, setting.token.group, applying.deepep, deepep.moe, initializing]
major:
  precision: [mx, mxfp8, swapped.to.mxlinear, converted]
  recompute: [selected, applied.memory_budget, applied.memorybudgetac]
  optimizer: [optimizer]
  trained_weights: [lora]

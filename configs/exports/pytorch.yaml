# What pytorch.py sets up. The keys are those of ../frameworks/other.yaml.
software: PyTorch 2.8 or later
base: pytorch

supports:
  devices: [gpu, cpu]
  features: [reduction_server, zero2, zero3, partial_shard_group, offload_parameters, batch_shares]
  unlike_machines: true
  except: [tensor, sharded_tables, replicated_sparse_tables, sharded_qlora, sharded_on_cpus,
    sharded_odd_optimizer, offload_unsharded, offload_unlike_parts]
  precisions: [bf16, fp16, fp32, tf32, fp64]
  gradient_precisions: [fp32, bf16, fp16, fp64]
  optimizers: [adam, adam_8bit, sgd, momentum, adagrad, adafactor]
  weights: [master, autocast]
  has_models: [decoder, encoder, convnet, layers, encoder_decoder, vision_transformer, speech, diffusion, vision_language]

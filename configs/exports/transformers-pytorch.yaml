# What transformers.py sets up with DDP or FSDP. The keys are those of ../frameworks/other.yaml.
software: Transformers 4.57 or later
base: pytorch

supports:
  devices: [gpu, cpu]
  tasks: [grpo]
  features: [reduction_server, zero2, zero3, partial_shard_group, offload_parameters]
  only_if_pinned: [zero2]   # Accelerate frees the gathered weights after every backward pass
  except: [tensor, sharded_on_cpus, sharded_odd_optimizer, offload_unsharded, offload_unlike_parts,
    offloaded_qlora, sharded_gptq, lone_replica]
  precisions: [bf16, fp16, fp32, tf32]
  optimizers: [adam, adam_8bit, sgd, adagrad, adafactor]
  models: [decoder, encoder, encoder_decoder, vision_language, vision_transformer, speech]

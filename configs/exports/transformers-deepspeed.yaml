# What transformers.py sets up with DeepSpeed. The keys are those of ../frameworks/other.yaml.
software: Transformers 4.57 or later, with DeepSpeed
base: deepspeed

supports:
  devices: [gpu]
  tasks: [grpo]
  features: [reduction_server, zero1, zero2, zero3, offload_parameters, serial_gradients]
  except: [tensor, offload_unsharded, offloaded_qlora, sharded_gptq, sharded_odd_optimizer]
  precisions: [bf16, fp16, fp32]
  gradient_precisions: [fp32, fp16, bf16]
  optimizers: [adam, sgd, adagrad]
  weights: [master]
  models: [decoder, encoder, encoder_decoder, vision_language, vision_transformer, speech]

# What torchrec.py sets up. The optimizers are those that FBGEMM fuses into the backward pass.
software: TorchRec 1.8
base: pytorch

supports:
  devices: [gpu, cpu]
  features: [reduction_server]
  except: [tensor, replicated_tables, dense_table_gradients, recompute]
  precisions: [bf16, fp16, fp32, tf32]
  gradient_precisions: [fp32]
  optimizers: [adam, sgd, adagrad, rowwise_adagrad]
  weights: [master, autocast]
  models: [recommender]
  has_models: [recommender]

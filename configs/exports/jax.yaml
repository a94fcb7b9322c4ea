# What jax.py sets up. It brings no model, and so is for code that is in JAX already.
software: JAX 0.10
base: jax

supports:
  devices: [gpu, tpu]
  features: [reduction_server, zero3]
  except: [tensor, sharded_tables, replicated_sparse_tables, uneven_chip_batch, offload_unsharded,
    offload]
  precisions: [bf16, fp32]
  gradient_precisions: [fp32, bf16]
  optimizers: [adam, sgd, momentum, adagrad, adafactor, lamb]
  weights: [master, autocast]
  methods: [full]

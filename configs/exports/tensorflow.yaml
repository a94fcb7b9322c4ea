# What tensorflow.py sets up.
software: TensorFlow 2.19
base: tensorflow

supports:
  devices: [gpu, tpu, cpu]
  not_on: [ironwood]
  features: [reduction_server]
  except: [tensor, multislice, sharded_tables, recompute]
  precisions: [bf16, fp16, fp32, tf32, fp64]
  gradient_precisions: [fp32, bf16, fp16, fp64]
  optimizers: [adam, sgd, momentum, adagrad, adafactor, lamb]
  weights: [master, autocast]
  methods: [full]
  has_models: [encoder, convnet]
  usual_on: [tpu]

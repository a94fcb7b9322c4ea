# Written by `rehearse calibrate`. Use it with `--profile`.
version: 1
fit: "cf8a133a"
architectures: ["ampere"]
runs:
  - {"version":1,"workload":{"model":"gpt-2","seq_len":1024,"global_batch":64,"precision":"bf16","weights":"master","optimizer":"adam","finetune":{"method":"full"},"software":{"framework":"pytorch","year":2026,"attention":"flash2","compiled":false,"fused_kernels":false,"loss":"plain","tuned":false,"expandable_segments":false}},"cluster":{"machine":"a2-highgpu-8g","nodes":1,"pricing":"on_demand"},"strategy":{"data":8,"tensor":1,"pipeline":1,"context":1,"expert":1,"expert_tensor":1,"micro_batch":4,"schedule":"1f1b","virtual_stages":1,"order":["tensor","context","data","pipeline"],"collective":"auto","sharding":"none","shard_group":8,"sequence_parallel":false,"recompute":"none","offload":"none","sync":"all_reduce","gradient_precision":"fp32","overlap_gradients":true,"overlap_tensor":false,"embeddings":"replicated","expert_dispatch":"all_to_all"},"measured":{"fits":true,"step_time":0.25}}
coefficients: {
}

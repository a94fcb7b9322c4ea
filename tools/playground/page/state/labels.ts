// The words of the controls. An error and the name of an option use them too.

/** An option is named by the first of these in which it differs. */
export const LABELS: Record<string, string> = {
  "workload.model": "Model",
  "workload.task": "Task",
  "workload.finetune.method": "Method",
  "cluster.machine": "Machine",
  "cluster.tpu": "Machine",
  "cluster.machine.accelerator": "Machine",
  "cluster.machine.devices": "GPUs in a node",
  "cluster.nodes": "Nodes",
  "cluster.tpu.slices": "Slices",
  "cluster.machine.nics.bandwidth": "Bandwidth of a NIC",
  "cluster.machine.interconnect.bandwidth": "Bandwidth between devices",
  "cluster.machine.price_per_hour": "Price per hour",
  "cluster.servers.nodes": "Servers",
  "cluster.pricing": "Prices",
  "cluster.fabric.oversubscription": "Oversubscription",
  "cluster.fabric.nodes_per_leaf": "Nodes per leaf",
  "cluster.fabric.routing": "Routing",
  "cluster.fabric.placement": "Placement",
  "cluster.fabric.kind": "Fabric",
  "cluster.sites.count": "Sites",
  "cluster.sites.bandwidth": "Link between sites",
  "cluster.sites.latency": "Latency between sites",
  "workload.global_batch": "Global batch",
  "workload.seq_len": "Sequence length",
  "workload.precision": "Precision",
  "workload.tokens": "Amount of data",
  "workload.samples": "Amount of data",
  "workload.steps": "Amount of data",
  "workload.epochs": "Amount of data",
  "workload.generation.samples_per_prompt": "Responses per prompt",
  "workload.generation.prompt_len": "Prompt, in tokens",
  "workload.generation.response_len": "Mean response",
  "workload.generation.max_response_len": "Longest response",
  "strategy.tensor": "Tensor parallel",
  "strategy.pipeline": "Pipeline parallel",
  "strategy.context": "Context parallel",
  "strategy.expert": "Expert parallel",
  "strategy.micro_batch": "Micro-batch",
  "strategy.sharding": "Sharding",
  "strategy.recompute": "Recompute",
  "strategy.sync": "Gradients are summed by",
  "workload.software.framework": "Software",
  "limits.budget": "Budget in dollars",
  "limits.deadline": "Deadline",
  "limits.max_devices": "Most devices",
  "limits.providers": "Provider",
  "limits.accelerators": "Accelerator",
  "limits.pricing": "Prices",
  "measured.step_time": "Measured step",
};

/** The words for named values. The first is the default. */
export const VALUES: Record<string, [string, string][]> = {
  "workload.task": [
    ["language_modeling", "Supervised"],
    ["dpo", "DPO"],
    ["grpo", "GRPO"],
    ["ppo", "PPO"],
  ],
  "workload.finetune.method": [
    ["", "From scratch"],
    ["full", "Full fine-tuning"],
    ["lora", "LoRA"],
    ["qlora", "QLoRA"],
  ],
  "workload.precision": [
    ["", "The usual"],
    ["bf16", "bf16"],
    ["fp16", "fp16"],
    ["fp8", "fp8"],
    ["tf32", "tf32"],
    ["fp32", "fp32"],
  ],
  "workload.software.framework": [
    ["", "The best"],
    ["transformers", "Transformers"],
    ["pytorch", "PyTorch"],
    ["torchtitan", "torchtitan"],
    ["megatron", "Megatron"],
    ["deepspeed", "DeepSpeed"],
    ["jax", "JAX"],
  ],
  "limits.pricing": [
    ["on_demand", "On demand"],
    ["spot", "Spot"],
    ["reserved", "Reserved"],
  ],
  "cluster.pricing": [
    ["on_demand", "On demand"],
    ["spot", "Spot"],
    ["reserved", "Reserved"],
  ],
  "cluster.fabric.kind": [
    ["fat_tree", "Fat tree"],
    ["rail", "Rails"],
  ],
  "cluster.fabric.routing": [
    ["", "The usual"],
    ["adaptive", "Adaptive"],
    ["ecmp", "ECMP"],
  ],
  "cluster.fabric.placement": [
    ["packed", "Packed"],
    ["scattered", "Scattered"],
  ],
  "strategy.sharding": [
    ["none", "None"],
    ["optimizer", "ZeRO-1"],
    ["gradients", "ZeRO-2"],
    ["full", "ZeRO-3, FSDP"],
  ],
  "strategy.recompute": [
    ["none", "None"],
    ["selective", "Selective"],
    ["full", "Full"],
  ],
  "strategy.sync": [
    ["all_reduce", "All-reduce"],
    ["reduction_server", "Reduction servers"],
    ["parameter_server", "Parameter servers"],
  ],
};

const POOL = /^cluster\.pools\.(\d+)/;

/** Empty for a key that has no control. */
export function labelOf(key: string): string {
  const pool = POOL.exec(key)?.[1];
  const plain = key.replace(POOL, "cluster").replace(/\.(base|\d+)$/, "");
  const label = Object.hasOwn(LABELS, plain) ? (LABELS[plain] ?? "") : "";
  return label && pool ? `${label}, pool ${Number(pool) + 1}` : label;
}

// The scenarios that a first visit shows.

export const FIRST_QUESTION = `workload:
  model: llama-3-8b
  seq_len: 8192
  global_batch: 512
  tokens: 200B
limits:
  max_devices: 64
`;

export const FIRST_JOB = `workload:
  model: llama-3.2-1b
  seq_len: 2048
  global_batch: 256
  tokens: 20B
cluster:
  machine: a2-highgpu-8g
  nodes: 8
strategy:
  micro_batch: 1
`;

const bert = (servers: string, strategy: string) => `workload:
  model: bert-large
  seq_len: 128
  global_batch: 1024
cluster:
  machine: a2-highgpu-8g
  nodes: 4
${servers}strategy:
  ${strategy}
`;

const SERVERS = "  servers: {machine: n1-highcpu-16, nodes: 12}\n";

export const STEPS = {
  Ring: bert("", "collective: ring"),
  "Reduction servers": bert(SERVERS, "sync: reduction_server"),
  "Parameter servers": bert(SERVERS, "sync: parameter_server"),
  Pipeline: `workload:
  model: llama-3-8b
  seq_len: 2048
  global_batch: 8
cluster:
  machine: a2-ultragpu-1g
  nodes: 4
strategy:
  pipeline: 4
  micro_batch: 1
`,
};

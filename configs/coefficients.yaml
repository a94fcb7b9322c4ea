# The constants of the time and memory models. `name.variant` refines `name` for one device kind,
# generation, link, kernel or framework. `prior` is a model-labelled estimate from first
# principles, and `range` is what is physically possible.

# Matrix work
matmul.efficiency:
  meaning: What a large matmul in a training step reaches of the device's `sustained` rate
  unit: share
  prior: 0.95
  range: [0.6, 1.1]
matmul.efficiency.gpu:
  meaning: The same on a GPU's matrix units
  unit: share
  prior: 1.0
  range: [0.6, 1.15]
matmul.efficiency.tpu:
  meaning: The same on a TPU
  unit: share
  prior: 0.9
  range: [0.5, 1.15]
matmul.efficiency.cpu:
  meaning: The same on a CPU
  unit: share
  prior: 0.8
  range: [0.3, 1.2]
matmul.efficiency.vector:
  meaning: What a GPU reaches of its fp32 or fp64 peak
  unit: share
  prior: 0.85
  range: [0.5, 1]
matmul.generation:
  meaning: A generation's departure from the efficiency of its kind
  unit: factor
  prior: 1
  range: [0.5, 1.3]
matmul.fp8:
  meaning: The efficiency of an fp8 matmul over that of a bf16 one
  unit: share
  prior: 0.85
  range: [0.55, 1]
matmul.wave_tail:
  meaning: The part of a wave of tiles that a kernel loses in filling and draining the cores
  unit: waves
  prior: 0.3
  range: [0.05, 1.5]
matmul.depth_ramp:
  meaning: The depth of the sum at which a tile spends half its time on loading and storing
  unit: elements
  prior: 100
  range: [20, 400]
matmul.misaligned:
  meaning: The slowdown of a matmul whose rows are not a multiple of 8 values
  unit: factor
  prior: 2.5
  range: [1, 6]
convolution.efficiency:
  meaning: A convolution over the equal matmul; Winograd's method can put it above 1
  unit: factor
  prior: 0.8
  range: [0.3, 1.5]

# Attention
attention.efficiency:
  meaning: The forward rate of fused attention over that of a large matmul, before the ramps
  unit: share
  prior: 0.5
  range: [0.1, 1]
attention.efficiency.flash1:
  meaning: The same for FlashAttention 1
  unit: share
  prior: 0.55
  range: [0.2, 0.9]
attention.efficiency.flash2:
  meaning: The same for FlashAttention 2
  unit: share
  prior: 0.9
  range: [0.4, 1.1]
attention.efficiency.flash3:
  meaning: The same for FlashAttention 3 and cuDNN
  unit: share
  prior: 0.95
  range: [0.4, 1.15]
attention.efficiency.tpu:
  meaning: The same for splash attention
  unit: share
  prior: 0.55
  range: [0.2, 1]
attention.outdated:
  meaning: What older kernels keep of that on Hopper and later
  unit: factor
  prior: 0.62
  range: [0.35, 1]
attention.length_ramp:
  meaning: The number of keys at which fused attention reaches half its rate
  unit: keys
  prior: 200
  range: [30, 1500]
attention.head_ramp:
  meaning: The head size at which the softmax costs as much as the matmuls
  unit: elements
  prior: 24
  range: [4, 100]
attention.backward:
  meaning: The backward pass of fused attention over its forward pass
  unit: factor
  prior: 2.8
  range: [2.2, 4]

# Memory-bound work
memory.efficiency:
  meaning: What a streaming kernel reaches of the memory bandwidth
  unit: share
  prior: 0.8
  range: [0.4, 0.95]
memory.efficiency.cpu:
  meaning: The same on a CPU
  unit: share
  prior: 0.6
  range: [0.2, 0.9]
elementwise.traffic:
  meaning: The memory traffic of norms, activations and residuals over that of one kernel each
  unit: factor
  prior: 1
  range: [0.3, 6]
elementwise.traffic.eager:
  meaning: The same in eager frameworks
  unit: factor
  prior: 1.8
  range: [0.8, 6]
elementwise.traffic.fused:
  meaning: The same with hand-fused kernels
  unit: factor
  prior: 1.2
  range: [0.6, 4]
elementwise.traffic.compiled:
  meaning: The same under a compiler
  unit: factor
  prior: 0.8
  range: [0.3, 3]
scores.traffic:
  meaning: The same for the passes over a stored score matrix
  unit: factor
  prior: 1
  range: [0.3, 6]
scores.traffic.eager:
  meaning: The same in eager frameworks
  unit: factor
  prior: 2.5
  range: [0.8, 6]
scores.traffic.fused:
  meaning: The same with hand-fused kernels
  unit: factor
  prior: 1.2
  range: [0.6, 4]
scores.traffic.compiled:
  meaning: The same under a compiler
  unit: factor
  prior: 1
  range: [0.3, 3]
gather.efficiency:
  meaning: What scattered rows reach of the streaming rate
  unit: share
  prior: 0.5
  range: [0.1, 1]
gradient.traffic:
  meaning: The values moved to add one new gradient to those of earlier micro-batches
  unit: values
  prior: 3
  range: [0, 8]
gradient.traffic.megatron:
  meaning: The same where the matmul itself accumulates
  unit: values
  prior: 1.5
  range: [0, 6]
optimizer.traffic:
  meaning: The optimizer's traffic over that of one fused pass
  unit: factor
  prior: 1.2
  range: [0.8, 6]
optimizer.traffic.eager:
  meaning: The same in eager frameworks
  unit: factor
  prior: 2.5
  range: [0.8, 8]
kernel.floor:
  meaning: The device's time for a kernel that does next to nothing
  unit: us
  prior: 3
  range: [0.5, 20]
kernel.floor.tpu:
  meaning: The same on a TPU, where one program holds the whole step
  unit: us
  prior: 1
  range: [0.2, 20]
kernel.floor.cpu:
  meaning: The same on a CPU, which has to wake its threads
  unit: us
  prior: 10
  range: [1, 200]

# The host
host.launch:
  meaning: The host's time to launch one operator
  unit: us
  prior: 25
  range: [3, 300]
host.launch.megatron:
  meaning: The same in Megatron
  unit: us
  prior: 35
  range: [3, 300]
host.launch.deepspeed:
  meaning: The same in DeepSpeed
  unit: us
  prior: 50
  range: [3, 300]
host.launch.nanotron:
  meaning: The same in Nanotron
  unit: us
  prior: 50
  range: [3, 300]
host.launch.compiled:
  meaning: The same under a compiler or CUDA graphs
  unit: us
  prior: 3
  range: [0.3, 50]
host.collective:
  meaning: The host's time to issue one collective
  unit: us
  prior: 80
  range: [5, 600]
host.collective.compiled:
  meaning: The same under a compiler
  unit: us
  prior: 5
  range: [1, 200]
host.pass:
  meaning: The time that a pipeline stage stands still between two passes
  unit: us
  prior: 200
  range: [10, 5000]
host.step:
  meaning: The time that the device stands still in each step, while the host logs and fetches a batch
  unit: us
  prior: 1500
  range: [100, 50000]
host.step.compiled:
  meaning: The same under a compiler
  unit: us
  prior: 500
  range: [50, 50000]
host.update_rate:
  meaning: The optimizer state that one host core updates when it is offloaded
  unit: GB/s
  prior: 2
  range: [0.2, 8]

# Links
link.efficiency:
  meaning: What payload gets of the line rate
  unit: share
  prior: 0.94
  range: [0.5, 1]
link.efficiency.nvswitch:
  meaning: The same through NVSwitch
  unit: share
  prior: 0.8
  range: [0.5, 1]
link.efficiency.nvlink:
  meaning: The same in an NVLink mesh
  unit: share
  prior: 0.8
  range: [0.4, 1]
link.efficiency.xgmi:
  meaning: The same in an Infinity Fabric mesh
  unit: share
  prior: 0.72
  range: [0.4, 1]
link.efficiency.pcie:
  meaning: The same between devices on PCIe
  unit: share
  prior: 0.65
  range: [0.2, 1]
link.efficiency.host:
  meaning: The same between a device and its host
  unit: share
  prior: 0.8
  range: [0.4, 1]
link.efficiency.ici:
  meaning: The same on a TPU's links, whose catalog rate is already the working one
  unit: share
  prior: 0.95
  range: [0.5, 1]
link.efficiency.infiniband:
  meaning: The same on InfiniBand
  unit: share
  prior: 0.92
  range: [0.5, 1]
link.efficiency.roce:
  meaning: The same on RoCE
  unit: share
  prior: 0.88
  range: [0.4, 1]
link.efficiency.efa:
  meaning: The same on EFA
  unit: share
  prior: 0.8
  range: [0.3, 1]
link.efficiency.tcp:
  meaning: The same over sockets
  unit: share
  prior: 0.6
  range: [0.2, 0.95]
link.efficiency.tcpx:
  meaning: The same on GPUDirect-TCPX
  unit: share
  prior: 0.7
  range: [0.3, 1]
link.efficiency.tcpxo:
  meaning: The same on GPUDirect-TCPXO
  unit: share
  prior: 0.92
  range: [0.5, 1]
link.efficiency.dcn:
  meaning: The same between TPU slices
  unit: share
  prior: 0.7
  range: [0.2, 1]
link.latency:
  meaning: One hop of a collective inside a node, with the fastest protocol
  unit: us
  prior: 1
  range: [0.2, 10]
link.latency.pcie:
  meaning: The same on PCIe
  unit: us
  prior: 3
  range: [0.5, 20]
link.latency.ici:
  meaning: One hop on a TPU's links
  unit: us
  prior: 1
  range: [0.3, 5]
link.latency.spine:
  meaning: What two more switches add to a hop
  unit: us
  prior: 1.5
  range: [0.3, 10]
link.latency.infiniband:
  meaning: One hop between nodes on InfiniBand
  unit: us
  prior: 6
  range: [1, 30]
link.latency.roce:
  meaning: The same on RoCE
  unit: us
  prior: 10
  range: [1, 50]
link.latency.efa:
  meaning: The same on EFA
  unit: us
  prior: 20
  range: [3, 100]
link.latency.tcp:
  meaning: The same over sockets
  unit: us
  prior: 30
  range: [5, 200]
link.latency.tcpx:
  meaning: The same on GPUDirect-TCPX
  unit: us
  prior: 60
  range: [5, 600]
link.latency.tcpxo:
  meaning: The same on GPUDirect-TCPXO
  unit: us
  prior: 40
  range: [5, 200]
link.latency.dcn:
  meaning: The same between TPU slices
  unit: us
  prior: 50
  range: [5, 500]

# Collectives
collective.launch:
  meaning: The fixed time of any collective
  unit: us
  prior: 10
  range: [2, 60]
collective.serial_latency:
  meaning: The part of the latency path that the data cannot hide
  unit: share
  prior: 0.4
  range: [0, 1]
collective.efficiency:
  meaning: What an algorithm keeps of the links' rate inside a node
  unit: share
  prior: 1
  range: [0.3, 1]
collective.efficiency.tree:
  meaning: The same for a tree
  unit: share
  prior: 0.85
  range: [0.3, 1]
collective.efficiency.in_switch:
  meaning: The same for sums in the switch
  unit: share
  prior: 0.83
  range: [0.3, 1]
collective.efficiency.all_to_all:
  meaning: The same for an all-to-all, on all links
  unit: share
  prior: 0.9
  range: [0.3, 1]
protocol.simple_latency:
  meaning: The latency of NCCL's full-bandwidth protocol over that of its fastest
  unit: factor
  prior: 4
  range: [1, 8]
protocol.fast_bandwidth:
  meaning: The bandwidth that the fastest protocol keeps
  unit: share
  prior: 0.2
  range: [0.02, 0.6]
overlap.interference:
  meaning: The part of an overlapped transfer's time that the kernels beside it lose
  unit: share
  prior: 0.12
  range: [0, 0.6]
overlap.tensor:
  meaning: The part of tensor-parallel traffic that `overlap_tensor` can hide
  unit: share
  prior: 0.75
  range: [0.2, 1]
server.sum_rate:
  meaning: The gradients that one core of a server receives and adds
  unit: GB/s
  prior: 1
  range: [0.1, 5]

# Memory
activations.kept:
  meaning: What is kept for the backward pass over the least that is needed
  unit: factor
  prior: 1
  range: [0.6, 2]
activations.kept.eager:
  meaning: The same in eager frameworks
  unit: factor
  prior: 1.15
  range: [0.7, 2]
activations.kept.fused:
  meaning: The same with hand-fused kernels
  unit: factor
  prior: 1
  range: [0.7, 2]
logits.kept:
  meaning: "The peak for each logit: the 16-bit value, its fp32 copy and their gradients"
  unit: bytes
  prior: 6
  range: [2, 16]
logits.kept.eager:
  meaning: The same in eager frameworks
  unit: bytes
  prior: 10
  range: [2, 16]
allocator.slack:
  meaning: What the allocator holds beyond the live tensors
  unit: share
  prior: 0.02
  range: [0, 0.3]
allocator.slack.gpu:
  meaning: The same for the caching allocator of a GPU
  unit: share
  prior: 0.06
  range: [0, 0.3]
runtime.memory:
  meaning: The driver's context, the kernels and their workspaces
  unit: GiB
  prior: 0.7
  range: [0.1, 4]
runtime.communicators:
  meaning: NCCL's buffers, on a job with several GPUs
  unit: GiB
  prior: 1
  range: [0.1, 8]

# The constants of the time and memory models. `name.variant` refines `name` for one device kind,
# generation, link, kernel or framework. `prior` is a model-labelled estimate from first principles,
# revised with the published runs in view, and `range` is what is physically possible. `spread` is how
# far, as a standard deviation of the logarithm, the fit in fitted.yaml may move it; there is none where
# the runs cannot tell it from the others. `site_spread` [spread] is the same for `rehearse calibrate`.

# Matrix work
matmul.efficiency:
  meaning: What a large matmul in a training step reaches of the device's `sustained` rate
  unit: share
  prior: 0.95
  range: [0.6, 1.1]
matmul.efficiency.gpu:
  meaning: The same on a GPU's matrix units; the short bursts of the measured operators run about 15% above training
  unit: share
  prior: 0.87
  range: [0.6, 1.15]
  spread: 0.1
matmul.efficiency.half_rate:
  meaning: The same where the matrix units are held to half their rate, and wait for neither power nor operands
  unit: share
  prior: 0.97
  range: [0.6, 1.1]
  spread: 0.05
matmul.efficiency.tpu:
  meaning: The same on a TPU
  unit: share
  prior: 0.9
  range: [0.5, 1.15]
  spread: 0.15
matmul.efficiency.cpu:
  meaning: The same on a CPU
  unit: share
  prior: 0.8
  range: [0.3, 1.2]
  spread: 0.12
  site_spread: 0.4
matmul.vector:
  meaning: What a GPU reaches of its fp32 or fp64 peak
  unit: share
  prior: 0.85
  range: [0.3, 1]
  spread: 0.1
matmul.vector.kepler:
  meaning: The same on Kepler, which falls to its base clock and feeds three quarters of its cores
  unit: share
  prior: 0.48
  range: [0.2, 1]
  spread: 0.15
matmul.vector.hopper:
  meaning: The same on Hopper, where half the fp32 lanes also do the integer work
  unit: share
  prior: 0.8
  range: [0.3, 1]
  spread: 0.1
matmul.vector.ada:
  meaning: The same on Ada, where half the fp32 lanes also do the integer work
  unit: share
  prior: 0.8
  range: [0.3, 1]
  spread: 0.1
matmul.vector.ampere:
  meaning: The same on Ampere
  unit: share
  prior: 0.85
  range: [0.3, 1]
  spread: 0.1
matmul.generation:
  meaning: A generation's departure from the efficiency of its kind
  unit: factor
  prior: 1
  range: [0.2, 1.5]
  site_spread: 0.15
matmul.generation.volta:
  meaning: The same for Volta
  unit: factor
  prior: 1
  range: [0.2, 1.5]
  spread: 0.06
  site_spread: 0.15
matmul.generation.ampere:
  meaning: The same for Ampere
  unit: factor
  prior: 1
  range: [0.2, 1.5]
  spread: 0.06
  site_spread: 0.15
matmul.generation.ada:
  meaning: The same for Ada
  unit: factor
  prior: 1
  range: [0.2, 1.5]
  spread: 0.06
  site_spread: 0.15
matmul.generation.hopper:
  meaning: The same for Hopper
  unit: factor
  prior: 1
  range: [0.2, 1.5]
  spread: 0.06
  site_spread: 0.15
matmul.generation.blackwell:
  meaning: The same for Blackwell, whose peak has grown far more than its power
  unit: factor
  prior: 0.9
  range: [0.2, 1.5]
  spread: 0.06
  site_spread: 0.15
matmul.generation.trillium:
  meaning: The same for TPU v6e, whose peak has grown far more than its memory bandwidth and its links
  unit: factor
  prior: 0.85
  range: [0.2, 1.5]
  spread: 0.1
  site_spread: 0.15
matmul.fp8:
  meaning: The efficiency of an fp8 matmul over that of a bf16 one
  unit: share
  prior: 0.9
  range: [0.55, 1]
  spread: 0.1
matmul.fp8.tpu:
  meaning: The same on a TPU, whose scales are applied by the vector unit
  unit: share
  prior: 0.8
  range: [0.5, 1]
  spread: 0.15
matmul.wave_tail:
  meaning: The part of a wave of tiles that a kernel loses in filling and draining the cores
  unit: waves
  prior: 0.25
  range: [0.05, 1.5]
  spread: 0.15
  site_spread: 0.4
matmul.wave_rounding:
  meaning: How much of the loss to a part-filled last wave shows; libraries pick among more tiles than are modelled
  unit: exponent
  prior: 0.4
  range: [0.01, 1]
  spread: 0.5
matmul.wave_rounding.split:
  meaning: The same since libraries split the last wave over all cores
  unit: exponent
  prior: 0.2
  range: [0.01, 1]
  site_spread: 0.5
matmul.exposed_traffic:
  meaning: The part of a matmul's memory time that its arithmetic does not hide
  unit: share
  prior: 0.3
  range: [0.05, 1]
  site_spread: 0.3
matmul.exposed_traffic.tpu:
  meaning: The same on a TPU, whose compiler fetches ahead
  unit: share
  prior: 0.2
  range: [0.01, 1]
  spread: 0.6
matmul.misaligned:
  meaning: The slowdown of a matmul whose rows are not a multiple of 8 values
  unit: factor
  prior: 2.5
  range: [1, 6]
  spread: 0.4
matmul.grouped:
  meaning: The rate of the experts' matmuls over that of dense ones of the same shape
  unit: factor
  prior: 1
  range: [0.2, 1]
matmul.grouped.gpu:
  meaning: The same on a GPU, where each group has its own part-filled tiles
  unit: factor
  prior: 0.8
  range: [0.2, 1]
  spread: 0.15
matmul.grouped.tpu:
  meaning: The same on a TPU, where groups of unknown size are padded to large tiles
  unit: factor
  prior: 0.6
  range: [0.2, 1]
  spread: 0.3
routing.scatter:
  meaning: Under learned routing, the standard deviation of an expert's tokens over their mean, if each token took half the experts
  unit: share
  prior: 0.14
  range: [0.005, 1]
  spread: 0.3
  site_spread: 0.6
convolution.efficiency:
  meaning: A convolution over the equal matmul
  unit: factor
  prior: 0.8
  range: [0.3, 1.5]
  spread: 0.2
convolution.efficiency.gpu:
  meaning: The same on a GPU's matrix units
  unit: factor
  prior: 0.8
  range: [0.3, 1.5]
  spread: 0.2
convolution.efficiency.vector:
  meaning: The same on a GPU's ordinary cores
  unit: factor
  prior: 0.85
  range: [0.3, 1.5]
  spread: 0.2
convolution.winograd:
  meaning: What Winograd's method gains there on 3 x 3 kernels, of 2.25 to 4 in theory
  unit: factor
  prior: 1.8
  range: [1, 4]
  spread: 0.2
convolution.age:
  meaning: What each year before 2020 adds to a GPU's time for a convolution
  unit: share
  prior: 0.05
  range: [0.001, 0.5]
  site_spread: 0.6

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
  spread: 0.2
attention.efficiency.flash2:
  meaning: The same for FlashAttention 2
  unit: share
  prior: 0.9
  range: [0.4, 1.1]
  spread: 0.08
  site_spread: 0.15
attention.efficiency.flash3:
  meaning: The same for FlashAttention 3 and cuDNN
  unit: share
  prior: 1.0
  range: [0.4, 1.25]
  spread: 0.08
  site_spread: 0.15
attention.efficiency.tpu:
  meaning: The same for splash attention
  unit: share
  prior: 0.55
  range: [0.2, 1]
  site_spread: 0.2
attention.outdated:
  meaning: What older kernels keep of that on Hopper and later
  unit: factor
  prior: 0.62
  range: [0.35, 1]
  spread: 0.15
attention.length_ramp:
  meaning: The number of keys at which fused attention reaches half its rate
  unit: keys
  prior: 200
  range: [30, 1500]
  site_spread: 0.4
attention.length_ramp.flash3:
  meaning: The same for FlashAttention 3 and cuDNN, whose tiles are larger; from the measured operators
  unit: keys
  prior: 570
  range: [30, 1500]
  site_spread: 0.4
attention.head_ramp:
  meaning: The head size at which the softmax costs as much as the matmuls
  unit: elements
  prior: 24
  range: [4, 100]
  site_spread: 0.4
attention.backward:
  meaning: The backward pass of fused attention over its forward pass
  unit: factor
  prior: 2.8
  range: [2.2, 4]
  site_spread: 0.1
scan.efficiency:
  meaning: What the small matmuls of a chunked recurrence, as in Mamba-2 or DeltaNet, reach of a large one's rate
  unit: share
  prior: 0.15
  range: [0.02, 0.6]
  site_spread: 0.6
scan.backward:
  meaning: Its backward pass, which makes the states again, over its forward pass
  unit: factor
  prior: 3
  range: [2, 5]

# Memory-bound work
memory.efficiency:
  meaning: What a streaming kernel reaches of the memory bandwidth
  unit: share
  prior: 0.87
  range: [0.4, 0.95]
  site_spread: 0.1
memory.efficiency.cpu:
  meaning: The same on a CPU
  unit: share
  prior: 0.6
  range: [0.2, 0.9]
  site_spread: 0.2
memory.core_rate:
  meaning: What one core of a CPU streams through norms, softmax and dropout
  unit: GB/s
  prior: 3
  range: [0.3, 30]
  site_spread: 0.4
elementwise.traffic:
  meaning: The memory traffic of norms, activations and residuals over that of one kernel each
  unit: factor
  prior: 1
  range: [0.3, 6]
elementwise.traffic.eager:
  meaning: The same in eager frameworks, beyond the kernels that they add
  unit: factor
  prior: 1.2
  range: [0.8, 6]
  spread: 0.3
elementwise.traffic.modules:
  meaning: The same for what plain modules like those of Transformers write out, with its casts and copies; the prior is from the bytes that their RMS norm moves
  unit: factor
  prior: 1.9
  range: [0.8, 6]
  spread: 0.1
  site_spread: 0.3
elementwise.traffic.fused:
  meaning: The same with hand-fused kernels
  unit: factor
  prior: 1.2
  range: [0.6, 4]
  spread: 0.3
elementwise.traffic.compiled:
  meaning: The same under a compiler
  unit: factor
  prior: 1.0
  range: [0.3, 3]
  spread: 0.3
scores.traffic:
  meaning: The same for the passes over a stored score matrix
  unit: factor
  prior: 1
  range: [0.3, 6]
scores.traffic.eager:
  meaning: The same in eager frameworks
  unit: factor
  prior: 2
  range: [0.8, 6]
  site_spread: 0.3
scores.traffic.modules:
  meaning: The same in plain modules, whose masks and casts to fp32 are counted
  unit: factor
  prior: 1.1
  range: [0.7, 4]
  spread: 0.3
scores.traffic.fused:
  meaning: The same with hand-fused kernels
  unit: factor
  prior: 0.9
  range: [0.6, 4]
  spread: 0.3
scores.traffic.compiled:
  meaning: The same under a compiler
  unit: factor
  prior: 0.9
  range: [0.3, 3]
  site_spread: 0.3
loss.traffic:
  meaning: The same for the softmax over the vocabulary, which is often made in fp32
  unit: factor
  prior: 3
  range: [0.8, 15]
  spread: 0.4
loss.traffic.16bit:
  meaning: The same where the logits are never widened
  unit: factor
  prior: 1.5
  range: [0.8, 15]
  spread: 0.4
loss.traffic.modules:
  meaning: The same in plain modules like those of Transformers, which widen, shift and normalise the logits in turn
  unit: factor
  prior: 5
  range: [0.8, 15]
  site_spread: 0.4
loss.traffic.kernel:
  meaning: The same where one kernel replaces the loss of Transformers
  unit: factor
  prior: 1.5
  range: [0.8, 15]
  site_spread: 0.4
elementwise.framework:
  meaning: A framework's departure from the traffic of its kind, for norms, activations and scores
  unit: factor
  prior: 1
  range: [0.3, 5]
  site_spread: 0.4
elementwise.framework.pytorch:
  meaning: The same for PyTorch
  unit: factor
  prior: 1
  range: [0.3, 5]
  site_spread: 0.4
elementwise.framework.megatron:
  meaning: The same for Megatron
  unit: factor
  prior: 1
  range: [0.3, 5]
  site_spread: 0.4
elementwise.framework.deepspeed:
  meaning: The same for DeepSpeed
  unit: factor
  prior: 1
  range: [0.3, 5]
  spread: 0.1
  site_spread: 0.4
elementwise.framework.mxnet:
  meaning: The same for MXNet
  unit: factor
  prior: 1
  range: [0.3, 5]
  site_spread: 0.4
elementwise.framework.oneflow:
  meaning: The same for OneFlow
  unit: factor
  prior: 1
  range: [0.3, 5]
  spread: 0.25
  site_spread: 0.4
elementwise.framework.paddle:
  meaning: The same for PaddlePaddle
  unit: factor
  prior: 1
  range: [0.3, 5]
  site_spread: 0.4
elementwise.framework.tensorflow:
  meaning: The same for TensorFlow, which builds norms and GELU from many operators
  unit: factor
  prior: 1.3
  range: [0.3, 5]
  spread: 0.25
  site_spread: 0.4
elementwise.uncached:
  meaning: The part of that traffic that the device's cache does not serve
  unit: share
  prior: 1
  range: [0.2, 1]
  site_spread: 0.2
elementwise.uncached.ada:
  meaning: The same on Ada, whose 48 to 96 MB of L2 hold whole activations
  unit: share
  prior: 0.6
  range: [0.2, 1]
  spread: 0.25
elementwise.tuned:
  meaning: What a tuned job leaves of that traffic, by fusing more
  unit: share
  prior: 0.8
  range: [0.3, 1]
  spread: 0.2
elementwise.age:
  meaning: What each year before 2024, up to four, adds to that traffic
  unit: share
  prior: 0.05
  range: [0.001, 1]
  site_spread: 0.6
elementwise.age.narrow:
  meaning: The same under mixed precision
  unit: share
  prior: 0.2
  range: [0.001, 1]
  spread: 0.5
library.traffic:
  meaning: The traffic of batch norm, pooling and ReLU over the least
  unit: factor
  prior: 1
  range: [0.5, 3]
  spread: 0.2
library.traffic.compiled:
  meaning: The same under a compiler, which fuses them into the convolutions
  unit: factor
  prior: 0.6
  range: [0.1, 3]
  spread: 0.3
gather.efficiency:
  meaning: What whole rows of a table reach of the streaming rate
  unit: share
  prior: 0.9
  range: [0.1, 1]
  spread: 0.1
  site_spread: 0.2
gather.distinct:
  meaning: The lookups of a batch that need an update of their own, once those of the same row are summed
  unit: share
  prior: 0.5
  range: [0.05, 1]
  spread: 0.4
gather.from_host:
  meaning: What scattered rows of a table in host memory reach of the link to the host
  unit: share
  prior: 0.5
  range: [0.05, 1]
  site_spread: 0.5
gradient.traffic:
  meaning: The values moved to add one new gradient to those of earlier micro-batches
  unit: values
  prior: 3
  range: [0, 8]
  site_spread: 0.3
gradient.traffic.megatron:
  meaning: The same where the matmul itself accumulates
  unit: values
  prior: 1.5
  range: [0, 6]
  site_spread: 0.3
optimizer.traffic:
  meaning: The optimizer's traffic over that of one fused pass
  unit: factor
  prior: 1.1
  range: [0.8, 6]
  spread: 0.2
  site_spread: 0.3
optimizer.traffic.eager:
  meaning: The same in eager frameworks
  unit: factor
  prior: 2.5
  range: [0.8, 8]
  site_spread: 0.3
kernel.floor:
  meaning: The device's time for a kernel that does next to nothing
  unit: us
  prior: 3
  range: [0.5, 20]
  site_spread: 0.4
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
kernel.tuned:
  meaning: The speed of matrix work in a tuned job, over that in an ordinary one
  unit: factor
  prior: 1.08
  range: [1, 1.5]
  spread: 0.05
kernel.young:
  meaning: The speed of all kernels in an ordinary job on hardware of the last two years, on ROCm, or in PyTorch on XLA
  unit: factor
  prior: 0.85
  range: [0.3, 1]
  spread: 0.1
  site_spread: 0.25
device.scatter:
  meaning: The standard deviation of speed among healthy devices, from silicon, heat and noise
  unit: share
  prior: 0.015
  range: [0.001, 0.1]
  spread: 0.5
device.scatter.tpu:
  meaning: The same among TPU chips, whose clocks are fixed
  unit: share
  prior: 0.003
  range: [0.001, 0.1]

# The host
host.launch:
  meaning: The host's time to launch one operator
  unit: us
  prior: 25
  range: [3, 300]
  site_spread: 0.4
host.launch.megatron:
  meaning: The same in DeepSpeed, and in Megatron before 2024, whose layers are wrapped in more Python
  unit: us
  prior: 60
  range: [3, 300]
  spread: 0.4
host.launch.transformer_engine:
  meaning: The same where modules check, cast and start kernels in Python, as Transformer Engine's and Triton's do
  unit: us
  prior: 110
  range: [3, 400]
  spread: 0.3
  site_spread: 0.4
host.launch.transformers:
  meaning: The same in Transformers
  unit: us
  prior: 35
  range: [3, 300]
  spread: 0.3
  site_spread: 0.4
host.launch.inductor:
  meaning: The same under torch.compile, which launches its fewer kernels from Python
  unit: us
  prior: 15
  range: [1, 200]
  spread: 0.5
host.launch.compiled:
  meaning: The same under XLA or CUDA graphs
  unit: us
  prior: 3
  range: [0.3, 50]
  site_spread: 0.4
host.arm:
  meaning: The time of Python on NVIDIA's Grace, over that on a server's x86 core
  unit: factor
  prior: 1.3
  range: [0.5, 3]
  spread: 0.2
host.jitter:
  meaning: The mean pause of one untuned process, from Python's collector, logging and its loader, over its time of work
  unit: share
  prior: 0.006
  range: [0.0001, 0.1]
  spread: 0.5
host.exposed:
  meaning: The part of a launch that the device waits out even while the host is ahead
  unit: share
  prior: 0.03
  range: [0.001, 0.5]
  site_spread: 0.6
host.sharpness:
  meaning: The norm in which the host's and the device's time combine; infinity would be their maximum
  unit: exponent
  prior: 6
  range: [1.5, 30]
  site_spread: 0.4
host.collective:
  meaning: The host's time to issue one collective
  unit: us
  prior: 35
  range: [5, 900]
  spread: 0.4
host.collective.compiled:
  meaning: The same under XLA or CUDA graphs
  unit: us
  prior: 5
  range: [1, 200]
host.sharded_tensor:
  meaning: The host's time in ZeRO 3's hooks to fetch and release one parameter tensor, in each pass
  unit: us
  prior: 400
  range: [20, 3000]
  site_spread: 0.5
host.sharded_unit:
  meaning: The host's time in FSDP's hooks to gather, unpack and free one unit, in each pass
  unit: us
  prior: 700
  range: [20, 10000]
  spread: 0.4
  site_spread: 0.6
host.allocator:
  meaning: What freeing and asking for memory again adds to a step's work, where the allocator has no room for its cache
  unit: share
  prior: 0.1
  range: [0.001, 2]
  spread: 0.5
  site_spread: 0.7
host.negotiation:
  meaning: What Horovod's coordinator adds to a step on several nodes, for each layer's gradient
  unit: us
  prior: 200
  range: [5, 2000]
  spread: 0.4
host.negotiation.tcp:
  meaning: The same where its messages go over sockets
  unit: us
  prior: 450
  range: [5, 4000]
  spread: 0.4
host.pass:
  meaning: The time that a pipeline stage stands still between two passes
  unit: us
  prior: 400
  range: [10, 5000]
  spread: 0.4
  site_spread: 0.5
host.step:
  meaning: The time that the device stands still in each step, while the host logs and fetches a batch
  unit: us
  prior: 1500
  range: [100, 50000]
  site_spread: 0.5
host.step.compiled:
  meaning: The same under XLA or CUDA graphs
  unit: us
  prior: 300
  range: [50, 50000]
  spread: 0.4
  site_spread: 0.5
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
  range: [0.05, 1]
  spread: 0.08
  site_spread: 0.3
link.efficiency.nvlink:
  meaning: The same in an NVLink mesh
  unit: share
  prior: 0.8
  range: [0.05, 1]
  site_spread: 0.3
link.efficiency.xgmi:
  meaning: The same in an Infinity Fabric mesh
  unit: share
  prior: 0.72
  range: [0.4, 1]
link.efficiency.pcie:
  meaning: The same between devices on PCIe
  unit: share
  prior: 0.65
  range: [0.05, 1]
  spread: 0.2
  site_spread: 0.3
link.through_host:
  meaning: What all GPUs behind one PCIe root exchange through host memory, over the rate of one link
  unit: factor
  prior: 1
  range: [0.2, 4]
  spread: 0.4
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
  site_spread: 0.1
link.efficiency.infiniband:
  meaning: The same on InfiniBand
  unit: share
  prior: 0.92
  range: [0.05, 1]
  spread: 0.08
  site_spread: 0.3
link.efficiency.roce:
  meaning: The same on RoCE
  unit: share
  prior: 0.88
  range: [0.05, 1]
  spread: 0.1
  site_spread: 0.3
link.efficiency.efa:
  meaning: The same on EFA
  unit: share
  prior: 0.8
  range: [0.05, 1]
  spread: 0.15
  site_spread: 0.3
link.efficiency.tcp:
  meaning: The same over sockets at 25 to 100 Gbit/s, tuned as on cloud training images
  unit: share
  prior: 0.55
  range: [0.1, 0.95]
  spread: 0.1
  site_spread: 0.5
link.efficiency.tcpx:
  meaning: The same on GPUDirect-TCPX
  unit: share
  prior: 0.7
  range: [0.05, 1]
  site_spread: 0.3
link.efficiency.tcpxo:
  meaning: The same on GPUDirect-TCPXO
  unit: share
  prior: 0.92
  range: [0.05, 1]
  site_spread: 0.3
link.efficiency.dcn:
  meaning: The same between TPU slices
  unit: share
  prior: 0.7
  range: [0.2, 1]
  site_spread: 0.2
link.latency:
  meaning: One hop of a collective inside a node, with the fastest protocol
  unit: us
  prior: 0.9
  range: [0.2, 10]
  spread: 0.4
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
  prior: 5
  range: [1, 30]
  spread: 0.4
link.latency.roce:
  meaning: The same on RoCE
  unit: us
  prior: 14
  range: [1, 50]
  spread: 0.25
link.latency.efa:
  meaning: The same on EFA
  unit: us
  prior: 25
  range: [3, 100]
  spread: 0.4
link.latency.tcp:
  meaning: The same over sockets
  unit: us
  prior: 30
  range: [5, 200]
  spread: 0.4
link.latency.tcpx:
  meaning: The same on GPUDirect-TCPX
  unit: us
  prior: 60
  range: [5, 600]
  spread: 0.5
link.latency.tcpxo:
  meaning: The same on GPUDirect-TCPXO
  unit: us
  prior: 50
  range: [5, 200]
  spread: 0.4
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
  spread: 0.4
collective.ring_step:
  meaning: What each step of a ring between nodes waits, over the latency of one such hop
  unit: factor
  prior: 1.2
  range: [0.05, 4]
  spread: 0.3
collective.ring_step.tcpxo:
  meaning: The same on GPUDirect-TCPXO, which keeps many slices in flight
  unit: factor
  prior: 0.15
  range: [0.05, 4]
  site_spread: 0.5
collective.loaded_step:
  meaning: What each doubling of a shard group's nodes adds to those waits, in a step of an untuned job
  unit: share
  prior: 0.2
  range: [0.001, 3]
  spread: 0.5
  site_spread: 0.7
collective.serial_pacing:
  meaning: The part of that waiting that the data cannot hide
  unit: share
  prior: 0.7
  range: [0.05, 1]
  site_spread: 0.3
collective.window:
  meaning: The size of a slice from which it waits in full
  unit: KiB
  prior: 32
  range: [4, 512]
collective.crowding:
  meaning: What each doubling of the nodes in a collective adds to its time on the fabric
  unit: share
  prior: 0.02
  range: [0.001, 1]
  spread: 0.7
collective.crowding.tcp:
  meaning: The same over sockets, where a ring moves at the pace of the connection that is slowest just then
  unit: share
  prior: 0.07
  range: [0.001, 1]
  spread: 0.25
  site_spread: 0.7
collective.crowding.dcn:
  meaning: The same between TPU slices, which share the network with other jobs
  unit: share
  prior: 0.3
  range: [0.001, 3]
  site_spread: 0.7
collective.shared_fabric:
  meaning: What each doubling of a shard group's nodes adds to the time of its data, in a step of an untuned job
  unit: share
  prior: 0.06
  range: [0.001, 1]
  spread: 0.5
  site_spread: 0.7
collective.skew:
  meaning: The wait for the last member of a tensor group, over the time of its collective
  unit: share
  prior: 0.15
  range: [0.001, 3]
  spread: 0.5
  site_spread: 0.6
collective.skew.network:
  meaning: The same where the group spans nodes
  unit: share
  prior: 0.2
  range: [0.001, 5]
  spread: 0.6
collective.efficiency:
  meaning: What an algorithm keeps of the links' rate
  unit: share
  prior: 1
  range: [0.3, 1]
collective.efficiency.tree:
  meaning: The same for a tree
  unit: share
  prior: 0.85
  range: [0.3, 1]
  spread: 0.15
collective.efficiency.in_switch:
  meaning: The same for sums in the switch
  unit: share
  prior: 0.83
  range: [0.3, 1]
  spread: 0.1
collective.efficiency.all_to_all:
  meaning: The same for an all-to-all, on all links
  unit: share
  prior: 0.9
  range: [0.3, 1]
  spread: 0.1
collective.tree_latency:
  meaning: What each level of a tree between nodes adds to a ring's hop
  unit: us
  prior: 2.3
  range: [0.1, 30]
  spread: 0.5
collective.switch_latency:
  meaning: A trip through an adding switch over a plain one
  unit: factor
  prior: 3
  range: [1, 12]
  spread: 0.4
protocol.simple_latency:
  meaning: The latency of NCCL's full-bandwidth protocol over that of its fastest
  unit: factor
  prior: 3.5
  range: [1, 10]
  spread: 0.3
protocol.middle_latency:
  meaning: The latency of the protocol between the two, over that of the fastest
  unit: factor
  prior: 2
  range: [1, 5]
  spread: 0.3
protocol.middle_bandwidth:
  meaning: The bandwidth that it keeps
  unit: share
  prior: 0.4
  range: [0.1, 0.95]
  spread: 0.3
protocol.fast_bandwidth:
  meaning: The bandwidth that the fastest protocol keeps
  unit: share
  prior: 0.12
  range: [0.02, 0.6]
  spread: 0.4
overlap.interference:
  meaning: The part of an overlapped transfer's time that the kernels beside it lose
  unit: share
  prior: 0.15
  range: [0, 0.6]
  spread: 0.5
overlap.interference.tpu:
  meaning: The same on a TPU, whose own core drives the links
  unit: share
  prior: 0.25
  range: [0.01, 1]
  spread: 0.5
overlap.interference.through_host:
  meaning: The same without peer-to-peer access, where the kernels of a collective copy to and from host memory
  unit: share
  prior: 0.7
  range: [0.05, 1]
  spread: 0.2
  site_spread: 0.5
overlap.interference.cpu:
  meaning: The same on a CPU, whose own cores copy the data
  unit: share
  prior: 0.7
  range: [0.05, 1]
  site_spread: 0.5
overlap.tensor:
  meaning: The part of tensor-parallel traffic that `overlap_tensor` can hide
  unit: share
  prior: 0.5
  range: [0.2, 1]
  site_spread: 0.3
overlap.tensor.megatron:
  meaning: The same in Megatron, whose pieces move on the copy engines
  unit: share
  prior: 0.8
  range: [0.2, 1]
  site_spread: 0.15
overlap.tensor.tpu:
  meaning: The same on a TPU
  unit: share
  prior: 0.8
  range: [0.2, 1]
  site_spread: 0.15
overlap.unasked:
  meaning: The part of that which XLA hides without being asked
  unit: share
  prior: 0.5
  range: [0.05, 0.95]
  spread: 0.4
overlap.experts:
  meaning: The part of the traffic to experts that `overlap_experts` hides behind another micro-batch
  unit: share
  prior: 0.7
  range: [0.1, 1]
  site_spread: 0.2
server.sum_rate:
  meaning: The gradients that one core of a server receives and adds
  unit: GB/s
  prior: 1
  range: [0.1, 5]
server.call_rate:
  meaning: What a parameter server unpacks, and packs, of remote calls; 0 where the NIC is the limit
  unit: GB/s
  prior: 0
  range: [0, 100]
server.call_rate.tensorflow:
  meaning: The same in TensorFlow, which copies each tensor through gRPC
  unit: GB/s
  prior: 0.5
  range: [0.1, 10]
  spread: 0.5

# Memory
kept.activations:
  meaning: What is kept for the backward pass over the least that is needed
  unit: factor
  prior: 1
  range: [0.5, 2]
  site_spread: 0.12
kept.activations.eager:
  meaning: The same in eager frameworks
  unit: factor
  prior: 1.0
  range: [0.6, 2]
  spread: 0.12
kept.activations.modules:
  meaning: The same in plain modules like those of Transformers, whose saved tensors are counted one by one
  unit: factor
  prior: 1
  range: [0.6, 2]
  site_spread: 0.12
kept.activations.compiled:
  meaning: The same under a compiler
  unit: factor
  prior: 0.9
  range: [0.5, 2]
  spread: 0.12
kept.activations.tpu:
  meaning: The same on a TPU, where XLA rematerialises cheap results until the step fits
  unit: factor
  prior: 0.75
  range: [0.4, 2]
  spread: 0.15
kept.tuned:
  meaning: What a tuned job keeps of that, by freeing and remaking single tensors
  unit: share
  prior: 0.85
  range: [0.4, 1]
  spread: 0.1
kept.selective:
  meaning: What selective recomputation keeps beside fused attention, once cheap results are dropped
  unit: share
  prior: 0.8
  range: [0.3, 1]
  spread: 0.2
kept.logits:
  meaning: The peak for each logit, of the 16-bit value, its fp32 copy and their gradients
  unit: bytes
  prior: 6
  range: [2, 20]
  site_spread: 0.25
kept.logits.eager:
  meaning: The same in eager frameworks
  unit: bytes
  prior: 8
  range: [2, 20]
  site_spread: 0.25
kept.logits.modules:
  meaning: The same in plain modules like those of Transformers, of the fp32 log-softmax and two fp32 gradients
  unit: bytes
  prior: 12
  range: [2, 20]
  site_spread: 0.25
kept.logits.shifted:
  meaning: The same in Transformers of 2024 and 2025, between the 12 of version 4.49 and the 14 of version 4.47
  unit: bytes
  prior: 13
  range: [2, 20]
  site_spread: 0.25
kept.logits.kernel:
  meaning: The same where one kernel replaces the loss of Transformers
  unit: bytes
  prior: 8
  range: [2, 20]
  spread: 0.25
kept.logits.chunked:
  meaning: The same where they are widened a slice at a time
  unit: bytes
  prior: 3.5
  range: [2, 20]
  spread: 0.25
kept.logits.16bit:
  meaning: The same where they stay in 16 bits, of the logits, their log-softmax and a gradient
  unit: bytes
  prior: 6
  range: [2, 20]
  spread: 0.25
kept.logits.in_place:
  meaning: The same where a kernel writes their gradient over them
  unit: bytes
  prior: 2
  range: [2, 20]
  site_spread: 0.25
kept.logits.tpu:
  meaning: The same on a TPU, where XLA fuses the softmax and writes the gradient over the logits
  unit: bytes
  prior: 3
  range: [2, 20]
  spread: 0.25
kept.exchanges:
  meaning: The whole buffers of tensor-parallel collectives that are alive at the peak
  unit: buffers
  prior: 2
  range: [0.1, 20]
  site_spread: 0.5
  spread: 0.5
kept.fp8_weights:
  meaning: What fp8 adds to each weight
  unit: bytes
  prior: 0.5
  range: [0.01, 2]
  site_spread: 0.5
kept.offloaded:
  meaning: What offloaded state takes of the host over its own size
  unit: factor
  prior: 1
  range: [1, 2]
kept.offloaded.deepspeed:
  meaning: The same in DeepSpeed, whose pinned buffers are rounded up and copied through
  unit: factor
  prior: 1.2
  range: [1, 2]
allocator.slack:
  meaning: What the allocator loses to holes, beyond the live tensors
  unit: share
  prior: 0.02
  range: [0, 0.3]
allocator.slack.gpu:
  meaning: The same for the caching allocator of a GPU
  unit: share
  prior: 0.06
  range: [0.005, 0.3]
  spread: 0.25
allocator.slack.cpu:
  meaning: The same for a CPU's malloc, which keeps freed blocks for each thread
  unit: share
  prior: 0.2
  range: [0.005, 1]
  site_spread: 0.5
allocator.cache:
  meaning: What it holds beyond them while there is room
  unit: share
  prior: 0.2
  range: [0.01, 1]
  spread: 0.4
allocator.exchanges:
  meaning: The buffers of tensor-parallel collectives that it holds on top
  unit: buffers
  prior: 14
  range: [0.1, 100]
  spread: 0.3
  site_spread: 0.7
allocator.expandable:
  meaning: What expandable segments leave of those holes and of that cache
  unit: share
  prior: 0.35
  range: [0.02, 1]
  spread: 0.4
runtime.memory:
  meaning: The driver's own share, the context, the kernels and their workspaces
  unit: GiB
  prior: 1.0
  range: [0.1, 4]
  spread: 0.15
  site_spread: 0.5
runtime.memory.tpu:
  meaning: The same on a TPU
  unit: GiB
  prior: 0.7
  range: [0.1, 4]
  site_spread: 0.5
runtime.memory.cpu:
  meaning: The same on a CPU, with the operating system and Python
  unit: GiB
  prior: 2
  range: [0.1, 8]
  site_spread: 0.5
runtime.communicator:
  meaning: NCCL's buffers for each group that a device belongs to
  unit: GiB
  prior: 0.7
  range: [0.05, 8]
  spread: 0.5
runtime.communicator.pcie:
  meaning: The same on PCIe, where it opens few channels
  unit: GiB
  prior: 0.25
  range: [0.05, 8]
  site_spread: 0.5

# Ranges
range.below:
  meaning: How far the 80% range reaches below the time of a tuned, compute-bound job that many runs resemble
  unit: logarithm
  prior: 0.1
  range: [0.01, 1]
range.above:
  meaning: How far it reaches above
  unit: logarithm
  prior: 0.15
  range: [0.01, 1]
range.calibrated:
  meaning: Half the 80% range of a job like those of a calibration
  unit: logarithm
  prior: 0.1
  range: [0.01, 3]

# Generation. These are fitted after all others, on the runs that generate.
engine.kernels:
  meaning: The time of an engine's kernels in an ordinary job, over that in a tuned one
  unit: factor
  prior: 1.1
  range: [0.7, 2]
  spread: 0.1
engine.cache_efficiency:
  meaning: What attention reaches of the streaming rate as it reads the KV cache
  unit: share
  prior: 0.9
  range: [0.3, 1.2]
  spread: 0.15
engine.latency:
  meaning: The latency of an engine's own all-reduce within a node, over NCCL's
  unit: factor
  prior: 0.6
  range: [0.1, 1]
  spread: 0.3
engine.iteration:
  meaning: The host's time for each token of a batch
  unit: us
  prior: 600
  range: [10, 10000]
  spread: 0.5
engine.sequence:
  meaning: The same for each sequence of the batch
  unit: us
  prior: 20
  range: [0.1, 500]
  spread: 0.5
engine.sequence.tensorrt-llm:
  meaning: The same in TensorRT-LLM, whose scheduler is compiled
  unit: us
  prior: 5
  range: [0.1, 500]
  spread: 0.5
engine.age:
  meaning: How many times longer both took before 2025
  unit: factor
  prior: 2.5
  range: [1, 10]
  spread: 0.4
engine.launch:
  meaning: The host's time for each kernel without CUDA graphs
  unit: us
  prior: 50
  range: [5, 300]
  spread: 0.3
engine.launch.transformers:
  meaning: The same in Transformers, whose modules launch about four kernels for each of an engine's
  unit: us
  prior: 70
  range: [5, 300]
response.spread:
  meaning: The standard deviation of the logarithm of a response's length
  unit: logarithm
  prior: 0.6
  range: [0.1, 1.5]
  spread: 0.2
response.endless:
  meaning: The responses that repeat themselves until the cap
  unit: share
  prior: 0.002
  range: [1e-05, 0.05]
  spread: 0.7
sync.rate:
  meaning: How fast a trainer gathers and converts weights for its engine
  unit: GB/s
  prior: 10
  range: [1, 200]
  spread: 0.4
sync.rate.nemo-rl:
  meaning: The same in NeMo RL, which sends many tensors in one buffer
  unit: GB/s
  prior: 25
  range: [1, 200]
  spread: 0.4
sync.tensor:
  meaning: What each tensor adds to that
  unit: us
  prior: 200
  range: [5, 5000]
  spread: 0.5
sync.offload:
  meaning: What a trainer's state reaches of the link to the host, tensor by tensor
  unit: share
  prior: 0.2
  range: [0.02, 1]
  spread: 0.4
sync.response:
  meaning: The time to pass one response on, score it by a rule and find its advantage
  unit: us
  prior: 800
  range: [10, 20000]
  spread: 0.5
runtime.engine:
  meaning: What an engine keeps outside its share, awake or asleep, for its context and CUDA graphs
  unit: GiB
  prior: 1.2
  range: [0.2, 5]
range.below.generation:
  meaning: The same as `range.below`, for a task that generates
  unit: logarithm
  prior: 0.1
  range: [0.01, 1]
range.above.generation:
  meaning: The same as `range.above`, for such a task
  unit: logarithm
  prior: 0.15
  range: [0.01, 1]

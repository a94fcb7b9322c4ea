# What `diagnose` says to do about each cause, by software: Megatron-LM core 0.19, Transformers 5.17, torchtitan main
# of 2026-08-21 and PyTorch 2.8. `pytorch` stands for all that is built on it, and `any` for the rest.
#   try       what may mend it
#   tell      the measurement that shows whether it is the cause
#   settings  a pattern for the job's own settings that point to it
input:
  settings: 'workers\W+0$'
  try:
    megatron: Raise `--num-workers`, and keep the data on a local disk.
    transformers: Raise `dataloader_num_workers`, and tokenize or decode the data beforehand.
    torchtitan: Tokenize the data beforehand, and keep it on a local disk.
    pytorch: Give the `DataLoader` more `num_workers` and `pin_memory=True`, and keep the data on a local disk.
    any: Load in parallel and ahead of the step, and keep the data on a local disk.
  tell:
    megatron: See whether `--mock-data` makes the step faster.
    torchtitan: Look at `time_metrics/data_loading(%)` in its metrics.
    any: See whether feeding one batch over and over makes the step faster.
host:
  settings: 'log.params.norm|spiky.loss|log.num.zeros|logging.steps\W+1$|timing.log.level\W+2$'
  try:
    megatron: Raise `--micro-batch-size`, try `--cuda-graph-impl local`, and log less often.
    transformers: Raise `per_device_train_batch_size` and `logging_steps`, and try `torch_compile`.
    torchtitan: Raise the tokens of a micro-batch, and try `--compile.enable`.
    pytorch: Use a larger micro-batch, `torch.compile` and a fused optimizer, and keep `.item()` and `.cpu()` out of the step.
    any: Use a larger micro-batch, compile the whole step, and fetch values to the host less often.
  tell:
    any: See whether twice the micro-batch takes much less than twice as long.
straggler:
  try:
    megatron: Move the job off that node, and try `--manual-gc`, which collects garbage on all ranks at once.
    any: Look for what that rank alone does, such as logging or longer samples. Then move the job off its node.
  tell:
    megatron: Add `--log-straggler`.
    any: Trace all ranks, and see whether one waits less than the others.
network:
  try:
    megatron: >-
      Check the links with nccl-tests and `rehearse validate`. Hide traffic with `--overlap-grad-reduce` and
      `--tp-comm-overlap`.
    transformers: Check the links with nccl-tests and `rehearse validate`. A larger batch sends less for each sample.
    pytorch: >-
      Check the links with nccl-tests and `rehearse validate`. Use a larger batch, and `no_sync()` while gradients
      accumulate.
    any: Check the links with a benchmark of collectives. A larger batch sends less for each sample.
  tell:
    pytorch: Run nccl-tests on these nodes, and give its output to `rehearse validate`.
    any: Time an all-reduce of the gradients' size on these nodes.
kernels:
  try:
    megatron: Check `--transformer-impl transformer_engine` and `--attention-backend`, and the clocks in `nvidia-smi -q -d PERFORMANCE`.
    transformers: Check `bf16` and `attn_implementation`, and try `use_liger_kernel` or `torch_compile`.
    torchtitan: Try `--compile.enable`, and check the clocks in `nvidia-smi -q -d PERFORMANCE`.
    pytorch: Try `torch.compile` and, if the step is still in fp32, `torch.autocast`.
    any: Check the precision and the attention kernel, and that the step is compiled.
  tell:
    any: See whether a smaller job on one device is as far behind its prediction.
memory:
  settings: 'empty.*(cache|memory)'
  try:
    pytorch: Set `PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True`, call `empty_cache()` nowhere, or use a smaller micro-batch.
    any: Use a smaller micro-batch.
  tell:
    pytorch: See whether `num_alloc_retries` in `torch.cuda.memory_stats()` grows.
    any: See whether a smaller micro-batch makes the step faster.
unknown:
  try:
    megatron: >-
      One trace tells them apart. Add `--profile --use-pytorch-profiler --profile-step-start 10 --profile-step-end 14`
      with several `--profile-ranks`, and give the traces to `rehearse diagnose`.
    torchtitan: One trace tells them apart. Add `--profiler.enable_profiling`, and give the traces to `rehearse diagnose`.
    pytorch: >-
      One trace tells them apart. Record a few steps of every rank with `torch.profiler`, as docs/checking.md shows,
      and give the traces to `rehearse diagnose`.
    any: The framework's profiler tells them apart. It shows whether the devices work, wait for each other or idle.

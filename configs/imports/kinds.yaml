# The kinds of setting that can change time or memory by much. An import that cannot map one is refused.
#
#   cause, fix   what the refusal says after the setting's name
#   key          the scenario key with which the user can say what the setting does; it lifts the refusal
#   words        parts of a name that mark a setting on no list as of this kind; `_` matches either end too
#   values       values that do the same
#
# The first kind that matches is taken. Each other file here has one format's lists, for the settings that its reader
# leaves unread. Names are whole, in lower case and with underscores. The name of a section stands for all keys in it.
#
#   includes     other files, whose lists hold too
#   harmless     changes neither time nor memory
#   minor        may change them a little; listed as unmapped unless it is off (false or 0)
#   major        by kind; refused unless it is off
#   defaults     the values at which a setting changes nothing, in place of false and 0. At any other it is minor,
#                unless it is under `major`
#   common_words parts of many of the format's names, which point to no kind
#
# A setting on no list is unmapped, and is refused if it is not off and has a word or a value of a kind below.

no_training:
  cause: is for inference or evaluation, and only training is simulated
  fix: give the job that trains the model, or remove it if this job does
  words: [_inference_, _infer_, _predict_, _eval_only_, _only_eval_, _skip_train, _to_generate_]
task:
  cause: points to a kind of training that is not modelled, such as a reward model, distillation or this form of reinforcement learning
  fix: remove it to simulate plain training of the same model
  words: [reward, teacher, distill, _kd_, _rl_, _grpo_, _ppo_, rollout, vllm, critic, _value_head_, _num_labels_, diffusion,
    _ref_model_, _reference_model_, _draft_, _ema_]
encoder:
  cause: points to an encoder or a vision or audio tower, which the import does not read
  fix: remove it to simulate the language model alone, or write a scenario with the model's config.json and `workload.images`
  key: workload.images
  words: [vision, visual, _image, _img_, video, audio, speech, _vit_, tower, encoder, multimodal, _mm_, projector, _frames_,
    _pixels_, _patch_dim_, _patch_size_]
backend:
  cause: hands the training to other software, which the import does not read
  fix: remove it to simulate the job without that software, or import that software's own command
  words: [backend, _engine_, megatron, ktransformers, _kt_, unsloth, colossal, _xla_]
quantization:
  cause: points to quantized weights of a kind that the import does not map
  fix: remove it to simulate 16-bit weights, or give the nearest method with `--set workload.finetune.method=qlora`
  key: workload.finetune.method
  words: [quant, bit_, bits_, _int8_, _int4_, _nf4_, gptq, _awq_, aqlm, _hqq_, eetq, _bnb_, _qat_]
  values: [int8, int4, nf4, gptq, awq]
precision:
  cause: may change the precision, and the import does not map it
  fix: remove it, or give the precision with `--set workload.precision=NAME`
  key: workload.precision
  words: [precision, dtype, fp4, fp6, fp8, fp16, bf16, fp32, tf32, fp64, float4, float8, float16, float32, _half_, _amp_, autocast]
  values: [fp4, nvfp4, mxfp4, fp8, mxfp8, float8, fp16, float16, bf16, bfloat16, fp32, float32]
length:
  cause: may change the sequence length, and the import does not map it
  fix: remove it, or give the length with `--set workload.seq_len=N`
  key: workload.seq_len
  words: [_max_seq_, seqlen, _len_, _length_, _context_size_, _context_window_, _ctx_, _block_size_, _max_tokens_, cutoff]
batch:
  cause: may change the batch, and the import does not map it
  fix: remove it, or give the batch with `--set workload.global_batch=N`
  key: workload.global_batch
  words: [batch, _bsz_, _mbs_, _gbs_, _accum_, _accumulation_steps_]
offload:
  cause: may move state off the device in a way that the import does not map
  fix: remove it, or give what goes to the host's memory with `--set strategy.offload=LIST`
  key: strategy.offload
  words: [offload, nvme, _swap_]
sharding:
  cause: may change how state is sharded, and the import does not map it
  fix: remove it, or give the sharding with `--set strategy.sharding=LEVEL`
  key: strategy.sharding
  words: [shard, fsdp, hsdp, _zero_, _zero1_, _zero2_, _zero3_, deepspeed]
parallelism:
  cause: may change how the job is split over devices, and the import does not map it
  fix: remove it, and give the degrees with `--set`, as in `--set strategy.tensor=N`
  words: [parallel, pipeline, _tp_, _pp_, _cp_, _ep_, _dp_, _sp_, ulysses, _ring_, _mesh_, _world_size_, _gpus_, _nodes_,
    _devices_, _device_map_]
recompute:
  cause: may change which activations are kept, and the import does not map it
  fix: remove it, or give the nearest with `--set strategy.recompute=none`, `selective` or `full`
  key: strategy.recompute
  words: [recompute, remat, checkpointing, _activation_checkpoint, _checkpoint_activations_, _grad_ckpt_]
optimizer:
  cause: points to an optimizer whose time and state are not modelled
  fix: remove it, or give the nearest with `--set workload.optimizer=NAME`
  key: workload.optimizer
  words: [_optim_, _optimizer_, galore, apollo, badam, _muon_, shampoo, _soap_, _lomo_, _lion_, sophia, _adam_mini_]
trained_weights:
  cause: changes which weights are trained, and the import does not map it
  fix: remove it, or give the nearest with `--set workload.finetune.targets=LIST` or another key of `workload.finetune`
  key: workload.finetune
  words: [freeze, frozen, trainable, lora_, _dora_, adapter, _peft_]
attention:
  cause: may change the attention kernel, and the import does not map it
  fix: remove it, or give the nearest with `--set workload.software.attention=NAME`
  key: workload.software.attention
  words: [_flash_, _attn_impl, _attention_impl]
architecture:
  cause: changes the model in a way that the import does not map
  fix: remove it, or describe the whole model with `--set workload.model=config.json`
  key: workload.model
  words: [_layers_, _hidden_, _ffn_, _heads_, expert, _moe_, _mtp_, mamba, _ssm_, hybrid, _vocab_size_, _attention_, _attn_,
    _mlp_, _window_, _dim_]
unmodelled:
  cause: may change time or memory by much, and is not modelled
  fix: remove it to simulate the job without it

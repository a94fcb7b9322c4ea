"""TensorFlow with Keras 3: data parallelism under a tf.distribute strategy.

Call it from your train.py:

    strategy = plan.start()
    with strategy.scope():
        model = ...
        optimizer = plan.optimizer(model, learning_rate=...)
    samples = ...  # a tf.data.Dataset of (input, label), over all epochs and in a repeatable order
    for step, loss in plan.train(strategy, model, optimizer, samples, loss_of_each_sample):
        print(step, loss)

`train` saves and resumes. `plan.step_function` and `plan.batches` are its parts.
"""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf

from .checks import (
    DEVICE,
    GLOBAL_BATCH,
    OUTPUT_DIR,
    SAVE_STEPS,
    check_count,
    check_finished,
    check_gpu,
    claim_folder,
    remaining_steps,
    require,
    warn_of_own_loop,
)

STRATEGY: str = "OneDeviceStrategy"
ACCUMULATION_STEPS: int = 1
PRECISION: str = "fp32"
GRADIENT_PRECISION: str = "fp32"
OPTIMIZER: str = "adam"
COMPILE: bool = False


def start() -> tf.distribute.Strategy:
    policies = {"bf16": "mixed_bfloat16", "fp16": "mixed_float16", "fp64": "float64"}
    keras.mixed_precision.set_global_policy(policies.get(PRECISION, "float32"))
    tf.config.experimental.enable_tensor_float_32_execution(PRECISION == "tf32" or DEVICE == "tpu")
    if DEVICE == "gpu":
        gpus = tf.config.list_physical_devices("GPU")
        require(gpus, "devices", "the plan is for GPUs, and TensorFlow finds none. Install `tensorflow[and-cuda]`.")
        for gpu in gpus[:1]:
            check_gpu(tf.config.experimental.get_device_details(gpu).get("device_name", "a GPU without a name"))
    strategy = connect()
    # Without TF_CONFIG, each worker would train a copy of its own.
    check_count(strategy.num_replicas_in_sync, "replicas")
    return strategy


def connect() -> tf.distribute.Strategy:
    if STRATEGY == "TPUStrategy":
        # TPU_NAME names the slice; on one host it is `local`.
        resolver = tf.distribute.cluster_resolver.TPUClusterResolver()
        tf.config.experimental_connect_to_cluster(resolver)
        tf.tpu.experimental.initialize_tpu_system(resolver)
        return tf.distribute.TPUStrategy(resolver)
    if STRATEGY == "MultiWorkerMirroredStrategy":
        # TF_CONFIG names the workers.
        kinds = tf.distribute.experimental.CommunicationImplementation
        options = tf.distribute.experimental.CommunicationOptions(
            bytes_per_pack=64 << 20, implementation=kinds.NCCL if DEVICE == "gpu" else kinds.RING
        )
        return tf.distribute.MultiWorkerMirroredStrategy(communication_options=options)
    if STRATEGY == "MirroredStrategy":
        return tf.distribute.MirroredStrategy()
    return tf.distribute.OneDeviceStrategy(f"/{DEVICE}:0")


def sum_in_16_bits(gradients_and_variables: Any) -> list[Any]:
    narrow = tf.bfloat16 if GRADIENT_PRECISION == "bf16" else tf.float16
    gradients, variables = zip(*gradients_and_variables, strict=True)
    sent = [tf.cast(tf.convert_to_tensor(it), narrow) for it in gradients]
    sums = tf.distribute.get_replica_context().all_reduce("sum", sent)
    return [(tf.cast(it, variable.dtype), variable) for it, variable in zip(sums, variables, strict=True)]


def optimizer(model: keras.Model, **options: Any) -> keras.Optimizer:
    kind, usual = {
        "adam": (keras.optimizers.AdamW, {}),
        "sgd": (keras.optimizers.SGD, {}),
        "momentum": (keras.optimizers.SGD, {"momentum": 0.9}),
        "adagrad": (keras.optimizers.Adagrad, {}),
        "adafactor": (keras.optimizers.Adafactor, {}),
        "lamb": (keras.optimizers.Lamb, {}),
    }[OPTIMIZER]
    made = kind(**{**usual, **options})
    if GRADIENT_PRECISION in ("bf16", "fp16"):
        # Keras has no public setting for the type in which gradients are sent.
        made._all_reduce_sum_gradients = sum_in_16_bits
    if PRECISION == "fp16":
        made = keras.optimizers.LossScaleOptimizer(made)
    made.build(model.trainable_variables)
    return made


def batches(strategy: tf.distribute.Strategy, samples: tf.data.Dataset) -> Any:
    warn_of_own_loop()
    whole = samples.batch(GLOBAL_BATCH, drop_remainder=True).prefetch(tf.data.AUTOTUNE)
    return strategy.experimental_distribute_dataset(whole)


def step_function(
    strategy: tf.distribute.Strategy,
    model: keras.Model,
    optimizer: keras.Optimizer,
    loss_of: Callable[[Any, Any], tf.Tensor],
) -> Callable[[Any, Any], tf.Tensor]:
    """`loss_of(labels, outputs)` gives the loss of each sample. The step returns their mean."""

    @tf.function(jit_compile=COMPILE and DEVICE != "tpu")
    def one_pass(inputs: Any, labels: Any) -> Any:
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.cast(loss_of(labels, model(inputs, training=True)), tf.float32)) / GLOBAL_BATCH
            scaled = optimizer.scale_loss(loss)
        return loss, tape.gradient(scaled, model.trainable_variables)

    def replica_step(inputs: Any, labels: Any) -> tf.Tensor:
        def micro_batch(index: Any) -> Any:
            return tf.nest.map_structure(lambda it: it[index::ACCUMULATION_STEPS], (inputs, labels))

        sums = one_pass(*micro_batch(0))
        if ACCUMULATION_STEPS > 1:
            # Keras's own accumulation would reduce the gradients after every pass.
            sums = tf.nest.map_structure(tf.convert_to_tensor, sums)
            for index in tf.range(1, ACCUMULATION_STEPS):
                tf.autograph.experimental.set_loop_options(parallel_iterations=1)
                more = tf.nest.map_structure(tf.convert_to_tensor, one_pass(*micro_batch(index)))
                sums = tf.nest.map_structure(tf.add, sums, more)
        optimizer.apply(sums[1], model.trainable_variables)
        return sums[0]

    @tf.function
    def step(inputs: Any, labels: Any) -> tf.Tensor:
        return strategy.reduce("sum", strategy.run(replica_step, (inputs, labels)), axis=None)

    return step


def train(
    strategy: tf.distribute.Strategy,
    model: keras.Model,
    optimizer: keras.Optimizer,
    samples: tf.data.Dataset,
    loss_of: Callable[[Any, Any], tf.Tensor],
) -> Iterator[tuple[int, tf.Tensor]]:
    """The whole run. Yields each step's number and its loss."""
    is_chief = STRATEGY != "MultiWorkerMirroredStrategy" or strategy.extended.should_checkpoint
    if OUTPUT_DIR.startswith("gs://"):
        from etils import epath

        claim_folder(epath.Path(OUTPUT_DIR), ["checkpoint-*"], is_chief)
    else:
        claim_folder(Path(OUTPUT_DIR), ["checkpoint-*"], is_chief)
    checkpoint = tf.train.Checkpoint(state=[it.value for it in model.variables + optimizer.variables])
    saved = 0
    if latest := tf.train.latest_checkpoint(OUTPUT_DIR):
        checkpoint.restore(latest).assert_existing_objects_matched()
        saved = int(latest.rpartition("-")[2])
    done = saved
    step = step_function(strategy, model, optimizer, loss_of)
    # Every worker has to take part in saving, and only the chief's copy is kept.
    with tempfile.TemporaryDirectory() as scratch:
        folder, kept = (OUTPUT_DIR, 2) if is_chief else (scratch, 1)
        manager = tf.train.CheckpointManager(checkpoint, folder, kept, checkpoint_name="checkpoint")
        for done, batch in remaining_steps(batches(strategy, samples), saved):
            yield done, step(*batch)
            if done % SAVE_STEPS == 0:
                manager.save(saved := done)
        if done > saved:
            manager.save(done)
    check_finished(done)

"""TensorFlow with Keras 3: data parallelism under a tf.distribute strategy.

Save this as plan.py, and call it from your train.py:

    strategy = plan.start()
    with strategy.scope():
        model = ...
        optimizer = plan.optimizer(model, learning_rate=...)
    step = plan.step_function(strategy, model, optimizer, loss_of_each_sample)
    for inputs, labels in plan.batches(strategy, dataset):
        step(inputs, labels)
"""

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf

STRATEGY: str = "OneDeviceStrategy"
DEVICE: str = "cpu"
GLOBAL_BATCH: int = 1
ACCUMULATION_STEPS: int = 1
SEQ_LEN: int | None = None
STEPS: int | None = None
PRECISION: str = "fp32"
GRADIENT_PRECISION: str = "fp32"
OPTIMIZER: str = "adam"
COMPILE: bool = False


def start() -> tf.distribute.Strategy:
    policies = {"bf16": "mixed_bfloat16", "fp16": "mixed_float16", "fp64": "float64"}
    keras.mixed_precision.set_global_policy(policies.get(PRECISION, "float32"))
    tf.config.experimental.enable_tensor_float_32_execution(PRECISION == "tf32" or DEVICE == "tpu")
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

"""Plain JAX with Optax: data parallelism, with the state replicated or fully sharded.

Save this as plan.py, and call it from your train.py:

    mesh = plan.start()
    optimizer = plan.optimizer(learning_rate=...)
    state = plan.initial_state(mesh, optimizer, make_parameters)
    step = plan.step_function(mesh, optimizer, state, loss_of)  # loss_of(parameters, batch)
    for batch in ...:  # this process's share of GLOBAL_BATCH samples
        state, loss = step(state, plan.on_devices(mesh, batch))

Wrap each repeated layer of the model in `plan.layer`.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.sharding import Mesh, NamedSharding, PartitionSpec

WORLD_SIZE: int = 1
NODES: int = 1
GLOBAL_BATCH: int = 1
ACCUMULATION_STEPS: int = 1
SEQ_LEN: int | None = None
STEPS: int | None = None
PRECISION: str = "bf16"
GRADIENT_PRECISION: str = "bf16"
OPTIMIZER: str = "adam"
SHARDING: str = "none"
SHARD_GROUP: int = 1
ACTIVATION_CHECKPOINTING: bool = False

TYPES = {"bf16": jnp.bfloat16}
REPLICAS = ("data", "fsdp")


def start() -> Mesh:
    if NODES > 1:
        jax.distributed.initialize()
    if jax.device_count() != WORLD_SIZE:
        raise RuntimeError(f"the plan is for {WORLD_SIZE} devices, not {jax.device_count()}")
    return Mesh(np.reshape(jax.devices(), (-1, SHARD_GROUP if SHARDING == "full" else 1)), REPLICAS)


def layer(function: Callable[..., Any]) -> Callable[..., Any]:
    return jax.checkpoint(function) if ACTIVATION_CHECKPOINTING else function


def optimizer(**options: Any) -> optax.GradientTransformation:
    kind, usual = {
        "adam": (optax.adamw, {}),
        "sgd": (optax.sgd, {}),
        "momentum": (optax.sgd, {"momentum": 0.9}),
        "adagrad": (optax.adagrad, {}),
        "adafactor": (optax.adafactor, {}),
        "lamb": (optax.lamb, {}),
    }[OPTIMIZER]
    return kind(**{**usual, **options})


def initial_state(mesh: Mesh, optimizer: optax.GradientTransformation, make_parameters: Callable[[], Any]) -> Any:
    """The fp32 parameters and the optimizer's state, each made where it will stay."""

    def make() -> Any:
        parameters = make_parameters()
        return parameters, optimizer.init(parameters)

    def along_longest_axis(array: jax.ShapeDtypeStruct) -> NamedSharding:
        axes = [axis for axis, size in enumerate(array.shape) if size % mesh.shape["fsdp"] == 0]
        longest = max(axes, key=lambda axis: array.shape[axis], default=None)
        return NamedSharding(mesh, PartitionSpec(*("fsdp" if axis == longest else None for axis in range(array.ndim))))

    return jax.jit(make, out_shardings=jax.tree.map(along_longest_axis, jax.eval_shape(make)))()


def on_devices(mesh: Mesh, batch: Any) -> Any:
    by_sample = NamedSharding(mesh, PartitionSpec(REPLICAS))
    return jax.tree.map(lambda it: jax.make_array_from_process_local_data(by_sample, it), batch)


def step_function(
    mesh: Mesh, optimizer: optax.GradientTransformation, state: Any, loss_of: Callable[[Any, Any], jax.Array]
) -> Callable[[Any, Any], Any]:
    def cast(tree: Any, precision: str) -> Any:
        return jax.tree.map(lambda it: it.astype(TYPES.get(precision, jnp.float32)), tree)

    def step(state: Any, batch: Any) -> Any:
        parameters, moments = state

        def mean_loss(held: Any, micro_batch: Any) -> jax.Array:
            return loss_of(cast(held, PRECISION), micro_batch) / ACCUMULATION_STEPS

        def one_pass(sums: Any, micro_batch: Any) -> Any:
            loss, gradients = jax.value_and_grad(mean_loss)(cast(parameters, GRADIENT_PRECISION), micro_batch)
            return jax.tree.map(jnp.add, sums, gradients), loss

        # Every micro-batch takes its samples from all the devices.
        passes = jax.tree.map(lambda it: it.reshape(-1, ACCUMULATION_STEPS, *it.shape[1:]).swapaxes(0, 1), batch)
        zeros = cast(jax.tree.map(jnp.zeros_like, parameters), GRADIENT_PRECISION)
        gradients, losses = jax.lax.scan(one_pass, zeros, passes)
        updates, moments = optimizer.update(cast(gradients, "fp32"), moments, parameters)
        return (optax.apply_updates(parameters, updates), moments), losses.sum()

    placed = (jax.tree.map(lambda it: it.sharding, state), NamedSharding(mesh, PartitionSpec()))
    return jax.jit(step, out_shardings=placed, donate_argnums=0)

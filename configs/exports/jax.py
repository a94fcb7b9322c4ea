"""Plain JAX with Optax: data parallelism, with the state replicated or fully sharded.

Call it from your train.py:

    mesh = plan.start()
    optimizer = plan.optimizer(learning_rate=...)
    state = plan.initial_state(mesh, optimizer, make_parameters)
    step = plan.step_function(mesh, optimizer, state, loss_of)  # loss_of(parameters, batch)
    batches = ...  # this process's share of each GLOBAL_BATCH samples, over all epochs and in a repeatable order
    for number, state, loss in plan.train(mesh, state, step, batches):
        print(number, loss)

Wrap each repeated layer of the model in `plan.layer`. `train` saves and resumes. One update alone is
`step(state, plan.on_devices(mesh, batch))`.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from .checks import (
    DEVICE,
    GLOBAL_BATCH,
    NODES,
    OUTPUT_DIR,
    SAVE_STEPS,
    check_finished,
    claim_folder,
    remaining_steps,
    require,
    warn_of_own_loop,
)
from .jax_checks import check_devices

ACCUMULATION_STEPS: int = 1
PRECISION: str = "bf16"
GRADIENT_PRECISION: str = "bf16"
OPTIMIZER: str = "adam"
SHARDING: str = "none"
SHARD_GROUP: int = 1
ACTIVATION_CHECKPOINTING: bool = False

TYPES = {"bf16": jnp.bfloat16}
REPLICAS = ("data", "fsdp")


def start() -> Mesh:
    if NODES > 1 and DEVICE != "tpu" and "NODE_RANK" in os.environ:
        address = f"{os.environ['MASTER_ADDR']}:{os.environ.get('MASTER_PORT', 29500)}"
        jax.distributed.initialize(address, NODES, int(os.environ["NODE_RANK"]))
    elif NODES > 1:
        jax.distributed.initialize()
    check_devices()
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
    warn_of_own_loop()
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


def train(
    mesh: Mesh, state: Any, step: Callable[[Any, Any], Any], batches: Iterable[Any]
) -> Iterator[tuple[int, Any, jax.Array]]:
    """The whole run. Yields each step's number, the state after it, and its loss."""
    import orbax.checkpoint as ocp
    from etils import epath

    folder = epath.Path(OUTPUT_DIR if "://" in OUTPUT_DIR else os.path.abspath(OUTPUT_DIR))
    claim_folder(folder, ["checkpoint_*"], jax.process_index() == 0)
    options = ocp.CheckpointManagerOptions(max_to_keep=2, step_prefix="checkpoint", cleanup_tmp_directories=True)
    with ocp.CheckpointManager(folder, options=options) as manager:
        done = saved = manager.latest_step() or 0
        if saved:
            shapes = jax.tree.map(ocp.utils.to_shape_dtype_struct, state)
            # Two copies may not fit.
            jax.tree.map(lambda it: it.delete(), state)
            state = manager.restore(saved, args=ocp.args.StandardRestore(shapes))
        for done, own in remaining_steps(batches, saved):
            batch = on_devices(mesh, own)
            size = len(jax.tree.leaves(batch)[0])
            require(size == GLOBAL_BATCH, "data", f"the plan is for {GLOBAL_BATCH} samples a step, not {size}.")
            state, loss = step(state, batch)
            yield done, state, loss
            if done % SAVE_STEPS == 0:
                manager.save(saved := done, args=ocp.args.StandardSave(state))
        if done > saved:
            manager.save(done, args=ocp.args.StandardSave(state))
    check_finished(done)

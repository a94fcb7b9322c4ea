"""A user's program."""

import json
import os
import time
from pathlib import Path
from types import SimpleNamespace

import jax
import jax.numpy as jnp
import numpy as np
import plan

# conda-forge's Orbax is older than its JAX, and reads an option that is now always on.
jax._src.config.enable_memories = SimpleNamespace(value=True)


def loss_of(weights, batch):
    return jnp.mean((jnp.tanh(batch @ weights).sum(1) - batch.sum(1)) ** 2)


mesh = plan.start()
optimizer = plan.optimizer(learning_rate=1e-2)
state = plan.initial_state(mesh, optimizer, lambda: jax.random.normal(jax.random.key(0), (4, 8)))
step = plan.step_function(mesh, optimizer, state, loss_of)
batches = np.random.default_rng(jax.process_index()).normal(size=(10, 4, 4)).astype("float32")
losses = {}
for number, latest, loss in plan.train(mesh, state, step, batches):
    losses[number] = float(loss)
    weights = float(jnp.abs(latest[0]).sum())
    if number == int(os.environ.get("DIE_AT", 0)):
        # The last checkpoint is written in the background.
        while not Path(f"output/checkpoint_{number - 1}").exists():
            time.sleep(0.1)
        os._exit(1)
Path(f"result-{jax.process_index()}.json").write_text(json.dumps({"losses": losses, "weights": weights}))

"""A user's program."""

import json
import os
from pathlib import Path

import keras
import numpy as np
import plan
import tensorflow as tf

strategy = plan.start()
keras.utils.set_random_seed(0)
with strategy.scope():
    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(8, "relu"), keras.layers.Dense(1)])
    optimizer = plan.optimizer(model, learning_rate=1e-2)
inputs = np.random.default_rng(0).normal(size=(80, 4)).astype("float32")
samples = tf.data.Dataset.from_tensor_slices((inputs, inputs.sum(1, keepdims=True)))
losses = {}
for step, loss in plan.train(strategy, model, optimizer, samples, keras.losses.mean_squared_error):
    losses[step] = float(loss)
    if step == int(os.environ.get("DIE_AT", 0)):
        os._exit(1)
weights = sum(float(np.abs(it).sum()) for it in model.get_weights())
Path(f"result-{os.environ['NODE_RANK']}.json").write_text(json.dumps({"losses": losses, "weights": weights}))

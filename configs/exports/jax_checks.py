"""What every program in JAX checks."""

import jax

from .checks import DEVICE, check_count, check_gpu, require


def check_devices() -> None:
    first = jax.local_devices()[0]
    require(
        first.platform == DEVICE,
        "devices",
        f"the plan is for {DEVICE.upper()}s, and JAX runs on the {first.platform.upper()}. Install a build for them.",
    )
    check_count(jax.device_count(), "devices")
    if first.platform == "gpu":
        check_gpu(first.device_kind)

"""The same AdamW epoch in PyTorch and in JAX: one full-batch f32 step, and the held-out loss.

Usage: peers.py torch|jax cpu|cuda LAYERS WIDTH PAIRS DIM EPOCHS. Prints the seconds of an epoch.
Each peer gets a process of its own, so that their thread pools and GPU memory do not meet.
"""

import os
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, SupportsFloat

import numpy as np

if TYPE_CHECKING:
    import torch

Epoch = Callable[[], SupportsFloat]
Wait = Callable[[SupportsFloat], float]
REPEATS = 3


def random_data(pairs: int, dim: int) -> list[np.ndarray]:
    """Training points and targets, then held-out ones. The time does not depend on the values."""
    rng = np.random.default_rng(0)
    held_out = pairs // 5
    return [rng.uniform(-3, 3, (rows, dim)).astype(np.float32) for rows in 2 * [pairs - held_out] + 2 * [held_out]]


def torch_network(dim: int, layers: int, width: int) -> "torch.nn.Module":
    import torch

    hidden = [(torch.nn.Linear(inputs, width), torch.nn.Tanh()) for inputs in [dim] + [width] * (layers - 1)]
    return torch.nn.Sequential(*sum(hidden, ()), torch.nn.Linear(width, 1, bias=False))


def torch_epoch(device: str, layers: int, width: int, pairs: int, dim: int) -> tuple[Epoch, Wait]:
    import torch

    network = torch_network(dim, layers, width).to(device)
    optimiser = torch.optim.AdamW(network.parameters(), lr=1e-3, amsgrad=True)
    points, targets, test_points, test_targets = (torch.from_numpy(part).to(device) for part in random_data(pairs, dim))

    def loss(at: torch.Tensor, wanted: torch.Tensor, training: bool) -> torch.Tensor:
        at = at.detach().requires_grad_()
        (gradient,) = torch.autograd.grad(network(at).sum(), at, create_graph=training)
        return torch.mean((gradient - wanted) ** 2)

    def epoch() -> torch.Tensor:
        optimiser.zero_grad()
        loss(points, targets, True).backward()
        optimiser.step()
        return loss(test_points, test_targets, False)

    return epoch, float


def jax_epoch(device: str, layers: int, width: int, pairs: int, dim: int) -> tuple[Epoch, Wait]:
    os.environ["JAX_PLATFORMS"] = device
    import jax
    import jax.numpy as jnp

    rng = np.random.default_rng(0)

    def draw(*shape: int) -> jax.Array:
        return jnp.asarray(rng.normal(size=shape) / shape[0] ** 0.5, jnp.float32)

    def energy(weights: tuple, states: jax.Array) -> jax.Array:
        for matrix, bias in weights[0]:
            states = jnp.tanh(states @ matrix + bias)
        return jnp.sum(states @ weights[1])

    def loss(weights: tuple, at: jax.Array, wanted: jax.Array) -> jax.Array:
        return jnp.mean((jax.grad(energy, 1)(weights, at) - wanted) ** 2)

    @jax.jit
    def step(state: tuple, data: list[jax.Array]) -> tuple[tuple, jax.Array]:
        count, weights, mean, square, peak = state
        count, gradient = count + 1, jax.grad(loss)(weights, *data[:2])
        mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, gradient)
        square = jax.tree.map(lambda s, g: 0.999 * s + 0.001 * g * g, square, gradient)
        peak = jax.tree.map(jnp.maximum, peak, square)

        def update(w: jax.Array, m: jax.Array, s: jax.Array) -> jax.Array:
            return w - 1e-3 * (0.01 * w + m / (1 - 0.9**count) / (jnp.sqrt(s / (1 - 0.999**count)) + 1e-8))

        weights = jax.tree.map(update, weights, mean, peak)
        return (count, weights, mean, square, peak), loss(weights, *data[2:])

    start = ([(draw(inputs, width), draw(width)) for inputs in [dim] + [width] * (layers - 1)], draw(width))
    state = (jnp.float32(0), start, *3 * [jax.tree.map(jnp.zeros_like, start)])
    data = [jnp.asarray(part) for part in random_data(pairs, dim)]

    def epoch() -> jax.Array:
        nonlocal state
        state, held_out = step(state, data)
        return held_out

    return epoch, float


def seconds_per_epoch(epoch: Epoch, wait: Wait, epochs: int) -> float:
    """The best of a few runs, after one epoch that compiles and warms up."""
    wait(epoch())
    times = []
    for _ in range(REPEATS):
        began = time.perf_counter()
        wait([epoch() for _ in range(epochs)][-1])
        times.append((time.perf_counter() - began) / epochs)
    return min(times)


if __name__ == "__main__":
    *shape, count = map(int, sys.argv[3:])
    build = {"torch": torch_epoch, "jax": jax_epoch}[sys.argv[1]]
    print(seconds_per_epoch(*build(sys.argv[2], *shape), count))

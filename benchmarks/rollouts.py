"""SciPy's RK45 on an uncorrected PyTorch model, and the pendulum's true flow."""

import time

import numpy as np
import torch
from peers import torch_network
from safetensors.torch import load_file
from scipy.integrate import solve_ivp

DURATION = 100
# Swings, as (p, q).
STARTS = np.random.default_rng(0).uniform([-1, -1.8], [1, 1.8], (50, 2))


def scipy_seconds(model: str) -> float:
    """`model` is a 2 × 200 network with raw angles."""
    network, weights = torch_network(2, 2, 200), load_file(model)
    names = ["layers.0.weight", "layers.0.bias", "layers.1.weight", "layers.1.bias", "output.weight"]
    network.load_state_dict(dict(zip(network.state_dict(), (weights[name] for name in names))))

    def field(_: float, state: np.ndarray) -> list[float]:
        at = torch.tensor(state, dtype=torch.float32, requires_grad=True)
        by_p, by_q = torch.autograd.grad(network(at).sum(), at)[0].tolist()
        return [-by_q, by_p]

    began = time.perf_counter()
    for start in STARTS:
        solve_ivp(field, (0, DURATION), start, rtol=1e-6, atol=1e-6)
    return time.perf_counter() - began


def true_ends() -> np.ndarray:
    flows = (solve_ivp(lambda _, y: [-np.sin(y[1]), y[0]], (0, DURATION), start, "DOP853", rtol=1e-11, atol=1e-11) for start in STARTS)
    return np.array([flow.y[:, -1] for flow in flows])

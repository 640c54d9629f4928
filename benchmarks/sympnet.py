"""A SympNet's error after one step of the pendulum. It learns the map itself, and has no Hamiltonian."""

import time

import numpy as np
import torch
from scipy.integrate import solve_ivp
from strupnet import SympNet

H = 0.8
SECONDS = 45
# As (p, q), in the box where ε_H is measured.
STARTS = np.random.default_rng(0).uniform(-1, 1, (500, 2)) * np.pi / np.sqrt(2)


def step_error(ends: np.ndarray) -> float:
    """The mean distance of `ends` from where the pendulum is one step after `STARTS`."""
    flows = (solve_ivp(lambda _, y: [-np.sin(y[1]), y[0]], (0, H), start, "DOP853", rtol=1e-13, atol=1e-13) for start in STARTS)
    return float(np.linalg.norm(ends - np.array([flow.y[:, -1] for flow in flows]), axis=1).mean())


def trained_ends(pairs_file: str) -> np.ndarray:
    """Trains the package's default network for `SECONDS`, with a rate that falls to zero, and takes one step."""
    pairs = torch.tensor(np.loadtxt(pairs_file, delimiter=",", skiprows=1))
    torch.manual_seed(0)
    network = SympNet(dim=1)
    optimiser = torch.optim.Adam(network.parameters())
    began = time.perf_counter()
    while (used := (time.perf_counter() - began) / SECONDS) < 1:
        optimiser.param_groups[0]["lr"] = 0.02 * (1 - used)
        optimiser.zero_grad()
        torch.nn.functional.mse_loss(network(pairs[:, 1:3], H), pairs[:, 3:]).backward()
        optimiser.step()
    return np.asarray(network(torch.tensor(STARTS), H).detach())

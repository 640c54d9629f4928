"""Writes the checkpoints in this folder, and PyTorch's H and field for their one network."""

import argparse
import json
import os

import torch
from safetensors.torch import save_file

torch.manual_seed(0)
widths = [4, 5, 5, 5, 5, 5, 3]
hidden = [(torch.nn.Linear(a, b), torch.nn.Tanh()) for a, b in zip(widths, widths[1:])]
# Twelve modules, so that "10" must not sort before "2".
network = torch.nn.Sequential(*sum(hidden, ()), torch.nn.Linear(3, 1))
for parameter in network.parameters():
    torch.nn.init.normal_(parameter, std=0.6)

points = torch.tensor([[0.3, -0.2, 0.5, 0.1], [-0.7, 0.4, 0.0, 0.9]], requires_grad=True)
energies = network(points)[:, 0] - network[-1].bias
(gradients,) = torch.autograd.grad(energies.sum(), points)
with open("expected.json", "w") as file:
    json.dump({"inputs": points.tolist(), "H": energies.tolist(), "gradients": gradients.tolist()}, file)

state = network.state_dict()
save_file(state, "plain.safetensors")
# The same numbers, stored column by column.
torch.save({name: tensor.t().contiguous().t() for name, tensor in state.items()}, "plain.pt")
optimiser = torch.optim.Adam(network[-1].parameters(), lr=0)
network(points).sum().backward()
optimiser.step()
torch.save({"epoch": 3, "net": network.state_dict(), "optimiser": optimiser.state_dict()}, "wrapped.pt")


class Trap:
    def __reduce__(self) -> tuple:
        return os.mkdir, ("was-run",)


def save_like_the_reference(name: str, nonlinearity: str) -> None:
    args = argparse.Namespace(name="double-pendulum", nonlinearity=nonlinearity, loss_type="euler-symp", h=0.25)
    layers = {f"differentiable_model.layer{int(key.split('.')[0]) // 2}.{key.split('.')[1]}": value for key, value in network.state_dict().items()}
    torch.save({"args": args, "model": layers, "stats": {"loss": [torch.tensor(1.0)], "trap": Trap()}}, name)


save_like_the_reference("reference.tar", "tanh")
save_like_the_reference("relu.tar", "relu")
torch.save(torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.LayerNorm(3), torch.nn.Linear(3, 1)).state_dict(), "normed.pt")
torch.save({"mean": torch.ones(4), **{f"net.{name}": tensor for name, tensor in state.items()}}, "scaled.pt")
torch.save(torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.ReLU(), torch.nn.Linear(3, 1)), "whole-relu.pt")
# Only the order of saving says that `encoder` comes before `decoder`.
torch.save({f"{'encoder' if index < 6 else 'decoder'}.{name}": tensor for index, (name, tensor) in enumerate(state.items())}, "halves.pt")

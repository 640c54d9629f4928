"""Writes the checkpoints in this folder, and PyTorch's H and field for their one network."""

import argparse
import collections
import copy
import itertools
import json
import os

import numpy as np
import torch
from safetensors.torch import save_file

torch.manual_seed(0)
widths = [4, 5, 5, 5, 5, 5, 3]
hidden = [(torch.nn.Linear(a, b), torch.nn.Tanh()) for a, b in itertools.pairwise(widths)]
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


def save_like_the_reference(name: str, nonlinearity: str, h: object = 0.25, protocol: int = 2) -> None:
    args = argparse.Namespace(name="double-pendulum", nonlinearity=nonlinearity, loss_type="euler-symp", h=h)
    layers = {f"differentiable_model.layer{int(key.split('.')[0]) // 2}.{key.split('.')[1]}": value for key, value in network.state_dict().items()}
    torch.save({"args": args, "model": layers, "stats": {"loss": [torch.tensor(1.0)], "trap": Trap()}}, name, pickle_protocol=protocol)


save_like_the_reference("reference.tar", "tanh")
save_like_the_reference("relu.tar", "relu")
torch.save(torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.LayerNorm(3), torch.nn.Linear(3, 1)).state_dict(), "normed.pt")
torch.save({"mean": torch.ones(4), **{f"net.{name}": tensor for name, tensor in state.items()}}, "scaled.pt")
torch.save(torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.ReLU(), torch.nn.Linear(3, 1)), "whole-relu.pt")
# Only the order of saving says that `encoder` comes before `decoder`.
halves = {f"{'encoder' if index < 6 else 'decoder'}.{name}": tensor for index, (name, tensor) in enumerate(state.items())}
torch.save(halves, "halves.pt")
torch.save(halves, "halves-legacy.pt", _use_new_zipfile_serialization=False)
save_like_the_reference("numpy-scalar.tar", "tanh", np.float64(0.25))
save_like_the_reference("numpy-single.tar", "tanh", np.float32(0.25), protocol=4)
save_like_the_reference("numpy-array.tar", "tanh", np.array(0.25))
lightning = {
    "pytorch-lightning_version": "2.5.0",
    "state_dict": {f"net.{name}": tensor for name, tensor in state.items()},
    "optimizer_states": [optimiser.state_dict()],
    "callbacks": {"EarlyStopping{'monitor': 'val.loss'}": {"best_score": torch.tensor(0.5)}},
    "hyper_parameters": {"criterion": torch.nn.MSELoss()},
}
torch.save(lightning, "lightning.ckpt")

# Whole modules. In this one the names count down, so only the module gives the order.
whole = torch.nn.Sequential(collections.OrderedDict((f"layer{20 - index}", module) for index, module in enumerate(network)))
torch.save(whole, "whole-protocol-1.pt", pickle_protocol=1)
torch.save({"epoch": 3, "model": torch.nn.Sequential(whole[:4], whole[4:])}, "whole-nested.pt", pickle_protocol=5)


class Scaled(torch.nn.Module):
    def __init__(self, net: torch.nn.Module) -> None:
        super().__init__()
        self.net, self.scale = net, torch.tensor(3.0)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.net(x) * self.scale


def doubled(_module: torch.nn.Module, _inputs: tuple, output: torch.Tensor) -> torch.Tensor:
    return 2 * output


small = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.Tanh(), torch.nn.Linear(3, 1))
torch.save(Scaled(small), "whole-scaled.pt")
torch.save({"runs": [Scaled(small)]}, "whole-scaled-listed.pt", pickle_protocol=4)
torch.save(torch.nn.Sequential(small[0], torch.nn.SiLU(), small[2]), "whole-silu.pt", pickle_protocol=4)
torch.save(torch.nn.Sequential(*small, torch.nn.Tanh()), "whole-squashed.pt")
hooked = copy.deepcopy(small)
hooked[0].register_forward_hook(doubled)
torch.save(hooked, "whole-hooked.pt")

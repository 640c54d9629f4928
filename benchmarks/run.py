"""Checks every device of this machine, and times it beside PyTorch and JAX in the same run.

Usage: python benchmarks/run.py [path/to/shnn]
"""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
SHNN = str(Path(sys.argv[1] if len(sys.argv) > 1 else HERE.parent / "target/release/shnn").resolve())
DIMENSIONS = {"pendulum": 2, "double-pendulum": 4, "fput": 12}
REPEATS = 3


class Shape(NamedTuple):
    system: str
    layers: int
    width: int
    pairs: int
    epochs: int

    def __str__(self) -> str:
        return f"{self.layers} × {self.width}, {self.pairs:,} pairs, dimension {DIMENSIONS[self.system]}"


PAPER_PENDULUM = Shape("pendulum", 2, 200, 2_000, 200)
CPU_SHAPES = [
    PAPER_PENDULUM,
    Shape("pendulum", 4, 200, 10_000, 15),
    Shape("double-pendulum", 3, 400, 100_000, 1),
    # Shapes that nothing was tuned to.
    Shape("double-pendulum", 3, 147, 7_300, 30),
    Shape("fput", 1, 93, 5_100, 200),
    Shape("fput", 5, 58, 3_700, 60),
]
GPU_SHAPES = [PAPER_PENDULUM._replace(epochs=1_000), Shape("double-pendulum", 4, 600, 100_000, 40)]


class Run(NamedTuple):
    output: str
    seconds: float
    megabytes: float


def shnn(line: str) -> Run:
    """Runs the command in the current folder, and measures the whole process."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as messages:
        began = time.perf_counter()
        process = subprocess.Popen([SHNN, *line.split()], stdout=output, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        output.seek(0)
        messages.seek(0)
        if status != 0:
            sys.exit(f"shnn {line} failed: {messages.read().decode()}")
        return Run(output.read(1 << 20).decode(), seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def fastest(line: str) -> float:
    return min(shnn(line).seconds for _ in range(REPEATS))


def our_epoch(shape: Shape, device: str) -> tuple[float, float]:
    """The seconds of an epoch, and the peak megabytes. A short run is subtracted as the start-up."""
    line = f"train {shape.system} --recipe paper --layers {shape.layers} --width {shape.width} --samples {shape.pairs}"

    def best(epochs: int) -> tuple[float, float]:
        runs = [shnn(f"{line} --device {device} --epochs {epochs} -o epoch.safetensors --json") for _ in range(REPEATS)]
        return min(json.loads(run.output)["seconds"] for run in runs), max(run.megabytes for run in runs)

    (short, _), (long, megabytes) = best(1), best(1 + 2 * shape.epochs)
    return (long - short) / (2 * shape.epochs), megabytes


def peer_epoch(peer: str, device: str, shape: Shape) -> float | None:
    numbers = [shape.layers, shape.width, shape.pairs, DIMENSIONS[shape.system], shape.epochs]
    result = subprocess.run([sys.executable, HERE / "peers.py", peer, device, *map(str, numbers)], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(f"skipped {peer} on {device}: {result.stderr.strip().splitlines()[-1:]}", file=sys.stderr)
        return None
    return float(result.stdout)


def compare_epochs(device: str, shapes: list[Shape]) -> dict[Shape, float | None]:
    """Prints a table, and returns PyTorch's times."""
    print(f"\n| AdamW epoch on {device} | shnn | PyTorch | JAX, jitted | shnn's peak memory |\n| --- | --- | --- | --- | --- |")
    pytorch = {}
    for shape in shapes:
        ours, megabytes = our_epoch(shape, device)
        peers = [peer_epoch(peer, "cpu" if device == "cpu" else "cuda", shape) for peer in ["torch", "jax"]]
        cells = [f"{1e3 * seconds:.4g} ms ({seconds / ours:.1f}×)" if seconds else "skipped" for seconds in peers]
        print(f"| {shape} | {1e3 * ours:.4g} ms | {' | '.join(cells)} | {megabytes:.0f} MB |", flush=True)
        pytorch[shape] = peers[0]
    return pytorch


def row(work: str, seconds: float, remark: str = "") -> None:
    print(f"| {work} | {seconds:.2f} s | {remark} |", flush=True)


def time_line(line: str, repeats: int = REPEATS) -> None:
    best = min((shnn(line) for _ in range(repeats)), key=lambda run: run.seconds)
    row(f"`{line.split(' -o ')[0]}`", best.seconds, f"{best.megabytes:.0f} MB")


def compare_rollouts() -> None:
    """Baking is counted, and so are both processes' starts."""
    import numpy as np
    import rollouts

    np.savetxt("starts.csv", rollouts.STARTS, delimiter=",", header="p,q")
    line = f"rollout baked --starts starts.csv --duration {rollouts.DURATION} --dt {rollouts.DURATION}"
    ours = fastest("correct model -o baked") + fastest(line)
    ends = np.loadtxt(shnn(line).output.splitlines()[2::2], delimiter=",")[:, 1:3]
    shnn("train pendulum --recipe paper --epochs 1500 -o theirs")
    theirs, error = rollouts.scipy_seconds("theirs"), abs(ends - rollouts.true_ends()).max()
    row("`correct`, then 50 rollouts to t = 100", ours, f"within {error:.0e}; SciPy on PyTorch {theirs:.1f} s ({theirs / ours:.0f}×)")


def compare_sympnet() -> None:
    """Both learn from the same table, and neither is told that q is an angle."""
    import numpy as np
    import sympnet

    shnn(f"data pendulum --h {sympnet.H} -o long.csv")
    seconds = fastest("train long.csv --scheme exact --angles q -o exact")
    np.savetxt("starts.csv", sympnet.STARTS, delimiter=",", header="p,q")
    orbits = shnn(f"rollout exact --starts starts.csv --duration {sympnet.H} --dt 1").output
    ours = sympnet.step_error(np.loadtxt(orbits.splitlines()[2::2], delimiter=",")[:, 1:3])
    theirs = sympnet.step_error(sympnet.trained_ends("long.csv"))
    remark = f"one step within {ours:.1e}; a SympNet after {sympnet.SECONDS} s, {theirs:.1e} ({theirs / ours:.0f}×)"
    row(f"`train --scheme exact` on pendulum pairs at h = {sympnet.H}", seconds, remark)


def time_commands(pytorch_epoch: float | None) -> None:
    print("\n| whole process | time | |\n| --- | --- | --- |")
    seconds = fastest("train pendulum -o model")
    peer = f"5,000 PyTorch epochs {5000 * pytorch_epoch:.0f} s ({5000 * pytorch_epoch / seconds:.0f}×)" if pytorch_epoch else ""
    row("`train pendulum`", seconds, peer)
    double = shnn("train double-pendulum --time-limit 4.5 --json -o double")
    row("`train double-pendulum --time-limit 4.5`", double.seconds, f"ε_H {json.loads(double.output)['eps_h']:.3f}")
    shnn("correct model -o baked")
    shnn("data pendulum --samples 1000000 -o million.csv")
    shnn("train double-pendulum --recipe paper --samples 1000 --epochs 30 -o wide")
    # A slowly damped oscillator, as a million positions.
    swing = (f"{tick / 1000},{math.exp(-tick / 5e5) * math.cos(tick / 100):.5f}\n" for tick in range(1_000_000))
    with open("recording.csv", "w") as file:
        file.write("t,q\n")
        file.writelines(swing)
    for line in [
        "train pendulum --h 1.6 --scheme exact -o exact",
        "eval model",
        "correct model -o baked",
        "plot model -o portrait.png",
        "rollout model --from 0,2.5 --duration 100",
        "energy model --at million.csv --order raw",
        "energy baked --at million.csv",
        "data double-pendulum --samples 100000 -o pairs.csv",
        "import wide --scheme midpoint --h 0.1 --activation tanh --inputs pq -o imported",
    ]:
        time_line(line)
    for line in [
        "energy model --at million.csv --order 8",
        "train million.csv --angles q -o measured",
        "train recording.csv -o measured",
        "eval wide",
        "plot wide --view level-sets -o levels.png",
        "reproduce --system spring,pendulum -o paper",
    ]:
        time_line(line, 1)
    # Last, since a child's peak memory counts that of this process, which PyTorch swells.
    if pytorch_epoch:
        compare_rollouts()
        compare_sympnet()


def time_page() -> None:
    print(flush=True)
    if shutil.which("node") and (HERE.parent / "dist").exists():
        subprocess.run(["node", HERE / "page.mjs"], cwd=HERE, env={**os.environ, "SHNN_COMMAND": SHNN}, check=True)
    else:
        print("Skipped the page: it needs `npm run build`.")


def main() -> None:
    checked = subprocess.run([SHNN, "devices", "--check"], check=False)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        devices = [entry for entry in json.loads(shnn("devices --json").output)["devices"][1:] if entry["available"]]
        for name in dict.fromkeys(entry["device"] for entry in devices):
            if all(entry["software"] for entry in devices if entry["device"] == name):
                print(f"\nNot timed: {name} is only a software adapter here.")
            else:
                compare_epochs(name if name in ["vulkan", "cuda"] else "gpu", GPU_SHAPES)
        time_commands(compare_epochs("cpu", CPU_SHAPES)[PAPER_PENDULUM])
    time_page()
    sys.exit(checked.returncode)


if __name__ == "__main__":
    main()

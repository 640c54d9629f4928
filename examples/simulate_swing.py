"""Writes swing.csv: what a tracker would give for a video of a pendulum. Usage: python simulate_swing.py > swing.csv"""

import math
import random

LENGTH, GRAVITY, FRICTION = 0.5, 9.81, 0.12  # m, m/s², 1/s
RATE, SECONDS, NOISE, DROPPED = 30, 22, 0.001, 0.01  # 1/s, s, m, share of frames
SUBSTEPS = 2000

rng = random.Random(1)
angle, speed, dt = 2.3, 0.0, 1 / (RATE * SUBSTEPS)
print("# Simulated, not measured: a 0.5 m pendulum with friction, at 30 frames a second with 1 mm of noise")
print("t (s),x (m),y (m)")
for frame in range(RATE * SECONDS):
    x, y = LENGTH * math.sin(angle) + rng.gauss(0, NOISE), -LENGTH * math.cos(angle) + rng.gauss(0, NOISE)
    if rng.random() > DROPPED:
        print(f"{frame / RATE:.3f},{x:.3f},{y:.3f}")
    for _ in range(SUBSTEPS):
        speed -= dt * (GRAVITY / LENGTH * math.sin(angle) + FRICTION * speed)
        angle += dt * speed

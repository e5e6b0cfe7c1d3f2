"""A noisy spiral of 100,000 points condenses onto its curve, without a graph.

python spiral.py [--out FIGURE]
"""

import graphmetry as gm
import matplotlib.pyplot as plt
import numpy as np
from arguments import parse_out

out = parse_out(__doc__, "spiral.png")
random = np.random.default_rng(0)
turns = np.sqrt(random.uniform(0.25, 9, 100_000))
places = turns * np.exp(2j * np.pi * turns)
noisy = np.c_[places.real, places.imag] + 0.15 * random.normal(size=(len(turns), 2))

figure, axes = plt.subplots(1, 3, figsize=(12, 4), layout="constrained")
for rounds, ax in zip((0, 1, 5), axes, strict=True):
    points = gm.condense(noisy, rounds) if rounds else noisy
    # On the curve, the radius and the angle in turns differ by a whole number.
    off = (
        np.hypot(*points.T) - np.arctan2(points[:, 1], points[:, 0]) / (2 * np.pi) + 0.5
    ) % 1 - 0.5
    finding = f"after {rounds} of 5 rounds: {off.std():.2f} from the curve"
    print(finding)
    gm.plot.points(points, ax=ax).set_title(finding)
figure.savefig(out)

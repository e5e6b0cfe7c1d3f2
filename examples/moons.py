"""Two moons of 20,000 points from one label each, and the class of every other place.

python moons.py [--out FIGURE]
"""

import graphmetry as gm
import matplotlib.pyplot as plt
import numpy as np
from arguments import parse_out
from sklearn.datasets import make_moons

out = parse_out(__doc__, "moons.png")
points, moon = make_moons(20_000, noise=0.08, random_state=0)
given = [np.argmax(moon == 0), np.argmax(moon == 1)]
labels = np.full(len(points), -1)
labels[given] = moon[given]

model = gm.KernelClassifier().fit(points, labels)
print(f"{np.mean(model.transduction_ == moon):.0%} of the points get their own moon.")

figure, ax = plt.subplots(figsize=(8, 5), layout="constrained")
x, y = np.meshgrid(np.linspace(-1.5, 2.5, 300), np.linspace(-1, 1.5, 200))
classes = model.predict(np.c_[x.ravel(), y.ravel()]).reshape(x.shape)
gm.plot.points(points, model.transduction_, ax=ax)
ax.contour(x, y, classes, [0.5], colors="grey")
ax.plot(*points[given].T, "k*", markersize=16, zorder=4)
figure.savefig(out)

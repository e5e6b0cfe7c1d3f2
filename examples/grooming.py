"""The two main ways in which the grooming networks of baboon groups differ.

    python grooming.py [FILE] [--out FIGURE]

FILE is mammals_grooming.npy, which is otherwise downloaded. The data are by Franz, Altmann and
Alberts (2015), and are published in https://github.com/geomstats/geomstats under
geomstats/datasets/data/graph_space.
"""

import graphmetry as gm
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from arguments import parse

file, out = parse(__doc__, "grooming.png", optional=True)
# The file has each edge once, in either direction.
groups = gm.read_population(file, symmetrize="sum") if file else gm.datasets.load_mammals()
model = gm.GeodesicPCA(n_components=2, n_init=5).fit(groups)
print("Shares of the variance:", model.explained_variance_ratio_.round(2))
print("Left of the Fréchet variance:", model.residual_ratio_.round(2))

figure, axes = plt.subplot_mosaic("abcSS;defSS", figsize=(14, 6), layout="constrained")
order = np.argsort(np.argsort(-model.mean_.sum(axis=0)))
angles = 2 * np.pi * order / len(order)
circle = np.c_[np.sin(angles), np.cos(angles)]
for number, names in enumerate(["abc", "def"]):
    for ax in gm.plot.component(
        model, number, coordinates=circle, axes=[axes[name] for name in names]
    ):
        ax.set_title(f"component {number}: {ax.get_title()}", fontsize=10)
animals = pd.Series([graph.any(axis=0).sum() for graph in groups.edges], name="animals")
gm.plot.scores(model, animals, ax=axes["S"])
figure.savefig(out)

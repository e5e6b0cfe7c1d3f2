"""Mean letters from distorted line drawings, and a classifier made of them.

    python letters.py FOLDER [--out FIGURE]

FOLDER is Letter-low, Letter-med or Letter-high, from the IAM graph database of Riesen and Bunke
(2008), which is free for non-commercial research. They are published in the TU collection at
http://www.graphlearning.io.
"""

import graphmetry as gm
import matplotlib.pyplot as plt
import numpy as np
from arguments import parse

folder, out = parse(__doc__, "letters.png")
drawings = gm.read_population(folder)
letters = np.array(list("KNLZTXFVYWHAIEM"))[drawings.covariates.iloc[:, 0].astype(int)]

model = gm.NearestMeanClassifier().fit(drawings[::2], letters[::2])
accuracy = model.score(drawings[1::2], letters[1::2])
print(f"The nearest mean names {accuracy:.1%} of the other drawings correctly.")

figure, axes = plt.subplots(3, 5, figsize=(10, 7), layout="constrained")
filled = model.permutations_ < model.sizes_[:, None]
for letter, edges, places, ax in zip(
    model.classes_, model.means_, model.node_means_, axes.flat, strict=True
):
    # An empty slot counts as the point (0, 0), which would pull the means towards it.
    presence = filled[letters[::2] == letter].mean(axis=0)
    usual = presence > 0.5
    gm.plot.graph(
        edges[usual][:, usual], places[usual] / presence[usual, None], labels=[], scale=1, ax=ax
    )
    ax.set_title(letter)
figure.savefig(out)

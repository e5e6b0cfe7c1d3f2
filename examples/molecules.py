"""Which molecules are mutagenic, by message passing along their bonds.

    python molecules.py FOLDER [--out FIGURE]

FOLDER is MUTAG (Debnath et al., 1991), from the TU collection at http://www.graphlearning.io.
"""

import graphmetry as gm
import matplotlib.pyplot as plt
import numpy as np
from arguments import parse
from sklearn.model_selection import StratifiedKFold, cross_val_predict

folder, out = parse(__doc__, "molecules.png")
molecules = gm.read_population(folder)
mutagenic = (molecules.covariates["label"] == "1").to_numpy()

folds = StratifiedKFold(10, shuffle=True, random_state=0)
chances = cross_val_predict(
    gm.GraphClassifier(), molecules, mutagenic, cv=folds, method="predict_proba"
)[:, 1]
print(
    f"{np.mean((chances > 0.5) == mutagenic):.0%} of {len(molecules)} held-out molecules are right."
)

figure, axes = plt.subplots(2, 4, figsize=(12, 6), layout="constrained")
ranked = np.argsort(chances)[np.linspace(0, len(chances) - 1, axes.size).astype(int)]
for k, ax in zip(ranked, axes.flat, strict=True):
    atoms = molecules.node_attributes[k].argmax(axis=1)
    gm.plot.clusters(gm.Graph(molecules.edges[k].sum(axis=2)), atoms, ax=ax)
    ax.set_title(f"{chances[k]:.0%}; it is{' not' * (not mutagenic[k])} mutagenic")
figure.savefig(out)

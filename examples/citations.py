"""The topics of papers, from their words, their citations and 20 labels a topic.

    python citations.py FOLDER [--out FIGURE]

FOLDER holds Cora or Citeseer (Sen et al., 2008) with the split of Yang, Cohen and Salakhutdinov,
which is published at https://github.com/kimiyoung/planetoid, as edges.csv, features.mtx,
labels.csv (node, label) and split.csv (node, split).
"""

import graphmetry as gm
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import scipy.io
from arguments import parse

folder, out = parse(__doc__, "citations.png")
topics = pd.read_csv(folder / "labels.csv")["label"].to_numpy()
split = pd.read_csv(folder / "split.csv")["split"].to_numpy()
words = scipy.io.mmread(folder / "features.mtx", spmatrix=False)
graph = gm.Graph.from_edges(pd.read_csv(folder / "edges.csv").to_numpy(), nodes=len(topics))
known, tested = (np.where(split == part, topics, -1) for part in ("train", "test"))

models = {layer: gm.NodeClassifier(layer).fit(graph, words, known) for layer in ("dense", "gcn")}
figure, axes = plt.subplots(1, 3, figsize=(13, 4), layout="constrained")
for (layer, model), ax in zip(models.items(), axes, strict=False):
    finding = f"{layer}: {model.score(graph, words, tested):.1%} of the test papers"
    print(finding)
    # Each topic is a corner of a polygon, and pulls a paper by its probability.
    corners = np.exp(2j * np.pi * model.classes_ / len(model.classes_))
    places = model.predict_proba(graph, words) @ corners
    gm.plot.points(np.c_[places.real, places.imag], topics, ax=ax).set_title(finding)
gm.plot.loss(models["gcn"], ax=axes[2])
figure.savefig(out)

"""PyTorch Geometric's and scikit-learn's side of the jobs. Each returns the call to time."""

import itertools
import pickle
import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from harness import timed, timed_after_set_up
from scipy import sparse
from sklearn.cluster import SpectralClustering
from sklearn.kernel_approximation import RBFSampler
from sklearn.semi_supervised import LabelSpreading
from torch import nn
from torch.nn import functional
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import ChebConv, GCNConv, MessagePassing, global_add_pool
from torch_geometric.utils import to_torch_csr_tensor

Call = Callable[[], Any]


def _dropped(features: torch.Tensor, rate: float) -> torch.Tensor:
    if features.layout == torch.strided:
        return features
    values = functional.dropout(features.values(), rate)
    if features.layout == torch.sparse_coo:
        return torch.sparse_coo_tensor(
            features.indices(), values, features.shape, is_coalesced=True
        )
    return torch.sparse_csr_tensor(
        features.crow_indices(), features.col_indices(), values, features.shape
    )


def node_network(
    edges: np.ndarray, features: Any, labels: np.ndarray, settings: dict[str, Any], seeds: list[int]
) -> Call:
    """In whichever layouts of the edges and the features make an epoch fastest."""
    hidden, rate, cheb = settings["hidden"], settings["dropout"], settings["layer"] == "cheb"
    index, known = (
        torch.tensor(np.r_[edges, edges[:, ::-1]].T).unique(dim=1),
        torch.tensor(np.flatnonzero(labels >= 0)),
    )
    truth = torch.tensor(labels)[known]
    if sparse.issparse(features):
        rows = sparse.csr_array(features / np.maximum(features.sum(axis=1), 1)[:, None])
        dense = torch.tensor(rows.toarray(), dtype=torch.float32)
        inputs = [dense] if cheb else [dense.to_sparse_coo(), dense.to_sparse_csr()]
    else:
        inputs = [torch.tensor(features, dtype=torch.float32)]
    links = [index] if cheb else [index, to_torch_csr_tensor(index, size=len(labels))]

    def train(x: torch.Tensor, graph: torch.Tensor, epochs: int, seed: int) -> np.ndarray:
        torch.manual_seed(seed)
        first, last = (
            ChebConv(*sizes, K=3) if cheb else GCNConv(*sizes, cached=True)
            for sizes in ((x.shape[1], hidden), (hidden, int(labels.max()) + 1))
        )
        groups = [
            {"params": first.parameters(), "weight_decay": settings["weight_decay"]},
            {"params": last.parameters()},
        ]
        optimizer = torch.optim.Adam(groups, 0.01, fused=True)
        for _ in range(epochs):
            optimizer.zero_grad()
            given = functional.dropout(x, rate) if cheb else _dropped(x, rate)
            outputs = last(functional.dropout(first(given, graph).relu(), rate), graph)
            functional.cross_entropy(outputs[known], truth).backward()
            optimizer.step()
        return last(first(x, graph).relu(), graph).argmax(dim=1).numpy()

    trial = max(3, settings["max_epochs"] // 10)
    best = min(
        itertools.product(inputs, links),
        key=lambda pair: min(timed(train, [(*pair, trial, 0)] * 2).seconds),
    )
    return lambda: [train(*best, settings["max_epochs"], seed) for seed in seeds]


class _Messages(MessagePassing):
    """graphmetry's layer, with the products taken once for each node."""

    def __init__(self, inputs: int, outputs: int, edge_dim: int) -> None:
        super().__init__("add")
        self.nodes, self.edges = nn.Linear(inputs, 3 * outputs), nn.Linear(edge_dim, outputs, False)
        self.heard = nn.Linear(outputs, outputs, False)

    def forward(self, x: torch.Tensor, index: torch.Tensor, edges: torch.Tensor) -> torch.Tensor:
        own, other, kept = self.nodes(x).chunk(3, dim=1)
        return kept + self.heard(
            self.propagate(index, own=own, other=other, edges=self.edges(edges))
        )

    def message(
        self, own_i: torch.Tensor, other_j: torch.Tensor, edges: torch.Tensor
    ) -> torch.Tensor:
        return (own_i + other_j + edges).relu()


class _GraphNetwork(nn.Module):
    def __init__(self, sample: Data, settings: dict[str, Any], classes: int) -> None:
        super().__init__()
        hidden, self.drop = settings["hidden"], nn.Dropout(settings["dropout"])
        edge_dim = sample.edge_attr.shape[1]
        self.layers = nn.ModuleList(
            _Messages(a, b, edge_dim) for a, b in itertools.pairwise([sample.x.shape[1], *hidden])
        )
        self.head = nn.Sequential(
            nn.Linear(hidden[-1], hidden[-1]), nn.ReLU(), self.drop, nn.Linear(hidden[-1], classes)
        )

    def forward(self, batch: Any) -> torch.Tensor:
        x = batch.x
        for layer in self.layers:
            x = self.drop(layer(x, batch.edge_index, batch.edge_attr).relu())
        return self.head(global_add_pool(x, batch.batch, batch.num_graphs))


def graph_network(
    edges: list[np.ndarray],
    attributes: list[np.ndarray],
    labels: np.ndarray,
    folds: list[Any],
    settings: dict[str, Any],
) -> Call:
    """The batches are collated once and only their order is shuffled, which spares it much time."""
    graphs = []
    for weights, x, label in zip(edges, attributes, labels, strict=True):
        layers = torch.tensor(weights.reshape(len(x), len(x), -1), dtype=torch.float32)
        index = layers.any(dim=2).nonzero().T
        graphs.append(
            Data(torch.tensor(x, dtype=torch.float32), index, layers[*index], torch.tensor([label]))
        )

    def train(rows: np.ndarray, held: np.ndarray) -> np.ndarray:
        torch.manual_seed(settings["random_state"])
        model = _GraphNetwork(graphs[0], settings, labels.max() + 1)
        batches = list(DataLoader([graphs[k] for k in rows], settings["batch_size"], shuffle=True))
        optimizer = torch.optim.Adam(model.parameters(), settings["learning_rate"], fused=True)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, settings["max_epochs"])
        for _ in range(settings["max_epochs"]):
            for k in torch.randperm(len(batches)).tolist():
                optimizer.zero_grad()
                functional.cross_entropy(model(batches[k]), batches[k].y).backward()
                optimizer.step()
            schedule.step()
        return (
            model.eval()(next(iter(DataLoader([graphs[k] for k in held], len(held)))))
            .argmax(1)
            .numpy()
        )

    return lambda: [train(*fold) for fold in folds]


def sampled_filter(
    points: np.ndarray, signal: np.ndarray, bandwidth: float, time: float, count: int, seed: int
) -> Call:
    """The random walk's heat filter, in three passes through blocks that stay in the cache."""

    def call() -> np.ndarray:
        sampler = RBFSampler(gamma=0.5 / bandwidth**2, n_components=count, random_state=seed).fit(
            points
        )
        blocks = [slice(first, first + 2048) for first in range(0, len(points), 2048)]
        total = sum(sampler.transform(points[block]).sum(axis=0) for block in blocks)
        least = 2 * np.linalg.norm(total) / count**0.5
        gram, sums, degrees = np.zeros((count, count)), np.zeros(count), np.empty(len(points))
        for block in blocks:
            features = sampler.transform(points[block])
            degrees[block] = np.maximum(features @ total, least)
            sums += signal[block] @ features
            features /= np.sqrt(degrees[block])[:, None]
            gram += features.T @ features
        values, vectors = np.linalg.eigh(gram)
        gains = (np.exp(-time * np.maximum(1 - values, 0)) - np.exp(-time)) / values
        weights = vectors @ (gains * (sums @ vectors))
        parts = np.concatenate([sampler.transform(points[block]) @ weights for block in blocks])
        return np.exp(-time) * signal + parts / degrees

    return call


def label_spreading(
    points: np.ndarray, labelings: list[np.ndarray], options: dict[str, Any]
) -> Call:
    return lambda: [
        LabelSpreading("knn", n_jobs=-1, **options).fit(points, y).transduction_ for y in labelings
    ]


def point_clusters(points: np.ndarray, k: int, seed: int) -> Call:
    model = SpectralClustering(
        k, affinity="nearest_neighbors", assign_labels="cluster_qr", random_state=seed, n_jobs=-1
    )
    return lambda: model.fit_predict(points)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    (arguments,) = pickle.load(sys.stdin.buffer)
    pickle.dump(timed_after_set_up(globals()[sys.argv[1]], *arguments), sys.stdout.buffer)

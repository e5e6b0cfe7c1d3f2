"""scikit-learn estimators."""

from sklearn.exceptions import ConvergenceWarning

from .clusters import GraphKMeans, NearestMeanClassifier
from .components import GeodesicPCA
from .conformal import ConformalSet
from .kernels import KernelClassifier, KernelClustering, KernelFeatures, KernelFilter
from .linear import FrechetMean, GraphRegression
from .networks import (
    GraphClassifier,
    GraphRegressor,
    LearnedFeatures,
    NodeClassifier,
    NodeRegressor,
)
from .spectral import SpectralClustering

__all__ = [
    "ConformalSet",
    "ConvergenceWarning",
    "FrechetMean",
    "GeodesicPCA",
    "GraphClassifier",
    "GraphKMeans",
    "GraphRegression",
    "GraphRegressor",
    "KernelClassifier",
    "KernelClustering",
    "KernelFeatures",
    "KernelFilter",
    "LearnedFeatures",
    "NearestMeanClassifier",
    "NodeClassifier",
    "NodeRegressor",
    "SpectralClustering",
]

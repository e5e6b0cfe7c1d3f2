"""scikit-learn estimators."""

from sklearn.exceptions import ConvergenceWarning

from .clusters import GraphKMeans, NearestMeanClassifier
from .components import GeodesicPCA
from .conformal import ConformalSet
from .curves import AlignedRegressor, GaussianProcessRegression, NeuralRegression
from .equivariant import EquivariantRegression
from .forecaster import GraphForecaster
from .generalized import BinaryMean, BinaryRegression, CountRegression
from .kernels import KernelClassifier, KernelClustering, KernelFeatures, KernelFilter
from .linear import FrechetMean, GraphRegression
from .networks import (
    GraphClassifier,
    GraphRegressor,
    LearnedFeatures,
    NodeClassifier,
    NodeRegressor,
)
from .presence import PresenceMean, PresenceRegression
from .spectral import SpectralClustering

__all__ = [
    "AlignedRegressor",
    "BinaryMean",
    "BinaryRegression",
    "ConformalSet",
    "ConvergenceWarning",
    "CountRegression",
    "EquivariantRegression",
    "FrechetMean",
    "GaussianProcessRegression",
    "GeodesicPCA",
    "GraphClassifier",
    "GraphForecaster",
    "GraphKMeans",
    "GraphRegression",
    "GraphRegressor",
    "KernelClassifier",
    "KernelClustering",
    "KernelFeatures",
    "KernelFilter",
    "LearnedFeatures",
    "NearestMeanClassifier",
    "NeuralRegression",
    "NodeClassifier",
    "NodeRegressor",
    "PresenceMean",
    "PresenceRegression",
    "SpectralClustering",
]

"""scikit-learn estimators."""

from sklearn.exceptions import ConvergenceWarning

from .clusters import GraphKMeans, NearestMeanClassifier
from .components import GeodesicPCA
from .conformal import ConformalSet
from .linear import FrechetMean, GraphRegression
from .spectral import SpectralClustering

__all__ = [
    "ConformalSet",
    "ConvergenceWarning",
    "FrechetMean",
    "GeodesicPCA",
    "GraphKMeans",
    "GraphRegression",
    "NearestMeanClassifier",
    "SpectralClustering",
]

"""scikit-learn estimators for populations of graphs."""

from sklearn.exceptions import ConvergenceWarning

from .clusters import GraphKMeans, NearestMeanClassifier
from .components import GeodesicPCA
from .conformal import ConformalSet
from .linear import FrechetMean, GraphRegression

__all__ = [
    "ConformalSet",
    "ConvergenceWarning",
    "FrechetMean",
    "GeodesicPCA",
    "GraphKMeans",
    "GraphRegression",
    "NearestMeanClassifier",
]

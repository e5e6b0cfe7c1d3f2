"""Statistics for populations of graphs, and for signals on a graph."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Names load on first use, so that the command line does not wait for libraries it will not need.
_EXPORTS = {
    "_core": ["num_threads", "set_num_threads"],
    "assignment": ["LinearAssignment", "linear_assignment"],
    "clustering": ["PartitionQuality", "partition_quality", "suggest_n_clusters"],
    "correlation": ["correlation_networks"],
    "estimators": [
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
    ],
    "files.graphs": ["read_graph"],
    "files.models": ["load", "save"],
    "files.populations": ["read_population"],
    "files.signal_tables": ["read_table"],
    "files.writing": ["write_graph", "write_population", "write_table"],
    "filtering": ["apply_filter", "atoms", "frame_bounds", "synthesize"],
    "forecasting": ["RollingForecast", "rolling_forecast"],
    "fourier": ["Spectrum", "eigenpairs", "fourier_transform", "inverse_fourier_transform"],
    "graph": ["Graph"],
    "kernels": ["condense"],
    "matching": [
        "QuadraticAssignment",
        "Geodesic",
        "Match",
        "distance",
        "geodesic",
        "match",
        "pairwise_distances",
        "quadratic_assignment",
    ],
    "neighbors": ["knn_graph", "radius_graph"],
    "population": ["Population"],
    "recovery": [
        "Denoised",
        "Imputed",
        "SpreadLabels",
        "denoise",
        "impute",
        "interpolate",
        "solve_laplacian",
        "spread_labels",
    ],
    "reduction": ["Pyramid", "PyramidCoefficients", "kron_reduce", "sparsify"],
    "remote.shards": ["Shards"],
    "resampling": ["Bootstrap", "CrossValidation", "bootstrap", "cross_validate"],
    "roles": ["RoleTable", "role_table"],
    "sampling": [
        "Reconstruction",
        "SensorPlacement",
        "coherence",
        "local_coherence",
        "place_sensors",
        "reconstruct",
        "sample_nodes",
        "samples_needed",
        "sampling_distribution",
    ],
    "significance": ["PermutationTest", "covariate_test", "group_test"],
    "stationary": ["SpectralDensity", "WienerFiltered", "estimate_psd", "wiener_filter"],
}
_SUBMODULES = ["datasets", "filters", "plot", "simulate"]
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}

if TYPE_CHECKING:
    from . import datasets as datasets
    from . import filters as filters
    from . import plot as plot
    from . import simulate as simulate
    from ._core import num_threads as num_threads
    from ._core import set_num_threads as set_num_threads
    from .assignment import *  # noqa: F403
    from .clustering import *  # noqa: F403
    from .correlation import *  # noqa: F403
    from .estimators import *  # noqa: F403
    from .files.graphs import *  # noqa: F403
    from .files.models import *  # noqa: F403
    from .files.populations import *  # noqa: F403
    from .files.signal_tables import *  # noqa: F403
    from .files.writing import *  # noqa: F403
    from .filtering import *  # noqa: F403
    from .forecasting import *  # noqa: F403
    from .fourier import *  # noqa: F403
    from .graph import Graph as Graph
    from .kernels import *  # noqa: F403
    from .matching import *  # noqa: F403
    from .neighbors import *  # noqa: F403
    from .population import Population as Population
    from .recovery import *  # noqa: F403
    from .reduction import *  # noqa: F403
    from .remote.shards import *  # noqa: F403
    from .resampling import *  # noqa: F403
    from .roles import *  # noqa: F403
    from .sampling import *  # noqa: F403
    from .significance import *  # noqa: F403
    from .stationary import *  # noqa: F403
else:
    __all__ = sorted([*_MODULE_OF, *_SUBMODULES])


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f".{name}", __name__)
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*_MODULE_OF, *_SUBMODULES, "__version__"]

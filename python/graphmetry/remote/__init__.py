"""Work on a Dask cluster. Only these modules import Dask, and only when they are asked to."""

import sys
from contextlib import suppress
from typing import Any

from .. import _core


def is_dask_array(value: Any) -> bool:
    module = sys.modules.get("dask.array")
    return module is not None and isinstance(value, module.Array)


def connect(client: Any) -> Any:
    """The client, one for a scheduler's address, or else the current one."""
    try:
        import distributed
    except ImportError:
        raise ValueError("a cluster needs Dask: pip install 'graphmetry[dask]'") from None
    if isinstance(client, str):
        return distributed.Client(client, set_as_default=False)
    if client is not None and not isinstance(client, distributed.Client):
        raise ValueError(f"client must be a Dask Client or a scheduler's address; got {client!r}")
    return client or distributed.get_client()


def client_for(value: Any, client: Any) -> Any:
    """The client that is to work on `value`, or None for this process."""
    if client is not None:
        return connect(client)
    if not is_dask_array(value) or "distributed" not in sys.modules:
        return None
    try:
        return connect(None)
    except ValueError:
        return None


def count_threads(client: Any) -> int:
    """At least 1, since workers may be yet to come."""
    return max(1, sum(client.nthreads().values()))


def keep_to_own_threads() -> None:
    """A task uses no more threads than its worker has, so that workers can share a machine."""
    if "distributed" in sys.modules:
        with suppress(ValueError):
            _core.limit_own_threads(sys.modules["distributed"].get_worker().state.nthreads)

"""Which files of a folder hold graphs."""

import re
from pathlib import Path

from .arrays import ARRAYS
from .networks import NETWORKS
from .reading import WORKBOOKS, Source, folded, natural_key

_TABLES = (".csv", ".tsv", ".txt", ".tab", ".dat", ".edges", ".edgelist", ".el", ".parquet", ".pq")
_ABOUT = re.compile(r"readme|licen[cs]e|^source$|^notes?$")
SIDE_TABLES = ("covariates", "nodes")


def listing(folder: Path) -> list[Path]:
    """In natural order, without hidden files."""
    shown = (path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    return sorted(shown, key=lambda path: natural_key(path.name))


def may_hold_graphs(path: Path) -> bool:
    member = Source(path)
    known = member.suffix in (*_TABLES, *WORKBOOKS, *ARRAYS, *NETWORKS)
    return path.is_file() and known and not _ABOUT.search(folded(member.stem))

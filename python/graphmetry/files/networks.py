"""GraphML and GML files."""

from __future__ import annotations

import io
import re
from typing import Any

from .reading import Reading, Source, counted, folded, listed

NETWORKS = (".graphml", ".gml")


def _gml(source: Source, reading: Reading) -> Any:
    import networkx as nx

    from .text import decode

    # NetworkX refuses a repeated edge unless the file says that it may have some.
    text = re.sub(r"\bmultigraph\s+[01]", "", decode(source, source.content(), reading))
    with source.read_as("GML"):
        graph = nx.parse_gml(
            re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1), label=None
        )
    labels = dict(graph.nodes(data="label"))
    if None in labels.values() or len(set(labels.values())) < len(labels):
        return graph
    return nx.relabel_nodes(graph, labels)


def read_network(source: Source, reading: Reading) -> Any:
    import networkx as nx

    if source.suffix == ".gml":
        graph = _gml(source, reading)
    else:
        content = source.content()
        with source.read_as("GraphML"):
            graph = nx.read_graphml(io.BytesIO(content))
    if repeats := graph.number_of_edges() - len(set(graph.edges())):
        reading.note(
            f"{source.path.name}: of {counted(graph.number_of_edges(), 'edge')}, {repeats:,} "
            "repeat another; their weights are added"
        )
    return graph


def weight_keys(
    source: Source, graph: Any, wanted: list[str] | None, reading: Reading
) -> list[str]:
    """The edge attributes that are the weights; none if the graph has no weights."""
    numeric = {
        key
        for *_, values in graph.edges(data=True)
        for key, value in values.items()
        if isinstance(value, int | float) and key not in ("id", "key")
    }
    by_name = {folded(key): key for key in numeric}
    for name in wanted or ():
        if folded(name) not in by_name and graph.number_of_edges():
            raise ValueError(
                f"{source} has no numeric edge attribute {name!r}; it has "
                f"{listed(sorted(numeric)) or 'none'}"
            )
    keys = (
        [by_name.get(folded(name), name) for name in wanted]
        if wanted
        else [by_name[k] for k in ("weight", "value") if k in by_name][:1]
    )
    if unused := numeric - set(keys):
        reading.note(f"edge attributes not used: {listed(sorted(unused))} (see the option weights)")
    for *_, values in graph.edges(data=True) if keys and not wanted else ():
        values.setdefault(keys[0], graph.graph.get("edge_default", {}).get(keys[0], 1))
    return keys


def positions(graph: Any) -> list[list[float]] | None:
    places = [values.get("graphics", values) for _, values in graph.nodes(data=True)]
    has_place = all(
        isinstance(place, dict) and isinstance(place.get(axis), int | float)
        for place in places
        for axis in "xy"
    )
    return [[place["x"], place["y"]] for place in places] if has_place and places else None

import graphmetry as gm
import numpy as np
import pytest

STAR = np.array([[0, 9, 5], [9, 0, 0], [5, 0, 0]])


def test_two_nodes_trade_places():
    names = [["hub", "near", "far"]] * 2 + [["near", "hub", "far"]] * 2 + [["hub", "guest"]]
    graphs = gm.Population([STAR] * 4 + [STAR[:2, :2]], node_names=names)
    model = gm.FrechetMean().fit(graphs)
    table = gm.role_table(model, by=["before", "before", "after", "after", "later"])
    assert table.usual.loc[["hub", "near", "far"], ["before", "after"]].to_numpy().tolist() == [
        [0, 1],
        [1, 0],
        [2, 2],
    ]
    assert table.usual.loc["guest"].isna().tolist() == [True, True, False]
    assert table.change.to_dict() == pytest.approx({"near": 0.5, "hub": 0.48, "far": 0, "guest": 0})
    overall = gm.role_table(model).counts
    assert overall[overall["node"] == "hub"][["count", "share"]].to_numpy().tolist() == [
        [3, 0.6],
        [2, 0.4],
    ]


def test_unnamed_nodes_go_by_number_and_padding_is_no_node():
    result = gm.group_test([STAR, STAR[::-1, ::-1], STAR[:2, :2], STAR], [0, 0, 1, 1])
    counts = gm.role_table(result).counts
    assert counts.groupby("node")["count"].sum().to_dict() == {0: 4, 1: 4, 2: 3}
    with pytest.raises(ValueError, match="no alignment"):
        gm.role_table(gm.match(STAR, STAR))

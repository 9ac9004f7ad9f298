import math

import numpy as np
import pytest
import streamfuse as sf

TRADES = np.array([(2.5, 10), (1.0, 3), (4.0, 5)], [("price", "f4"), ("shares", "i4")])


def test_records_map_filter_and_sum_in_one_kernel():
    trades = sf.stream(TRADES)
    sf.reset_counters()
    total = trades.map(lambda t: t.price * t["shares"]).filter(lambda value: value > 4).sum()
    assert sf.counters()["launches"] == 1
    assert (float(total), total.dtype) == (45, np.float64)


def test_a_kernel_may_return_a_record_a_dict_or_a_tuple():
    def doubled(trade):
        trade.price *= 2
        return trade

    assert sf.stream(TRADES).map(doubled).to_array().tolist() == [(5, 10), (2, 3), (8, 5)]
    assert sf.iota(2).map(lambda i: {"half": i / 2, "odd": i % 2 == 1}).to_array()["half"].tolist() == [
        0,
        0.5,
    ]
    assert [int(each) for each in sf.iota(4).map(lambda i: (i, i * i)).sum()] == [6, 14]


def test_values_follow_the_rules_of_arrays():
    def formula(x):
        return (
            sf.where(x < 0, x // 2 + x % 3, sf.clip(x, 0, 2) ** 3)
            + np.sqrt(abs(x)).astype(np.int8)
            + np.float32(1) / 4
        )

    values = sf.asarray([-7, -1, 0, 1, 9], sf.int16)
    got = sf.stream(values).map(formula).to_array()
    assert (got.tolist(), got.dtype) == (formula(values).tolist(), formula(values).dtype)


def test_zip_expand_scan_and_reduce():
    runs = sf.stream([10, 20, 30], [2, 0, 1]).expand(
        lambda _start, length: length, lambda start, _length, rank: start + rank
    )
    assert runs.to_array().tolist() == [10, 11, 30]
    assert runs.exclusive_scan(1, lambda a, b: a + b).to_array().tolist() == [1, 11, 22]
    assert float(runs.reduce(0.5, sf.maximum)) == 30
    assert [int(each) for each in runs.summarize("min", "count", "max")] == [10, 3, 30]


def test_tables_branches_and_loops():
    rates = sf.table([2.0, 3.0])
    guarded = sf.iota(3).map(lambda i: sf.when(i < len(rates), lambda: rates[i], lambda: 0))
    assert guarded.to_array().tolist() == [2, 3, 0]
    grown = sf.iota(3).map(lambda years: sf.loop(0, years, 1, lambda year, value: value * rates[year] / 4))
    assert grown.to_array().tolist() == [1, 0.5, 0.375]
    halvings = sf.stream([1, 9]).map(
        lambda n: sf.loop_while((n, 0), lambda s: s[0] > 1, lambda s: (s[0] // 2, s[1] + 1))[1]
    )
    assert halvings.to_array().tolist() == [0, 3]
    assert sf.tabulate((2, 2), lambda i, j: rates[i] * j).tolist() == [[0, 2], [0, 3]]
    with pytest.raises(IndexError, match="index 2"):
        sf.iota(3).map(lambda i: rates[i]).to_array()


def test_captures_are_never_stale():
    assert [sf.stream([2]).map(lambda x, k=k: x * k).to_array().item() for k in (3, 5)] == [6, 10]


def test_algorithms_take_lambdas():
    trades = sf.stream(TRADES)
    assert trades.sort_by(lambda t: t.price * t.shares)["shares"].tolist() == [3, 5, 10]
    assert trades.sort_with(lambda a, b: a.price > b.price)["shares"].tolist() == [5, 10, 3]
    assert trades.find_if(lambda t: t.shares < 4) == 1
    assert trades.partition(lambda t: t.price > 3)[1] == 1
    assert sf.sort(sf.iota(3).map(lambda i: -i)).tolist() == [-2, -1, 0]
    assert sf.group_by([1, 0, 1], [6, 5, 3], sf.reducer(0, lambda a, b: a ^ b))[1].tolist() == [5, 5]
    assert sf.group_by([1, 0, 1], [6, 5, 3], "max")[1].tolist() == [5, 6]


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        (lambda x: 1 if x > 0 else 2, "where"),
        (math.sqrt, r"sf\.sqrt"),
        (lambda x: x + sf.arange(2), r"sf\.table"),
        (lambda _x: None, "return"),
    ],
)
def test_misuse_names_the_remedy(kernel, words):
    with pytest.raises(TypeError, match=words):
        sf.iota(3).map(kernel)
    assert sf.iota(3).count() == 3


def test_a_state_is_as_wide_as_it_ever_gets():
    moved = sf.iota(1).map(lambda _i: sf.loop(0, 3, (0, 0), lambda _step, s: (s[0] + s[1], s[1] + 0.5)))
    assert moved.to_array().tolist() == [(1.5, 1.5)]
    assert float(sf.stream([3, 4, 1]).reduce(0, sf.hypot)) == pytest.approx(26**0.5)
    assert (
        sf.stream(sf.ones(1, "f4")).map(lambda v: sf.loop(0, 3, 0.0, lambda _i, s: s + v)).dtype == np.float32
    )


def test_nested_fields_and_subarrays():
    bodies = np.array(
        [((1, 2), [3, 4], 5)], [("at", [("x", "f4"), ("y", "i2")]), ("pull", "f8", 2), ("mass", "u1")]
    )
    assert sf.stream(bodies).map(lambda b: b.at.y * b.pull[1] + b.mass).to_array().tolist() == [13]
    assert sf.stream(bodies).filter(lambda b: b.at.x > 0).to_array()["pull[1]"].tolist() == [4]

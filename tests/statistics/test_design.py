"""Strata and clusters, against the textbook's formulas on rows."""

import tracemalloc

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy import linalg, stats

import chaid
from chaid.counting.estimates import Domains
from chaid.counting.subset import Bootstrap, Fold, Share
from chaid.settings import Settings
from chaid.sources import open_sample
from chaid.tree.nodes import Stop

UNMERGED = {"alpha_merge": 1, "alpha_split": 1, "bonferroni": False, "min_samples_leaf": 1, "min_samples_split": 2}
DESIGNS = [{"strata": "stratum", "cluster": "unit"}, {"cluster": "unit"}, {"strata": "stratum"}]


def survey(seed=0, rows=400, strata=6):
    """Units are numbered anew in each stratum, the last stratum has one, and one cell of x by answer is empty."""
    random = np.random.default_rng(seed)
    stratum = random.integers(strata, size=rows)
    unit = random.integers(5, size=rows) * (stratum < strata - 1)
    x = (random.integers(3, size=rows) + (unit == 1)) % 3
    amount = random.normal(size=rows) + random.normal(size=(strata, 5))[stratum, unit] / 2 + x / 4
    answer = np.minimum(np.digitize(amount, [-0.3, 0.8]), 1 + (x > 0))
    columns = {"x": np.array(list("abc"))[x], "answer": np.array(list("pqr"))[answer], "amount": amount + 1e6}
    columns |= {"w": random.lognormal(sigma=0.5, size=rows), "inside": random.random(rows) < 0.7}
    return pd.DataFrame(columns | {"stratum": stratum, "unit": unit})


def units_of(frame, design):
    return frame[design["strata"]] if "strata" in design else 0 * frame.index.to_series(), (
        frame[design["cluster"]] if "cluster" in design else frame.index.to_series()
    )


def covariance(frame, design, values):
    """Of the totals of linearised values, which are 0 outside the domain."""
    totals = pd.DataFrame(np.asarray(values)).groupby([key.to_numpy() for key in units_of(frame, design)]).sum()
    parts = (part.to_numpy() for _, part in totals.groupby(level=0))
    return sum(z.T @ z if len(z) == 1 else len(z) * np.atleast_2d(np.cov(z.T)) for z in parts)


def degrees_of_freedom(frame, design, inside):
    strata, units = (key[inside] for key in units_of(frame, design))
    return len(set(zip(strata, units, strict=True))) - strata.nunique()


def rao_scott(frame, design, inside, first="x", second="answer"):
    rows, columns = (pd.get_dummies(frame[name]).loc[:, lambda d: d[inside].any()] for name in (first, second))
    cells = (rows.to_numpy(float)[:, :, None] * columns.to_numpy(float)[:, None]).reshape(len(frame), -1)
    w = (frame.w * inside).to_numpy() / frame.w[inside].sum()
    p = w @ cells
    expected = stats.contingency.expected_freq(p.reshape(rows.shape[1], -1)).ravel()
    contrasts = np.kron(linalg.helmert(rows.shape[1]).T, linalg.helmert(columns.shape[1]).T)
    scaled = contrasts * np.divide(1, p, out=0 * p, where=p > 0)[:, None]
    delta = np.linalg.solve(
        contrasts.T @ scaled, scaled.T @ covariance(frame, design, w[:, None] * (cells - p)) @ scaled
    )
    df = np.trace(delta) ** 2 / np.trace(delta @ delta)
    return ((p - expected) ** 2 / expected).sum() / np.trace(delta), df, df * degrees_of_freedom(frame, design, inside)


def domain_means(frame, design, groups, values):
    weights = np.asarray(groups) * frame.w.to_numpy()[:, None]
    weights, values = weights / weights.sum(axis=0), np.asarray(values, float)
    means = values @ weights
    return means, covariance(frame, design, weights * (values[:, None] - means))


def wald(frame, design, inside, values):
    groups = pd.get_dummies(frame.x).to_numpy() & np.asarray(inside)[:, None]
    means, spread = domain_means(frame, design, groups[:, groups.any(axis=0)], values)
    contrasts = linalg.helmert(len(means))
    gaps, df = contrasts @ means, len(means) - 1
    statistic = gaps @ np.linalg.solve(contrasts @ spread @ contrasts.T, gaps) / df
    return statistic, df, degrees_of_freedom(frame, design, inside) - df


def expected_test(frame, design, inside, target):
    if target == "nominal":
        return rao_scott(frame, design, inside)
    return wald(frame, design, inside, frame.amount - 1e6 if target == "continuous" else frame.answer.map(ord))


def arguments(target):
    name = "amount" if target == "continuous" else "answer"
    return name, {"scales": {name: list("pqr") if target == "ordinal" else target}, "weight": "w"}


@pytest.mark.slow
@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("target", ["nominal", "ordinal", "continuous"])
def test_a_base_and_a_node_are_domains_of_the_whole_design(target, design):
    frame, (name, options) = survey(), arguments(target)
    ranked = chaid.rank_predictors(frame, name, predictors=["x"], where={"inside": True}, **design, **options).loc["x"]
    tree = chaid.grow(frame, name, ["x", "inside"], first_split="inside", max_depth=2, **design, **options, **UNMERGED)
    split, expected = tree.nodes[2].split, expected_test(frame, design, frame.inside, target)
    assert (split.statistic, split.df, split.residual_df) == pytest.approx(expected)
    assert tuple(ranked[["statistic", "df", "residual_df"]]) == pytest.approx(expected)
    assert split.p_value == pytest.approx(stats.f.sf(*expected))


@pytest.mark.parametrize("design", DESIGNS)
def test_one_table(design):
    frame = survey()
    result = chaid.independence_test("x", "answer", data=frame, weight="w", where={"inside": True}, **design)
    expected = rao_scott(frame, design, frame.inside)
    assert (result.statistic, result.df, result.residual_df) == pytest.approx(expected)
    assert (result.p_value, result.critical_value()) == pytest.approx(
        (stats.f.sf(*expected), stats.f.isf(0.05, *expected[1:]))
    )
    assert "F = " in repr(result)


@pytest.mark.parametrize("target", ["nominal", "continuous"])
def test_clusters_too_many_to_table_give_the_same(target, monkeypatch):
    monkeypatch.setattr("chaid.counting.replicates.MOST_BY_UNIT", 0)
    frame, (name, options) = survey(), arguments(target)
    ranked = chaid.rank_predictors(frame, name, predictors=["x"], where={"inside": True}, **DESIGNS[0], **options)
    expected = expected_test(frame, DESIGNS[0], frame.inside, target)
    assert tuple(ranked.loc["x", ["statistic", "df", "residual_df"]]) == pytest.approx(expected)


def test_a_two_by_two_table_has_one_answer_by_every_route():
    frame = survey(rows=1500).assign(x=lambda f: f.x == "a", answer=lambda f: f.answer == "p", everyone="all")
    frame.loc[0, "everyone"] = "alone"
    options = {"weight": "w", **DESIGNS[0]}
    table = chaid.independence_test("x", "answer", data=frame, **options)
    assert chaid.rule_test_on(frame, {"x": True}, {"answer": True}, **options).p_value == pytest.approx(table.p_value)
    tree = chaid.grow(frame, "answer", ["x"], **options, **UNMERGED)
    assert chaid.leaf_tests(tree, data=frame)["p_value"].tolist() == pytest.approx([table.p_value] * 2)
    assert chaid.leaf_tests(tree)["caution"].str.contains("strata and clusters").all()
    # These two linearise about independence, so they agree only nearly.
    assert table.adjusted_residuals.iloc[0, 0] ** 2 == pytest.approx(table.statistic, rel=0.15)
    given = chaid.conditional_test("x", "answer", "everyone", data=frame, **options)
    assert given.statistic == pytest.approx(table.statistic, rel=0.15)


@pytest.mark.parametrize("design", DESIGNS)
def test_frequencies_are_repeated_rows(design):
    frame = survey().assign(f=np.arange(400) % 3 + 1)
    options = {"weight": "w", "where": {"inside": True}, **design}
    counted = chaid.independence_test("x", "answer", data=frame, frequency="f", **options)
    repeated = chaid.independence_test("x", "answer", data=frame.loc[frame.index.repeat(frame.f)], **options)
    assert (counted.statistic, counted.residual_df) == pytest.approx((repeated.statistic, repeated.residual_df))


@pytest.mark.parametrize("design", DESIGNS)
def test_estimates_of_segments(design):
    frame = survey()
    tree = chaid.grow(frame, "answer", ["x"], weight="w", **UNMERGED)
    domains = Domains.of(open_sample(frame, "answer", Settings(), ["x"], "w", **design), tree.routes, [[1, 3], [2]])
    groups = np.stack([frame.x != "b", frame.x == "b"], axis=1)

    rates = domains.means(domains.outcomes == 0, frame.inside.to_numpy())
    answered = groups & frame[["inside"]].to_numpy()
    means, spread = domain_means(frame, design, answered, frame.answer == "p")
    assert (rates.value, rates.covariance) == (pytest.approx(means), pytest.approx(spread))
    assert rates.df.tolist() == [degrees_of_freedom(frame, design, inside) for inside in answered.T]
    sizes = domains.shares()
    share, spread = domain_means(frame, design, np.ones((len(frame), 1)), groups[:, 0])
    assert (sizes.value[0], sizes.covariance[0, 0]) == pytest.approx((share[0], spread[0, 0]))


def mean_and_error(frame, design, values):
    mean, spread = domain_means(frame, design, frame[["inside"]], values)
    return pytest.approx([mean[0], spread[0, 0] ** 0.5])


@pytest.mark.slow
@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("target", ["answer", "amount"])
def test_risk_and_calibration_in_training_and_across_folds(target, design):
    frame = survey().assign(answer=lambda f: f.answer == "p", amount=lambda f: f.amount - 1e6)
    options = {"weight": "w", "where": {"inside": True}, "preset": "spss", **design, **UNMERGED}
    study, y = chaid.Study(frame, target, predictors=["x"], folds=3, **options), frame[target].astype(float)
    fold = np.full(len(frame), -1)
    for at, part in enumerate(study.resampling.parts):
        fold[np.flatnonzero(frame.inside)[study.resampling.whole.subset(part).rows.weights.frequency > 0]] = at

    def predicted(rows):
        weights = frame.w * (rows & frame.inside)
        return (weights * y).groupby(frame.x).transform("sum") / weights.groupby(frame.x).transform("sum")

    unseen = sum((fold == at) * predicted(fold != at) for at in range(3))
    for label, guess in (("training", predicted(True)), ("cross-validation", unseen)):
        loss = (guess - y) ** 2 if target == "amount" else (guess > 0.5) != y
        assert study.risk().loc[label, ["risk", "std_error"]].tolist() == mean_and_error(frame, design, loss)

    # With a bin for each leaf, the intervals are those of the segments on new rows.
    bins, segments = study.calibration("training"), chaid.evaluate(study, frame).segments()[::-1]
    assert bins[["low", "high"]].to_numpy() == pytest.approx(segments[["low", "high"]].to_numpy())
    if target == "amount":
        mean, spread = domain_means(frame, design, frame[["inside"]], y)
        reach = stats.t.isf(0.025, degrees_of_freedom(frame, design, frame.inside)) * spread[0, 0] ** 0.5
        assert study.calibration(bins=1).loc[1, ["low", "high"]].tolist() == pytest.approx(
            mean + np.array([-reach, reach])
        )
    assert chaid.evaluate(study, frame).risk().std_error.tolist() == pytest.approx(
        [study.risk().std_error["training"]] * 2
    )
    assert np.isnan(chaid.evaluate(study.tree, frame).risk().std_error["training"])


@pytest.mark.slow
def test_copies_of_a_row_in_its_cluster_narrow_no_standard_error():
    frame = survey(rows=300).assign(unit=np.arange(300), age=lambda f: f.amount % 1)
    errors = []
    for rows in (frame, frame.loc[frame.index.repeat(9)]):
        study = chaid.Study(rows, "answer", predictors=["x"], cluster="unit", holdout=0.4, profile="age", **UNMERGED)
        sizes, cells = study.fit_by_size(2), study.crosstab(["inside"]).cells
        errors.append([*study.risk().std_error, sizes.std_error[2], study.compare().std_error["CART"], *cells.z])
    assert errors[1] == pytest.approx(errors[0], rel=0.1)


@pytest.mark.slow
def test_a_crosstab_of_many_segments_has_its_cells_and_no_overall_test():
    frame = survey(rows=3000).assign(
        many=pd.Categorical(np.arange(3000) % 150), few=pd.Categorical(np.arange(3000) % 19)
    )
    study = chaid.Study(frame, "answer", predictors=["many"], **DESIGNS[0], **UNMERGED, preset="spss")
    table = study.crosstab(["few"])
    assert len(table.cells) == 150 * 19 and table.tests.p.isna().all()


@pytest.mark.slow
def test_a_band_of_several_bins_has_its_own_design_effect():
    frame = survey(rows=1500).assign(level=lambda f: (f.amount.rank() * 9.999 // 1500).astype(int))
    frame["band"] = (frame.level // 2).astype(str)
    study = chaid.Study(frame, "answer", predictors=["x"], weight="w", **DESIGNS[0], **UNMERGED)
    table = study.crosstab(["level", "band"])
    assert table.cells.z["level"].tolist() == pytest.approx(table.cells.z["band"].tolist())
    test = chaid.independence_test("x", "band", data=frame, weight="w", **DESIGNS[0])
    assert table.tests.p.tolist() == pytest.approx([max(test.p_value, test.score_p_value)] * 2)


@pytest.mark.slow
@pytest.mark.parametrize("target", ["answer", "amount"])
def test_the_toolkit_holds_its_level_with_few_clusters(target):
    """200 noise columns of four categories, each constant within 15 clusters."""
    random, unit = np.random.default_rng(0), np.arange(450) // 30
    frame = pd.DataFrame(np.array(list("abcd"))[random.integers(4, size=(15, 200))][unit]).add_prefix("x")
    amount = random.normal(size=15)[unit] / 2 + random.normal(size=450)
    frame = frame.assign(unit=unit, **{target: amount if target == "amount" else amount > 0})
    ranking = chaid.rank_predictors(frame, target, cluster="unit", adjust=None, infer=False)
    assert (ranking.p_adjusted <= 0.05).mean() <= 0.065 < (ranking.p_value <= 0.05).mean()
    if target == "answer":
        name = ranking.query("p_value < 0.05 < p_adjusted").index[0]
        table = chaid.independence_test(name, target, data=frame, cluster="unit")
        assert table.score_p_value == pytest.approx(ranking.p_adjusted[name]) and not table.significant
        assert "Not significant at 5% by this test" in repr(table)


@pytest.mark.slow
def test_every_engine_gives_the_same_tree(tmp_path):
    frame, options = survey(rows=1500).drop(columns="amount"), {"weight": "w", "where": {"inside": True}, **DESIGNS[0]}
    frame.to_parquet(path := tmp_path / "rows.parquet")
    expected = chaid.grow(frame, "answer", **options).to_frame()
    assert len(expected) > 1
    for source, engine in [(path, "stream"), (duckdb.connect().from_df(frame), "auto")]:
        pd.testing.assert_frame_equal(chaid.grow(source, "answer", engine=engine, **options).to_frame(), expected)


def test_subsets_keep_clusters_together():
    frame = survey()
    sample = open_sample(frame, "answer", Settings(), ["x"], "w", **DESIGNS[0])

    def by_unit(subset):
        drawn = pd.Series(sample.subset(subset).rows.weights.frequency).groupby([frame.stratum, frame.unit])
        assert (drawn.nunique() == 1).all()
        return drawn.first()

    folds = [by_unit(Fold(True, 0, fold, 5)) for fold in range(5)]
    assert (sum(folds) == 1).all()
    assert {fold.sum() for fold in folds} == {5, 6}
    assert by_unit(Share(True, 0, 0.3)).sum() == 8  # of 26
    assert (by_unit(Share(True, 0, 0.3)) + by_unit(Share(False, 0, 0.3)) == 1).all()
    assert by_unit(Bootstrap(0, 0)).max() > 1


@pytest.mark.slow
def test_too_few_units_are_named():
    frame = survey().assign(unit=0)
    assert chaid.grow(frame, "answer", ["x"], **DESIGNS[0]).nodes[0].stop == Stop.TOO_FEW_UNITS
    with pytest.raises(chaid.DataError, match="two sampling units"):
        chaid.independence_test("x", "answer", data=frame, **DESIGNS[0])


@pytest.mark.slow
def test_merging_heeds_the_design():
    """Groups b and c differ only as their few clusters happen to."""
    random = np.random.default_rng(0)
    unit = np.arange(3000) // 100
    rate = np.where(unit < 20, 0.1, np.array([0.5, 0.9, 0.6, 0.8, 0.5, 0.9, 0.6, 0.8, 0.9, 0.7])[unit % 10])
    frame = pd.DataFrame({"x": np.array(list("aaaabc"))[unit // 5], "y": random.random(3000) < rate, "unit": unit})
    assert chaid.grow(frame, "y", ["x"]).nodes[0].split.branches == (0, 1, 2, -1)
    assert chaid.grow(frame, "y", ["x"], cluster="unit").nodes[0].split.branches == (0, 1, 1, -1)


@pytest.mark.slow
def test_memory_does_not_grow_with_units_times_categories():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": pd.Categorical(random.integers(100, size=100_000)), "unit": np.arange(100_000) // 2})
    frame["y"] = random.random(100_000) < 0.3 + 0.1 * (frame.x.cat.codes % 2)
    chaid.grow(frame, "y", cluster="unit")
    tracemalloc.start()
    tree = chaid.grow(frame, "y", cluster="unit")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert tree.nodes[0].split.p_value < 1e-50
    assert peak < 300 * len(frame)

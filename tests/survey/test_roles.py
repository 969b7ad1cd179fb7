from collections import Counter

import numpy as np
import pytest

from chaid.dictionary.inference import exclusions, recodes

ROWS = 400


def drawn(low, high, rows=ROWS):
    return (low + np.random.default_rng(2).choice(high - low, rows, replace=False)).astype(float)


@pytest.mark.parametrize(
    ("name", "values", "is_id"),
    [
        ("RespondentID", drawn(10, 10**6), True),
        ("caseid", drawn(10, 10**6), True),
        ("Account no", drawn(10, 10**6), True),
        ("household_id", np.repeat(drawn(1, 10**4, 200), 2), True),
        ("v001", np.arange(1.0, ROWS + 1), True),
        ("shuffled", drawn(1000, 1000 + ROWS), True),
        ("panelist", np.sort(drawn(4_100_000, 4_110_000)), True),
        ("k7", np.sort(drawn(1000, 3000)), True),
        ("msisdn", drawn(447_000_000_000, 447_900_000_000), True),
        ("income", drawn(10_000, 200_000), False),
        ("umsatz", drawn(10_000, 200_000), False),
        ("umsatz", np.sort(drawn(10_000, 200_000)), False),
        ("paid", drawn(10, 10**6), False),
        ("number of visits", drawn(10, 10**6), False),
        ("price index", drawn(10, 10**6), False),
        ("year", np.arange(1900.0, 2020), False),
        ("store_id", np.arange(ROWS) % 12.0, False),
        ("id_score", drawn(1, 10**6) / 7, False),
        ("founded", np.arange(1900.0, 2020), False),
        ("literacy", drawn(1, 87, 86), False),
        ("number", drawn(10, 10**6), False),
        ("Spend per customer", drawn(10, 10**6), False),
        ("Sales order no", drawn(10, 10**6), True),
        ("few", np.arange(20.0), False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_numeric_ids(name, values, is_id):
    assert bool(exclusions.numeric_id(name, None, values, len(values))) == is_id


def test_a_sample_of_a_long_column():
    assert exclusions.numeric_id("v1", None, np.sort(drawn(1, 10**6)), 10**6)
    assert not exclusions.numeric_id("umsatz", None, drawn(1, 10**6), 10**6)


@pytest.mark.parametrize(
    ("name", "label", "mean", "is_weight"),
    [("weight", None, 1, True), ("V9", "Full sample post-election weight", 900, True), ("weight", None, 75, False)],
)
def test_a_survey_weight_but_not_a_bodys(name, label, mean, is_weight):
    assert bool(exclusions.sampling_weight(name, label, mean * np.linspace(0.5, 1.5, ROWS))) == is_weight


def role(cells, name="v", label=None):
    counts = Counter(cells)
    found = exclusions.role_by_wording(name, label, list(counts), np.array(list(counts.values())))
    return found and ("open text" if found.reason == exclusions.OPEN_TEXT else found.role)


def test_ids_and_open_text():
    assert role((f"C{at % 150}" for at in range(450)), "customer_id") == "id"
    assert role(f"p{at % 40}@example.org" for at in range(200)) == "id"
    assert role(["Nothing"] * 90 + [f"the queue at till {at} was long" for at in range(60)]) == "open text"
    assert role(["Gym", "gym ", "Aunt", "Radio"], "Q4_6_TEXT") == "open text"


def test_many_or_long_categories_are_neither():
    assert role(f"{at % 300:05}" for at in range(900)) is None
    assert role([f"I would choose plan {at % 15} if it were offered" for at in range(300)]) is None
    assert role(["Price", "Staff", "Range"] * 30 + ["Other"], label="Why do you shop here?") is None


@pytest.mark.parametrize(
    ("own", "others"),
    [
        ("StartDate|Status|Progress|IPAddress|ResponseId|Q3_Page Submit|FL_9_DO", "Q1|Age|Region"),
        ("Respondent ID|Collector ID|Start Date|IP Address", "Gender"),
        ("ID|Start time|Completion time|Email|Name|Points - Why?", "Why?"),
        ("Timestamp|Email Address", "How old are you?"),
        ("id|submitdate|lastpage|seed", "G01Q01"),
        ("", "StartDate|EndDate|Status|Progress|Name"),
        ("IntDate|PSU|Stratum", "Q1|Wave"),
        ("", "Interview date|Stratum|hired"),
        ("", "Timestamp|sensor|reading"),
        ("", "ID|Start time|Distance"),
    ],
)
def test_a_platforms_columns_are_known_only_in_company(own, others):
    own = own.split("|") if own else []
    assert list(exclusions.platform_columns(dict.fromkeys(own + others.split("|")))) == own


def test_qualtrics_legacy_columns_are_known_by_their_wording():
    labels = {"V1": "ResponseID", "V6": "IPAddress", "V8": "StartDate", "Q1": "Name"}
    assert list(exclusions.platform_columns(labels)) == ["V1", "V6", "V8"]


@pytest.mark.parametrize(
    ("table", "ordered", "name", "is_recode"),
    [
        ([[0, 50], [70, 0]], False, "gone", True),
        ([[30, 30, 0], [0, 0, 30]], True, "happy", True),
        ([[30, 0, 30], [0, 30, 0]], False, "Q1_b", True),
        ([[30, 0], [30, 0], [0, 30]], False, "Q1 score", True),
        ([[30, 30, 0], [0, 0, 30]], False, "milk", False),
        ([[30, 0], [30, 0], [0, 30]], False, "odour", False),
        ([[1, 50], [70, 0]], False, "gone", False),
        ([[0, 5], [7, 0]], False, "gone", False),
        ([[0, 2], [700, 0]], False, "gone", False),
    ],
)
def test_the_target_recoded(table, ordered, name, is_recode):
    assert bool(recodes.recodes_target(np.array(table), ordered, name, "Q1")) == is_recode


@pytest.mark.parametrize(
    ("name", "answered", "is_follow_up"),
    [
        ("How do you like it cooked?", [0, 390], True),
        ("How do you like it cooked?", [30, 390], False),
        ("How do you like it cooked?", [0, 40], False),
        ("last_payment", [0, 400], False),
    ],
)
def test_a_question_that_only_one_class_was_asked(name, answered, is_follow_up):
    assert bool(recodes.follows_up(name, None, np.array(answered), np.array([100, 400]))) == is_follow_up


def test_an_amount_in_other_units_or_bands_but_not_a_strong_effect():
    rng = np.random.default_rng(0)
    amount, group = rng.lognormal(size=300), rng.integers(3, size=300)
    assert recodes.is_recode_of(np.log(amount), amount)
    assert recodes.is_recode_of(np.array([2, 0, 1])[np.digitize(amount, [0.5, 2])], amount)
    assert not recodes.is_recode_of(amount + rng.normal(0, 0.05, 300), amount)
    assert not recodes.is_recode_of(group, 100 * group + rng.normal(size=300))

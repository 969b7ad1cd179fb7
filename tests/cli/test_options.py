import inspect
import re
from pathlib import Path

import pandas as pd
import pytest

import chaid
from chaid.cli import options, syntax
from chaid.settings import DEFAULTS, SETTING_NAMES
from chaid.sources import SOURCE_OPTIONS

AIRLINE = "fit example:airline --target Satisfaction --out model.json"
CHURN = "fit example:churn --target churn --out model.json"


def test_every_setting_has_an_option_in_the_help(command):
    shown = command("fit --help").out
    reader = [name for name in inspect.signature(chaid.read_table).parameters if name not in ("source", "columns")]
    study = inspect.signature(chaid.Study).parameters.keys() - {"source", "progress", "settings"}
    for name in (*SETTING_NAMES, *SOURCE_OPTIONS, *study, *reader):
        assert re.search(rf"^  (-., )?--{name.replace('_', '-')}[ ,]", shown, re.MULTILINE), name


def test_the_help_gives_the_true_defaults():
    for option in options.EVERY_OPTION:
        if DEFAULTS.get(option.name):
            assert f"Default: {'on' if DEFAULTS[option.name] is True else DEFAULTS[option.name]}" in option.help


def test_every_option_that_a_message_names_exists(command):
    shown = "".join(command(f"{name} --help").out for name in ("fit", "open"))
    sources = Path(chaid.__file__).parent.rglob("*.py")
    named = {flag for path in sources for flag in re.findall(r"[( ](--[a-z-]+)[ )]", path.read_text(encoding="utf-8"))}
    assert "--day-first" in named
    assert {flag for flag in named if flag not in shown} <= {"--upgrade"}  # that one is pip's


@pytest.mark.parametrize(
    ("given", "settings"),
    [
        ("--max-depth none --min-samples-leaf 10%", {"max_depth": None, "min_samples_leaf": 0.1}),
        ("--min-samples-split 900 --alpha-split 1e-3", {"min_samples_split": 900, "alpha_split": 0.001}),
        ("--no-bonferroni --exhaustive", {"bonferroni": False, "exhaustive": True}),
        ("--test likelihood-ratio --first-split female", {"test": "likelihood-ratio", "first_split": "female"}),
        ("--bins tenure=12, --bins total_charges=3", {"bins": {"tenure": [12], "total_charges": 3}}),
        (
            "--scales 'internet_service=No, DSL,Fiber optic'",
            {"scales": {"internet_service": ["No", "DSL", "Fiber optic"]}},
        ),
        ("--costs Yes:No=5 --costs No:Yes=2", {"costs": {"Yes": {"No": 5}, "No": {"Yes": 2}}}),
        ("--scores No=0,Yes=3", {"scores": {"No": 0, "Yes": 3}}),
        ("--scales churn=No,Yes --scores 0,3", {"scales": {"churn": ["No", "Yes"]}, "scores": [0, 3]}),
        ("--exclude contract,tenure --exclude female", {"exclude": ["contract", "tenure", "female"]}),
        ("--predictors tenure --weight monthly_charges", {"predictors": ["tenure"], "weight": "monthly_charges"}),
    ],
)
def test_options_grow_the_librarys_tree(command, given, settings):
    command(f"{CHURN} {given}")
    ours, theirs = chaid.load("model.json"), chaid.grow(chaid.load_example("churn"), "churn", **settings)
    assert ours.settings == theirs.settings
    pd.testing.assert_frame_equal(ours.to_frame(), theirs.to_frame())


def test_missing_codes_for_all_columns_and_for_one(command):
    command(f"{AIRLINE} --missing First,Severe --missing Seat=Aisle")
    sizes = {variable.name: variable.size for variable in chaid.load("model.json").schema.predictors}
    assert (sizes["Class"], sizes["Delay"], sizes["Seat"], sizes["Frequency"]) == (2, 2, 2, 3)


def test_names_and_levels_with_marks_in_them():
    assert syntax.items('a,"b, c"') == ["a", "b, c"]
    assert syntax.scale('"a=b"=<=5,>5') == {"a=b": ["<=5", ">5"]}
    assert syntax.cost(">=50K:<50K=2.5") == {">=50K": {"<50K": 2.5}}
    assert syntax.scores("<=5=1,>5=2") == {"<=5": 1, ">5": 2}


def test_the_command_line_overrides_the_file(command):
    Path("run.toml").write_text(
        """
        target = "churn"
        out = ["model.json"]
        exclude = ["contract"]
        max-depth = 1
        min_samples_leaf = 200
        exhaustive = true
        missing = ["DSL"]
        holdout = 0.5
        [bins]
        tenure = [12]
        total_charges = 4
        """
    )
    command("fit example:churn -c run.toml --max-depth 2 --no-exhaustive --bins tenure=3 --exclude female --folds 0")
    tree = chaid.load("model.json")
    assert tree.settings.changed() == {
        "max_depth": 2,
        "min_samples_leaf": 200,
        "bins": {"tenure": 3, "total_charges": 4},
    }
    assert "contract" in tree.schema.columns
    assert "female" not in tree.schema.columns
    assert tree.nodes[0].n == 7043
    assert "DSL" not in str(tree)
    ranked = command("rank example:churn -c run.toml").out
    assert "tenure" in ranked
    assert "contract" not in ranked


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_dept = 2", "Did you mean 'max-depth'"),
        ("max-depth = = 2", "line 1"),
        ("max-depth = [2]", "max-depth must be"),
        ("exhaustive = 'yes'", "true or false"),
        ("text = [[1]]", "text must be"),
        ("out = {a = 1}", "out must be"),
        ("scales = [1]", "--scales must be"),
        ("missing = [2024-01-01]", "missing code"),
    ],
)
def test_a_faulty_file_of_settings(command, text, message):
    Path("run.toml").write_text(text)
    assert message in command("fit example:airline -t Class --config run.toml", 2).err


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("--max-depth deep", "--max-depth cannot be 'deep'"),
        ("--alpha-split 5", "--alpha-split must be above 0"),
        ("--min-samples-leaf 100%", "cannot be '100%'"),
        ("other.csv", "quotes round a glob"),
        ("--scales Seat", "COLUMN=SCALE"),
        ("--scales Seat=ordnal", "'ordinal'"),
        ("--costs High=2", "ACTUAL:PREDICTED=N"),
        ("--costs Hihg:Low=2", "Did you mean 'High'"),
        ("--exclude Seet", "Did you mean 'Seat'"),
        ("--exclude '\"Seat'", "--exclude cannot be"),
        ("--focus Hihg", "Did you mean 'High'"),
        ("--dialect orakel", "'duckdb'"),
        ("--direction up", "'top-down'"),
        ("--diagram-depth -1", "--diagram-depth cannot be"),
        ("--template none.pptx", "no template none.pptx"),
        ("--config none.toml", "none.toml"),
        ("--weight Age --no-weight", "not both"),
        ("--max-dept 2", "--max-depth"),
    ],
)
def test_usage_errors(command, given, message):
    said = command(f"{AIRLINE} {given}", 2)
    assert message in said.err
    assert not said.out
    assert not list(Path().iterdir())

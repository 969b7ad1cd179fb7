"""What a study is told beside the tree's settings."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, cast

from chaid.errors import SettingError
from chaid.settings import CHECKS

FOLDS, MOST_FOLDS = 10, 100
DRAWS, MOST_DRAWS = 100, 10_000
SIZES, MOST_SIZES = 16, 100  # of the trees that `fit_by_size` compares
MOST_BINS, MOST_PREVIEWS = 1_000, 100_000
MOST_SEED = 2**63 - 1


@dataclass(frozen=True)
class Options:
    """Checked on creation. `Study` describes each."""

    holdout: float | str | Mapping[str, Any] | None = None
    folds: int | None = None
    bootstrap: int | None = None
    seed: int = 0
    revenue: Any = None
    expense: Any = None
    profile: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("holdout", "revenue", "expense"):
            object.__setattr__(self, name, deepcopy(getattr(self, name)))
        holdout = self.holdout
        is_share = isinstance(holdout, Real) and 0 < float(holdout) < 1
        if not (holdout is None or is_share or self.holdout_column is not None):
            raise SettingError(
                "holdout must be a share between 0 and 1, the name of a column, or a column with the value that "
                f"marks its held-out rows, such as {{'sample': 'test'}}; not {holdout!r}."
            )
        if self.folds is not None:
            check_whole("folds", self.folds, 0, MOST_FOLDS)
        if self.folds == 1:
            raise SettingError("folds must be 2 or more, or 0 for no cross-validation.")
        if self.folds and holdout is not None:
            raise SettingError("Give holdout or folds, not both: a study is validated in one way.")
        if self.bootstrap is not None:
            check_whole("bootstrap", self.bootstrap, 0, MOST_DRAWS)
        check_whole("seed", self.seed, 0, MOST_SEED)

    @property
    def holdout_column(self) -> str | None:
        if isinstance(self.holdout, Mapping) and len(self.holdout) == 1:
            return str(next(iter(self.holdout)))
        return self.holdout if isinstance(self.holdout, str) else None

    @property
    def fold_count(self) -> int:
        return 0 if self.holdout is not None else FOLDS if self.folds is None else self.folds


def checked_alpha(alpha: object) -> float:
    return cast(float, CHECKS["alpha_split"]("alpha", alpha))


def check_whole(name: str, value: Any, least: int, most: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise SettingError(f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}.")

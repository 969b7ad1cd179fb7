"""scikit-learn's rules for X, y and weights, kept without turning a frame into an array of floats."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.exceptions import DataConversionWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from chaid.counting.memory import MemorySample
from chaid.dictionary.frames import Frame, Named, as_array, as_frame
from chaid.dictionary.schema import Schema
from chaid.dictionary.target import Task
from chaid.errors import DataError
from chaid.settings import SETTING_NAMES, Settings
from chaid.sources import encode_frame
from chaid.targets import family_of


def accepting_raw_columns(tags: Tags) -> Tags:
    tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
    tags.target_tags.required = True
    return tags


def settings_of(estimator: BaseEstimator, **others: Any) -> Settings:
    return Settings(**{name: value for name, value in vars(estimator).items() if name in SETTING_NAMES} | others)


def positive_class(schema: Schema) -> int | None:
    """Of two classes, the position of the one that sorts last, which scikit-learn takes for the event."""
    return int(np.argsort(family_of(schema).class_values)[1]) if len(schema.target.classes) == 2 else None


def training_sample(
    estimator: BaseEstimator, X: Any, y: Any, sample_weight: Any, frequency: Any, settings: Settings, task: Task
) -> MemorySample:
    """Encode the training data, and record its columns on the estimator."""
    if y is None:
        raise DataError(f"{type(estimator).__name__} requires y to be passed, but the target y is None.")
    frame = as_frame(X)
    if not frame.names:
        raise DataError(f"X has 0 feature(s) (shape=({frame.rows}, 0)) while a minimum of 1 is required.")
    if isinstance(sample_weight, int | float | np.number):
        sample_weight = np.full(frame.rows, sample_weight)
    target = Named.of(_one_column(y), "y")
    weight = None if sample_weight is None else Named.of(sample_weight, "sample_weight")
    repeats = None if frequency is None else Named.of(frequency, "frequency")
    if target.name in frame.positions:  # so that scales and notes for that predictor do not fall on the target
        target = target._replace(name=f"{target.name} (target)")
    sample = encode_frame(frame, frame.names, target, settings, weight, repeats, task, estimator.missing)
    estimator.n_features_in_ = len(frame.names)
    estimator.__dict__.pop("feature_names_in_", None)
    if _has_text_names(X, frame):
        estimator.feature_names_in_ = np.array(frame.names, dtype=object)
    return sample


def new_rows(estimator: BaseEstimator, X: Any, columns: tuple[str, ...] | None) -> Frame:
    """X under the names that it was fitted with. As in scikit-learn, its columns must come in the same order."""
    if columns is None:
        check_is_fitted(estimator)
    frame = as_frame(X)
    is_named = _has_text_names(X, frame)
    if is_named == hasattr(estimator, "feature_names_in_") and tuple(frame.names) == columns:
        return frame
    # scikit-learn words the warning or the error. It would not see the names of a dict or a lazy frame by itself.
    outline = pd.DataFrame(columns=frame.names) if is_named else np.empty((0, len(frame.names)))
    validate_data(estimator, outline, reset=False, skip_check_array=True)
    return frame.renamed(columns or ())


def _has_text_names(X: Any, frame: Frame) -> bool:
    return frame.named and (not isinstance(X, pd.DataFrame) or X.columns.inferred_type == "string")


def _one_column(y: Any) -> Any:
    if not hasattr(y, "shape") and not hasattr(y, "null_count"):
        y = as_array(y)
    if len(getattr(y, "shape", ())) == 2 and y.shape[1] == 1:
        message = "A column-vector y was passed when a 1d array was expected. Pass y as one column, such as y.ravel()."
        warnings.warn(message, DataConversionWarning, stacklevel=4)
        return y.iloc[:, 0] if isinstance(y, pd.DataFrame) else as_array(y)[:, 0]
    return y

"""Score a Spark DataFrame with Spark's own expressions."""

from typing import Any

from chaid.engines.choosing import is_spark_frame
from chaid.errors import DataError, SettingError, listed, unknown
from chaid.export.sql.dialects import SPARK
from chaid.export.sql.query import columns_read, scoring_expressions
from chaid.tree.tree import as_tree


def score_spark(model: object, frame: Any, *, labels: bool = False) -> Any:
    """The DataFrame with the node, the prediction, the probabilities and the segment added. Nothing runs yet.

    No Python runs on the executors, so they need nothing installed. Signs that a Delta table refuses in a column's
    name, such as spaces, become underscores.

    Args:
        model: A tree, a fitted estimator or a study.
        frame: A Spark DataFrame with the columns that the tree splits on.
        labels: As in `export_sql`.
    """
    tree = as_tree(model)
    if not is_spark_frame(frame):
        raise SettingError(f"score_spark takes a Spark DataFrame, not a {type(frame).__name__}. Use tree.predict.")
    from pyspark.sql.functions import expr

    present = {name.lower() for name in frame.columns}
    for variable in tree.routes.variables:
        for name in columns_read(tree, variable, SPARK):
            if name.lower() not in present:
                raise DataError(unknown("column", name, frame.columns))
    (node, leaf), *outputs = expressions = list(scoring_expressions(tree, "spark", labels=labels).items())
    if taken := [name for name, _ in expressions if name.lower() in present]:
        raise DataError(f"The DataFrame has {listed(taken)} already. Drop or rename those columns first.")
    return frame.withColumn(node, expr(leaf)).withColumns({name: expr(sql) for name, sql in outputs})

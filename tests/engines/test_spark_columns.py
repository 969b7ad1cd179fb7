import numpy as np
import pyarrow as pa
import pytest

from chaid.engines.batches import Batch, compact
from chaid.io.joining import concatenated

spark_columns = pytest.importorskip("chaid.engines.spark_columns")


def as_spark_joins_it(columns):
    def cell(text):
        return (spark_columns.NULL if text is None else text.encode()) + spark_columns.END

    joined = pa.array([b"".join(map(cell, row)) for row in zip(*columns.values(), strict=True)], pa.binary())
    return pa.record_batch([pa.array([0] * len(joined)), joined], ["part", "text"])


@pytest.mark.parametrize("sizes", [[1], [300, 2, 300], [300] * 4])
def test_text_comes_back_as_it_was_however_its_values_differ_between_batches(sizes):
    random, few = np.random.default_rng(0), [None, "", "é", "a" * 30 + "1" + "a" * 30, "a" * 61]
    batches = [
        {
            "few": [few[at] for at in random.integers(len(few), size=size)],
            "new in each batch": [f"{batch} {at % 100}" for at in range(size)],
            "many": [f"{batch} {at}" if at % 7 else None for at in range(size)],
        }
        for batch, size in enumerate(sizes)
    ]
    joining = spark_columns.Joining(list(batches[0]), [])
    table = compact(Batch(0, concatenated([joining.table(as_spark_joins_it(batch)) for batch in batches]))).table
    assert table.to_pydict() == {name: [text for batch in batches for text in batch[name]] for name in batches[0]}

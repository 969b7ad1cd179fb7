"""Code a long column that repeats a few texts, several times as fast as Arrow's `dictionary_encode`.

Arrow hashes each text by branching on its length, which a shuffled column makes unpredictable. Here a text's first,
middle and last eight bytes are read with no branch, and they settle any text of up to 24 bytes.
"""

import numpy as np
import pyarrow as pa

from chaid.compiled import kernel, step
from chaid.dictionary.columns import Categories, read_only

LEAST_ROWS = 200_000  # fewer do not repay compiling
MOST_TEXTS = 127
SLOT_BITS = 12
MOST_PROBES = 4  # texts that differ in none of those bytes share a slot, and are left to Arrow
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)


def few_texts(array: pa.Array | pa.ChunkedArray) -> Categories | None:
    """None for a column that is short, in pieces or of another type, or has many texts."""
    array = array.chunk(0) if isinstance(array, pa.ChunkedArray) and array.num_chunks == 1 else array
    if len(array) < LEAST_ROWS or not isinstance(array, pa.StringArray | pa.LargeStringArray):
        return None
    _, offsets, data = array.buffers()
    offset_type = np.int32 if array.type == pa.string() else np.int64
    offsets = np.frombuffer(offsets, offset_type)[array.offset : array.offset + len(array) + 1]
    if (found := numbered_texts(data, offsets[:-1], offsets[1:])) is None:
        return None
    codes, first_rows = found
    texts = pa.Array.from_buffers(array.type, len(array), [None, *array.buffers()[1:]], offset=array.offset)
    if array.null_count:
        codes |= -np.asarray(array.is_null()).view(np.int8)
    return Categories.of(texts.take(first_rows).to_pylist(), codes)


def numbered_texts(
    data: pa.Buffer | None, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """The code of each span of bytes, and the first row with each code. None where there are many."""
    if data is None or data.size < 8:
        return None
    words = np.ndarray(data.size - 7, "<u8", data, strides=1)  # the eight bytes from each byte on
    words.flags.writeable = False
    codes, first_rows = np.empty(len(starts), np.int8), np.empty(MOST_TEXTS, np.int64)
    count = _number_texts(read_only(starts), read_only(ends), words, codes, first_rows)
    return None if count < 0 else (codes, first_rows[:count])


@kernel
def _number_texts(
    starts: np.ndarray, ends: np.ndarray, words: np.ndarray, codes: np.ndarray, first_rows: np.ndarray
) -> int:
    """Numbers them as they first appear. Gives how many there are, or -1."""
    slots, count = np.full((1 << SLOT_BITS) + MOST_PROBES, -1, np.int8), 0
    keys = np.empty((MOST_TEXTS, 4), np.uint64)
    for row in range(len(codes)):
        start, size = int(starts[row]), int(ends[row] - starts[row])
        mask, rest = MASKS[np.uint64(min(size, 8))], max(size - 8, 0)
        head, middle = _word(words, start) & mask, _word(words, start + (rest >> 1)) & mask
        tail, length = _word(words, start + rest) & mask, np.uint64(size)
        mixed = (((head * MULTIPLIER + middle) * MULTIPLIER + tail) * MULTIPLIER + length) * MULTIPLIER
        slot = mixed >> np.uint64(64 - SLOT_BITS)
        for probe in range(MOST_PROBES + 1):
            code = slots[slot]
            at = np.uint64(count if code < 0 else code)
            if probe == MOST_PROBES or at == MOST_TEXTS:
                return -1
            if code < 0:
                slots[slot], first_rows[at], count = count, row, count + 1
                keys[at, 0], keys[at, 1], keys[at, 2], keys[at, 3] = head, middle, tail, length
                break
            differs = (keys[at, 0] ^ head) | (keys[at, 1] ^ middle) | (keys[at, 2] ^ tail) | (keys[at, 3] ^ length)
            if size > 24 and not differs:
                other = int(starts[first_rows[at]])
                for inner in range(8, rest, 8):
                    differs |= words[np.uint64(start + inner)] ^ words[np.uint64(other + inner)]
            if not differs:
                break
            slot += np.uint64(1)
        codes[row] = at
    return count


@step
def _word(words: np.ndarray, start: int) -> np.uint64:
    """The eight bytes from `start`, or as many as the buffer still has."""
    at = min(start, len(words) - 1)
    return words[np.uint64(at)] >> np.uint64(8 * (start - at) & 63)

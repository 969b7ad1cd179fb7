"""A batch as few bytes, to store between passes.

Most of its bytes are small codes, of which two to eight can share one. That is several times as fast as compressing.
"""

import pickle
from typing import Any

import numpy as np

WORD = 8  # bytes
GLANCE = 256  # bytes, which mostly show at once that a buffer cannot be packed


def packed(batch: Any) -> np.ndarray:
    """A header of words, then the batch's pickle and each of its buffers, in whole words."""
    arrays: list[pickle.PickleBuffer] = []  # kept out of the pickle, which would copy them
    head = pickle.dumps(batch, 5, buffer_callback=arrays.append)
    buffers = [np.frombuffer(part, np.uint8) for part in [memoryview(head), *(array.raw() for array in arrays)]]
    layout = [(len(buffer), _bits_needed(buffer)) for buffer in buffers]
    header = np.append(len(layout), layout).astype(np.int64).view(np.uint8)
    data = np.zeros(len(header) + sum(_packed_bytes(*own) for own in layout), np.uint8)
    data[: (start := len(header))] = header
    for buffer, (size, bits) in zip(buffers, layout, strict=True):
        own = data[start : (start := start + _packed_bytes(size, bits))]
        for shift in range(0, 8, bits):
            piece, buffer = buffer[: len(own)], buffer[len(own) :]
            own[: len(piece)] |= piece * np.uint8(1 << shift) if shift else piece
    return data


def unpacked(given: Any) -> Any:
    data = np.require(np.frombuffer(given, np.int64), requirements="A")
    start, buffers = 1 + 2 * int(data[0]), []
    for size, bits in data[1:start].reshape(-1, 2).tolist():
        own = data[start : (start := start + _packed_bytes(size, bits) // WORD)].view(np.uint64)
        if bits < 8:
            own = own >> np.arange(0, 8, bits, dtype=np.uint64)[:, None]
            own &= np.uint64(0x0101010101010101 * ((1 << bits) - 1))
        buffers.append(own.view(np.uint8).ravel()[:size].data)
    return pickle.loads(buffers[0], buffers=buffers[1:])


def _bits_needed(buffer: np.ndarray) -> int:
    largest = buffer.max() if len(buffer) > 4 * GLANCE and buffer[:GLANCE].max() < 16 else 255
    return next(bits for bits in (1, 2, 4, 8) if largest < 1 << bits)


def _packed_bytes(size: int, bits: int) -> int:
    return -(-size * bits // (8 * WORD)) * WORD

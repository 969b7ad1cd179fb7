"""The cases of an SPSS system file: rows of 8-byte elements, each stored as a one-byte code or as a literal."""

import struct
import sys
import zlib
from collections.abc import Iterable
from typing import IO

import numpy as np

PADDING, LAST, LITERAL, SPACES, SYSMIS = 0, 252, 253, 254, 255  # the codes between are small whole numbers
ZLIB_BLOCK = 0x3FF000
BLOCK_ELEMENTS = 1 << 19  # that are decoded at a time, within the processor's cache

Block = tuple[np.ndarray, np.ndarray]  # some cases' codes and elements. An element counts only where it is a literal.


class StoredCases:
    """A file's own cases, which are handed out in turn."""

    def __init__(self, data: bytes, start: int, compression: int, order: str) -> None:
        if compression == 2:
            trailer = struct.unpack_from(f"{order}q", data, start + 8)[0]
            blocks = struct.iter_unpack(f"{order}qqii", data[trailer + 24 :])
            data, start = b"".join(zlib.decompress(data[at : at + size]) for _, at, _, size in blocks), 0
        words = np.frombuffer(data, "u8", (len(data) - start) // 8, start)
        if compression == 0:
            self.codes, self.literals = np.full(len(words), LITERAL, np.uint8), words
            return
        # A word of eight codes is followed by its literals, so each tells where the next one is.
        steps = np.bitwise_count((words.view(np.uint8) == LITERAL).view("u8")).tobytes()
        is_codes, at, end = bytearray(len(words)), 0, len(words)
        while at < end:
            is_codes[at] = True
            at += steps[at] + 1
        codes = words[np.frombuffer(is_codes, bool)].view(np.uint8)
        self.codes, self.literals = codes[(codes != PADDING) & (codes != LAST)], words[~np.frombuffer(is_codes, bool)]

    def take(self, cases: int, width: int) -> Block:
        codes, self.codes = np.split(self.codes, [cases * width])
        elements, is_literal = np.empty(len(codes), "u8"), codes == LITERAL
        elements[is_literal], self.literals = np.split(self.literals, [np.count_nonzero(is_literal)])
        return codes.reshape(cases, width), elements.reshape(cases, width)

    def numbers(self, cases: int, width: int, chosen: list[int], bias: float, order: str) -> np.ndarray:
        """A row of values for each chosen element of a case, with NaN for system-missing."""
        by_code = np.where(np.arange(256) < LAST, np.arange(256) - bias, np.nan)
        numbers, step = np.empty((len(chosen), cases)), max(64, BLOCK_ELEMENTS // width)
        for start in range(0, cases, step):
            codes, elements = self.take(min(step, cases - start), width)
            block, is_literal = by_code.take(codes), codes == LITERAL
            literals = elements[is_literal].view(f"{order}f8")
            block[is_literal] = np.where(np.abs(literals) < np.nextafter(sys.float_info.max, 0), literals, np.nan)
            numbers[:, start : start + step] = block.T[chosen]
        return numbers


def number_block(numbers: np.ndarray, bias: float, order: str) -> Block:
    is_small = (numbers == np.floor(numbers)) & (numbers + bias > PADDING) & (numbers + bias < LAST)
    codes = np.where(is_small, numbers + bias, np.where(np.isnan(numbers), SYSMIS, LITERAL)).astype(np.uint8)
    return codes[:, None], numbers.astype(f"{order}f8").view("u8")[:, None]


def text_block(texts: np.ndarray, widths: list[int]) -> Block:
    """`texts` are bytes. Each of the `widths` takes the next 255 of them, and is padded to whole elements."""
    signs = texts.astype(f"S{sum(widths)}").view(np.uint8).reshape(len(texts), sum(widths))
    padded = np.zeros((len(texts), 256 * (len(widths) - 1) + -(-widths[-1] // 8) * 8), np.uint8)
    for at, width in enumerate(widths):
        padded[:, 256 * at : 256 * at + width] = signs[:, 255 * at : 255 * at + width]
    padded[padded == 0] = ord(" ")
    elements = padded.view("u8")
    return np.where(elements == int.from_bytes(b" " * 8), SPACES, LITERAL).astype(np.uint8), elements


def compressed(blocks: Iterable[Block]) -> bytes:
    """The blocks side by side, with each word of codes followed by its literals."""
    codes, elements = (np.hstack(parts).ravel() for parts in zip(*blocks, strict=True))
    words = np.concatenate([codes, np.full(-len(codes) % 8, PADDING, np.uint8)]).view("u8")
    places = np.flatnonzero(codes == LITERAL)
    return np.insert(words, places // 8 + 1, elements[places]).tobytes()


def write_deflated(stream: IO[bytes], data: bytes, bias: float, order: str) -> None:
    """As a .zsav file has its compressed cases: in blocks, with a table of them at the end."""
    start = stream.tell()
    blocks = {at: zlib.compress(data[at : at + ZLIB_BLOCK], 1) for at in range(0, len(data), ZLIB_BLOCK)}
    trailer, end = struct.pack(f"{order}qqii", -int(bias), 0, ZLIB_BLOCK, len(blocks)), start + 24
    for at, block in blocks.items():
        trailer += struct.pack(f"{order}qqii", start + at, end, min(ZLIB_BLOCK, len(data) - at), len(block))
        end += len(block)
    stream.writelines([struct.pack(f"{order}qqq", start, end, len(trailer)), *blocks.values(), trailer])

"""A small file to start from, for each table layout. All three hold the same 2×3×2 tensor."""

from itertools import product

from .exports import csv_text, workbook, zipped

SAMPLES, EMISSION, EXCITATION = ("sample1", "sample2"), (300, 310, 320), (250, 260)


def _value(sample: str, emission: int, excitation: int) -> float:
    return (SAMPLES.index(sample) + 1) * (emission - 290) * (excitation - 240) / 100


def _slice(sample: str) -> list[list[object]]:
    rows = ([em, *(_value(sample, em, ex) for ex in EXCITATION)] for em in EMISSION)
    return [[None, *EXCITATION], *map(list[object], rows)]


def long_table() -> bytes:
    records = ([*labels, _value(*labels)] for labels in product(SAMPLES, EMISSION, EXCITATION))
    return csv_text([["sample", "emission", "excitation", "value"], *records]).encode()


def slice_files() -> bytes:
    return zipped({f"{sample}.csv": csv_text(_slice(sample)) for sample in SAMPLES})


def slice_sheets() -> bytes:
    return workbook({sample: _slice(sample) for sample in SAMPLES})


TEMPLATES = {
    "Long table": ("long_table.csv", long_table),
    "A file for each slice": ("slices.zip", slice_files),
    "A sheet for each slice": ("slices.xlsx", slice_sheets),
}

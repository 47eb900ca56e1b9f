"""The child process of `hdf5.check_hdf5`: reads all of a file but its numbers, and reports."""

import json
import math
import sys
from contextlib import suppress
from typing import Any

import h5py

MOST_TEXTS = 10**6


def walk(path: str) -> dict[str, Any]:
    links: dict[str, object] = {}
    with h5py.File(path) as file:
        file.visititems_links(links.__setitem__)
        items = [file[name] for name, link in links.items() if isinstance(link, h5py.HardLink)]
        datasets = [item for item in items if isinstance(item, h5py.Dataset)]
        if any(isinstance(link, h5py.ExternalLink) for link in links.values()) or any(
            dataset.external or dataset.is_virtual for dataset in datasets
        ):
            return {"refers_outside": True}
        for item in (file, *items):
            for name in item.attrs:
                with suppress(TypeError):  # a type that numpy lacks
                    item.attrs[name]
        for dataset in datasets:
            if dataset.dtype.hasobject and (dataset.size or 0) <= MOST_TEXTS:
                dataset[()]
        return {
            "refers_outside": False,
            "largest_shape": max((d.shape or () for d in datasets), key=math.prod, default=()),
            "bytes": sum((d.size or 0) * max(8, d.dtype.itemsize) for d in datasets),
        }


if __name__ == "__main__":
    print(json.dumps(walk(sys.argv[1])))

"""A check of an HDF5 file before it is read.

HDF5 can declare vast arrays in a few bytes and can point at other files on the server, and its C
library can loop for ever on a damaged heap. So a child process walks the file first.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mals_core import InputError
from mals_core.limits import check_entries

from ..containers import check_size
from ..room import room_for_bytes

SECONDS = 15


@contextmanager
def on_disk(data: bytes) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        path.write_bytes(data)
        yield path


def check_hdf5(path: Path) -> None:
    command = [sys.executable, "-P", str(Path(__file__).with_name("hdf5_walk.py")), str(path)]
    walk = subprocess.run(command, capture_output=True, check=True, timeout=SECONDS)
    found = json.loads(walk.stdout)
    if found["refers_outside"]:
        raise InputError("It refers to other files, which are never opened.")
    check_entries(found["largest_shape"])
    check_size(found["bytes"])
    room_for_bytes(3 * found["bytes"])

"""One upload: its files, how they are read, and the tensors or the refusal that came of that."""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING
from uuid import uuid4

import mals_core as mc

from .datasets import Dataset
from .files import TableOptions, Unclear, examine
from .files.room import granted_by
from .work.memory import MEMORY, NoRoom

if TYPE_CHECKING:
    from .files.tables.preview import Preview


def checksum(files: dict[str, bytes]) -> str:
    """Of the contents, whatever the files' names and order."""
    return f"{sum(map(zlib.crc32, files.values())) % 2**32:08x}"


@dataclass(frozen=True, eq=False)
class Upload:
    identity: str  # the same however it is read
    title: str
    files: dict[str, bytes]  # kept for tables alone, which can be read again with other options
    options: TableOptions
    datasets: dict[str, Dataset]  # none if it was refused
    error: mc.InputError | None
    previews: dict[str, Preview]
    names: list[str]  # of its files and sheets

    @staticmethod
    def of(files: dict[str, bytes], options: TableOptions, identity: str = "") -> Upload:
        """Refused, like a bad file, if the server has no room to read it or to keep it."""
        title = next(iter(files)) if len(files) == 1 else f"{min(files)} and {len(files) - 1} more"
        blank = Upload(identity or uuid4().hex, title, {}, options, {}, None, {}, [])
        try:
            with MEMORY.lending("Reading it") as lend, granted_by(lend):
                upload = blank._read(files)
            arrays = sum(dataset.values.nbytes for dataset in upload.datasets.values())
            tables = sum(map(len, upload.files.values()))
            MEMORY.claim(upload, arrays + tables, title)
        except NoRoom as error:
            return Upload.refused(error)
        return upload

    @staticmethod
    def refused(error: NoRoom) -> Upload:
        return Upload("", "", {}, TableOptions(), {}, NoRoom(str(error)), {}, [])

    def _read(self, files: dict[str, bytes]) -> Upload:
        identity, title, options = self.identity, self.title, self.options
        arrays, error, previews, names = examine(files, options)
        if isinstance(error, NoRoom):
            raise error
        call = f"read({{name: Path(name).read_bytes() for name in {list(files)!r}}}"
        call += f", {options!r})" if options.chosen else ")"
        imports = (
            "from pathlib import Path",
            f"from mals_app.files import {'TableOptions, ' * bool(options.chosen)}read",
        )
        datasets, unfit = {}, {}
        for key, array in arrays.items():
            name = title if len(arrays) == 1 else f"{title}: {key}"
            try:
                mc.fittable_norm2(array.values)
            except mc.InputError as cause:
                unfit[name] = [str(cause)]
                continue
            found = Dataset.of_array(name, array, f"{call}[{key!r}]", *imports)
            found.notes["reading"] = repr(options)
            siblings = {other: mc.Given(a.values) for other, a in arrays.items() if other != key}
            datasets[key] = replace(found, identity=f"{identity} {key}", siblings=siblings)
        for dataset in datasets.values():
            dataset.notes["left_out"] = dataset.notes["left_out"] | unfit
        # Were the likeliest array dropped, a blank or a mask would take its place.
        if arrays and next(iter(arrays)) not in datasets:
            name, (why,) = next(iter(unfit.items()))
            datasets, error = {}, mc.InputError(f"{name}: {why}")
        has_tables = previews or isinstance(error, Unclear)
        return Upload(
            identity, title, files if has_tables else {}, options, datasets, error, previews, names
        )

    @cached_property
    def checksum(self) -> str:
        return checksum(self.files)

    def read_as(self, options: TableOptions) -> Upload:
        return Upload.of(self.files, options, self.identity)

    @property
    def refusal(self) -> str:
        return self.error.question if isinstance(self.error, Unclear) else str(self.error or "")

"""From the files of one upload to labelled arrays."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from mals_core import InputError

from .tables.options import TableOptions

if TYPE_CHECKING:
    import xarray as xr

    from .tables.preview import Preview

MOST_PREVIEWS = 20


def read(
    files: Mapping[str, bytes], options: TableOptions | None = None
) -> dict[str, xr.DataArray]:
    """Each array of three or more ways in the files, the likeliest first.

    `attrs["left_out"]` lists, by file, all that became neither a value nor a label. Raises
    InputError, which names the file, the cause and, if there is one, the option that settles it.
    """
    from .intake import Intake

    return Intake(options or TableOptions()).arrays(files)


class Examined(NamedTuple):
    """The arrays or the error, and how the first tables were read."""

    arrays: dict[str, xr.DataArray]
    error: InputError | None
    previews: dict[str, Preview]
    names: list[str]  # of the files and sheets


def examine(files: Mapping[str, bytes], options: TableOptions) -> Examined:
    from .intake import Intake
    from .tables.preview import preview

    intake, arrays, error = Intake(options), {}, None
    try:
        arrays = intake.arrays(files)
    except InputError as refusal:
        error = refusal.with_traceback(None)  # whose frames hold every cell
        error.__cause__ = error.__context__ = None
    grids = intake.grids
    names = sorted(grids, key=lambda name: not str(error).startswith(grids[name].source))
    previews = {
        name: preview(grids[name], intake.plans.get(name)) for name in names[:MOST_PREVIEWS]
    }
    return Examined(arrays, error, previews, intake.names)

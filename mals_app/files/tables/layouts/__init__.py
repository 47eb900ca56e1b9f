"""Proposing how each table is read. A new instrument is a file here, and an entry below."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from ...errors import blaming
from ..accounts import decimal_mark, marks_in
from ..grid import Grid
from ..options import Role, TableOptions
from ..plan import CHOSEN, Plan
from .aqualog import aqualog
from .block import Block, find_block
from .cary import cary
from .edinburgh import edinburgh
from .hitachi import hitachi
from .known import Known
from .long import propose_long
from .lumex import lumex
from .matrix import propose_matrices
from .perkinelmer import perkinelmer
from .shimadzu import shimadzu
from .two_headers import two_headers

INSTRUMENTS = cary, aqualog, edinburgh, hitachi, perkinelmer, lumex, shimadzu


def propose(grids: Mapping[str, Grid], options: TableOptions) -> Iterator[tuple[str, Plan]]:
    """A plan for each table. Slices are judged together, since they are alike."""
    slices: dict[str, Block] = {}
    layouts = [*INSTRUMENTS, *[two_headers] * (len(grids) == 1 and not options.header_line)]
    finished = partial(_finished, marks_in(grids.values()))
    for name, grid in grids.items():
        with blaming(grid.source):
            known = next(filter(None, (knows(grid) for knows in layouts)), None)
            own = replace(known.options, **options.chosen) if known else options
            block = find_block(grid, own)
            plan = None if own.layout == "matrix" else propose_long(block, own, len(grids) == 1)
            if plan or known:
                yield name, finished(grid, plan or propose_matrices([block], own)[0], own, known)
            else:
                slices[name] = block
    if slices:
        with blaming(next(iter(slices.values())).grid.source):
            plans = propose_matrices(list(slices.values()), options)
        for (name, block), plan in zip(slices.items(), plans, strict=True):
            with blaming(block.grid.source):
                yield name, finished(block.grid, plan, options, None)


def _finished(
    marks: set[int], grid: Grid, plan: Plan, options: TableOptions, known: Known | None
) -> Plan:
    """With the text's form, what the instrument adds, and the roles that the user has set."""
    plan = _with_roles(plan, options)
    decimal = options.decimal or decimal_mark(grid, plan, marks)
    plan = replace(plan, encoding=grid.encoding, separator=grid.separator, decimal=decimal)
    if not known:
        return plan
    plan = replace(plan, instrument=known.instrument, axis_names=known.axis_names)
    return _with_roles(known.amend(plan), options)


def _with_roles(plan: Plan, options: TableOptions) -> Plan:
    chosen = {column - 1: Role(role) for column, role in options.roles}
    roles = [chosen.get(place, role) for place, role in enumerate(plan.roles)]
    beside = {place: why for place, why in plan.beside.items() if place not in chosen}
    beside |= {place: CHOSEN for place, role in chosen.items() if role == Role.LEFT_OUT}
    changed = replace(
        plan, roles=roles, beside=beside, label_order=() if chosen else plan.label_order
    )
    if plan.layout == "matrix" and len(changed.label_columns) > 1:
        return replace(changed, layout="wide" if len(changed.columns(Role.VALUE)) > 1 else "long")
    return changed

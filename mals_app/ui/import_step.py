"""The Data page's import step: what becomes of each cell of a table, and how to change that."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import streamlit as st

from ..files import TableOptions, Unclear
from ..files.tables.options import LAYOUTS, SEPARATORS, Role
from ..text.escaping import for_html
from ..upload import Upload
from . import fields, uploads

if TYPE_CHECKING:
    from ..files.tables.preview import Preview

ENCODINGS = {
    "utf-8": "UTF-8", "utf-16-le": "UTF-16", "cp1252": "Western (Windows-1252)",
    "latin-1": "Western (Latin-1)", "mac-roman": "Western (Mac)",
    "cp1250": "Central European (Windows-1250)", "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)", "cp1254": "Turkish (Windows-1254)",
    "cp1257": "Baltic (Windows-1257)", "cp932": "Japanese (Shift-JIS)", "gb18030": "Chinese (GB)",
    "cp950": "Chinese (Big5)", "cp949": "Korean (Windows-949)",
}  # fmt: skip
_STYLES = {
    Role.VALUE: "value",
    Role.LABEL: "label",
    Role.MERGED: "label",
    Role.LEFT_OUT: "left",
    None: "",
}
_YES_NO = {True: "yes", False: "no"}


def shown_table(upload: Upload) -> Preview | None:
    names = {name: name for name in upload.previews}
    if len(names) < 2:
        return next(iter(upload.previews.values()), None)
    return upload.previews[fields.choice("Table", names, next(iter(names)))]


def _with_gaps(parts: Iterable[str], numbers: Sequence[int], gap: str) -> str:
    steps = pairwise([0, *numbers])
    return "".join(gap * (b - a > 1) + part for part, (a, b) in zip(parts, steps, strict=True))


def _cell(text: str, role: Role | None) -> str:
    style = _STYLES[role] if text or role == Role.VALUE else ""
    return f'<td class="{style}">{for_html(text)}</td>'


def grid(preview: Preview) -> None:
    def row(number: object, cells: Iterable[str]) -> str:
        return f"<tr><th>{number}</th>{_with_gaps(cells, preview.columns, '<th>…</th>')}</tr>"

    head = row("", (f"<th>{column}</th>" for column in preview.columns))
    lines = (row(number, (_cell(*cell) for cell in own)) for number, own in preview.lines.items())
    body = _with_gaps(lines, list(preview.lines), "<tr><th>⋮</th></tr>")
    names = {"value": "values", "label": "labels", "left": "left out"}
    key = " ".join(f'<span class="{style}">{name}</span>' for style, name in names.items())
    st.html(f'<div class="mals-grid"><table>{head}{body}</table><p>{key}</p></div>')


def encoding_choice(upload: Upload) -> None:
    """For text that is not Unicode, whose labels only the user can judge."""
    used = {preview.encoding for preview in upload.previews.values()}
    if legacy := next((name for name in used if name and not name.startswith("utf")), None):
        chosen = fields.choice("The labels are read as", {legacy: legacy} | ENCODINGS, legacy)
        if chosen != legacy:
            _read_again(upload, replace(upload.options, encoding=chosen))


def form(upload: Upload, preview: Preview | None) -> None:
    """Every part of the reading, and first the one that the question is about."""
    widgets, changes = _widgets(upload, preview), {}
    if isinstance(upload.error, Unclear):
        asked = upload.error.option.replace("axes", "roles")
        with st.container(border=True):
            changes[asked] = widgets.pop(asked)()
    for name in "roles", "leave_out":
        if name in widgets:
            changes[name] = widgets.pop(name)()
    columns = st.columns(3)
    for place, (name, widget) in enumerate(widgets.items()):
        with columns[place % 3]:
            changes[name] = widget()
    options = replace(upload.options, **changes)
    if st.button("Leave it all to the reader", disabled=not options.chosen):
        options = TableOptions()
    if options != upload.options:
        _read_again(upload, options)


def _read_again(upload: Upload, options: TableOptions) -> None:
    uploads.keep(upload.read_as(options))
    st.rerun()


def _widgets(upload: Upload, preview: Preview | None) -> dict[str, Callable[[], Any]]:
    options, plan = upload.options, preview.plan if preview else None

    def choice(name: str, label: str, texts: Mapping[Any, str], found: Any = None) -> Any:
        detected = (
            f"Found: {texts[found]}"
            if found in texts and getattr(options, name) is None
            else "Automatic"
        )
        return fields.choice(label, {None: detected, **texts}, getattr(options, name))

    def line(name: str, label: str, found: int | None, help: str) -> int | None:
        hint = "automatic" if found is None else f"found: {found}"
        typed = fields.number(label, getattr(options, name), help, placeholder=hint)
        return None if typed is None else round(typed)

    def words() -> tuple[str, ...]:
        typed = fields.text("Words for missing", "; ".join(options.missing), "Such as <LOD; n.d.")
        return tuple(filter(None, map(str.strip, typed.split(";"))))

    is_matrix = plan and plan.layout == "matrix"
    header = first = last = None
    if plan:
        header = 0 if plan.header is None else plan.header + 1
        first, last = plan.rows[[0, -1]] + 1
    return {
        "roles": partial(_roles, options, preview),
        "leave_out": lambda: (
            fields.choices(
                "Files and sheets to leave out", {n: n for n in upload.names}, options.leave_out
            )
            if upload.names[1:]
            else ()
        ),
        "layout": partial(
            choice,
            "layout",
            "Layout",
            dict(zip(LAYOUTS, LAYOUTS, strict=True)),
            plan and plan.layout,
        ),
        "separator": partial(
            choice, "separator", "Separator", SEPARATORS, preview and preview.separator
        ),
        "decimal": partial(
            choice, "decimal", "Decimal mark", {".": "point", ",": "comma"}, plan and plan.decimal
        ),
        "header_line": partial(line, "header_line", "Header line", header, "0 if there is none."),
        "first_line": partial(line, "first_line", "First line", first, "Of the numbers."),
        "last_line": partial(
            line,
            "last_line",
            "Last line",
            last,
            "Of the numbers. -1 is the last of each table, -2 the one before.",
        ),
        "column_labels": partial(
            choice,
            "column_labels",
            "First line is labels",
            _YES_NO,
            bool(header) if is_matrix else None,
        ),
        "row_labels": partial(
            choice,
            "row_labels",
            "First column is labels",
            _YES_NO,
            bool(plan.label_columns) if plan and is_matrix else None,
        ),
        "encoding": partial(
            choice, "encoding", "Encoding", ENCODINGS, preview and preview.encoding
        ),
        "labels": partial(
            choice,
            "labels",
            "Take labels",
            {"as written": "as written", "ignore case": "in any case"},
        ),
        "dates": partial(
            choice,
            "dates",
            "Dates have the",
            {"day first": "day first", "month first": "month first"},
        ),
        "missing": words,
    }


def _roles(options: TableOptions, preview: Preview | None) -> tuple[tuple[int, str], ...]:
    """The labels and the left-out columns; all others are values."""
    if not preview:
        return options.roles
    plan, roles = preview.plan, dict(options.roles)
    names = {
        c: f"{c}: {plan.headings[c - 1]}".removesuffix(": ") if plan else str(c)
        for c in range(1, min(preview.columns[-1], 2000) + 1)
    }
    now = (
        {c: str(role).removeprefix("merged ") for c, role in enumerate(plan.roles, 1)}
        if plan
        else dict(roles)
    )
    for place, (role, label) in zip(
        st.columns(2),
        ((Role.LABEL, "Label columns"), (Role.LEFT_OUT, "Columns to leave out")),
        strict=True,
    ):
        before = [column for column in names if now.get(column) == role]
        with place:
            after = fields.choices(label, names, before)
        roles |= {column: Role.VALUE.value for column in before if column not in after}
        roles |= {column: role.value for column in after if column not in before}
    return tuple(sorted(roles.items()))


def notes(left_out: Mapping[str, list[str]]) -> None:
    if not left_out:
        return
    with st.expander(f"Kept as notes, and not as data ({sum(map(len, left_out.values())):,})"):
        shown = list(left_out.items())[:200]
        items = "".join(
            f"<b>{for_html(name)}</b><ul><li>{'<li>'.join(map(for_html, own))}</ul>"
            for name, own in shown
        )
        more = f"And {len(left_out) - len(shown):,} more files." * (len(left_out) > len(shown))
        st.html(f'<div class="mals-notes">{items}{more}</div>')

"""Compare: two methods race from the same starts."""

from functools import partial

import streamlit as st

from mals_app.figures import race as figures
from mals_app.figures import search, style
from mals_app.files.downloads import reports
from mals_app.text import snippets
from mals_app.text.equations import about_the_landscape
from mals_app.text.race import (
    ARENAS_THRESHOLD,
    race_notes,
    race_table,
    settings_text,
    stand_in_note,
)
from mals_app.ui import chart, controls, downloads, frame, live, widgets
from mals_app.ui.address import open_page
from mals_app.work import orders
from mals_core.racing import own_margin

setup = frame.setup()
dataset, race = setup.dataset, setup.race
watch = live.start("race", orders.race(dataset, race))


def drawn(view: orders.RaceView, shown: str, horizontal: str) -> tuple[style.Figure, style.Figure]:
    """The curves and the histogram."""
    result, curves = view.summary(setup.race_threshold)
    run = view.runs[0]
    span = race.max_iter if watch.running else result.iteration
    if shown == "Cost":
        main = figures.convergence(curves, result.threshold, run.norm2, span, horizontal)
    else:
        main = figures.share_below(curves, result.threshold, span, horizontal)
    is_papers = result.threshold == own_margin(run)
    return main, figures.histogram(result, run.norm2, [result.threshold / 10] * is_papers)


def notes(view: orders.RaceView) -> list[str]:
    is_arenas = setup.race_threshold != setup.threshold
    return race_notes(race, view.runs) + [ARENAS_THRESHOLD] * is_arenas


def the_race() -> None:
    view = watch.latest.value
    result = view.summary(setup.race_threshold)[0] if view else None
    with st.container(gap="xsmall"):
        widgets.headline(
            result.verdict if result else f"{race.challenger.label} against {race.baseline.label}",
            is_live=True,
        )
        st.caption(" ".join(notes(view)) if view else "No results yet.")

    switches, progress = st.columns([3, 2], vertical_alignment="center")
    with switches, st.container(horizontal=True):
        shown = controls.switch("View", ["Cost", "Share below threshold"], "view")
        horizontal = controls.switch("Horizontal axis", figures.HORIZONTALS, "axis")
    with progress:
        live.status("race", watch)

    blank = style.waiting(watch.running)
    main, histogram = drawn(view, shown, horizontal) if view else (blank, blank)
    left, right = (
        (st.container(), st.container()) if widgets.is_pinned("Compare") else st.columns([3, 2])
    )
    with left:
        trial = widgets.beside_pin("Compare", main, "Convergence", 400, clickable=True)
    with right:
        chart.show(histogram, "Final costs", 400)
    if trial is not None:
        open_page("line_search", trial=int(trial), group=None, round=None, t=None)
    if not view or not result:
        return

    widgets.table(race_table(view.runs, result))
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.pin_button("Compare", f"{settings_text(dataset, race)}. {result.verdict}", main)
        help_ = "Settings, verdict, trials, histories and figures."
        content = partial(archive, view)
        downloads.button(
            "Download all",
            content,
            "comparison.zip",
            reports.archive_bytes(race),
            watch.running,
            help_,
        )
        st.caption(
            "Thick lines are medians, bands hold the middle 80% of trials, and faint lines are the "
            "first trials: click one to replay it. Seconds per success count each trial only until "
            "it succeeds."
        )


def archive(view: orders.RaceView) -> bytes:
    convergence, histogram = drawn(view, "Cost", figures.ITERATIONS)
    shares, _ = drawn(view, "Share", figures.ITERATIONS)
    kept = {
        "Convergence": convergence,
        "Trials below the threshold": shares,
        "Final costs": histogram,
    }
    result, _ = view.summary(setup.race_threshold)
    return reports.comparison_archive(
        dataset, race, view.runs, result, notes(view), kept | landscapes
    )


def the_landscape() -> None:
    rounds = close.latest.value.rounds if close.latest.value else []
    with side:
        round_ = controls.number("Round", 1, max(1, len(rounds)), 1, "round", clears=["t"])
        st.caption(about_the_landscape(rounds[round_ - 1].line) if rounds else "")
        if st.button("Replay this trial", icon=":material/play_arrow:"):
            open_page("line_search", trial=trial, group=None, t=None)
    figure = style.waiting(close.running, "The settings leave no round of search.")
    if rounds:
        figure = search.landscape(rounds[round_ - 1].line)
        landscapes.clear()
        landscapes[f"The step landscape of trial {trial}, round {round_}"] = figure
    with wide:
        chart.show(figure, "Step landscape", 380)


landscapes: dict[str, style.Figure] = {}
live.follow("race", the_race, watch)

st.subheader("The step landscape", anchor=False)
wide, side = st.columns([3, 1])
wide.empty()
with side:
    trial = controls.number("Trial", 0, race.trials - 1, 0, "trial", clears=["group", "t"])
close = live.start("landscape", orders.close_up(dataset, setup.searching_race, trial, follow=False))
if not race.searcher:
    side.caption(stand_in_note(race))
live.follow("landscape", the_landscape, close)

if not watch.running and watch.latest.value:
    final = watch.latest.value.summary(setup.race_threshold)[0]
    widgets.python_lines(snippets.of_result(dataset, race, final))

"""The Tune page's search of all the challenger's options at once."""

from functools import partial

import streamlit as st

import mals_core as mc
from mals_core.racing import GOALS, option_text

from .. import offered
from ..figures import tuner as figures
from ..text import snippets
from ..text.escaping import for_label
from ..text.race import rate_text
from ..work import batches
from . import chart, controls, live, widgets
from .address import address
from .session import Setup, visitor


def draw(setup: Setup) -> None:
    challenger = setup.race.challenger
    st.subheader("All options at once", anchor=False)
    if not challenger.options:
        st.caption(f"{for_label(challenger.label)} has no options. Choose another challenger.")
        return
    st.caption(
        f"Tries many settings of {for_label(challenger.full_label)} on a few trials, and the "
        "better ones on more. Rounds of search always count against the budget."
    )
    is_asked = address().get("find") == "true"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        goal = controls.select("Tune for", GOALS, "goal")
        if st.button("Find the best settings", type="primary", disabled=is_asked):
            address().put(find=True)
            st.rerun()
    if not is_asked:
        visitor().drop("tuner")
        return
    watch = live.start("tuner", batches.tuner(setup.dataset, setup.race, goal, setup.threshold))
    live.follow("tuner", partial(_result, setup, watch), watch, interval=1)


def _result(setup: Setup, watch: live.Seen[mc.Tuned]) -> None:
    found = watch.latest.value
    live.status("tuner", watch)
    if not found:
        return
    for place, figure, title in zip(
        st.columns([3, 2]),
        (figures.attempts, figures.importance),
        ("Settings tried", "Options that mattered"),
        strict=True,
    ):
        with place:
            chart.show(figure(found), title, 320)
    if watch.running:
        return
    widgets.plain(f"{found.verdict} {found.what_mattered * bool(found.importance)}")
    if found.is_better and st.button("Apply to the sidebar", icon=":material/check:"):
        address().put(find=None, **offered.link_settings(found.best))
        st.toast(f"The challenger is now {for_label(found.best.full_label)}.", duration="long")
        st.rerun()
    with st.expander("The settings tried"):
        last = {attempt.contender: attempt.score for attempt in found.attempts}
        widgets.table(
            [
                {option_text(name): str(value) for name, value in contender.options.items()}
                | {"Trials": f"{len(score.costs):,}", "Succeed": rate_text(score.rate)}
                for contender, score in sorted(last.items(), key=lambda x: -len(x[1].costs))
            ]
        )
    if found.confirmed:
        code = snippets.tuner(setup.dataset, setup.race, found.goal, setup.threshold)
        widgets.python_lines(code, "tuner")

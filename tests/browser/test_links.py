"""The address holds the settings."""

import random
import re

import pytest
from playwright.sync_api import expect

RELEASED = {
    "?theta=10&trials=200&challenger=LM&search_first=true&lm_damping=10": (
        "PaperTensor(theta=0.1745", "trials=200", "method=mc.LM(damping=10.0), search=mc.Search()",
    ),
    "line-search?trial=7&search_radius=0.3": ("trial=7", "mc.Search(radius=0.3)"),
    "model?tensor=IL-2&rank=2&nonnegative=true": ("'il2_response'", "X, 2,", "nonnegative=True"),
    "model?tensor=Fluorescence&prep=%7B%22shape%22%3A%5B12%2C60%2C30%5D%2C%22bands%22%3A%5B1%2C2%2C"
    "10%2C0%2C0%2Ctrue%5D%2C%22scale%22%3A%5B0%5D%7D": ("first=10.0", "below=True", "scale=(0,)"),
}  # fmt: skip


@pytest.mark.parametrize(("link", "parts"), RELEASED.items(), ids=range(len(RELEASED)))
def test_a_released_link_keeps_its_meaning(new_tab, link, parts):
    lines = new_tab(link).python_lines()
    assert all(part in lines for part in parts), lines


def toggled(label):
    return lambda tab, _: tab.page.get_by_text(label, exact=True).first.click()


def entered(label, *values):
    return lambda tab, rng: tab.enter(label, rng.choice(values))


def selected(label, *options):
    return lambda tab, rng: tab.select(label, rng.choice(options))


def chosen(*views):
    return lambda tab, rng: tab.choose(rng.choice(views))


ANYWHERE = [
    selected("Tensor", "Paper", "Random", "Fluorescence", "IL-2"),
    selected("Challenger", "ELS", "RALS", "MALS"),
    entered("Rank", 2, 3, 4),
    entered("Trials", 7, 17),
    toggled("Non-negative factors"),
]
ON_PAGE = {
    "Compare": [
        chosen("Cost", "Share below threshold", "Log"),
        entered("Trial", 1, 2),
        entered("Round", 2),
    ],
    "Line search": [
        lambda tab, _: tab.press("Step"),
        selected("Trial", "3", "5"),
        selected("Outcome", "Neither", "Both"),
    ],
    "Tune": [
        selected("Vary", "Rank", "Budget"),
        selected("And", "Nothing"),
        chosen("Success", "Iterations"),
    ],
    "Model": [entered("Starts", 2, 3)],
    "Data": [entered("Values above", 0.5, 0.8, ""), lambda tab, _: tab.nudge(re.compile(": "))],
}
SMALL = "?trials=9&budget=20&scan=2&starts=2&cell_trials=5&cell_trials40=5&values_budget=10,+20"


@pytest.mark.parametrize("seed", range(4))
def test_after_a_random_walk_the_address_gives_the_same_page(new_tab, seed):
    rng, tab, left = random.Random(seed), new_tab(SMALL), []
    for page in rng.sample(list(ON_PAGE)[1:], 2) if seed else ["Compare"] * 2:
        if seed:
            left.append(tab.settled())
            tab.go(page)
        for act in rng.sample(ANYWHERE, 2) + rng.sample(ON_PAGE[page], len(ON_PAGE[page])):
            tab.settled()
            act(tab, rng)
    shown = tab.settled()
    assert new_tab(tab.page.url.split("/", 3)[3]).settled() == shown
    tab.page.reload()
    assert tab.settled() == shown
    for before in left[::-1]:
        tab.page.go_back()
        assert tab.settled() == before


def test_changes_in_quick_succession_all_reach_the_address(new_tab):
    tab = new_tab()
    tab.see("Done")
    tab.select("Tensor", "Fluorescence")
    tab.enter("Rank", 4)
    tab.enter("Trials", 17)
    expect(tab.page).to_have_url(re.compile(r"\?tensor=Fluorescence&rank=4&trials=17$"))
    tab.select("Tensor", "Random")
    tab.expand("Shape, true rank and noise")
    tab.enter("I", 60)
    expect(tab.page).to_have_url(re.compile("trials=17&random_i=60"))


def test_a_preparation_returns_with_its_tensor(new_tab):
    tab = new_tab("data?tensor=Fluorescence")
    tab.enter("Values above", 0.5)
    tab.see("values above 0.5 missing")
    tab.select("Tensor", "IL-2")
    expect(tab.page).not_to_have_url(re.compile("prep"))
    tab.select("Tensor", "Fluorescence")
    tab.see("values above 0.5 missing")
    tab.enter("Values above", "")
    tab.see("0.0% missing")


def test_replay_keeps_the_round_and_says_whose_search_it_shows(new_tab):
    tab = new_tab("?trials=9&trial=7&round=3&challenger=ELS")
    tab.press("Replay this trial")
    tab.see("Round 3 of")
    tab.see("Neither ALS nor ELS makes a search")


def test_a_zoom_ends_with_its_tensor(new_tab):
    tab = new_tab("?trials=9&tensor=Fluorescence&budget=20")
    tab.settled()
    tab.zoom("Convergence")
    tab.wait_for("Convergence", "plot.layout.xaxis.range[0] > 0")
    tab.expand("Shape, true rank and noise")
    tab.enter("Data seed", 1)
    tab.wait_for("Convergence", "plot.layout.xaxis.range[0] == 0")

"""The address holds the settings."""

import pytest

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

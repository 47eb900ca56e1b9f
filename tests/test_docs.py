import doctest
import re
from pathlib import Path

import pytest

from mals_app.lesson.exercises import EXERCISES

ROOT = Path(__file__).parents[1]


def text(name):
    return (ROOT / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["docs/library.md", "docs/architecture.md"])
def test_the_examples_run(name):
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", text(name), re.DOTALL))
    test = doctest.DocTestParser().get_doctest(examples, {"__name__": "__main__"}, name, name, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert attempted
    assert not failed


def test_the_teacher_has_the_answers_that_are_checked():
    assert all(part in text("docs/teaching.md") for exercise in EXERCISES for part in exercise)

"""Imports run one way."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = ["kernels", "fitting", "methods", "driver", "tensors", "modelling", "racing", "replaying"]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for folder in ("mals_core", "mals_app", "pages")
    for path in (ROOT / folder).rglob("*.py")
}


def imports_of(name):
    """The project's modules that one imports, other than for type annotations alone."""
    path = MODULES[name]
    package = name if path.name == "__init__.py" else name.rpartition(".")[0]
    tree = ast.parse(path.read_text(encoding="utf-8"))
    tree.body = [n for n in tree.body if not ast.unparse(n).startswith("if TYPE_CHECKING")]
    found = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            members = {f"{source}.{alias.name}" for alias in node.names}
            found |= {member if member in MODULES else source for member in members}
    return found & MODULES.keys()


def layer(name):
    """Its place among the core's parts; the loose modules come before them all."""
    part = name.split(".")[1]
    return LAYERS.index(part) if part in LAYERS else -1


def test_no_imports_form_a_circle():
    order = TopologicalSorter({name: imports_of(name) for name in MODULES}).static_order()
    assert set(order) == MODULES.keys()


def test_a_part_of_the_core_imports_only_those_before_it():
    for name in (name for name in MODULES if name.startswith("mals_core.")):
        for other in imports_of(name):
            assert other.startswith("mals_core."), (name, other)
            assert layer(other) <= layer(name), (name, other)


def test_the_app_takes_the_cores_names_from_its_front_doors():
    doors = {name for name, path in MODULES.items() if path.name == "__init__.py"}
    doors |= {"mals_core.limits", "mals_core.options", "mals_core.modelling.preprocessing"}
    for name in (name for name in MODULES if not name.startswith("mals_core")):
        assert {other for other in imports_of(name) if other.startswith("mals_core")} <= doors, name

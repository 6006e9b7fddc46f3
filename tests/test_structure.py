"""The source's modules import each other in no circle, and none probes an object for what it has cached."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

TOP = Path(__file__).parent.parent
FOLDERS = {"api": "skilllog"} | {
    name: f"skilllog.{name}" for name in ("cli", "dsl", "engine", "render", "rules", "tui")
}


def sources(folders, pattern="*.py"):
    for folder, package in folders.items():
        for file in folder.rglob(pattern):
            steps = (package, *file.relative_to(folder).with_suffix("").parts)
            yield ".".join(steps).removesuffix(".__init__"), file


def imported(module, file):
    """Each `from a import b as c` as (a, b, c), and `import a`. Those in functions and for type checkers count too."""
    package = module.split(".") if file.stem == "__init__" else module.split(".")[:-1]
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else []
            source = ".".join([*start, *filter(None, [node.module])])
            yield from ((source, each.name, each.asname or each.name) for each in node.names)
        elif isinstance(node, ast.Import):
            yield from ((each.name, "", each.asname or each.name) for each in node.names)


def circle(folders):
    """Some modules that import each other, or None. A package's lazy export counts as the module that defines it."""
    modules = dict(sources(folders))
    exports = {
        (package, alias): (source, name)
        for package, stub in sources(folders, "__init__.pyi")
        for source, name, alias in imported(package, stub)
    }

    def home(source, name):
        while (source, name) in exports and exports[source, name] != (source, name):
            source, name = exports[source, name]
        return f"{source}.{name}" if f"{source}.{name}" in modules else source

    graph = {}
    for module, file in modules.items():
        bound = [(alias, home(source, name)) for source, name, alias in imported(module, file)]
        nodes = (
            each for each in ast.walk(ast.parse(file.read_text(encoding="utf-8"))) if isinstance(each, ast.Attribute)
        )
        aliases = dict(bound)
        used = {home(aliases.get(each.value.id), each.attr) for each in nodes if isinstance(each.value, ast.Name)}
        graph[module] = (used | {target for _, target in bound}) & modules.keys() - {module}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as found:
        return found.args[1][::-1]
    return None


def test_no_modules_import_each_other():
    assert circle({TOP / folder: package for folder, package in FOLDERS.items()}) is None


@pytest.mark.parametrize("back", ["from .a import f", "def g():\n    from . import f", "import top as t\nt.f()"])
def test_a_circle_is_found_through_a_lazy_export(tmp_path, back):
    files = {"__init__.py": "", "__init__.pyi": "from .a import f as f", "a.py": "from . import b", "b.py": back}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert set(circle({tmp_path: "top"})) == {"top.a", "top.b"}


def test_no_object_is_probed_for_what_it_has_cached():
    files = (file for _, file in sources({TOP / folder: package for folder, package in FOLDERS.items()}))
    assert [str(file.relative_to(TOP)) for file in files if "in vars(" in file.read_text(encoding="utf-8")] == []

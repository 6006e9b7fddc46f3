"""Turns a library of agent skills into a graph of facts that rules can check, query and explain."""


def _exports() -> dict[str, list[str]]:
    """The names in __init__.pyi, by module. `attach_stub` cannot read it, since it names other folders absolutely."""
    import ast

    with open(f"{__file__}i", encoding="utf-8") as stub:  # noqa: PTH123 - spares the import of pathlib
        imports = [node for node in ast.parse(stub.read()).body if isinstance(node, ast.ImportFrom)]
    return {str(node.module).removeprefix("skilllog."): [alias.name for alias in node.names] for node in imports}


def _attach() -> None:
    """Sets up the lazy names at their first use. Until the command has started, Ctrl-C would give a traceback."""
    import lazy_loader

    attached = lazy_loader.attach(__name__, submod_attrs=_exports())
    globals().update(zip(("__getattr__", "__dir__", "__all__"), attached, strict=True))


def __getattr__(name: str) -> object:
    _attach()
    return globals()[name] if name in globals() else __getattr__(name)


def __dir__() -> list[str]:
    _attach()
    return __dir__()

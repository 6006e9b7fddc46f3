"""Turns a library of agent skills into a graph of facts that rules can check, query and explain."""

import lazy_loader


def _exports() -> dict[str, list[str]]:
    """The names in __init__.pyi, by module. `attach_stub` cannot read it, since it names other folders absolutely."""
    import ast

    with open(f"{__file__}i", encoding="utf-8") as stub:  # noqa: PTH123 - spares the import of pathlib
        imports = [node for node in ast.parse(stub.read()).body if isinstance(node, ast.ImportFrom)]
    return {str(node.module).removeprefix("skilllog."): [alias.name for alias in node.names] for node in imports}


__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submod_attrs=_exports())

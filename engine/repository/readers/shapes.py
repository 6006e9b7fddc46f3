"""Takes text and lists out of a contract's YAML, and says what is wrong with any other shape."""

from ..markdown.yaml_tree import Items, Node, Text, is_null


class ShapeError(Exception):
    """A value's shape is wrong. The message completes "the key is not read, because it ..."."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


def text_in(node: Node, expected: str) -> str:
    if not isinstance(node, Text):
        raise ShapeError(
            f"must be {expected}; text that holds `: ` or starts with `{{` or `[` needs quotes", node.line
        )
    if is_null(node) or not node.text.strip():
        raise ShapeError(f"must be {expected}, and a value is empty", node.line)
    return node.text.strip()


def items_in(node: Node) -> list[Node]:
    """A node's items. A lone value is a list of one."""
    return node.items if isinstance(node, Items) else [node]

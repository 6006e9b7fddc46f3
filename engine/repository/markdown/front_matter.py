"""Parses a SKILL.md to its name, description, fields and body."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from ..model import Field, ProblemKind, Report
from .fences import Span, end_before_prose, find_front_matter
from .loose_yaml import LooseReader, as_text, split_lines
from .yaml_reader import YamlReader
from .yaml_tree import Items, Node, Pair, Pairs, Text, YamlError, YamlLimitError, check_size

SKIPPED = "so strict clients skip the skill"
# A comment on a value's last line, or an indented `#1` below it, where the value was wrapped.
_COMMENT = re.compile(r"(?:.*?[ \t]|.*+\n[ \t]++(?=#\S))(#.*)")
_QUOTED_CHARACTERS = 60
# Where front matter is not YAML, a client puts these values in quotes and tries again.
_CLAUDE_CODE_QUOTES = re.compile(
    r"""^([A-Za-z_-]++:) ++(?!".*" *$|'.*' *$)(?=.*?(?:[{}\[\]*&#!|>%@`]|: ))(.++)""", re.MULTILINE
)
_CODEX_QUOTES = re.compile(r"""^([^:\n]++:) ++(?=[\[{@`]|[^|>"'\n].*?: )(.++)""", re.MULTILINE)
_UNQUOTED: dict[tuple[bool, bool], ProblemKind] = {
    (True, True): "unquoted_value",
    (True, False): "unquoted_symbol",
    (False, True): "unquoted_nested_value",
}


class FrontMatter(NamedTuple):
    name: str | None
    description: str | None
    pairs: dict[str, Pair]
    body: str
    body_line: int


class _Fault(NamedTuple):
    line: int
    message: str
    kind: ProblemKind = "invalid_front_matter"


def read_document(text: str, report: Report) -> FrontMatter:
    span = find_front_matter(text)
    if span is None:
        cause = "the file has no front matter between `---` lines" if text.strip() else "the file is empty"
        report("no_front_matter", 1, f"{cause}, {SKIPPED}")
        return FrontMatter(None, None, {}, text, 1)
    faults: list[_Fault] = []
    first_line = text.count("\n", 0, span.start) + 1
    pairs, span = _parse(text, span, first_line, faults)
    if span.fault:
        faults.insert(0, _Fault(1, f"{span.fault}, {SKIPPED}", "front_matter_fence"))
    elif not pairs and not faults:
        faults.append(_Fault(1, f"the front matter is empty, {SKIPPED}", "no_front_matter"))
    source = text[span.start : span.end]
    name = _text_value("name", pairs, source, first_line, faults)
    description = _text_value("description", pairs, source, first_line, faults)
    if description and "#" in source:
        _report_cut(description, source, first_line, report)
    if faults:
        gravest = min(faults, key=lambda fault: fault.kind in _UNQUOTED.values())
        report(gravest.kind, gravest.line, "; ".join(fault.message for fault in faults))
    if pairs and not span.fault and (dashes := source.find("---")) >= 0:
        message = "Claude Code ends the front matter at this `---`"
        report("inner_fence", first_line + source.count("\n", 0, dashes), message)
    return FrontMatter(
        (name and " ".join(name.text.split())) or None,
        (description and description.text.strip()) or None,
        pairs,
        text[span.body_start :],
        text.count("\n", 0, span.body_start) + 1,
    )


def flatten(pairs: dict[str, Pair], above: str = "") -> tuple[Field, ...]:
    return tuple(each for pair in pairs.values() for each in _fields(above + pair.key, pair.value, pair.line))


def _fields(key: str, node: Node, line: int) -> Iterable[Field]:
    if isinstance(node, Items):
        return [each for item in node.items for each in _fields(key, item, item.line)]
    return [Field(key, node.text.strip(), line)] if isinstance(node, Text) else flatten(node.pairs, f"{key}.")


def _parse(text: str, span: Span, first_line: int, faults: list[_Fault]) -> tuple[dict[str, Pair], Span]:
    source = text[span.start : span.end]
    reader = YamlReader(source)
    try:
        tree = reader.parse(source, first_line) or Pairs({}, first_line)
        if not isinstance(tree, Pairs):
            raise YamlError("it is not made of `key: value` lines", tree.line)
    except YamlError as error:
        span = end_before_prose(text, span)
        source = text[span.start : span.end]
        try:
            check_size(source, first_line)
        except YamlLimitError as limit:
            faults.append(_Fault(limit.line, f"the front matter is not read: {limit.cause}", "front_matter_limit"))
            return {}, span
        loose = LooseReader(source, first_line, as_text=True)
        tree, reader = loose.read(), loose.yaml
        if refusal := loose.limit_error or (error if isinstance(error, YamlLimitError) else None):
            message = f"part of the front matter is not read: {refusal.cause}"
            faults.append(_Fault(refusal.line, message, "front_matter_limit"))
        elif error.line < first_line + source.count("\n"):
            message = f"the front matter is not valid YAML ({error.cause}), {SKIPPED}"
            faults.append(_Fault(error.line, message, _kind_of_error(source)))
        if not tree.pairs and not refusal:
            # With no key in it, this was body text between two rules.
            span = span._replace(body_start=0)
    if reader.repeated_keys:
        pair = reader.repeated_keys[0]
        message = f"`{pair.key}` is given twice and only the last counts, {SKIPPED}"
        faults.append(_Fault(pair.line, message, "front_matter_key"))
    return tree.pairs, span


def _kind_of_error(source: str) -> ProblemKind:
    """Tells front matter that a client repairs from front matter that none reads."""

    def parses(text: str, unquoted: re.Pattern[str]) -> bool:
        repaired = unquoted.sub(lambda pair: f"{pair[1]} {json.dumps(pair[2], ensure_ascii=False)}", text)
        try:
            return isinstance(YamlReader(repaired).parse(repaired), Pairs)
        except YamlError:
            return False

    # Clients take a leading `!word` or `&word` for valid YAML, and so drop the word.
    if re.search(r"^description: ++[!&]", source, re.MULTILINE):
        return "invalid_front_matter"
    repairs = parses(source.expandtabs(2), _CLAUDE_CODE_QUOTES), parses(source, _CODEX_QUOTES)
    return _UNQUOTED.get(repairs, "invalid_front_matter")


def _text_value(key: str, pairs: dict[str, Pair], source: str, first_line: int, faults: list[_Fault]) -> Text | None:
    """The value of a key that must hold text. Any other shape is put right in `pairs` too."""
    pair = pairs.get(key)
    if pair is None:
        pair = next((pair for pair in pairs.values() if pair.key.lower() == key), None)
        if pair is None:
            return None
        faults.append(_Fault(pair.line, f"`{pair.key}` is not spelt `{key}`, {SKIPPED}", "front_matter_key"))
        del pairs[pair.key]
        pair = pairs[key] = Pair(key, pair.value, pair.line)
    if not isinstance(pair.value, Text):
        shape = "list" if isinstance(pair.value, Items) else "mapping"
        faults.append(_Fault(pair.line, f"YAML reads `{key}` as a {shape} and not as text, {SKIPPED}"))
        pair.value = _as_written(pair, pairs, source, first_line)
    return pair.value


def _as_written(pair: Pair, pairs: dict[str, Pair], source: str, first_line: int) -> Text:
    end = min((other.line - first_line for other in pairs.values() if other.line > pair.line), default=None)
    first, *rest = split_lines(source, first_line)[pair.line - first_line : end]
    first = first._replace(text=first.text.partition(":")[2].strip())
    if not first.text:
        rest = [line._replace(text=line.text.removeprefix("- ")) for line in rest]
    return as_text([first, *rest])


def _report_cut(description: Text, source: str, first_line: int, report: Report) -> None:
    if not description.plain:
        return
    last_lines = "\n".join(source.split("\n")[description.end_line - first_line :][:2])
    if comment := _COMMENT.match(last_lines):
        lost = comment[1].strip()
        lost = lost if len(lost) <= _QUOTED_CHARACTERS else f"{lost[:_QUOTED_CHARACTERS]}..."
        message = f"YAML takes ` #` for the start of a comment, so the description loses `{lost}`"
        report("truncated_description", description.end_line + comment[0].count("\n"), message)

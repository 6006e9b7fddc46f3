"""Any text as something that a terminal or another tool's file will only show."""

import re

# Controls, line separators, the marks that reorder text, bytes that were not UTF-8, and what XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_CONTROL_PICTURES = 0x2400


def printable(text: str, *, keep: str = "") -> str:
    """Replaces each unprintable character by one other, so positions stay. It leaves the controls in `keep`."""

    def picture(found: re.Match[str]) -> str:
        character = found[0]
        if character in keep:
            return character
        return chr(_CONTROL_PICTURES + ord(character)) if character < " " else "\ufffd"

    return _UNPRINTABLE.sub(picture, text)

"""Cuts a text for quoting."""

# A longer run without a space is an address, or a script that has no spaces, and is cut where the limit falls.
_MAX_WORD_LENGTH = 40


def excerpt(text: str, start: int, end: int) -> str:
    """The whole words of `text[start:end]` on one line, with `…` on each side where more is left out."""
    start = max(start, 0)
    head, kept, tail = text[:start], text[start:end], text[end:]
    words = kept.split()
    if len(words) > 1 and _is_one_word(head, kept) and len(words[0]) <= _MAX_WORD_LENGTH:
        del words[0]
    if len(words) > 1 and _is_one_word(kept, tail) and len(words[-1]) <= _MAX_WORD_LENGTH:
        del words[-1]
    return ("…" if head.strip() else "") + " ".join(words) + ("…" if tail.strip() else "")


def _is_one_word(left: str, right: str) -> bool:
    return bool(left[-1:].strip() and right[:1].strip())

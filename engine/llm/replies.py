"""Finds the JSON object in what a model wrote."""

import json

from skilllog.dsl import BadInput


class BadReply(BadInput):
    """The model gave no usable answer to one question. It may well answer others."""


def parse_json(reply: str) -> object:
    """Parses the object in a reply, skipping code fences, remarks and reasoning around it. Raises `ValueError`."""
    text = reply if reply.lstrip().startswith("{") else reply.rpartition("</think>")[2]
    start = text.find("{")
    if start < 0:
        raise ValueError("it holds no JSON object")
    try:
        return json.JSONDecoder().raw_decode(text, start)[0]
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON ({error.msg})") from error
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error

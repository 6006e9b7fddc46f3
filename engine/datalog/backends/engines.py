"""The names by which a back end is chosen."""

from typing import Literal, get_args

from skilllog.dsl import BadInput

Engine = Literal["auto", "memory", "duckdb", "pydatalog"]
ENGINES: tuple[Engine, ...] = get_args(Engine)
BACKENDS = ENGINES[1:]


def known_engine(written: str) -> str:
    if written.lower() not in ENGINES:
        raise BadInput(f"there is no engine `{written}`; there are {', '.join(ENGINES)}")
    return written.lower()

"""Runs one program in the engine that its suffix names, over CSV files in the current folder.

python peer.py PROGRAM ARITY rows|count TABLE...

A count is made inside the engine, so that no engine is timed on handing rows to Python.
"""

import csv
import json
import sys
from pathlib import Path

# How each table's cells are read.
TEXT_COLUMNS = {"produces": 3, "requires": 3, "depends_on": 2, "conflicts_with": 2, "price": 1}


def read(table):
    with Path(f"{table}.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.reader(file))[1:]
    return [(skill, int(amount)) for skill, amount in rows] if table == "price" else rows


def with_clingo(program, tables, variables, wants_rows):
    import clingo

    control = clingo.Control(["--warn=none"])
    for table in tables:  # its parser takes facts faster than its Python interface does
        cells = ['"%s"'] * TEXT_COLUMNS[table] + ["%d"] * (table == "price")
        fact = f"{table}({','.join(cells)})."
        control.add("".join([fact % tuple(row) for row in read(table)]))
    terms = ",".join(variables)
    control.add(program if wants_rows else f"{program} total(N) :- N = #count {{ {terms} : answer({terms}) }}.")
    control.ground()  # the programs are stratified, so nothing is left to solve
    signature = ("answer", len(variables)) if wants_rows else ("total", 1)
    rows = (atom.symbol.arguments for atom in control.symbolic_atoms.by_signature(*signature) if atom.is_fact)
    return [[each.string if each.type == clingo.SymbolType.String else each.number for each in row] for row in rows]


def with_nemo(program, tables, variables, wants_rows):
    from nmo_python import NemoEngine, load_string

    for table in tables:
        cells = ", ".join(["string"] * TEXT_COLUMNS[table] + ["int"] * (table == "price"))
        program += (
            f'@import {table} :- csv {{ resource = "{table}.csv", format = ({cells}), ignore_headers = true }} .\n'
        )
    terms = ", ".join(f"?{each}" for each in variables)
    program += "@output answer ." if wants_rows else f"total(#count({terms})) :- answer({terms}) . @output total ."
    engine = NemoEngine(load_string(program))
    engine.reason()
    rows = [
        [each.strip('"') if isinstance(each, str) else each for each in row]
        for row in engine.result("answer" if wants_rows else "total")
    ]
    return rows if rows or wants_rows else [[0]]


def with_pydatalog(program, tables, variables, wants_rows):
    from pyDatalog import pyDatalog

    for table in tables:
        for row in read(table):
            pyDatalog.assert_fact(table, *row)
    pyDatalog.load(program)
    found = pyDatalog.ask(f"answer({', '.join(variables)})")
    rows = found.answers if found else []
    return rows if wants_rows else [[len(rows)]]


if __name__ == "__main__":
    file, arity, mode, *names = sys.argv[1:]
    solve = {".lp": with_clingo, ".rls": with_nemo, ".txt": with_pydatalog}[Path(file).suffix]
    print(json.dumps(solve(Path(file).read_text(), names, "ABC"[: int(arity)], mode == "rows")))

from dataclasses import replace

import numpy as np
import pytest

from skilllog import Library
from skilllog.engine.repository.model import Field
from skilllog.engine.search import Index, is_foreign, matching, measure_traits, models
from skilllog.engine.search.texts import purpose


@pytest.mark.parametrize(
    ("description", "kept"),
    [
        ("Plots data. Do NOT use for tables. Needs Python.", "Plots data. Needs Python."),
        ("Plots data; not for tables (see sheet.md) or maps.", "Plots data;"),
        ("Plots data, but not for maps; use it for bars.", "Plots data, ; use it for bars."),
        ("Plots data.\nDon\u2019t trigger this skill when mapping\nMakes bars.", "Plots data.\nMakes bars."),
        ("Plots data. DO NOT USE FOR: maps, tables.", "Plots data."),
        ("Use when a plot is not for print, or users do not use the word.", None),
        ("Lints code. Never use eval in a script.", None),
    ],
)
def test_what_a_skill_turns_away_is_no_part_of_its_purpose(skill, description, kept):
    assert purpose(skill("a", description)) == (kept or description)


def test_when_to_use_counts_and_an_exclusion_does_not(skill, skills, embedder):
    wanted = replace(skill("wanted", "Tidy up"), fields=(Field("when_to_use", "Rotate ledgers", 3),))
    refusing = skill("refusing", "Draw maps. Do not use to rotate ledgers, ledgers or ledgers.")
    found = Index([*skills, refusing, wanted], embedder).search("rotate ledgers")
    assert found[0].id == "wanted" and all(each.fit < 0.3 for each in found[1:])


def test_fit_does_not_rise_because_the_others_are_worse(skills, toy):
    alone, among = (Index(some, toy).search("mend automobile")[0] for some in (skills[2:3], skills))
    assert alone.score != among.score and alone.fit == among.fit > 0.5


@pytest.mark.parametrize(
    "text", ["Extrahiere die Tabellen aus dieser PDF", "extraer tablas de un PDF", "从PDF中提取表格", "извлечь таблицы"]
)
def test_another_language_is_noticed(text):
    assert is_foreign(text)


@pytest.mark.parametrize(
    "text", ["", "de novo assembly", "flights Los Angeles São Paulo", "translate 你好 into English", "run `du | de`"]
)
def test_names_and_code_are_no_other_language(text):
    assert not is_foreign(text)


def test_only_a_multilingual_model_spares_the_warning(make_library, toy, monkeypatch):
    root, request = make_library({"chart": "", "mail": ""}), "dibuja un gráfico de barras"
    monkeypatch.setattr(matching, "_embedders", {"toy": toy})
    assert "reads only English" in Library.open(root, model="toy").search(request).notice
    assert "does not look English" in Library.open(root, model="none").search(request).notice
    assert Library.open(root, model="toy").search("draw a chart").notice is None
    english, embed = {foreign: text for _, text, foreign in models._PROBES}, toy.embed
    toy.key, toy.embed = "translating", lambda texts: embed([english.get(text, text) for text in texts])
    assert Library.open(root, model="toy").search(request).notice is None


def test_the_default_model_is_the_scale_and_a_narrower_one_is_stretched_to_it(default_model):
    class Narrow:
        key = "narrow"

        def embed(self, texts):
            return np.hstack([0.5 * default_model.embed(texts), np.full((len(texts), 1), 0.75**0.5)])

    assert measure_traits(default_model) == pytest.approx((1, 0, False), abs=0.01)
    assert measure_traits(Narrow()) == pytest.approx((4, -3, False), abs=0.03)

import re
from pathlib import Path

import pytest

from skilllog.dsl import SEVERITIES
from skilllog.tui.interpreter.tokens import CONNECTIVES, OPENERS

EDITORS = Path(__file__).parents[2] / "editors"


@pytest.mark.parametrize("grammar", ["nvim/syntax/skl.vim", "helix/highlights.scm", "vscode/skl.tmLanguage.json"])
def test_each_grammar_has_every_keyword(grammar):
    assert {*OPENERS, *CONNECTIVES, *SEVERITIES} <= set(re.findall("[a-z]+", (EDITORS / grammar).read_text()))

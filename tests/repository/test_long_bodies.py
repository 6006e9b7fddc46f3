"""A long body is read in windows, with the same result and in little memory."""

import subprocess
import sys

import pytest

from skilllog import Library
from skilllog.engine.repository import single_spaced, word_count
from skilllog.engine.repository.markdown import windows

SECTION = """
## Étape {n}

First run the `other` skill, then read [the notes](notes/{n}.md) and [the guide][guide].

Related skills:

- `other`, for tables
  - see [more](more/{n}.md)
- /gone-{n}

| Skill | Use |
|---|---|
| `other` | Rows |

```bash
python scripts/run{n}.py
echo "[no link](fenced/{n}.md)"
```
"""
BODY = "# Big\n" + "".join(SECTION.format(n=n) for n in range(40)) + "\n[guide]: guide.md\n"


@pytest.mark.parametrize("marks", [150, 233, 1000])
def test_windows_give_what_the_whole_gives(make_library, monkeypatch, tmp_path, marks):
    root = make_library({"other": ""}, {"big/SKILL.md": f"---\nname: big\ndescription: Big.\n---\n{BODY}"})

    def read(cache):
        monkeypatch.setenv("SKILLLOG_CACHE_DIR", str(tmp_path / cache))
        library = Library.open(root)
        sections = library.session.store.inputs["body_section"]
        return library.check().findings, library.query("mentions(A, B)"), list(map(tuple, sections.rows()))

    whole = read("whole")
    monkeypatch.setattr(windows, "MOST_MARKS", marks)
    assert len(list(windows.windows(BODY))) > 2 and all(whole)
    assert read("windows") == whole


def test_words_are_counted_across_batches():
    text = " one\ttwo \n\n three" * 30_000
    assert (word_count(text), single_spaced(text)) == (90_000, " ".join(text.split()))


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_memory_does_not_grow_with_the_markup(make_library):
    body = "# Title\n" + "*a* b\n" * 300_000
    root = make_library({}, {"big/SKILL.md": f"---\nname: big\ndescription: Big.\n---\n{body}"})
    script = (
        "import sys, skilllog; library = skilllog.Library.open(sys.argv[1]); library.check(); library.health();"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    kibibytes = subprocess.run([sys.executable, "-c", script, root], capture_output=True, check=True).stdout
    assert int(kibibytes) < 300 * 1024

"""A long body is read whole, and in little memory."""

import subprocess
import sys

import pytest

from skilllog import Library
from skilllog.engine.repository import single_spaced, word_count


def test_no_name_of_a_long_body_is_skipped(make_library):
    body = "".join(f"See [it](gone-{n}.md).\n\n" for n in range(1500))
    root = make_library({}, {"big/SKILL.md": f"---\nname: big\ndescription: Big.\n---\n{body}"})
    assert Library.open(root).count("unresolved_path(S, Written, Line, Form)") == 1500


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

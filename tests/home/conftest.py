import subprocess

import pytest


@pytest.fixture
def make_repository(make_library):
    """Like `make_library`, in a git repository. With `plugin`, ids from the top differ from those in `skills`."""

    def make_repository(skills, files=None, *, plugin=True):
        manifest = {".claude-plugin/plugin.json": '{"name": "kit"}'} if plugin else {}
        top = make_library(skills, manifest | (files or {}))
        subprocess.run(["git", "init", "--quiet", top], check=True)
        return top

    return make_repository

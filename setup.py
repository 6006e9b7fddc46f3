"""Compiles the bundled rules as the package is built, so that a first run, as in CI, need not."""

import sys
from pathlib import Path
from types import ModuleType

from setuptools import setup
from setuptools.command.build_py import build_py

CHECKOUT = Path(__file__).resolve().parent


class BuildWithRules(build_py):
    def run(self) -> None:
        super().run()
        # The folders are not one package until they are installed.
        sys.modules["skilllog"] = ModuleType("skilllog")
        sys.modules["skilllog"].__path__ = [str(CHECKOUT)]
        from skilllog.engine.workspace.compiled import precompile

        precompile(CHECKOUT if self.editable_mode else Path(self.build_lib, "skilllog"))


setup(cmdclass={"build_py": BuildWithRules})

"""The bundled rule packs: a folder for each area, and each pack's tests in a `.test.skl` file beside it."""

from pathlib import Path

FOLDER = Path(__file__).parent
STARTER = FOLDER / "starter"
PACKS = {
    file.stem: file
    for file in sorted([FOLDER / "core.skl", *FOLDER.glob("*/*.skl")], key=lambda file: file.name)
    if file.parent != STARTER and ".test" not in file.suffixes
}

__all__ = ["FOLDER", "PACKS", "STARTER"]

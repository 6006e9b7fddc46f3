"""The bundled rule packs."""

from pathlib import Path

FOLDER = Path(__file__).parent
PACKS = {file.stem: file for file in sorted(FOLDER.glob("*.skl"))}
STARTER = FOLDER / "starter"

__all__ = ["FOLDER", "PACKS", "STARTER"]

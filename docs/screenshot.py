"""Writes screenshot.svg beside this file: the terminal app's flow view, with a plan.

python docs/screenshot.py
"""

import asyncio
import re
from pathlib import Path

from textual.pilot import Pilot

from skilllog import Library
from skilllog.tui.app import SkilllogApp

DOCS = Path(__file__).parent
SIZE = (124, 30)


async def settle(pilot: Pilot[str], app: SkilllogApp) -> None:
    await pilot.pause()
    while not app.state.is_loaded or app.workers:
        await pilot.pause()
    await pilot.pause()


async def main() -> None:
    app = SkilllogApp(Library.open(DOCS.parent / "examples" / "pipeline" / "skills", model="none"), watch_files=False)
    async with app.run_test(size=SIZE) as pilot:
        await settle(pilot, app)
        await pilot.press("7")
        await settle(pilot, app)
        await pilot.press("slash", *"--have url --goal document", "enter")
        await settle(pilot, app)
        picture = app.export_screenshot(title="skilllog tui")
    # Rich asks for a web font, and a picture in a README should fetch nothing.
    picture = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)
    picture = picture.replace("Fira Code, monospace", "Fira Code, Menlo, DejaVu Sans Mono, Consolas, monospace")
    (DOCS / "screenshot.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(main())

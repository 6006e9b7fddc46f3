import asyncio
import inspect
import shutil
from contextlib import asynccontextmanager
from functools import partial

import pytest
import textual.app
import textual.pilot

from skilllog import Library, Limits
from skilllog.tui.app import SkilllogApp
from skilllog.tui.work import report_progress

PATIENCE_SECONDS = 60
POLL_SECONDS = 0.02


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if inspect.iscoroutinefunction(test := pyfuncitem.obj):
        asyncio.run(test(**{name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}))
        return True
    return None


@pytest.fixture
def library(example, tmp_path):
    """The example, to change at will."""
    return shutil.copytree(example, tmp_path / "library")


class User:
    """Presses keys, waits for the work that they start, and reads the screen."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def screen(self):
        return "\n".join(self.lines)

    def pane(self, selector):
        region = self.app.screen.query_one(selector).region
        return "\n".join(line[region.x : region.right] for line in self.lines[region.y : region.bottom])

    def line_with(self, text):
        return next((line for line in self.lines if text in line), None) or pytest.fail(
            f"no {text!r} in\n{self.screen}"
        )

    def has_messages(self):
        return any(node.message_queue_size for node in (self.app, *self.app.screen.walk_children(with_self=True)))

    async def settle(self):
        """A message can be on its way to start more work, so it takes two looks in a row that find none."""
        quiet_looks = 0
        async with asyncio.timeout(PATIENCE_SECONDS):
            while quiet_looks < 2:
                await self.pilot.pause(0)
                busy = [worker for worker in self.app.workers if not worker.is_finished]
                await asyncio.gather(*(worker.wait() for worker in busy), return_exceptions=True)
                quiet_looks = 0 if busy or self.has_messages() else quiet_looks + 1
            await self.pilot.pause()

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            # A key may open a dialog, which must have the focus before the next one comes.
            async with asyncio.timeout(PATIENCE_SECONDS):
                while self.has_messages():
                    await self.pilot.pause(0)
        await self.settle()

    async def paste(self, text):
        """Much quicker than a key at a time."""
        focused = self.app.focused
        (getattr(focused, "insert_text_at_cursor", None) or focused.insert)(text)
        await self.settle()

    async def enter(self, text):
        await self.paste(text)
        await self.press("enter")

    async def click(self, text):
        line = self.line_with(text)
        await self.pilot.click(offset=(line.index(text), self.lines.index(line)))
        await self.settle()

    async def until(self, condition):
        """For what no key starts, or what does not end."""
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not condition():
                assert self.app.is_running
                await self.pilot.pause(POLL_SECONDS)


@pytest.fixture
def use_app(monkeypatch):
    # The pilot waits up to a second for an idle processor after each key. `settle` waits for the work itself.
    for module in (textual.app, textual.pilot):
        monkeypatch.setattr(module, "wait_for_idle", partial(module.wait_for_idle, max_sleep=POLL_SECONDS))

    @asynccontextmanager
    async def use_app(root, size=(80, 24), watch_files=False, view="1"):
        library = Library.open(root, progress=report_progress, limits=Limits(seconds=PATIENCE_SECONDS))
        app = SkilllogApp(library, watch_files=watch_files)
        async with app.run_test(size=size, notifications=True) as pilot:
            user = User(pilot)
            await user.until(lambda: app.state.is_loaded)
            await user.settle()
            if view != "0":  # the map is where it opens
                await user.press(view)
            yield user

    return use_app

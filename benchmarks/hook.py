"""Times a hook that records a use, beside a Python that does nothing. The two take turns, and medians are given.

    python benchmarks/hook.py

Run it where skilllog is installed from a wheel: an editable install slows every start, which flatters the ratio.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from measuring import heading, row

ROUNDS = 40
EVENTS = {
    "claude-code": {"tool_name": "Skill", "tool_input": {"skill": "a"}},
    "codex": {"tool_name": "Bash", "tool_input": {"command": "sed -n 1,200p a/SKILL.md"}},
}


def seconds(command: list[str | Path], given: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, input=given, text=True, check=True)
    return time.perf_counter() - start


def main() -> None:
    heading("Client", "Bare Python, ms", "Hook, ms", "Ratio")
    for client, call in EVENTS.items():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "a").mkdir()
            Path(folder, "a/SKILL.md").touch()
            event = json.dumps({"hook_event_name": "PostToolUse", "session_id": "s", "cwd": folder, **call})
            commands = [sys.executable, "-c", "pass"], [Path(sys.executable).with_name("skilllog"), "hook", client]
            times = [[seconds(command, event) for command in commands] for _ in range(ROUNDS)]
            if len(list(Path(folder).glob(".skilllog/uses/*.json"))) != ROUNDS:
                sys.exit("the hook did not record every use")
        bare, hook = map(median, zip(*times, strict=True))
        row(client, f"{bare * 1000:.0f}", f"{hook * 1000:.0f}", f"{hook / bare:.1f}")


if __name__ == "__main__":
    main()

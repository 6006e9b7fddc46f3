"""Answers one of a client's hook events. The client waits for it, so only an edit of a skill loads the library."""

import json
import os
import re
import sys
import time
from collections.abc import Iterator

from skilllog.engine.tool_calls import GITIGNORE, PENDING_USES, library_folder, skills_read

_MAX_PROMPT_LENGTH = 2_000
_MAX_FINDINGS = 10


def respond(client: str) -> None:
    """Reads an event from standard input. Any fault goes to standard error, and the status stays 0."""
    try:
        event = Event(client, sys.stdin.buffer.read())
        if answer := event.answer():
            print(json.dumps({"hookSpecificOutput": {"hookEventName": event.name, **answer}}))
    except Exception as fault:
        print(f"skilllog hook: {fault!a}", file=sys.stderr)


class Event:
    """One event. Its task is the user's turn."""

    def __init__(self, client: str, text: bytes) -> None:
        self._client, self._given = client, json.loads(text)
        self.name = self._given["hook_event_name"]
        self._tool, self._input = self._given.get("tool_name", ""), self._given.get("tool_input", {})
        self._cwd = self._given.get("cwd") or os.getcwd()
        self._folder = library_folder((client == "claude-code" and os.environ.get("CLAUDE_PROJECT_DIR")) or self._cwd)
        self._session = self._given["session_id"]
        self._task = self._given.get("prompt_id") or self._given.get("turn_id") or self._session
        self._keeps_prompts = os.environ.get("SKILLLOG_KEEP_PROMPTS") == "1"

    def answer(self) -> dict[str, object] | None:
        if self.name == "PreToolUse":
            # An outcome must have the task of the use that it ends, which the agent does not know.
            # Codex takes a new input only from a hook that approves the call, so there the server finds the task.
            is_record = self._client != "codex" and re.fullmatch("mcp__(plugin_skilllog_)?skilllog__record", self._tool)
            return {"updatedInput": {**self._input, "task": self._task}} if is_record else None
        if self._keeps_prompts and "prompt" in self._given:
            self._write(".skilllog/prompt.json", {self._task: self._given["prompt"][:_MAX_PROMPT_LENGTH]})
        for use in (each for each in self._uses() if each["skill"] not in ("skilllog", "skilllog:skilllog")):
            request = self._recalled(".skilllog/prompt.json", self._task) if self._keeps_prompts else None
            now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
            about = {"task": self._task, "time": now, "client": self._client, "request": request}
            self._write(f"{PENDING_USES}/{time.time_ns()}-{os.urandom(4).hex()}.json", use | about)
        if (edited := self._edited_skills()) and (broken := self._broken(edited)):
            return {"additionalContext": broken}
        return None

    def _uses(self) -> Iterator[dict[str, object]]:
        """What may be uses of skills. A name that is no skill's is dropped later."""
        if self.name == "UserPromptExpansion":
            yield {"skill": self._given["command_name"], "is_folder_name": True}
        elif self.name == "UserPromptSubmit" and self._client == "codex":
            for name in re.findall(r"(?<![\w$])\$([a-z0-9][\w-]*(?::[\w-]+)?)", self._given["prompt"]):
                yield {"skill": name, "folder": f".agents/skills/{name}"}
        elif self._tool == "Skill":
            yield {"skill": self._input["skill"].removeprefix("/"), "is_folder_name": True}
        elif self._tool.endswith("skilllog__show"):
            yield {"skill": self._input["skill"]}
        elif self._tool == "Bash" and self._client == "codex":
            for file in filter(os.path.isfile, skills_read(self._input["command"], self._cwd)):
                if os.path.realpath(file).startswith(self._folder + os.sep):
                    yield {"skill": os.path.basename(os.path.dirname(file)), "folder": os.path.dirname(file)}

    def _edited_skills(self) -> set[str]:
        """The folder of each skill that the tool has changed."""
        files = [self._input["file_path"]] if self._tool in ("Edit", "MultiEdit", "Write") else []
        if self._tool == "apply_patch":
            files = re.findall(r"(?m)^\*\*\* (?:\w+ File|Move to): (.+?)\s*$", self._input["command"])
        found = set()
        for file in files:
            path = os.path.realpath(os.path.join(self._cwd, file))
            while path.startswith(self._folder + os.sep):
                path, name = os.path.split(path)
                if name.lower() == "skill.md" or os.path.isfile(f"{path}/SKILL.md"):
                    found.add(path)
        return found

    def _broken(self, edited: set[str]) -> str:
        """Each finding, once, that is new since the last commit. With no git, those in the edited skills."""
        from skilllog import BadInput, Library, render

        with Library.open(self._folder, store=os.environ.get("SKILLLOG_STORE")) as library:
            try:
                findings = list(library.check(since="HEAD").findings)
            except BadInput:
                every = library.check().findings
                findings = [e for e in every if any((e.root / (e.path or "")).is_relative_to(f) for f in edited)]
        facts = {each: each.fact or each.message for each in findings if each.severity != "note"}
        told = self._recalled(".skilllog/told.json", self._session) or []
        self._write(".skilllog/told.json", {self._session: list(facts.values())})
        if not (new := [[each] for each, fact in facts.items() if fact not in told]):
            return ""
        more = f"There are {len(new) - _MAX_FINDINGS} more: run `skilllog check`." if new[_MAX_FINDINGS:] else ""
        listed = render.plain_text(render.report_parts(new[:_MAX_FINDINGS], library.roots[0]))
        return f"After this edit, `skilllog check` finds:\n\n{listed}{more}"

    def _recalled(self, path: str, key: str) -> str | list[str] | None:
        try:
            with open(f"{self._folder}/{path}", "rb") as file:
                return dict(json.load(file)).get(key)
        except (OSError, ValueError):
            return None

    def _write(self, path: str, value: object) -> None:
        """Writes a file whole, where git does not see it."""
        file = os.path.normpath(f"{self._folder}/{path}")
        if os.path.realpath(file) != file:
            raise OSError(f"{file} is behind a link")
        os.makedirs(os.path.dirname(file), exist_ok=True)
        if not os.path.lexists(ignored := f"{self._folder}/.skilllog/.gitignore"):
            with open(ignored, "w", encoding="utf-8") as opened:
                opened.write(GITIGNORE)
        with open(partial := f"{file}.{os.urandom(4).hex()}", "x", encoding="utf-8") as opened:
            json.dump(value, opened)
        os.replace(partial, file)

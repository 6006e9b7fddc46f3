"""Skills over MCP (SEP-2640), through the SDK's own client."""

import base64
import hashlib
import os
from contextlib import contextmanager

import anyio.from_thread
import pytest
from mcp import Client
from mcp.extensions.skills import types
from mcp.shared.exceptions import MCPError

from skilllog import Library
from skilllog.cli.server import build_server
from skilllog.cli.server.skill_files import served_files
from skilllog.engine.repository import withhold

FILES = {"pdf/references/my forms.md": "\ufeffé\r\n", "pdf/logo.png": b"\x89PNG\0\xff", "pdf/100%.txt": ""}


class Host:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def page(self, cursor=None):
        return self._portal.call(self.client.request, types.LIST_SKILLS, types.ListSkillsRequestParams(cursor=cursor))

    def get(self, uri):
        return self._portal.call(self.client.request, types.GET_SKILL, types.GetSkillRequestParams(uri=uri)).skill

    def directory(self, uri):
        asked = types.ReadResourceDirectoryRequestParams(uri=uri)
        found = self._portal.call(self.client.request, types.READ_RESOURCE_DIRECTORY, asked)
        return {each.name: each.mime_type for each in found.resources}

    def resources(self):
        return [each.uri for each in self._portal.call(self.client.list_resources).resources]

    def show(self, skill):
        return self._portal.call(self.client.call_tool, "show", {"skill": skill}).structured_content

    def read(self, uri):
        (found,) = self._portal.call(self.client.read_resource, uri).contents
        return found.text.encode() if hasattr(found, "text") else base64.b64decode(found.blob)

    def refusal(self, method, uri):
        with pytest.raises(MCPError) as refused:
            method(uri)
        assert refused.value.code == -32602
        return refused.value.message


@contextmanager
def hosted(root, **options):
    server = build_server(Library.open(root, **options))
    with (
        anyio.from_thread.start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):
        yield Host(portal, client)


def test_a_client_lists_skills_and_reads_the_very_bytes(make_library):
    root = make_library({"pdf": "metadata: {since: 2026-01-01}\nuser-invocable: false"}, FILES)
    with hosted(root) as host:
        assert host.client.server_capabilities.extensions[types.EXTENSION_ID] == {"directoryRead": True}
        (skill,) = host.page().skills
        assert skill == host.get("skill://pdf/SKILL.md") and host.resources() == [skill.uri]
        assert (skill.frontmatter["metadata"], skill.frontmatter["user-invocable"]) == ({"since": "2026-01-01"}, False)
        on_disk = sorted(each.read_bytes() for each in root.rglob("*") if each.is_file())
        assert sorted(host.read(each.uri) for each in skill.resources) == on_disk
        for each in skill.resources:
            content = host.read(each.uri)
            assert (each.digest, each.size) == (f"sha256:{hashlib.sha256(content).hexdigest()}", len(content))
        assert host.directory("skill://pdf")["references"] == "inode/directory"
        assert host.directory("skill://pdf/references") == {"my forms.md": "text/markdown"}
        assert (host.show("pdf")["uri"], host.show("pdf")["file_count"]) == (skill.uri, 3)
        (root / "pdf/logo.png").write_bytes(b"new")
        assert host.get(skill.uri) != skill and host.read("skill://pdf/logo.png") == b"new"
        host.refusal(host.directory, "skill://pdf/logo.png")
        host.refusal(host.get, "skill://pdf/references/SKILL.md")


def test_no_uri_leaves_a_skills_folder(make_library, tmp_path):
    private = ["note.txt", "b/note.txt", "a/.env", "a/.git/config", "a/drafts/x.md", "a/tokens", "a/node_modules/x"]
    config = {"skilllog.toml": 'exclude = ["a/drafts"]', "a/real.md": "fine"}
    root = make_library({"a": "", "b": ""}, dict.fromkeys(private, "private") | config)
    (tmp_path / "outside.txt").write_text("private")
    links = {"out": tmp_path / "outside.txt", "up": "..", "next": "../b/note.txt", "env": ".env", "loop": "loop"}
    for name, target in (links | {"alias.md": "real.md"}).items():
        (root / "a" / name).symlink_to(target)
    os.mkfifo(root / "a/pipe")
    Library.open(root, store=root / "a/log.sqlite").record("a", ok=True, request="private")
    paths = [*links, "pipe", "log.sqlite", "up/note.txt", *(each[2:] for each in private[2:])]
    paths += ["../note.txt", "../b/note.txt", "%2e%2e/note.txt", "..%2fnote.txt", "..\\note.txt", f"/{root}/note.txt"]
    withhold(root / "a/tokens")
    with hosted(root, store=root / "a/log.sqlite") as host:
        for uri in (*(f"skill://a/{path}" for path in paths), "skill://../note.txt", (root / "note.txt").as_uri()):
            host.refusal(host.read, uri)
            host.refusal(host.directory, uri)
        assert set(host.directory("skill://a")) == {"a", "alias.md", "real.md"}  # a SKILL.md has its skill's name
        assert len(host.get("skill://a/SKILL.md").resources) == 3 and host.read("skill://a/alias.md") == b"fine"


def test_plugins_twins_and_nested_skills_each_have_a_uri(make_library):
    folders = ["kit", "kit/inner", "p/skills/inner", "q/skills/inner", "x/twin", "y/twin"]
    manifests = {f"{at}/.claude-plugin/plugin.json": f'{{"name": "{name}"}}' for at, name in ("pp", ("q", "kit"))}
    root = make_library(
        dict.fromkeys(folders, ""), manifests | {"z/skill.md": "---\nname: low\ndescription: Z.\n---\n"}
    )
    with hosted(root) as host:
        skills = {each.description: each for each in host.page().skills}
        assert len(skills) == 7 and all(about.encode() in host.read(each.uri) for about, each in skills.items())
        assert (skills["Z."].uri, skills["Does p/skills/inner."].uri) == (
            "skill://low/SKILL.md",
            "skill://p/inner/SKILL.md",
        )
        assert b"Does kit/inner." in host.read("skill://kit/inner/SKILL.md") and len(skills["Does kit."].resources) == 2


def test_a_skill_that_does_not_conform_is_named_and_still_readable(make_library, caplog):
    files = {f"many/{n}.md": "" for n in range(512)} | {"big/data.bin": bytes(16 * 2**20 + 1), "bare/SKILL.md": "Hi"}
    with hosted(make_library({"good": "", "lists": "allowed-tools: [Read]", "many": "", "big": ""}, files)) as host:
        assert [each.name for each in host.page().skills] == ["good"]
        for name, cause in {"lists": "allowed-tools", "many": "512 files", "big": "16 MiB", "bare": "front"}.items():
            assert cause in host.refusal(host.get, uri := f"skill://{name}/SKILL.md")
            assert f"leaves out {name}" in caplog.text and host.read(uri)
        assert "16 MiB" in host.refusal(host.read, "skill://big/data.bin")


def test_a_large_library_comes_in_pages(make_library):
    with hosted(make_library({f"s{n}": "" for n in range(130)})) as host:
        last = host.page((first := host.page()).next_cursor)
        assert (len({each.uri for each in first.skills + last.skills}), len(last.skills)) == (130, 30)
        assert last.next_cursor is None
        host.refusal(host.page, "nonsense")


def test_the_failing_text_of_a_repaired_skill_is_not_served(make_library):
    root = make_library({"a": ""})
    Library.open(root).record("a", ok=True)
    (root / "a/SKILL.md").write_text((root / "a/SKILL.md").read_text() + "A step that fails.\n")
    library = Library.open(root)
    for _ in range(4):
        library.record("a", ok=False)
    with hosted(root) as host:
        assert b"fails" in host.read("skill://a/SKILL.md")
        assert [each.action for each in library.maintain(apply=True).actions] == ["repair"]
        host.refusal(host.read, "skill://a/SKILL.md")
        assert "fails" not in host.show("a")["body"]


def test_an_ignored_file_is_not_served_unless_its_whole_skill_is_ignored(make_library):
    files = {".gitignore": "secrets.json\n.claude/\n", "a/secrets.json": "{}", ".claude/skills/b/notes.md": "Text."}
    library = Library.open(make_library({"a": "", ".claude/skills/b": ""}, files))
    assert (
        set(served_files(library.session, library.skill("a"))),
        set(served_files(library.session, library.skill("b"))),
    ) == ({"SKILL.md"}, {"SKILL.md", "notes.md"})

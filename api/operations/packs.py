"""Copies packs of rules into a repository, and pins them in its config. Nothing else in skilllog fetches rules."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from skilllog.dsl import BadInput, did_you_mean
from skilllog.engine import files as disk, refactoring, workspace as ws

_MANIFEST = "pack.toml"
_URL = re.compile(r"[a-z+]+://|[\w.-]+@[\w.-]+:")
_CREDENTIALS = re.compile(r"(?<=^http://)[^/]*@|(?<=^https://)[^/]*@|(?<=\w):[^/@]*(?=@)")
_MAX_MEBIBYTES = 256


def add_pack(options: ws.Options, source: str, ref: str, path: str, name: str, *, force: bool) -> ws.Pin:
    """Copies and pins a pack, in place of an earlier copy from the same source."""
    project = ws.Project(options)
    if not _URL.match(source) and (ref or source.rstrip("/").endswith(".git")):  # a repository on this machine
        source = _local(source).as_uri()
    is_url, folder = bool(_URL.match(source)), project.config_folder
    with _fetched(source, ref) if is_url else nullcontext(_local(source)) as top:
        if not disk.is_inside(start := top / path, [top]) or not start.exists():
            raise BadInput(f"there is no {path} in the source")
        said = ws.read_manifest(start / _MANIFEST) if (start / _MANIFEST).is_file() else {}
        place = (path or source) if is_url else start.name
        stem = re.sub(r"\.(git|skl)$", "", re.split("[/:]", place.rstrip("/"))[-1])
        said["name"] = name = name or said.get("name") or re.sub(r"[^a-z0-9_]+", "-", stem.lower()).strip("-")
        source = _CREDENTIALS.sub("", source) if is_url else Path(os.path.relpath(top, folder)).as_posix()
        pin = ws.Pin(source=source, hash="", ref=ref, path=path, **said)
        pin.require_usable()  # first, since a newer pack may not even compile
        files = _read_pack(start.resolve())
        commit = disk.Checkout(top.parent).commit("FETCH_HEAD") if is_url else _commit_with(start.resolve(), files)
    pin = replace(pin, hash=ws.pack_hash(files), commit=commit or "")
    if (old := project.config.packs.get(name)) and (old.source, old.path) != (source, path) and not force:
        raise BadInput(f"the pack `{name}` is from {old.source}; give this one a --name, or replace it with --force")
    _replace(project, name, pin, files, force=force)
    return pin


def update_packs(options: ws.Options, names: list[str], ref: str, *, force: bool) -> list[ws.Pin]:
    """Copies these packs, or all, from their sources again."""
    project, updated = ws.Project(options), []
    for pin in [_pinned(project, name) for name in names or project.config.packs]:
        source = pin.source if _URL.match(pin.source) else str(project.config_folder / pin.source)
        updated.append(add_pack(options, source, ref or pin.ref, pin.path, pin.name, force=force))
    return updated


def remove_pack(options: ws.Options, name: str, *, force: bool) -> None:
    project = ws.Project(options)
    _replace(project, _pinned(project, name).name, None, {}, force=force)


def _pinned(project: ws.Project, name: str) -> ws.Pin:
    if name not in (packs := project.config.packs) or not re.fullmatch(r"[\w-]+", name):
        raise BadInput(f"there is no pack `{name}`; {did_you_mean(name, packs) or f'{ws.CONFIG_NAME} lists them'}")
    return packs[name]


def _local(source: str) -> Path:
    if not os.path.exists(path := os.path.expanduser(source)):  # noqa: PTH110, PTH111 - neither raises
        raise BadInput(f"there is no folder {source}, and it is no git URL")
    return Path(path).resolve()


@contextmanager
def _fetched(url: str, ref: str) -> Iterator[Path]:
    """A folder with what may be a pack's files at one commit. Nothing is checked out, so git runs no filter."""
    with TemporaryDirectory(prefix="skilllog-", ignore_cleanup_errors=True) as scratch:
        checkout, top = disk.Checkout.fetched(Path(scratch), url, ref or "HEAD"), Path(scratch, "files")
        commit = checkout.commit("FETCH_HEAD") or ""
        entries = [each for each in checkout.entries(commit) if each.mode[:3] == "100" and _may_belong(each.path)]
        objects = {each.object for each in entries}
        if sum(checkout.sizes(objects).values()) > _MAX_MEBIBYTES * 2**20:
            raise BadInput(f"the source's rules and tables are over the limit of {_MAX_MEBIBYTES} MiB")
        blobs = dict(checkout.blobs(objects))
        top.mkdir()
        disk.write_files({top / e.path: blobs[e.object] for e in entries if disk.is_inside(top / e.path, [top])})
        yield top


def _may_belong(path: str) -> bool:
    return bool(re.search(r"(?i)\.(skl|[ct]sv)$|(^|/)(pack\.toml|skilllog\.toml|licen[cs]e(\.\w+)?)$", path))


def _read_pack(start: Path) -> dict[str, bytes]:
    """A pack's files: the rules, which must compile, what they read, its manifest and its licence."""
    folder = start if start.is_dir() else start.parent
    config = ws.config_at(folder) if start.is_dir() else ws.Config()
    own = tuple(each for each in config.rules if not each.startswith(f"{ws.PACKS_FOLDER}/"))
    found = own or tuple(each.relative_to(folder).as_posix() for each in ws.rule_files_in([start]))
    if not found:
        raise BadInput("the source has no .skl file")
    rules = ws.Rules(ws.Project(ws.Options(roots=(folder,)), ws.Config(rules=found)))
    for relation in (each for each in rules.compiled.program.relations.values() if each.table):
        rules.files.table(relation)
    beside = [each for each in folder.iterdir() if re.fullmatch(r"(?i)licen[cs]e(\.\w+)?|pack\.toml", each.name)]
    paths = (each for each in (*rules.files.read, *beside) if each.is_file() and not each.is_symlink())
    return {each.relative_to(folder).as_posix(): disk.read_file(each) for each in paths}


def _commit_with(start: Path, files: dict[str, bytes]) -> str:
    """The last commit of the repository around a folder, if it has these very files."""
    checkout = disk.Checkout(start if start.is_dir() else start.parent)
    with suppress(BadInput):
        commit = checkout.commit("HEAD") or ""
        if [data for _, data in checkout.read([f"{commit}:./{each}" for each in files])] == [*files.values()]:
            return commit
    return ""


def _replace(project: ws.Project, name: str, pin: ws.Pin | None, files: dict[str, bytes], *, force: bool) -> None:
    """Changes a pack's copy and its pin, and changes them back if the repository's rules then do not compile."""
    top, folder = project.config_folder, f"{ws.PACKS_FOLDER}/{name}"
    present, old = ws.pack_files(top / folder), project.config.packs.get(name)
    if present and not force and (not old or old.hash != ws.pack_hash(present)):
        raise BadInput(f"{folder} has changes of your own; move them to another file, or drop them with --force")
    after = {f"{folder}/{path}": files.get(path) for path in (*filter(_may_belong, present), *files)}
    if any((top / path).resolve() != top / path for path in after):
        raise BadInput(f"{folder} holds a link, or lies behind one, so nothing was written")
    config = project.config.file.name if project.config.file else ws.CONFIG_NAME
    before = {path: disk.read_file(top / path) if (top / path).exists() else None for path in (*after, config)}
    values = {key: value for key, value in asdict(pin).items() if value and key not in ("name", "line")} if pin else {}
    try:
        text = disk.with_table(disk.read_text(top / config, config, 1) if before[config] else "", "packs", name, values)
    except ValueError as fault:
        raise BadInput(f"{config} cannot be changed: {fault}") from None
    after[config] = disk.as_saved(text, before[config] or b"") if text else None
    _change(top, before, after)
    try:
        ws.Rules(ws.Project(replace(project.options, rules=()))).compiled  # noqa: B018
    except BadInput as fault:
        if not force:
            _change(top, after, before)
            raise BadInput(f"{fault}\nSo nothing was changed; --force changes it all the same.") from None


def _change(top: Path, old: dict[str, bytes | None], new: dict[str, bytes | None]) -> None:
    changes = (refactoring.changed_file(top, path, old[path], new[path]) for path in new if old[path] != new[path])
    refactoring.apply_rewrite(refactoring.Rewrite(tuple(changes)))

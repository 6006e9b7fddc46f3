"""The one rule on which files may be read out: into facts and findings, by the server, or to an output folder."""

import os
import re
from contextlib import suppress
from functools import cache

from .contents import Contents
from .folders import Listings
from .ignoring import IgnoreFile, IgnoreRules
from .paths import real_path

IGNORED = "git ignores it"
SECRET = "it may hold secrets"
PRIVATE = "a tool keeps it for itself"

_TOOLS_FOLDERS = frozenset({".git", ".hg", ".svn", ".skilllog"})
# A commit does not publish these, since it is most often a slip.
_KEYS = re.compile(
    r"(?!.*[._-](?:example|sample|template|dist)(?:\.|$))"
    r"(?:\.env(?:rc)?(?:[._~-].*)?|.*\.env|\.dev\.vars.*|[._]netrc|\.git-credentials|\.pgpass|\.htpasswd"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|\.ssh|\.aws|\.gnupg|\.kube)",
    re.IGNORECASE,
)
# These are as often meant for everyone, which a commit shows.
_PERSONAL = (
    r"(?i)\.npmrc|\.pypirc|\.secrets?|.*\.(?:pem|key|p12|pfx|jks|keystore|tfvars|tfstate)|.*\.local\.(?:json|ya?ml|toml|md)"
    r"|\.?(?:credentials?|secrets?|client_secret.*|service[-_]account.*|token|auth|oauth_creds)"
    r"\.(?:json|ya?ml|toml|ini|txt|csv)"
)
# What a client or a shell records of its user's work. A root such as `~/.claude` holds it beside the skills.
_RECORDS = (
    r"/\.(?:claude|codex|gemini)/(?:history\.jsonl|(?:projects|sessions|shell[-_]snapshots|file-history|tmp)/.*)$"
    r"|/\.\w+_history$"
)
_CLIENT_CONFIG = (
    r"(?:(?:.*[._-])?mcp(?:[-_](?:config|servers))?|(?:.*_)?settings|plugin|marketplace|opencode|\.claude"
    r"|claude_desktop_config)\.jsonc?|config\.toml"
)
# Settings, and files with no suffix, as keys often have.
_SETTINGS = re.compile(r".*\.(?:jsonc?|ya?ml|toml|ini|cfg|conf|properties|txt)|\.?[^.]+", re.IGNORECASE)
_BACKUP_ENDING = re.compile(r"(?:~|\.(?:bak|backup|old|orig|save)(?:[.-]?\d+)?)$")
# A key that is plain to see in any file: a private key, or a long value with a digit under a credential's name.
_EVIDENT_KEY = (
    rb"(?i)PRIVATE KEY-----(?:\s|\\n)++[\w+/]{16}"
    rb"""|(?:(?:api|access|secret|private).?key|token|secret|password|\bauth|_pat)["']?\s*+[:=]\s*+["']?"""
    rb"(?=[\w.+/-]{0,64}\d)[\w.+/-]{16}"
)
# In a client's config any value counts that is no variable: under such a name, after such an option, or in a URL.
_CREDENTIAL = rb"(?:key|token|secret|pass(?:word|wd)?|authorization|cookie|credentials?|_pat|_pwd)"
_CONFIGURED_KEY = (
    rb"""(?i)%b["']?\s*+[:=]\s*+(?:"[^"$]++"|'[^'$]++')""" % _CREDENTIAL
    + rb"""|(?<![\w-])-[\w-]{0,40}?%b(?:["']\s*+,\s*+["']| )[^\s"'$-]""" % _CREDENTIAL
    + rb"""|%b=[^\s"'$&]|\bBearer [^\s"'$]|://[^\s"'/:@]*+:[^\s"'/@$]++@""" % _CREDENTIAL
)

_credential_files: set[str] = set()


def withhold(file: str | os.PathLike[str]) -> None:
    """Keeps a file of this process's own credentials out of every library that the process opens."""
    _credential_files.add(real_path(file))


def is_key_file(real: str) -> bool:
    """Whether a file is never read, whatever git says of it."""
    return real in _credential_files or bool(_KEYS.fullmatch(real.rpartition("/")[2]))


def why_table_is_withheld(table: str, rule_file: str, root: str) -> str | None:
    """Why a rule file may not read a table. One that is ignored along with a user's own rule file is read."""
    secrecy = Secrecy(root, {}, Contents())
    return secrecy.reason(table, None if secrecy.is_tracked(rule_file) else rule_file)


class Secrecy:
    """Says why a file is withheld. All paths are on disk, and `root` is the real path of a library's root."""

    def __init__(self, root: str, walked: Listings, contents: Contents) -> None:
        self._root, self._walked, self._contents = root.rstrip("/"), walked, contents
        self._repository = cache(self._find_repository)
        self._ignore_files = cache(self._read_ignore_files)
        self._rules = IgnoreRules(self._ignore_files)

    def reason(self, path: str, installed: str | None = None, *, is_folder: bool = False) -> str | None:
        """Why a file is withheld, by its name and by what git would say, or None.

        People ignore whole skills and agents that they install. `installed` is the main file of the one that holds
        the path, and a pattern that ignores that file too does not count.
        """
        *folders, name = path.removeprefix(self._root).split("/")
        if not _TOOLS_FOLDERS.isdisjoint((*folders, name)):
            return PRIVATE
        if is_key_file(path) or any(_KEYS.fullmatch(each) for each in folders if each.startswith(".")):
            return SECRET
        if self.is_tracked(path, is_folder=is_folder):
            return None
        if self._rules.ignores(f"{path}/" if is_folder else path, installed or f"{self._root}/"):
            return IGNORED
        is_personal = re.fullmatch(_PERSONAL, _BACKUP_ENDING.sub("", name)) or re.search(_RECORDS, path)
        return SECRET if is_personal and not is_folder else None

    def holds_key(self, path: str) -> bool:
        """Whether it is a file of settings that nobody has committed, with a key written out in it."""
        name = _BACKUP_ENDING.sub("", path.rpartition("/")[2])
        if not _SETTINGS.fullmatch(name) or self.is_tracked(path):
            return False
        self._contents.hash_of(path)
        content = self._contents.held(path)
        patterns = [_EVIDENT_KEY, _CONFIGURED_KEY] if re.fullmatch(_CLIENT_CONFIG, name) else [_EVIDENT_KEY]
        return isinstance(content, bytes) and any(re.search(pattern, content) for pattern in patterns)

    def is_tracked(self, path: str, *, is_folder: bool = False) -> bool:
        top = self._repository(_parent(path))
        if top is None:
            return False
        tracked, inner = self._contents.tracked_files(top), path[len(top) + 1 :]
        return inner in tracked or (is_folder and any(each.startswith(f"{inner}/") for each in tracked))

    def _read_ignore_files(self, folder: str) -> list[IgnoreFile]:
        """The files whose patterns hold in a folder, the strongest first."""
        top = self._repository(folder)
        ignores_case, *excludes = self._contents.git_excludes(top or self._root or "/")
        files = [f"{folder}/.gitignore"] if self._has(folder, ".gitignore") else []
        # A repository inside the root lies under the patterns around it too.
        is_last = not folder or (folder == top and not folder.startswith(f"{self._root}/"))
        if folder == top or is_last:
            files += excludes
        found = []
        for file in files:
            self._contents.hash_of(file)
            if isinstance(content := self._contents.held(file), bytes):
                found.append(IgnoreFile(f"{folder}/", content, ignores_case=bool(ignores_case)))
        return found if is_last else found + self._ignore_files(_parent(folder))

    def _find_repository(self, folder: str) -> str | None:
        if self._has(folder, ".git"):
            return folder
        return self._repository(_parent(folder)) if folder else None

    def _has(self, folder: str, name: str) -> bool:
        with suppress(KeyError):
            return name in self._walked[folder]
        return self._contents.exists(f"{folder}/{name}")


def _parent(path: str) -> str:
    """The folder above. The top of the disk is empty."""
    return path.rpartition("/")[0]

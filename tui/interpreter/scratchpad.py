"""A library under the definitions that were typed and the files that were loaded, with undo."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from skilllog import BadInput, Library, RuleError, Source, operations
from skilllog.dsl import Diagnostic

from .tokens import code_of

TYPED = "typed"

# Of a long run of definitions, such as a table of facts, the rest are undone at once.
_MAX_UNDONE_SINGLY = 50


class UserRules(NamedTuple):
    definitions: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()

    @property
    def text(self) -> str:
        return "".join(f"{definition}\n" for definition in self.definitions)


class Enforcement(NamedTuple):
    """Whether `check` enforces a saved rule file, and the words that say so or say what it takes."""

    is_enforced: bool
    remark: str


class Scratchpad:
    """A session's own rules over a library. Each change is compiled first, so a mistake leaves all as it was."""

    def __init__(self, library: Library) -> None:
        self.opened = self.library = library
        self.user_rules = UserRules()
        self._earlier: list[UserRules] = []
        self._trial: Library | None = None

    def define(self, definitions: Sequence[str]) -> tuple[list[str], list[BadInput]]:
        """Adds definitions, compiled together so that one may use a later one. Gives those taken, and the faults."""
        taken, faults, before = list(definitions), list[BadInput](), self.user_rules
        while taken:
            wanted = before._replace(definitions=(*before.definitions, *taken))
            try:
                self._adopt(wanted)
                break
            except BadInput as fault:
                faults.append(fault)
                blamed = _blamed(fault, wanted)
                kept = [each for number, each in enumerate(taken, len(before.definitions)) if number not in blamed]
                taken = kept if len(kept) < len(taken) else []
        stops = [n for n in range(len(taken)) if not n or n >= len(taken) - _MAX_UNDONE_SINGLY]
        self._earlier += [before._replace(definitions=(*before.definitions, *taken[:n])) for n in stops]
        return taken, faults

    def forget(self, name: str) -> list[str]:
        dropped = [each for each in self.user_rules.definitions if name in (name_of(each), name_of(each).lstrip("$"))]
        if not dropped:
            raise BadInput(f"you have typed no definition of `{name}`; `defined` lists them")
        kept = tuple(each for each in self.user_rules.definitions if each not in dropped)
        self._change(self.user_rules._replace(definitions=kept))
        return dropped

    def load(self, file: Path) -> None:
        self._change(self.user_rules._replace(files=tuple(dict.fromkeys((*self.user_rules.files, file)))))

    def undo(self) -> UserRules:
        """Takes back the last change, and gives what held before it. Rules that need each other go together."""
        undone = self.user_rules
        if not self._earlier:
            raise BadInput("there is nothing to undo; `rollback` undoes an edit of an edge")
        for position in reversed(range(len(self._earlier))):
            with suppress(*([RuleError] if position else [])):
                self._adopt(self._earlier[position])
                del self._earlier[position:]
                break
        return undone

    def save(self, file: Path) -> int:
        """Moves the definitions to the end of a file, which is loaded in their place. Nothing is overwritten."""
        definitions = self.user_rules.definitions
        if not definitions:
            raise BadInput("you have defined nothing that is not saved")
        self.move_to(file, definitions, with_added(file, UserRules(definitions).text))
        return len(definitions)

    def move_to(self, file: Path, moved: Sequence[str], text: str) -> None:
        """Writes a file whose text now holds some of the definitions, and loads it in their place."""
        files, kept = self.user_rules.files, tuple(each for each in self.user_rules.definitions if each not in moved)
        self._try_file(file, text)
        operations.write_rules(file, text)
        self._adopt(UserRules(kept, tuple(dict.fromkeys((*files, file)))))
        self._earlier.clear()

    def enforce(self, file: Path, text: str, moved: Sequence[str] = (), *, is_chosen: bool = True) -> Enforcement:
        """Saves a rule file and has the config load it. Only one that the user has chosen may need --rules instead."""
        stands_alone = operations.compiles_under_config(self.opened.session, file, text)
        if not stands_alone and (not is_chosen or operations.is_configured(self.opened.session, file)):
            self._try_file(file, text)  # a fault of its own says more
            advice = "so nothing was written" if is_chosen else "so name that file with --file"
            raise BadInput(f"the rule reads what skilllog.toml does not load, {advice}")
        self.move_to(file, moved, text)
        if not stands_alone:
            return Enforcement(False, "`skilllog check` enforces it only with --rules for each file that it reads")
        try:
            if not operations.is_configured(self.opened.session, file):
                return Enforcement(True, f"{operations.add_to_config(self.opened.session, file).name} now loads it")
        except BadInput as fault:
            return Enforcement(False, str(fault))
        return Enforcement(True, "`skilllog check` enforces it")

    def needed_by(self, text: str) -> list[str]:
        """The typed definitions that some rule text reads, however indirectly."""
        needed, waiting = set[str](), [text]
        for each in waiting:
            names = {token.text for token in code_of(each)}
            new = {other for other in self.user_rules.definitions if name_of(other) in names} - needed
            needed |= new
            waiting += new
        return [each for each in self.user_rules.definitions if each in needed]

    def reload(self, changed: Collection[Path] = ()) -> None:
        self.opened.reload(changed)
        self._adopt(self.user_rules)

    def switch_engine(self, engine: str) -> None:
        self._adopt(self.user_rules, engine)

    @contextmanager
    def trying(self, source: Source) -> Iterator[Library]:
        """The library under one more source, for as long as the block lasts."""
        with self.library.with_rules(source) as self._trial:
            yield self._trial

    def interrupt(self) -> None:
        """Cancels the question in progress. Any thread may call it."""
        for library in filter(None, (self.library, self._trial)):
            library.cancel()

    def _try_file(self, file: Path, text: str) -> None:
        """Raises if a file with this text would not compile, since it would then stop every command."""
        self._built(UserRules((), self.user_rules.files)).with_rules(Source(file.as_posix(), text, file))

    def _change(self, wanted: UserRules) -> None:
        before = self.user_rules
        self._adopt(wanted)
        if wanted != before:
            self._earlier.append(before)

    def _adopt(self, wanted: UserRules, engine: str | None = None) -> None:
        stale, self.library, self.user_rules = self.library, self._built(wanted, engine), wanted
        if stale is not self.library:
            stale.close()

    def _built(self, user_rules: UserRules, engine: str | None = None) -> Library:
        library, engine = self.opened, engine or self.library.engine
        if user_rules.files:
            library = Library(operations.with_rule_files(library.session, *user_rules.files))
        if user_rules.definitions or engine != library.engine:
            library = library.with_rules(Source(TYPED, user_rules.text), engine=engine)
            _reject_name_clashes(library)
        return library


def with_added(file: Path, *texts: str) -> str:
    """A rule file's text, if it has any, with more after it."""
    parts = (each.rstrip().lstrip("\n") for each in (operations.read_rules(file) or "", *texts))
    return "\n\n".join(filter(None, parts)) + "\n"


def name_of(definition: str) -> str:
    """The relation, param or test that a definition is about."""
    first, second, *_ = (*(token.text for token in code_of(definition)[:2]), "")
    return first if second == "(" else second.strip('"')


def _reject_name_clashes(library: Library) -> None:
    """Raises where a typed name is also defined in a user's file, since a query could then mean either."""
    own = [each for each in library.rules() if not each.pack and each.value is None]
    typed = {each.name: each for each in own if each.file == TYPED}
    for other in own:
        if other.file != TYPED and other.name in typed:
            raise _NameClash(other.name, f"{other.file}:{other.line}", is_invariant=other.kind == "invariant")


class _NameClash(BadInput):
    def __init__(self, name: str, place: str, *, is_invariant: bool) -> None:
        self.name = name
        advice = "choose another name" if is_invariant else f"`extend {name}(...)` adds to it"
        super().__init__(f"`{name}` is defined at {place}; {advice}, and a query needs no dot")


def _blamed(fault: BadInput, user_rules: UserRules) -> set[int]:
    """The positions of the definitions in which a fault lies."""
    if isinstance(fault, _NameClash):
        named = ((number, each) for number, each in enumerate(user_rules.definitions) if name_of(each) == fault.name)
        return {number for number, each in named if code_of(each)[0].text not in ("extend", "replace")}
    ends = list(accumulate(len(each) + 1 for each in user_rules.definitions))
    diagnostics: Sequence[Diagnostic] = fault.diagnostics if isinstance(fault, RuleError) else ()
    starts = [each.span.start for each in diagnostics if each.span.source.name == TYPED]
    return {sum(end <= start for end in ends[:-1]) for start in starts}

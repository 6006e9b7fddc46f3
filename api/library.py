"""`Library`, the entry point of the Python API."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from skilllog import dsl
from skilllog.dsl import BadInput, Source, Value, did_you_mean
from skilllog.engine import (
    changes,
    check as checks,
    datalog,
    edits,
    exchange,
    graph as graphs,
    llm,
    log as logs,
    planning,
    refactoring,
    repository,
    routing,
    search as retrieval,
    upkeep,
    views,
    workspace as ws,
)
from skilllog.engine.tool_calls import PENDING_USES

from . import operations

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
Texts = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None
# A `Plan`, its JSON as data, or a list of steps, each a skill's id or an object with "skill".
AnyPlan: TypeAlias = "planning.Plan | Mapping[str, Any] | Sequence[Any]"
# A choice for each question's id, or the values of a file of answers with their places.
Answers = Mapping[str, str] | Sequence[tuple[str, object]]

_MAX_QUESTIONS = 25


class Library:
    """Skills, rules and the log, joined. Every command is a method; start with `Library.open`.

    Methods raise `BadInput`, whose message is fit to show. They may be called from several threads, and take turns.
    """

    def __init__(self, session: ws.Session) -> None:
        # The front ends reach the engine through this. It is no part of the public API.
        self.session = session
        self.actor = session.options.actor
        self._watcher: operations.Watcher | None = None
        self._is_stale = False
        # Copies of this library share the cache, and so the planner's indexes.
        self._planner_of = lru_cache(1)(lambda session: planning.Planner(session))

    # Opening and closing

    @classmethod
    def open(
        cls,
        *roots: Paths,
        rules: Paths = (),
        params: Mapping[str, Value] | None = None,
        engine: str = "auto",
        limits: datalog.Limits | None = None,
        store: PathLike | None = None,
        at: int | None = None,
        actor: str | None = None,
        model: str | None = None,
        logs_uses: bool = True,
        progress: ws.Progress | None = None,
    ) -> Self:
        """Opens the skills below the roots, by default the current folder. Each part is read when first needed.

        `rules` are files or folders beyond those in skilllog.toml, `store` is where the log is kept, `at` opens the
        graph as it stood after that log entry, and `actor` is who the log says made each edit. Without
        `logs_uses`, the uses that hooks have seen are left waiting.
        """
        options = ws.Options(
            roots=tuple(path for root in roots for path in _paths(root)),
            rules=_paths(rules),
            params=dict(params or {}),
            engine=datalog.known_engine(engine),
            limits=limits or datalog.Limits(),
            store=None if store is None else os.fspath(store),
            at=at,
            actor=actor,
            model=model,
            logs_uses=logs_uses,
            progress=progress or (lambda task, done, total: None),
        )
        library = cls(ws.Session.open(options, findings=checks.finding_rows))
        library._log_pending_uses()
        return library

    @property
    def roots(self) -> tuple[Path, ...]:
        return self.session.options.roots

    @property
    def engine(self) -> str:
        return self.session.options.engine

    @property
    def warnings(self) -> list[str]:
        """The warnings about the rules and the config. None of them stops the library from being used."""
        session, config = self.session, self.session.config
        found = [] if session.rules.are_bundled else [*map(str, session.program.warnings)]
        invariants = session.program.invariants if config.severities else ()
        known = {checks.UNUSED_IGNORE, *(each.relation.name for each in invariants)}
        for name in sorted(config.severities.keys() - known):
            hint = did_you_mean(name, known) or "`skilllog rules` lists them"
            found.append(f"{config.name}: warning: there is no rule `{name}` to give a severity; {hint}")
        for root in () if session.options.store else self.roots[1:]:
            if os.path.lexists(log := root / logs.DEFAULT_LOG) and root.resolve() != session.project.log_folder:
                found.append(f"warning: {log} is not read, since the log is the first root's; --store names another")
        return found

    def with_rules(self, *sources: Source, engine: str | None = None) -> Self:
        """The same skills and log, under these rules as well. A source with a path stands in for that file."""
        session = self.session.with_rules(
            sources, replace(self.session.options, engine=datalog.known_engine(engine or self.engine))
        )
        session.program  # noqa: B018 - compiles now, so that a fault is raised where it was made
        return type(self)(session)

    def reload(self, changed: Collection[Path] = ()) -> None:
        """Reads the files again. If they cannot be used, it raises and the library stays as it was.

        Given all the paths that have `changed`, it reads only their folders, unless they hold rules or a manifest.
        """
        if changed and not self.session.rules.files.changed_above() and (patched := self.session.patched(changed)):
            self.session = patched
            return
        stale, self.session = self.session, self.session.reloaded()
        stale.close()

    def follow_files(self) -> None:
        """Starts watching the files, so that `refresh` knows whether one has changed."""
        self._watcher = operations.Watcher(self.session)

    def refresh(self) -> None:
        """Reloads if a file has changed since `follow_files`. It keeps raising while the files cannot be used."""
        if self._watcher and self.session.rules.files.changed_above():
            self._is_stale = True
        if self._watcher and (changed := self._watcher.changed()) and not self._is_stale:
            self._is_stale = True  # until the patch is known to have worked
            if patched := self.session.patched(changed):
                self.session, self._is_stale = patched, False
        if self._is_stale:
            with suppress(BadInput):  # then the old watch goes on
                self.follow_files()  # anew, since the change may have brought a link or replaced a root
            self.reload()
            self._is_stale = False
        self._log_pending_uses()

    def _log_pending_uses(self) -> None:
        """Logs what hooks have seen, if this is the user's usual log. Where that fails, the uses wait."""
        options, waiting = self.session.options, self.session.project.log_folder / PENDING_USES
        is_usual = options.at is None and (options.store or "") == os.environ.get("SKILLLOG_STORE", "")
        with suppress(BadInput, OSError):
            if options.logs_uses and is_usual and any(waiting.glob("*.json")):
                upkeep.log_pending_uses(self.session)

    def cancel(self) -> None:
        """From any thread: makes the question in progress raise Cancelled."""
        self.session.cancel()

    def close(self) -> None:
        self.session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Questions

    @property
    def skills(self) -> Mapping[str, repository.Skill]:
        """Every skill as its files have it, by id."""
        return self.session.graph.skills

    def skill(self, skill: str) -> repository.Skill:
        """The one skill that an id, a name or a path means."""
        return self.session.graph.find(skill)

    @property
    def parts(self) -> Mapping[str, repository.Part]:
        """Every agent, command, plugin and other part that is no skill, by id."""
        return graphs.other_parts(self.session.graph.layout)

    def part(self, part: str) -> repository.Skill | repository.Part:
        """The one skill, or else the one other part, that an id, a name or a path means."""
        return self.session.graph.find_part(part)

    def edges(self, skill: str) -> list[edits.ShownEdge]:
        """The typed edges to and from a skill. A symmetric one is given once, starting at the skill."""
        with self.session.current():
            return edits.edges_of(self.session, self.skill(skill).id)[0]

    def prose_edges(self, skill: str | None = None) -> list[edits.ProseEdge]:
        """The edges read from a skill's words, or from every skill's, for the pairs that have no typed edge."""
        with self.session.current():
            return edits.prose_edges(self.session, None if skill is None else self.skill(skill).id)

    def show(self, skill: str) -> operations.SkillDetails | views.PartDetails:
        """All that is known of a skill, or else of the other part that is meant."""
        session, found = self.session, self.part(skill)
        if not isinstance(found, repository.Part):
            return operations.skill_details(session, found)
        findings = self.check().findings
        with session.current():
            return views.part_details(session, found, findings)

    def path(self, start: str, goal: str) -> list[views.MapEdge]:
        """The surest link between two parts, or else a shortest chain of links in either direction. It may be empty."""
        with self.session.current():
            return views.graph_of(self.session).path(self.part(start).id, self.part(goal).id)

    def flow(self) -> views.Flow:
        """The pipeline: each file or type that one skill gives and another takes."""
        self.session.graph.require_skills()
        with self.session.current():
            return views.flow_of(self.session)

    def query(self, query: str, *, limit: int | None = None) -> list[dict[str, Value]]:
        """Answers a query with a dict per row, keyed by variable. With no variable: `[{}]` if it holds, else `[]`."""
        return self.table(query, limit=limit).dicts()

    def table(self, query: str, *, limit: int | None = None) -> operations.Table:
        """The answers of `query`, with their columns."""
        if limit is not None and limit < 0:
            raise BadInput("a limit cannot be negative")
        with self.session.current() as session:
            return operations.table_of(session.evaluator, operations.compiled_query(session, query), limit)

    def count(self, query: str) -> int:
        """How many answers there are, without listing them."""
        with self.session.current() as session:
            return session.evaluator.count(dsl.possible(operations.compiled_query(session, query).rules))

    def why(self, fact: str) -> datalog.Step:
        """A proof down to facts or, where `holds` is false, how far each rule got."""
        with self.session.current() as session:
            return datalog.explain(session.evaluator, operations.compiled_query(session, fact))

    # Findings and changes

    def check(
        self, *, only: Iterable[str] | None = None, baseline: PathLike | None = None, since: str | None = None
    ) -> checks.Report:
        """The findings of all invariants, or of those named. A library with no skill is an error.

        Findings in the baseline file, by default the one that skilllog.toml names, are counted and not listed.
        With `since`, a git commit, so are those that the commit has too.
        """
        invariants = checks.invariants_named(self.session, only)
        path = self._baseline(baseline)
        if since is not None:
            report = changes.check_since(self.session, since, invariants)
            # Old findings are left out, so the report cannot tell which entries are mended.
            return checks.without_baseline(self.session, report, path, count_mended=False) if path else report
        report = checks.cached_check(self.session, invariants)
        return checks.without_baseline(self.session, report, path, invariants) if path else report

    def update_baseline(self, baseline: PathLike | None = None, *, only: Iterable[str] | None = None) -> checks.Report:
        """Writes every current finding to the baseline, or those of the rules named, and returns them."""
        path = self._baseline(baseline)
        if path is None:
            raise BadInput(f"name the baseline's file, with --baseline or as `baseline` in {ws.CONFIG_NAME}")
        invariants = checks.invariants_named(self.session, only)
        report = checks.cached_check(self.session, invariants)
        checks.write_baseline(self.session, report, path, invariants)
        return report

    def fix(self, *, only: Iterable[str] | None = None, write: bool = False) -> refactoring.Rewrite:
        """Mends the findings whose cure is certain, or those of the rules named. Files change only with `write`."""
        session = self.session
        invariants = checks.invariants_named(session, only)
        with session.current():
            rewrite = refactoring.plan_fixes(session, checks.check(session, invariants).findings)
            if not (write and rewrite.files):
                return rewrite
            rewrite = refactoring.apply_rewrite(rewrite)
        self.reload()
        return rewrite

    def diff(self, ref: str) -> changes.Diff:
        """The parts and edges that have changed since a git commit, and what they reach."""
        return changes.diff_since(self.session, ref)

    def compared_with(self, ref: str) -> Self:
        """The library as its files are now, with the facts on what has changed since a git commit."""
        return type(self)(changes.compared_session(self.session, ref))

    def impact(self, skill: str) -> refactoring.Impact:
        """What breaks, directly or through others, and what dangles if a skill or another part goes."""
        with self.session.current() as session:
            return refactoring.impact_of(session, session.graph.find_part(skill))

    def losses(self) -> list[refactoring.Loss]:
        """The skills that others need or name, ranked by how much breaks without each."""
        with self.session.current():
            return refactoring.ranked_losses(self.session)

    def select(
        self, *skills: str | Iterable[str], budget: int | None = None, out: PathLike | None = None
    ) -> refactoring.Selection:
        """Chooses a set to install: the picks and all they need. Of two that clash the first wins; the other is named.

        `budget` is the most characters of names and descriptions, and `out` is a folder to copy the set to.
        """
        if budget is not None and budget < 0:
            raise BadInput("a budget cannot be negative")
        with self.session.current() as session:
            selection = refactoring.select(session, [session.graph.find(each).id for each in _names(*skills)], budget)
            return refactoring.copy_selection(session, selection, Path(out)) if out and selection.skills else selection

    def rename(self, old: str, new: str, *, write: bool = False) -> refactoring.Rewrite:
        """Changes a skill's name and folder, its copies' too, and every reference. Files change only with `write`."""
        with self.session.current() as session:
            rewrite = refactoring.rename(session, old, new, write=write)
        if write:
            self.reload()
        return rewrite

    def adopt(
        self,
        *skills: str | Iterable[str],
        types: str | Iterable[str] = (),
        origin: str | None = None,
        edges: Iterable[str | Sequence[str]] = (),
        files: Iterable[str] = (),
        write: bool = False,
    ) -> refactoring.Adoption:
        """Declares what is logged or confirmed, in front matter and contracts. Files change only with `write`.

        `origin` is "prose" or "log". `edges` are single ones, each as (source, type, target) or as those three words,
        and `files` single paths, each as "skill path". What is named so need not be confirmed.
        """
        with self.session.current() as session:
            choice = refactoring.Choice(session.graph, _names(*skills), _names(types), origin, edges, _names(files))
            adoption = refactoring.plan_adoption(session, choice)
            if not (write and adoption.files):
                return adoption
            session.store.require_writable()
            refactoring.apply_rewrite(refactoring.Rewrite(adoption.files))
        self.reload()
        return replace(adoption, written=True)

    # The log

    def propose_edge(
        self,
        action: str,
        source: str,
        type: str,
        target: str,
        *,
        to: str | None = None,
        reason: str = "",
        task: str | None = None,
    ) -> edits.Proposal:
        """What `edit_edge` would do. Nothing is written."""
        edge = repository.Edge(source, type, target)
        return edits.edit_edge(self.session, action, edge, to, self._evidence(reason, task), dry_run=True)

    def edit_edge(
        self,
        action: str,
        source: str,
        type: str,
        target: str,
        *,
        reason: str,
        to: str | None = None,
        task: str | None = None,
        trace: str | None = None,
    ) -> edits.Proposal:
        """Logs an add, a remove, or a retype with `to`. Adding an edge that exists is one more observation of it."""
        evidence = self._evidence(edits.required_reason(reason), task, trace)
        return edits.edit_edge(self.session, action, repository.Edge(source, type, target), to, evidence)

    def rollback(
        self,
        *,
        reason: str,
        steps: int | None = None,
        task: str | None = None,
        entry: int | None = None,
        dry_run: bool = False,
    ) -> edits.Proposal:
        """Undoes the last edits (one by default), a task's edits, or any one entry. It is checked like an edit."""
        evidence = self._evidence(reason if dry_run else edits.required_reason(reason))
        return edits.rollback(self.session, evidence, steps, task, entry, dry_run=dry_run)

    def log(self, skill: str | None = None, task: str | None = None, limit: int | None = None) -> list[logs.LogEntry]:
        """The log's entries, oldest first. `limit` keeps the newest."""
        history = self.session.store.history
        with self.session.current():
            if skill is None:
                entries = history.entries
            else:
                entries = history.about(skill) or history.about(self.session.graph.find(skill).id)
            found = [entry for entry in entries if task is None or task in (entry.task, history.original(entry).task)]
        return found if limit is None else found[max(0, len(found) - limit) :]

    def record(
        self, skill: str, *, ok: bool, task: str | None = None, trace: str | None = None, request: str | None = None
    ) -> logs.LogEntry:
        """Logs how one use of a skill went. Search learns from the `request` that it was used for."""
        session, evidence, text = self.session, self._evidence("", task, trace), edits.request_text(request)
        with session.current():
            found, outcome = session.graph.find(skill), "ok" if ok else "failed"
            return edits.observe(
                session, lambda: [edits.RunEntries(session.store).of(found, outcome, evidence, request=text)]
            )[0]

    def import_file(self, file: PathLike, *, prompts: bool = False, name: str | None = None) -> operations.ImportResult:
        """Logs all that a file holds, or nothing if that is refused. Importing it again changes nothing.

        Of another log, which may be a PostgreSQL URL, each entry that is refused is logged and rolled back. With
        `prompts`, a transcript's runs keep what the user typed, as their requests.
        An OpenAPI file or an MCP tool list becomes skill folders, whose names start with `name` or the file's stem.
        """
        return self.import_files([file], prompts=prompts, name=name)[0]

    def import_files(
        self, files: Iterable[PathLike], *, prompts: bool = False, name: str | None = None
    ) -> list[operations.ImportResult]:
        """Imports each file as `import_file` does. Tools are written last, once all the files have been read."""
        return self._importer.import_files([os.fspath(each) for each in files], prompts=prompts, name=name)

    def import_server(self, server: str, *, name: str | None = None) -> operations.ImportResult:
        """Writes a skill folder for each tool of the MCP server at a URL, or of the one that a command line starts."""
        return self._importer.import_tools([exchange.read_server(server)], name)[0]

    def export(
        self,
        format: str | None = None,
        out: PathLike | None = None,
        *,
        force: bool = False,
        around: Sequence[str] = (),
        since: str | None = None,
    ) -> str:
        """The graph as text, which is also written to `out`. Without a format, the suffix of `out` chooses.

        Only an earlier export is overwritten, unless `force`. `around` limits a diagram to these skills, agents,
        commands or plugins, and their neighbours. The web page marks what has changed `since` a git commit.
        """
        path = Path(out) if out else None
        return operations.export(
            self.session, format, path, force=force, around=around, since=since, check=self.check, plan=self.plan
        )

    def sync(self) -> None:
        """Makes these skills and rules the ones that a PostgreSQL store takes edits from."""
        with self._with_skills() as session:
            session.log.sync()

    def copy_log(self, to: PathLike) -> int:
        """Copies the whole log to another file or PostgreSQL URL, and gives how many entries were new there."""
        with self._with_skills() as session:
            return ws.copy_log(session.store.log, session.view(session.open_log(os.fspath(to)), is_store=True))

    # Search

    def search(
        self, text: str, k: int = 5, depth: int = 2, *, budget: int | None = None, wait: bool = True
    ) -> routing.SearchResult:
        """The best `k` matches, their neighbours within `depth` edges, and what conflicts with them.

        `fits` says whether any skill serves the text. `bundle` is what to load, within `budget` tokens if given.
        Without `wait`, it answers by words while vectors are made in the background, and `notice` says so.
        """
        return operations.search(self.session, text, k, depth, budget=budget, wait=wait)

    def suggest(
        self, skills: Iterable[str] | None = None, *, endpoint: llm.Endpoint | None = None, workers: int = 4
    ) -> list[retrieval.Suggestion]:
        """Pairs that have no edge and look related, best first. Prose types some; with an endpoint, a model all."""
        return operations.suggest(self.session, None if skills is None else _names(skills), endpoint, workers)

    def apply_suggestions(
        self, suggestions: Sequence[retrieval.Suggestion], *, task: str | None = None
    ) -> operations.Applied:
        """Adds the typed suggestions that pass the invariants, as one task."""
        return operations.apply_suggestions(self.session, suggestions, task, self.actor)

    def eval(self, files: Paths = (), *, skills: Iterable[str] = (), k: int = 1) -> routing.Evaluation:
        """Runs the test requests in `files`, by default each skill's evals/evals.json, and tells who takes whose.

        `skills` keeps only their requests. One passes where its skill is among the first `k` matches.
        """
        return operations.evaluate(self.session, _paths(files), _names(skills), k)

    # Review

    def review(self, *, all: bool = False) -> list[edits.Question]:
        """The readings that are in doubt, those that matter most first. With `all`, every other one follows."""
        return edits.questions(self.session, everything=all)

    def save_answers(self, answers: Answers = ()) -> int:
        """Writes answers, a choice for each question's id, into skilllog-answers.tsv, and with them the log's."""
        with self.session.current():
            saved = edits.write_answers(self.session, edits.checked_answers(self.session, answers))
        self.reload()
        return saved

    def log_answers(self, answers: Answers, *, task: str | None = None) -> int:
        """Puts answers in the log, where they count at once. No file of the user's is touched."""
        with self.session.current():
            checked = edits.checked_answers(self.session, answers)
            edits.log_answers(self.session, checked, edits.Evidence(task=task, actor=self.actor))
        return len(checked)

    def model_answers(self, questions: Sequence[edits.Question], endpoint: llm.Endpoint) -> dict[str, str]:
        """A language model's answers to questions. Nothing is saved."""
        return edits.ask_model(llm.Client(endpoint), questions, self.session.options.progress)

    # Planning

    def plan(
        self,
        task: str | None = None,
        *,
        steps: Texts = None,
        have: Texts = None,
        goal: Texts = None,
        project: str | os.PathLike[str] | None = None,
        endpoint: llm.Endpoint | None = None,
    ) -> planning.Plan:
        """A plan for words, a list of steps, a goal, or a mix. Where there is none, `missing` says why.

        `have` takes types, files, URLs, state and `name=value`. `goal` takes types, paths and state. The files
        in the folder `project` are at hand too. With an `endpoint`, a language model writes the steps for the words,
        and the rules wire and check them.
        """
        request = planning.Request.of(task, steps, have, goal, project)
        with self.session.current():
            return self._planner.plan(request, llm.Client(endpoint) if endpoint else None)

    def check_plan(
        self, plan: AnyPlan, task: str | None = None, *, have: Texts = None, goal: Texts = None
    ) -> planning.Plan:
        """Checks a written plan: wires its steps and lists in `missing` all that would stop them. No step is added."""
        written = planning.read_plan(plan, planning.Request.of(task, None, have, goal))
        with self.session.current():
            return planning.check_plan(self._planner, written)

    def repair_plan(
        self,
        plan: AnyPlan,
        failed: int,
        *,
        done: Collection[int] | None = None,
        trace: str = "",
        task_id: str | None = None,
    ) -> planning.Repair:
        """Records that a step failed, and replans the rest with an `alt` skill. By default, all before it are done."""
        written = planning.read_plan(plan)
        with self.session.current():
            failure = planning.PlanRepairer(self._planner, written, failed, done)
            repair = failure.repair_step(trace)
        self.record(failure.skill, ok=False, task=task_id, trace=trace or None)
        return repair

    def execute(
        self,
        plan: planning.Plan,
        perform: planning.Perform,
        *,
        values: Mapping[str, Any] | None = None,
        verify: planning.Verify | None = None,
        pick: planning.Pick | None = None,
        task_id: str | None = None,
    ) -> planning.Execution:
        """Calls `perform(step, inputs)` for each step, repairs the plan where one fails, and records each outcome.

        `values` are the things at hand or assumed, by name. `verify(sentence, step, outputs)` judges a step's checks.
        `pick(step, slot, items, answer)` chooses where a slot takes one item of a list.
        Each function may be async. Inside a running event loop, await `execute_async` instead.
        """
        return self._runner(task_id)(perform, verify, pick, values or {}).run(plan)

    async def execute_async(
        self,
        plan: planning.Plan,
        perform: planning.Perform,
        *,
        values: Mapping[str, Any] | None = None,
        verify: planning.Verify | None = None,
        pick: planning.Pick | None = None,
        task_id: str | None = None,
    ) -> planning.Execution:
        """`execute` in the caller's event loop. A step that is cancelled is not recorded as failed."""
        return await self._runner(task_id)(perform, verify, pick, values or {}).run_async(plan)

    # Upkeep

    def health(self, *, record: bool = False) -> upkeep.Health:
        """What to mend first, and each skill's five scores and risk. `record` logs the library's health too."""
        with self._with_skills() as session:
            health = upkeep.diagnose(session)
            return upkeep.recorded(session, health, self.actor) if record else health

    def maintain(
        self,
        *,
        apply: bool = False,
        out: PathLike | None = None,
        if_dropped: bool = False,
        endpoint: llm.Endpoint | None = None,
        most_questions: int = _MAX_QUESTIONS,
    ) -> upkeep.Maintenance:
        """Proposes actions. `apply` logs them as one task, and `out` is a new folder for the maintained library.

        With `if_dropped`, it logs a reading of health and goes on only after a drop. With an endpoint, a language model
        is asked for what the library has no material for. The skills' own files are never changed.
        """
        if folder := None if out is None else Path(out).expanduser():
            upkeep.require_usable_folder(folder, self.roots)
        with self._with_skills() as session:
            if apply:
                session.store.require_writable()
            if if_dropped:
                health = upkeep.recorded(session, upkeep.diagnose(session, ranked=False), self.actor)
                if not health.dropped:
                    return upkeep.not_now(health)
                session.drop_stale_rows()
            result, after = upkeep.propose(session, llm.Client(endpoint) if endpoint else None, most_questions)
            after.close()
            if folder:
                result = replace(result, out=folder, notes=(*result.notes, *upkeep.write_library(after, folder)))
            del after  # applying makes its own fork
            return replace(result, task=self.apply_actions(result.actions)) if apply else result

    def apply_actions(self, actions: Sequence[upkeep.Action]) -> str | None:
        """Logs some of `maintain`'s actions through the gate. Gives their task, or None if none still applies."""
        return upkeep.apply(self.session, actions, self.actor)

    def repair_skill(self, skill: str, body: str, *, reason: str) -> str | None:
        """Closes an open repair: logs a failing skill's mended body through the gate. Gives the task that undoes it."""
        with self.session.current():
            why = self._evidence(edits.required_reason(reason)).reason
            return self.apply_actions([upkeep.Actions(self.session).submitted_repair(self.skill(skill), body, why)])

    def maintained(self, *, endpoint: llm.Endpoint | None = None, most_questions: int = _MAX_QUESTIONS) -> Self:
        """A new library, as maintenance would leave this one. It lives in memory, its log included, until `reload`."""
        with self._with_skills() as session:
            _, after = upkeep.propose(session, llm.Client(endpoint) if endpoint else None, most_questions)
            return type(self)(after.fork() if after is session else after)

    def draft(
        self,
        skill: str,
        *,
        endpoint: llm.Endpoint | None = None,
        contract: str | Mapping[str, Any] | None = None,
        apply: bool = False,
        write: bool = False,
        task: str | None = None,
    ) -> upkeep.Draft:
        """A checked contract: the one given, else the endpoint's model's, else the draft that the log holds.

        `apply` logs it through the gate, and `write` puts it in the skill's contract.yaml.
        """
        with self.session.current() as session:
            found = session.graph.find(skill)
            draft = upkeep.draft_for(session, found, contract, endpoint, self.actor or "the caller")
            if apply:
                draft = upkeep.log_draft(session, found, draft, self._evidence(f"drafted by {draft.drafted_by}", task))
            return replace(draft, file=upkeep.write_contract(session.graph, draft)) if write else draft

    # Rules

    def rules(self, name: str | None = None) -> list[operations.Definition]:
        """All that the loaded rules define, or what they define under one name."""
        return operations.definitions(self.session, name)

    def test(
        self, *, only: Paths = (), bundled: bool | None = None, engines: Iterable[str] = datalog.BACKENDS
    ) -> list[datalog.TestResult]:
        """Runs the tests in your rule files, or in `only` those of them.

        The packs' run too if `bundled`, by default where you have no rules.
        """
        return operations.run_tests(self.session, operations.test_suites(self.session, _paths(only), bundled), engines)

    def coverage(
        self, *, only: Paths = (), bundled: bool | None = None, engines: Iterable[str] = datalog.BACKENDS
    ) -> datalog.Coverage:
        """Runs the tests as `test` does, and finds the rules of the same files that none of them fires."""
        suites = operations.test_suites(self.session, _paths(only), bundled)
        tracker = datalog.CoverageTracker((rules.program, sources) for rules, sources in suites)
        results = operations.run_tests(self.session, suites, engines, tracker)
        return datalog.Coverage(results, tracker.total, tracker.unfired())

    def compile(self, to: Literal["datalog", "sql"] = "datalog", *, bundled: bool | None = None) -> str:
        """Your rules, lowered. The packs are included if `bundled`, by default where you have no rules."""
        return operations.lowered(self.session, to, bundled)

    def add_pack(
        self, source: PathLike, *, ref: str = "", path: str = "", name: str = "", force: bool = False
    ) -> ws.Pin:
        """Copies a pack of rules from a folder or a git URL into the repository, and pins it. `reload` enforces it."""
        return operations.add_pack(self.session.options, os.fspath(source), ref, path, name, force=force)

    def update_packs(self, names: Iterable[str] = (), *, ref: str = "", force: bool = False) -> list[ws.Pin]:
        """Copies these packs, or all, from their sources again. A copy that you have changed needs `force`."""
        return operations.update_packs(self.session.options, _names(names), ref, force=force)

    def remove_pack(self, name: str, *, force: bool = False) -> None:
        operations.remove_pack(self.session.options, name, force=force)

    @staticmethod
    def run(
        file: PathLike,
        *,
        params: Mapping[str, Value] | None = None,
        engine: str = "auto",
        limits: datalog.Limits | None = None,
    ) -> operations.RunResult:
        """Runs a rule file alone, with no library."""
        return operations.run_file(Path(file), params or {}, engine, limits)

    @staticmethod
    def fmt(paths: Paths, *, write: bool = True) -> list[Path]:
        """Formats rule files, and those in folders. Gives the ones that were not formatted already."""
        return ws.format_files(_paths(paths), write=write)

    @staticmethod
    def init(folder: PathLike = ".") -> list[Path]:
        """Writes a starter config and rule file, and overwrites nothing."""
        return ws.write_starter(Path(folder))

    @contextmanager
    def _with_skills(self) -> Iterator[ws.Session]:
        """The current session, for work that makes no sense without a skill."""
        with self.session.current() as session:
            session.graph.require_skills()
            yield session

    def _evidence(self, reason: str, task: str | None = None, trace: str | None = None) -> edits.Evidence:
        return edits.Evidence(reason, task, trace, self.actor)

    def _baseline(self, given: PathLike | None) -> Path | None:
        return self.session.config.baseline if given is None else Path(given)

    @property
    def _importer(self) -> operations.Importer:
        def reloaded() -> ws.Session:
            self.reload()
            return self.session

        return operations.Importer(self.session, self.actor, reloaded)

    def _runner(self, task_id: str | None) -> Callable[..., planning.Runner]:
        """Makes a runner that records each step's outcome under a task."""

        def repair(plan: planning.Plan, failed: int, done: list[int], trace: str) -> planning.Repair:
            return self.repair_plan(plan, failed, done=done, trace=trace, task_id=task_id)

        return partial(planning.Runner, repair=repair, succeeded=partial(self.record, ok=True, task=task_id))

    @property
    def _planner(self) -> planning.Planner:
        return self._planner_of(self.session)


def _paths(given: Paths) -> tuple[Path, ...]:
    return (Path(given),) if isinstance(given, str | os.PathLike) else tuple(map(Path, given))


def _names(*given: str | Iterable[str]) -> list[str]:
    return [name for each in given for name in ([each] if isinstance(each, str) else each)]

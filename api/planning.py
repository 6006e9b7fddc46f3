"""Making, checking, repairing and running plans."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeAlias

from skilllog.engine import llm, planning, workspace as ws

from .editing import Editing

Texts = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None
# A `Plan`, its JSON as data, or a list of steps, each a skill's id or an object with "skill".
AnyPlan: TypeAlias = "planning.Plan | Mapping[str, Any] | Sequence[Any]"


class Planning(Editing):
    def __init__(self, session: ws.Session) -> None:
        super().__init__(session)
        # Copies of this library share the dict, and so the planner's indexes.
        self._planners: dict[ws.Session, planning.Planner] = {}

    def plan(
        self,
        task: str | None = None,
        *,
        steps: Texts = None,
        have: Texts = None,
        goal: Texts = None,
        endpoint: llm.Endpoint | None = None,
    ) -> planning.Plan:
        """A plan for words, a list of steps, a goal, or a mix. Where there is none, `missing` says why.

        `have` takes types, files, URLs, state and `name=value`. `goal` takes types and state. With an `endpoint`, a
        language model writes the steps for the words, and the rules wire and check them.
        """
        request = planning.Request.of(task, steps, have, goal)
        with self._session.current():
            return self._planner.plan(request, llm.Client(endpoint) if endpoint else None)

    def check_plan(
        self, plan: AnyPlan, task: str | None = None, *, have: Texts = None, goal: Texts = None
    ) -> planning.Plan:
        """Checks a written plan: wires its steps and lists in `missing` all that would stop them. No step is added."""
        written = planning.read_plan(plan, planning.Request.of(task, None, have, goal))
        with self._session.current():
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
        with self._session.current():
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
        task_id: str | None = None,
    ) -> planning.Execution:
        """Calls `perform(step, inputs)` for each step, repairs the plan where one fails, and records each outcome.

        `values` are the things at hand or assumed, by name. `verify(sentence, step, outputs)` judges a step's checks.
        Either function may be async. Inside a running event loop, await `execute_async` instead.
        """
        return self._runner(perform, values, verify, task_id).run(plan)

    async def execute_async(
        self,
        plan: planning.Plan,
        perform: planning.Perform,
        *,
        values: Mapping[str, Any] | None = None,
        verify: planning.Verify | None = None,
        task_id: str | None = None,
    ) -> planning.Execution:
        """`execute` in the caller's event loop. A step that is cancelled is not recorded as failed."""
        return await self._runner(perform, values, verify, task_id).run_async(plan)

    def _runner(
        self,
        perform: planning.Perform,
        values: Mapping[str, Any] | None,
        verify: planning.Verify | None,
        task_id: str | None,
    ) -> planning.Runner:
        return planning.Runner(
            perform,
            verify,
            values or {},
            repair=lambda plan, failed, done, trace: self.repair_plan(
                plan, failed, done=done, trace=trace, task_id=task_id
            ),
            succeeded=lambda skill: self.record(skill, ok=True, task=task_id),
        )

    @property
    def _planner(self) -> planning.Planner:
        if self._session not in self._planners:
            self._planners.clear()
            self._planners[self._session] = planning.Planner(self._session)
        return self._planners[self._session]

"""Takes a plan through the caller's own function, with validators and repair in the loop. Nothing else is executed."""

import asyncio
import inspect
import traceback
from collections.abc import Awaitable, Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, cast

from skilllog.dsl import BadInput

from ..model import Plan, PlanStep, Repair, RepairRequest, Wire

Values = Mapping[str, Any]
# Takes a step and its inputs by slot, and gives its outputs by slot. It fails by raising; a validator may return False.
Perform = Callable[[PlanStep, Values], Values | bool | Awaitable[Values | bool | None] | None]
# Takes a sentence of a contract's `validators`, with the step and its outputs.
Verify = Callable[[str, PlanStep, Values], bool | Awaitable[bool]]
# Gives the value of what one of those functions returned.
_Resolve = Callable[[object], Awaitable[object]]

# The name that request.skl gives to the request's own text.
_THE_REQUEST = "the request"


@dataclass(frozen=True)
class Execution:
    """A run's outcome. `plan` is the last followed, `outputs` are by its steps, `unchecked` are unjudged checks."""

    ok: bool
    plan: Plan
    outputs: Mapping[int, Values]
    repairs: tuple[Repair, ...]
    request: RepairRequest | None
    unchecked: tuple[str, ...]


class _Rejected(Exception):
    """A step's result failed a check."""


class _NeedsAwait(BadInput):
    """An async function was given to the blocking `execute` inside an event loop. It is no skill's failure."""


async def _awaited(result: object) -> object:
    return await result if inspect.isawaitable(result) else result


def _is_in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _require_function(name: str, function: Callable[..., object], *arguments: str) -> None:
    try:
        # Some built-in functions have no signature to look at.
        with suppress(ValueError):
            inspect.signature(function).bind(*arguments)
    except TypeError:
        raise BadInput(f"`{name}` must be a function of ({', '.join(arguments)})") from None


@dataclass(frozen=True)
class Runner:
    perform: Perform
    verify: Verify | None
    values: Values
    # Records the failure of a step, given the steps done and the trace, and replans.
    repair: Callable[[Plan, int, list[int], str], Repair]
    succeeded: Callable[[str], object]

    def run(self, plan: Plan) -> Execution:
        """Runs a plan and blocks. Async functions share one event loop, which is made only if one is called."""
        loop = asyncio.Runner()

        async def blocking(result: object) -> object:
            if not inspect.isawaitable(result):
                return result
            if _is_in_event_loop():
                if inspect.iscoroutine(result):
                    result.close()
                raise _NeedsAwait("an event loop is running, so use `await library.execute_async(...)`")
            return loop.run(_awaited(result))

        # Nothing in it suspends, so one `send` runs it to its end, and plain functions run outside any loop.
        with closing(loop):
            try:
                self._run(plan, blocking).send(None)
            except StopIteration as end:
                return cast(Execution, end.value)
        raise AssertionError("a blocking run was suspended")

    async def run_async(self, plan: Plan) -> Execution:
        return await self._run(plan, _awaited)

    async def _run(self, plan: Plan, resolve: _Resolve) -> Execution:
        """Performs each step, and repairs the plan where one fails. It ends, as no failed skill is tried again."""
        self._require_runnable(plan)
        outputs: dict[int, Values] = {}
        repairs: list[Repair] = []
        while (number := len(outputs)) < len(plan.steps):
            step = plan.steps[number]
            try:
                outputs[number] = await self._performed(step, self._inputs(plan, step, outputs), resolve)
            except _NeedsAwait:
                raise
            except Exception as fault:  # the caller's function may raise anything
                trace = str(fault) if isinstance(fault, _Rejected) else "".join(traceback.format_exception(fault))
                repairs.append(repair := self.repair(plan, number, list(outputs), trace))
                if repair.plan is None:
                    return self._ended(plan, outputs, repairs, repair.request)
                plan, outputs = repair.plan, {new: outputs[old] for old, new in repair.kept.items()}
                continue
            # A step has worked only once the last of its validators has passed.
            for earlier, each in enumerate(plan.steps[: number + 1]):
                if max([earlier, *each.checked_by]) == number:
                    self.succeeded(each.skill)
        return self._ended(plan, outputs, repairs, None)

    def _require_runnable(self, plan: Plan) -> None:
        """Validates the arguments first, so that a caller's mistake is not recorded as a skill's failure."""
        if not isinstance(plan, Plan):
            raise BadInput("only a `Plan` can be run; `check_plan` makes one of a written plan")
        _require_function("perform", self.perform, "step", "inputs")
        if self.verify is not None:
            _require_function("verify", self.verify, "sentence", "step", "outputs")
        if not isinstance(self.values, Mapping):
            raise BadInput("`values` must map names to values")
        if not plan.ok:
            raise BadInput(f"there is no plan to run: {'; '.join(gap.message for gap in plan.missing)}")
        if plan.done:
            raise BadInput("the plan is partly done, and what its first steps gave is not known here")
        wires = (wire for step in plan.steps for wire in step.inputs)
        if lacking := sorted({wire.source for wire in wires if wire.assumed} - self.values.keys()):
            raise BadInput(f"the plan assumes {', '.join(f'`{name}`' for name in lacking)}; give each in `values`")

    def _inputs(self, plan: Plan, step: PlanStep, outputs: Mapping[int, Values]) -> Values:
        """A step's inputs by slot. A file or a URL stands for itself, unless the caller gave a value for it."""
        at_hand = {_THE_REQUEST: plan.request.task or "\n".join(plan.request.steps), **self.values}

        def value_of(wire: Wire) -> object:
            if wire.step is not None:
                return outputs[wire.step][wire.source]
            return at_hand.get(wire.source, wire.source) if wire.value is None else wire.value

        return {wire.slot: value_of(wire) for wire in step.inputs}

    async def _performed(self, step: PlanStep, inputs: Values, resolve: _Resolve) -> Values:
        result = await resolve(self.perform(step, inputs))
        given = result if isinstance(result, Mapping) else {}
        if result is False or (step.role == "validator" and any(value is False for value in given.values())):
            raise _Rejected(f"{step.skill} returned False")
        if step.role == "validator":
            given = dict.fromkeys(step.outputs, True) | dict(given)
        if lacking := [slot for slot in step.outputs if slot not in given]:
            raise _Rejected(f"{step.skill} gave no {', '.join(f'`{slot}`' for slot in lacking)}")
        for sentence in step.checks:
            if self.verify and not await resolve(self.verify(sentence, step, given)):
                raise _Rejected(f"{step.skill} does not pass its check: {sentence}")
        return given

    def _ended(
        self, plan: Plan, outputs: Mapping[int, Values], repairs: list[Repair], request: RepairRequest | None
    ) -> Execution:
        unchecked = () if self.verify else tuple(check for number in outputs for check in plan.steps[number].checks)
        return Execution(request is None, plan, outputs, tuple(repairs), request, unchecked)

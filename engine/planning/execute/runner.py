"""Takes a plan through the caller's own function, with validators and repair in the loop. Nothing else is executed."""

import asyncio
import inspect
import time
import traceback
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import Any, cast

from skilllog.dsl import BadInput

from ..model import Plan, PlanStep, Repair, RepairRequest, Wire

Values = Mapping[str, Any]
# Takes a step and its inputs by slot, and gives its outputs by slot or the tool's own JSON. It fails by raising; a
# validator may return False.
Perform = Callable[[PlanStep, Values], Any]
# Takes a step, a slot that takes one item, the items, and the whole answer that they are from. None picks none.
Pick = Callable[[PlanStep, str, list[Any], Values], Any]
# Takes a sentence of a contract's `validators`, with the step and its outputs.
Verify = Callable[[str, PlanStep, Values], bool | Awaitable[bool]]

# The name that request.skl gives to the request's own text.
_THE_REQUEST = "the request"
# Faults that may pass, and the seconds to wait before each further try of a step that only reads.
_PASSING_FAULTS = (TimeoutError, ConnectionError)
_PAUSES = (0.2, 1.0)
# Faults that come of a mistake in the caller's own code, and so say nothing of a skill.
_MISTAKES = (TypeError, LookupError, AttributeError, NameError, ImportError, SyntaxError, NotImplementedError)


@dataclass(frozen=True)
class Execution:
    """A run's outcome. `plan` is the last followed, `outputs` are by its steps, `unchecked` are unjudged checks.

    A run that is not `ok` has a `request` to mend a skill, or says why it `stopped` though no skill failed.
    """

    ok: bool
    plan: Plan
    outputs: Mapping[int, Values]
    repairs: tuple[Repair, ...]
    request: RepairRequest | None
    unchecked: tuple[str, ...]
    stopped: str | None = None


class _Rejected(Exception):
    """A step failed, or its result failed a check."""


class _NothingPicked(Exception):
    """A slot takes one item of a list, and got none."""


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
    pick: Pick | None
    values: Values
    # Records the failure of a step, given the steps done and the trace, and replans.
    repair: Callable[[Plan, int, list[int], str], Repair]
    succeeded: Callable[[str], object]
    # Gives the value of what one of the caller's functions returned.
    resolve: Callable[[object], Awaitable[object]] = _awaited
    sleep: Callable[[float], object] = asyncio.sleep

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
                replace(self, resolve=blocking, sleep=time.sleep).run_async(plan).send(None)
            except StopIteration as end:
                return cast(Execution, end.value)
        raise AssertionError("a blocking run was suspended")

    async def run_async(self, plan: Plan) -> Execution:
        """Performs each step, and repairs the plan where one fails. It ends, as no failed skill is tried again."""
        self._require_runnable(plan)
        outputs: dict[int, Values] = {}
        repairs: list[Repair] = []
        request = stopped = None
        while (number := len(outputs)) < len(plan.steps):
            step = plan.steps[number]
            try:
                inputs = {wire.slot: await self._input(plan, step, wire, outputs) for wire in step.inputs}
                outputs[number] = await self._checked(step, await self._answer(step, inputs))
            except _NothingPicked as fault:
                stopped = str(fault)
                break
            except _Rejected as fault:
                repairs.append(repair := self.repair(plan, number, list(outputs), str(fault)))
                if repair.plan is None:
                    request = repair.request
                    break
                plan, outputs = repair.plan, {new: outputs[old] for old, new in repair.kept.items()}
                continue
            # A step has worked only once the last of its validators has passed.
            for earlier, each in enumerate(plan.steps[: number + 1]):
                if max([earlier, *each.checked_by]) == number:
                    self.succeeded(each.skill)
        unchecked = () if self.verify else tuple(check for number in outputs for check in plan.steps[number].checks)
        return Execution(not (request or stopped), plan, outputs, tuple(repairs), request, unchecked, stopped)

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
            what = "the plan is a draft" if plan.steps else "there is no plan to run"
            raise BadInput(f"{what}: {'; '.join(gap.message for gap in plan.missing)}")
        if plan.done:
            raise BadInput("the plan is partly done, and what its first steps gave is not known here")
        wires = [wire for step in plan.steps for wire in step.inputs]
        if self.pick is not None:
            _require_function("pick", self.pick, "step", "slot", "items", "answer")
        elif slot := next((wire.slot for wire in wires if wire.one_of), None):
            raise BadInput(f"`{slot}` takes one item of a list; give `pick`, a function that chooses it")
        if lacking := sorted({wire.source for wire in wires if wire.assumed} - self.values.keys()):
            raise BadInput(f"the plan assumes {', '.join(f'`{name}`' for name in lacking)}; give each in `values`")

    async def _input(self, plan: Plan, step: PlanStep, wire: Wire, outputs: Mapping[int, Values]) -> object:
        """The value for a slot. A file or a URL stands for itself, unless the caller gave a value for it."""
        if wire.step is None:
            at_hand = {_THE_REQUEST: plan.request.task or "\n".join(plan.request.steps), **self.values}
            return at_hand.get(wire.source, wire.source) if wire.value is None else wire.value
        value = outputs[wire.step][wire.source]
        if not wire.one_of:
            return value
        items = value if isinstance(value, list) else [value]
        asked = (step, wire.slot, items, outputs[wire.step])
        picked = await self.resolve(self.pick(*asked)) if items and self.pick else None
        if picked is None:
            what = "none was picked" if items else f"{plan.steps[wire.step].skill} found none"
            raise _NothingPicked(f"{step.skill} needs one item for `{wire.slot}`, and {what}")
        if picked not in items:
            raise BadInput(f"`pick` must give one of the items for `{wire.slot}`, or None")
        return picked

    async def _answer(self, step: PlanStep, inputs: Values) -> object:
        """What `perform` gives. Only a step that reads is tried again, since a write may have gone through."""
        pauses = list(_PAUSES) if step.effect == "read-only" else []
        while True:
            try:
                return await self.resolve(self.perform(step, inputs))
            except (_NeedsAwait, *_MISTAKES):
                raise
            except Exception as fault:  # a tool may fail in any way
                if not (pauses and isinstance(fault, _PASSING_FAULTS)):
                    raise _Rejected("".join(traceback.format_exception(fault))) from None
            await self.resolve(self.sleep(pauses.pop(0)))

    async def _checked(self, step: PlanStep, result: object) -> Values:
        given = _by_slot(step, result)
        if result is False or (step.role == "validator" and any(value is False for value in given.values())):
            raise _Rejected(f"{step.skill} returned False")
        if step.role == "validator":
            given = dict.fromkeys(step.outputs, True) | dict(given)
        if lacking := [slot for slot in step.outputs if slot not in given]:
            raise _Rejected(f"{step.skill} gave no {', '.join(f'`{slot}`' for slot in lacking)}")
        for sentence in step.checks:
            if self.verify and not await self.resolve(self.verify(sentence, step, given)):
                raise _Rejected(f"{step.skill} does not pass its check: {sentence}")
        return given


def _by_slot(step: PlanStep, result: object) -> Values:
    """A step's result with a key for each output that it has. A tool's own JSON is read by the outputs' paths."""
    given = dict(result) if isinstance(result, Mapping) else {"result": result} if isinstance(result, list) else {}
    for slot in step.outputs.keys() - given.keys():
        found = list(_at_path(result, slot.replace("[]", ".[]").strip(".").split(".")))
        # An empty list is an answer, and a list whose items lack the field is none.
        if "[]" in slot and (found or [] in _at_path(result, slot.partition("[]")[0].split("."))):
            given[slot] = found
        elif found:
            given[slot] = found[0]
    return given


def _at_path(data: object, path: list[str]) -> Iterator[object]:
    key, *rest = path or [""]
    if not key:
        yield data
    elif key == "[]" and isinstance(data, list):
        for item in data:
            yield from _at_path(item, rest)
    elif isinstance(data, Mapping) and key in data:
        yield from _at_path(data[key], rest)

"""Carries a plan out against an MCP server on loopback. Live tracking fails, and the depot's scans take its place."""

import asyncio
import logging
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mcp import Client
from mcp.types import TextContent
from server import serving

from skilllog import Library, PlanStep


async def carry_out(library: Library, client: Client, task: str) -> None:
    tools = {row["S"]: str(row["Tool"]) for row in library.query('field(S, "metadata.operation", Tool)')}

    async def perform(step: PlanStep, inputs: Mapping[str, Any]) -> Any:
        print(f"{tools[step.skill]}({dict(inputs)})")
        result = await client.call_tool(tools[step.skill], step.arguments(inputs))
        if result.is_error:
            raise RuntimeError(" ".join(each.text for each in result.content if isinstance(each, TextContent)))
        return result.structured_content

    execution = await library.execute_async(library.plan(task), perform)
    for repair in execution.repairs:
        print(f"\n{repair.failed} failed, and {repair.replacement} took its place")
    print(execution.outputs[len(execution.plan.steps) - 1]["status"])


async def main() -> None:
    # The log goes to a temporary folder, so that the example starts afresh each time.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        library = Library.open(Path(__file__).parent / "skills", store=Path(folder, "log.sqlite"))
        async with serving() as url, Client(url) as client:
            await carry_out(library, client, 'track the parcel of "Ada Lovelace"')


if __name__ == "__main__":
    logging.disable(logging.INFO)  # the MCP server sets up logging for the whole process
    asyncio.run(main())

"""A small MCP server for a shop. Its live tracking is down, so that a step fails."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

CUSTOMERS = {"Ada Lovelace": "c-1", "Alan Turing": "c-2"}
ORDERS = {"c-1": "o-17", "c-2": "o-23"}
LAST_SCANS = {"o-17": "left the depot in Leeds", "o-23": "delivered"}

server = MCPServer("shop", log_level="CRITICAL")


@server.tool()
def find_customer(name: str) -> dict[str, str]:
    return {"customer": CUSTOMERS[name]}


@server.tool()
def get_last_order(customer: str) -> dict[str, str]:
    return {"order": ORDERS[customer]}


@server.tool()
def cancel_last_order(customer: str) -> dict[str, str]:
    return {"order": ORDERS.pop(customer)}


@server.tool()
def track_parcel(order: str) -> dict[str, str]:
    raise ToolError(f"the carrier does not answer for {order}")


@server.tool()
def read_depot_scans(order: str) -> dict[str, str]:
    return {"status": LAST_SCANS[order]}


@asynccontextmanager
async def serving() -> AsyncIterator[str]:
    """Serves the tools on a free port of loopback, and gives their URL."""
    http = uvicorn.Server(uvicorn.Config(server.streamable_http_app(json_response=True), log_level="critical"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        running = asyncio.create_task(http.serve([listener]))
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            http.should_exit = True
            await running

"""A connection to one MCP server. The SDK is asynchronous, so it lives on a thread of its own."""

import asyncio
import logging
import os
import re
import threading
from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any

import anyio
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError
from mcp_types import CallToolResult, Tool

from arbigent.core.clock import Clock
from arbigent.core.errors import EnvironmentFault, FatalFault
from arbigent.core.events import Log
from arbigent.core.processes import Watchdog
from arbigent.core.secrets import Secrets
from arbigent_dsl.project.settings import McpServer, is_secret_key

_STOP_TIMEOUT_S = 10
_KEPT_LINES = 10
_LONGEST_LINE = 2000
_VARIABLE = re.compile(r"\$\{(\w+)\}")

# Without a handler, Python prints the SDK's tracebacks for faults that we report in words.
for _logger in ("mcp", "client"):
    logging.getLogger(_logger).addHandler(logging.NullHandler())


class Connection:
    def __init__(self, server: McpServer, *, folder: Path, path: str | None, clock: Clock, log: Log) -> None:
        self.tools: list[Tool] = []
        self.secrets = _secrets_of(server)
        self._server = server
        self._folder = folder
        self._path = path
        self._clock = clock
        self._log = log
        self._last_lines: deque[str] = deque(maxlen=_KEPT_LINES)
        self._output_reader: threading.Thread | None = None
        self._client: Future[Client] = Future()
        self._stopping = asyncio.Event()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, name=f"MCP {server.name}", daemon=True)
        self._thread.start()

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    def wait_until_ready(self, seconds: float) -> None:
        try:
            self._clock.result(self._client, seconds)
        except Exception as error:
            if not (self._client.done() or isinstance(error, TimeoutError)):
                raise  # A step's time limit, which says nothing about the server.
            self.close()
            hint = "check settings.mcpJson" + ("" if self._server.url else "; --path adds folders to its PATH")
            raise FatalFault(self._report(f"did not start: {_reason(error)}"), hint=hint) from error

    def call(self, tool: str, arguments: Mapping[str, Any], seconds: float) -> CallToolResult:
        """Raises `TimeoutError`, the server's `MCPError`, or `EnvironmentFault` when the server is gone."""
        if not self.alive:
            raise self._lost(tool)
        work = self._client.result().call_tool(tool, dict(arguments))
        answer = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return self._clock.result(answer, seconds)
        except Exception as error:
            if isinstance(error, ConnectionClosedError) or answer.cancelled():
                raise self._lost(tool) from error
            raise
        finally:
            with suppress(RuntimeError):  # The loop has ended.
                answer.cancel()

    def close(self) -> None:
        with suppress(RuntimeError):  # The loop has ended.
            self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join(_STOP_TIMEOUT_S)
        if self._output_reader is not None:
            self._output_reader.join(1)

    def _lost(self, tool: str) -> EnvironmentFault:
        self.close()
        return EnvironmentFault(self._report(f'went away during a call of "{tool}"'))

    def _report(self, what: str) -> str:
        return self.secrets.redact("\n".join([f'the MCP server "{self._server.name}" {what}', *list(self._last_lines)]))

    def _run(self) -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._until_stopped())
        except Exception as error:
            if self._client.done():
                self._say(_reason(error))
            else:
                self._client.set_exception(error)

    async def _until_stopped(self) -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._hold_open)
            await self._stopping.wait()
            tasks.cancel_scope.cancel()

    async def _hold_open(self) -> None:
        async with AsyncExitStack() as stack:
            transport = await self._http(stack) if self._server.url else self._stdio(stack)
            client = await stack.enter_async_context(Client(transport))
            cursor = None
            while True:
                page = await client.list_tools(cursor=cursor)
                self.tools += page.tools
                if not (cursor := page.next_cursor):
                    break
            self._client.set_result(client)
            await anyio.sleep_forever()

    async def _http(self, stack: AsyncExitStack) -> Any:
        headers = {name: _expanded(value) for name, value in self._server.headers.items()}
        url = _expanded(self._server.url or "")
        if unset := _VARIABLE.search(" ".join([url, *headers.values()])):
            raise LookupError(f"the environment variable {unset[1]} is not set")
        # Each wait has our own deadline, and an idle stream of events is no fault.
        http = await stack.enter_async_context(httpx2.AsyncClient(headers=headers, timeout=None))
        return streamable_http_client(url, http_client=http)

    def _stdio(self, stack: AsyncExitStack) -> Any:
        env = {**os.environ, **{name: _expanded(value) for name, value in self._server.env.items()}}
        if self._path:
            first = [str(Path(folder).expanduser().absolute()) for folder in self._path.split(os.pathsep) if folder]
            env["PATH"] = os.pathsep.join([*first, env.get("PATH", os.defpath)])
        env |= stack.enter_context(Watchdog()).mark
        reading, writing = os.pipe()
        self._output_reader = threading.Thread(target=self._read_output, args=(reading,), daemon=True)
        self._output_reader.start()
        process = StdioServerParameters(
            command=self._server.command or "", args=list(self._server.args), env=env, cwd=self._folder
        )
        return stdio_client(process, stack.enter_context(os.fdopen(writing, "w")))

    def _read_output(self, descriptor: int) -> None:
        with os.fdopen(descriptor, encoding="utf-8", errors="replace") as output:
            while line := output.readline(_LONGEST_LINE):
                self._last_lines.append(line.rstrip())
                self._say(line.rstrip())

    def _say(self, line: str) -> None:
        self._log("debug", f"MCP {self._server.name}: {self.secrets.redact(line)}")


def _secrets_of(server: McpServer) -> Secrets:
    """What it is given from the environment under a secret's name, since a server may print or return it."""
    given = [*server.env.items(), *server.headers.items(), ("url", server.url or "")]
    names = [
        name for key, text in given for name in _VARIABLE.findall(text) if is_secret_key(key) or is_secret_key(name)
    ]
    return Secrets({name: os.environ.get(name, "").strip() for name in names})


def _expanded(text: str) -> str:
    return _VARIABLE.sub(lambda found: os.environ.get(found[1], found[0]).strip(), text)


def _reason(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) or type(error).__name__

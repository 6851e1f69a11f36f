from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, assert_never

from arbigent.backend.content import rendered
from arbigent.core.browser import MockedAnswer
from arbigent.core.errors import LastingFailure
from arbigent.screen.session import DeviceSession
from arbigent_dsl.language.tree import Check, Comparison, StatusOf
from arbigent_dsl.plan.nodes import HttpNode, MockNode, RunNode

if TYPE_CHECKING:
    from arbigent.backend.http_calls import HttpCalls


class BackendSteps:
    """Runs one attempt's, and keeps what lasts from one to the next."""

    def __init__(self, folder: Path, base_url: str) -> None:
        self.mocks: dict[str, MockedAnswer] = {}
        """By node."""
        self._folder = folder
        self._base_url = base_url

    def run(self, node: HttpNode | RunNode | MockNode, session: DeviceSession) -> None:
        match node:
            case HttpNode():
                self._calls.send(node, session, self._base_url or session.variables.base_url)
            case RunNode():
                from arbigent.backend.programs import run_program

                run_program(node, session, self._folder)
            case MockNode():
                headers, body = rendered(node.mock.content, session.values)
                answer = MockedAnswer(session.bind(node.mock.request), node.mock.status, headers, body or b"")
                self.install(node.id, answer, session)
            case _:
                assert_never(node)
        session.waiter.grow_stale()

    def install(self, node: str, answer: MockedAnswer, session: DeviceSession) -> None:
        browser = session.driver.browser()
        if browser is None:
            hint = 'give the step `when: platform == "web"`'
            raise LastingFailure(f"{session.driver.name} cannot mock a request", hint=hint)
        browser.mock(answer)
        self.mocks[node] = answer

    def mocked_statuses(self) -> Iterator[Check]:
        """A status that a mock gives is as expected as one that a check names."""
        return (Comparison(StatusOf(one.request), "==", one.status) for one in self.mocks.values())

    @cached_property
    def _calls(self) -> "HttpCalls":
        from arbigent.backend.http_calls import HttpCalls

        return HttpCalls()

"""A model as the solver."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import msgspec

from arbigent.agent.decisions import choice_for, choice_of
from arbigent.agent.judge_prompt import extract_request, verdict_request, verdicts_in
from arbigent.agent.mcp_tools import McpTools
from arbigent.agent.prompt import step_request
from arbigent.agent.solver import Answers, Choice, Situation, Unusable, UsedTool
from arbigent.agent.tools import tools_for
from arbigent.agent.view import View
from arbigent.core.errors import SolverFailure, UsageError
from arbigent.core.results import Usage
from arbigent.core.step_log import StepLog
from arbigent.interception import Interceptor, intercept
from arbigent.models.contract import Model, Reply, Request, Tool
from arbigent.screen.session import DeviceSession
from arbigent.screen.text import clip, quote, tidy
from arbigent_dsl.project.settings import AiOptions

T = TypeVar("T")

_TRIES = 2


class ModelSolver:
    """For one step."""

    name = "the model"
    fewest_steps = 0
    may_wander = False
    typed_variables: Collection[str] = ()

    def __init__(
        self,
        model: Model,
        require: Callable[[], None],
        mcp: McpTools,
        interceptors: Sequence[Interceptor[Request, Reply]],
        session: DeviceSession,
        log: StepLog,
    ) -> None:
        self._model = model
        self._require = require
        self._mcp = mcp
        self._interceptors = interceptors
        self._session = session
        self._log = log
        self._mcp_tools: tuple[Tool, ...] | None = None

    def require(self) -> None:
        self._require()

    def choose(self, situation: Situation) -> Choice:
        node, session = situation.node, self._session
        tools = tools_for(situation.surface, node.additional_actions, node.files)
        if self._mcp_tools is None:
            self._mcp_tools = (
                self._mcp.tools(node.mcp_servers, [tool.name for tool in tools]) if node.mcp_servers else ()
            )
        request = step_request(situation, (*tools, *self._mcp_tools), session.variables.settings.prompt)
        reply = intercept(self._interceptors, request, self._ask)
        if not isinstance(reply, Reply):
            raise UsageError(f"a decision interceptor returned {type(reply).__name__}, not a Reply")
        call = reply.call
        if call is None:
            said = f"its last reply: {quote(clip(tidy(reply.text), 200))}" if reply.text else reply.problem
            choice = Choice(Unusable(reply.problem.rstrip(".") or "answer with a tool call", said, called_a_tool=False))
        elif any(tool.name == call.name for tool in self._mcp_tools):
            choice = choice_for(call, UsedTool(self._mcp.call(call.name, call.arguments, session.secrets.redact)))
        else:
            choice = choice_of(call, tools, situation.view, situation.named_secrets)
        return replace(choice, api_call=reply.api_call, usage=reply.usage)

    def judge(self, statements: Sequence[str], view: View, earlier: Sequence[View], options: AiOptions) -> Answers:
        request = verdict_request(statements, view, earlier, options)
        verdicts, replies = self._answer(request, lambda given: verdicts_in(given.get("results"), len(statements)))
        return Answers(verdicts, replies[-1].api_call, sum((reply.usage for reply in replies), Usage()))

    def extract(self, query: str, view: View, options: AiOptions) -> str:
        request = extract_request(query, view, options)
        return self._answer(request, lambda given: msgspec.convert(given.get("text"), str))[0]

    def _ask(self, request: Request) -> Reply:
        """The one way to the model, so that nothing reaches it uncounted or with a secret in it."""
        reply = self._model.ask(self._session.secrets.redact_all(request))
        self._log.spend(reply.usage)
        return reply

    def _answer(self, request: Request, understand: Callable[[Mapping[str, Any]], T]) -> tuple[T, list[Reply]]:
        tool, problem, replies = request.tools[0].name, "", []
        for _ in range(_TRIES):
            feedback = [f"Your last reply could not be used: {problem}"] if problem else []
            reply = self._ask(replace(request, parts=(*request.parts, *feedback)))
            replies.append(reply)
            problem = reply.problem or f"it did not call {tool}"
            if reply.call and reply.call.name == tool:
                try:
                    return understand(reply.call.arguments), replies
                except msgspec.ValidationError as error:
                    problem = str(error)
        raise SolverFailure("the model gave no answer that could be read, so nothing is confirmed", found=problem)

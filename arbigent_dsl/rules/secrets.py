"""A secret's value comes from the environment, not from a project file."""

from collections.abc import Iterator

from arbigent_dsl.project.index import Index
from arbigent_dsl.project.model import Binding, CallStep, FlowStep, HttpStep, RunStep
from arbigent_dsl.project.settings import is_secret_key
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.nodes import quoted


def check(index: Index, problems: Collector) -> None:
    for binding in _bindings(index):
        name = binding.name.name
        if is_secret_key(name) and binding.value.parts and not binding.value.names:
            message = f"the secret {quoted(name)} is written out, so it will be in the plan"
            hint = "name an environment variable under settings.secrets, and read it as a {{variable}}"
            problems.warning(binding.position, "literal-secret", message, hint)


def _bindings(index: Index) -> Iterator[Binding]:
    yield from index.project.variables
    for reusable in index.project.reusables:
        yield from (declared.default for declared in reusable.inputs.values() if declared.default)
    for _, call in index.steps(CallStep):
        yield from call.bindings
    for _, flow in index.steps(FlowStep):
        yield from flow.env
    for _, request in index.steps(HttpStep):
        yield from request.bindings
    for _, program in index.steps(RunStep):
        yield from program.bindings

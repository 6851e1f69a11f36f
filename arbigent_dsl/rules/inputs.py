"""`{{inputs.NAME}}` is read only where NAME is declared, and has a value when it is."""

from arbigent_dsl.language.tree import variable_names
from arbigent_dsl.project.flows import OpenFlow
from arbigent_dsl.project.index import Index
from arbigent_dsl.project.model import (
    INPUT_PREFIX,
    CallStep,
    CheckStep,
    Definition,
    FixedFlowStep,
    FlowStep,
    GoalStep,
    Reference,
)
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.diagnostics import Related
from arbigent_dsl.source.nodes import quoted


def check(index: Index, problems: Collector) -> None:
    for scenario in index.project.scenarios:
        for read, via in _reads(scenario, index):
            message = f"scenario {quoted(scenario.id)} is not reusable, so it has no input {quoted(read.name)}"
            problems.error(read.position, "inputs", message, "for a variable, write {{" + read.name + "}}", via)
    optional: dict[str, set[str]] = {}
    checked = {each.id: _read_by_checks(each) for each in index.project.reusables}
    for reusable in index.project.reusables:
        for read, via in _reads(reusable, index):
            declared = reusable.inputs.get(read.name)
            if declared is None:
                hint = problems.suggest(read.name, reusable.inputs) or 'declare it under "inputs"'
                message = f"{quoted(reusable.id)} has no input {quoted(read.name)}"
                problems.error(read.position, "inputs", message, hint, via)
            elif not declared.required and declared.default is None:
                optional.setdefault(reusable.id, set()).add(read.name)
    for _, call in index.steps(CallStep):
        for name in sorted(optional.get(call.target.name, set()) - {each.name.name for each in call.bindings}):
            message = f"this call gives no {quoted(name)}, so " + "{{inputs." + name + "}} stays as it is written"
            report = problems.error if INPUT_PREFIX + name in checked[call.target.name] else problems.warning
            report(call.target.position, "inputs", message, 'give it under "with", or declare a default')


def _read_by_checks(definition: Definition) -> set[str]:
    """No screen shows a placeholder, so `not visible "{{inputs.name}}"` would always hold."""
    steps = definition.steps
    checks = [step.checks for step in steps if isinstance(step, CheckStep)]
    return set(variable_names((*checks, *(step.expect for step in steps if isinstance(step, GoalStep)))))


def _reads(definition: Definition, index: Index) -> list[tuple[Reference, list[Related]]]:
    reads: list[tuple[Reference, list[Related]]] = [(read, []) for read in definition.inputs_read]
    for step in definition.walk():
        if isinstance(step, FlowStep | FixedFlowStep) and isinstance(flow := index.flow_step(step).flow, OpenFlow):
            via = [Related(step.target.position, "the flow is run here")] if isinstance(step, FixedFlowStep) else []
            reads += [(Reference(*read), via) for read in flow.inputs_read]
    return reads

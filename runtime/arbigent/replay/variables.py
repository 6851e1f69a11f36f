"""Which variables a route stands on."""

from collections.abc import Mapping

from arbigent.agent.context import StepContext
from arbigent.screen.wording import Wording
from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import variable_names, walk
from arbigent_dsl.project.settings import BASE_URL

_SHORTEST_UNNAMED = 4


def wording_for(asked: Template, context: StepContext, *, for_targets: bool) -> Wording:
    """A variable that the goal does not name may equal a text by chance, so it never decides what is acted on."""
    literal = Wording(goal=" ".join(part for part in asked.parts if isinstance(part, str)))
    secrets = context.waiter.secrets.values
    unnamed = {
        name: value
        for name, value in context.values.items()
        if name != BASE_URL and len(value) >= _SHORTEST_UNNAMED and not literal.asked_for(value)
        if not for_targets or name in context.fresh or name in secrets
    }
    named = {name: context.values[name] for name in (*asked.names, *context.also_named) if name in context.values}
    values = named | {name: value for name, value in unnamed.items() if value not in named.values()}
    return Wording(values, asked.render(context.values))


def steering(asked: Template, stored: object, context: StepContext) -> dict[str, str]:
    """The values that were asked for and that nothing in `stored` would follow if they changed."""
    followed = set(variable_names(stored))
    return {name: _shown(name, context) for name in asked.names if name not in followed and name in context.values}


def mismatch(given: Mapping[str, str], stored: object, context: StepContext) -> str:
    """Why what was stored cannot serve this run's variables, or nothing."""
    if unset := [name for name in (*given, *variable_names(stored)) if name not in context.values]:
        variable = context.settings.secrets.get(unset[0])
        return f"it reads {{{{{unset[0]}}}}}, which has no value" + (f" as {variable} is not set" if variable else "")
    if changed := [name for name, value in given.items() if _shown(name, context) != value]:
        return (
            f'it was recorded with {changed[0]} = "{given[changed[0]]}", which is now "{_shown(changed[0], context)}"'
        )
    return ""


def holds_secret(tree: object, context: StepContext) -> bool:
    texts = (text for part in walk(tree) if isinstance(part, Template) for text in part.parts if isinstance(text, str))
    # A pattern holds its text escaped.
    return any(context.waiter.secrets.occur_in(form) for text in texts for form in (text, text.replace("\\", "")))


def _shown(name: str, context: StepContext) -> str:
    return context.waiter.secrets.redact(context.values[name])

"""The text of a new project."""

import json
from collections.abc import Collection, Sequence

from arbigent_dsl.language.tree import Platform
from arbigent_dsl.project.discovery import BROKEN, Entry, Suites
from arbigent_dsl.source.spelling import on_one_line

SCHEMA_FILE = ".arbigent/project.schema.json"

_WEB_SCENARIOS = """\
scenarios:
  - id: opens
    steps:
      - open: "{{baseUrl}}"
      - expect: visible /./
"""

_MOBILE_SCENARIOS = """\
scenarios:
  - id: opens
    steps:
      - maestro:
          - launchApp: "{{appId}}"
      - expect: visible /./
"""

_NEXT_SCENARIO = """\
  # A goal needs a model once. After that it is replayed from its route.
  # - id: signs-in
  #   dependency: opens
  #   session: shared    # on the web, the scenarios that depend on this one start signed in
  #   steps:
  #     - goal: Sign in as alice with {{password}}
  #       expect: visible "Welcome, alice"
"""

_AFTER_A_FLOW = """\
# A goal can follow any flow. It needs a model once; after that it is replayed from its route.
# scenarios:
#   - id: buys-a-mug
#     steps:
#       - maestro: .maestro/login.yaml
#       - goal: Put the blue mug in the cart
#         expect: visible "1 item"
"""


def starter_project(platform: Platform, *, url: str | None, app_id: str | None, suites: Suites | None) -> str:
    """The flows of `suites` stand in for the first scenario."""
    if not suites:
        url = url or ("http://localhost:8000" if platform == "web" else None)
        app_id = app_id or {"android": "com.android.settings", "ios": "com.apple.Preferences"}.get(platform)
    settings = [f"os: {platform}"]
    if url:
        settings += ["web:", f"  baseUrl: {_quoted(url)}"]
    settings += _variables(url, app_id, suites.app_variables if suites else ())
    settings += ["# secrets:", "#   password: APP_PASSWORD    # the environment variable that holds it"]
    if suites:
        broken = suites.left_out.get(BROKEN, [])
        entries = "".join(_entry(entry, broken) for entry in suites.entries)
        body = f"flows:\n{entries}\n{_AFTER_A_FLOW}"
    else:
        body = f"{_WEB_SCENARIOS if platform == 'web' else _MOBILE_SCENARIOS}\n{_NEXT_SCENARIO}"
    indented = "".join(f"  {line}\n" for line in settings)
    return f"# yaml-language-server: $schema={SCHEMA_FILE}\nsettings:\n{indented}\n{body}"


def _variables(url: str | None, app_id: str | None, expected: Sequence[str]) -> list[str]:
    """Where the flows expect one name for their app, it is the app that was given."""
    values = {"appId": app_id} if app_id else {}
    if len(expected) == 1 and (app := app_id or url):
        values = {expected[0]: app}
    lines = [f"  {name}: {_quoted(value)}" for name, value in values.items()]
    lines += [
        f"  # {name}: ...    # the flows read it; set it here, or pass -e {name}=..."
        for name in expected
        if name not in values
    ]
    return ["variables:", *lines] if lines else []


def _entry(entry: Entry, broken: Collection[str]) -> str:
    keys = {"os": entry.platform, "includeTags": entry.tag, "config": entry.config}
    lines = [f"{key}: {on_one_line(value)}" for key, value in keys.items() if value]
    if entry.exclude:
        note = "    # has errors: fix them, and remove this line"
        is_broken = (any(f"{file}/".startswith(f"{path}/") for file in broken) for path in entry.exclude)
        lines += [
            "exclude:",
            *(f"  - {on_one_line(path)}{note * flag}" for path, flag in zip(entry.exclude, is_broken, strict=True)),
        ]
    return f"  - {'path: ' * bool(lines)}{on_one_line(entry.path)}\n" + "".join(f"    {line}\n" for line in lines)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)

"""One device's checks, as Markdown for a bug report."""

import platform as host
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from arbigent.cli.thorough.android import AndroidSettings
from arbigent.cli.thorough.checks import Row, run_checks
from arbigent.cli.thorough.ios import IosSettings
from arbigent.cli.thorough.settings_app import SettingsApp
from arbigent.core.driver import Driver
from arbigent.core.errors import UsageError
from arbigent.drivers.android.driver import AndroidDriver
from arbigent.drivers.ios.driver import IosDriver
from arbigent.drivers.options import DriverRequest
from arbigent.drivers.registry import open_driver
from arbigent_dsl.language.tree import Platform
from arbigent_dsl.version import VERSION


@dataclass(frozen=True, slots=True)
class Report:
    rows: Sequence[Row]
    markdown: str


def examine(platform: Platform, request: DriverRequest) -> Report:
    warnings: list[str] = []
    request = replace(
        request, for_a_run=False, log=lambda level, line: warnings.append(line) if level in ("warn", "error") else None
    )
    with closing(open_driver(platform, request)) as driver:
        app = _settings_app(driver, request)
        heading = f"arbigent {VERSION} on {host.system()}, Python {host.python_version()}: {app.about()}"
        rows = run_checks(app)
    private = dict.fromkeys(filter(None, app.private_words()), "DEVICE") | {str(Path.home()): "~"}

    def public(text: str) -> str:
        for word, stand_in in private.items():
            text = text.replace(word, stand_in)
        return " ".join(text.split()).replace("|", "\\|").replace("<", "\\<")

    cells = [("Check", "Result", "Detail"), *((row.check, row.verdict, public(row.detail)) for row in rows)]
    first, second = (max(len(line[column]) for line in cells) for column in (0, 1))
    cells.insert(1, ("-" * first, "-" * second, "------"))
    table = "\n".join(f"| {check:{first}} | {verdict:{second}} | {detail} |" for check, verdict, detail in cells)
    notes = [f"Warning: {public(warning)}" for warning in dict.fromkeys(warnings)]
    return Report(rows, "\n\n".join([heading, table, *notes]))


def _settings_app(driver: Driver, request: DriverRequest) -> SettingsApp:
    if isinstance(driver, AndroidDriver):
        return AndroidSettings(driver, request.clock)
    if isinstance(driver, IosDriver):
        survives = request.options.ios_backend == "idb" or request.settings.ios.server is not None
        return IosSettings(driver, request.clock, survives_maestro=survives)
    raise UsageError("--thorough needs arbigent's own Android or iOS driver")

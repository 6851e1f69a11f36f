"""Routes from Django 3.2's admin, on later versions. The truth is read from each site's database."""

import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks.drifts.tally import Trial
from benchmarks.journeys import GROUPS, LOG_IN, LOGGING_IN, Journey, click, typing
from benchmarks.rig import rig
from benchmarks.stand_in import Step
from tests.support import subjects

_TIMEOUT_MS = 5000
_ADD_GROUP = (*LOG_IN, click('link "Groups"'), click('(?i)link "Add group"'), typing('textbox "Name', "editors"))
_SAVE = click('(?i)button "Save"')

JOURNEYS = {
    "add, find and open a group": GROUPS,
    "give a group all permissions": Journey(
        f'{LOGGING_IN}, and add a group "editors" with all permissions',
        ["visible /editors.* was added successfully/"],
        [*_ADD_GROUP, click('link "Choose all"'), _SAVE],
        ["was added successfully"],
    ),
    "add a user": Journey(
        f'{LOGGING_IN}, and add the user "ada" with the same password',
        ["visible /ada.* was added successfully/"],
        [
            *LOG_IN,
            click('link "Users"'),
            click('(?i)link "Add user"'),
            typing('textbox "Username', "ada"),
            typing('textbox "Password:', "{{password}}"),
            typing('textbox "Password confirmation', "{{password}}"),
            _SAVE,
        ],
        ["was added successfully"],
    ),
    "delete one group of three": Journey(
        f'{LOGGING_IN}, and delete the group "buyers"',
        ['visible "Successfully deleted 1 group."', 'not visible "buyers"'],
        [
            *LOG_IN,
            click('link "Groups"'),
            click('checkbox.* by="buyers"'),
            Step("select_option", "combobox", {"option": "Delete selected groups"}),
            click('button "Go"'),
            click('button "Yes'),
        ],
        ["Successfully deleted"],
    ),
    "log out": Journey(
        f"{LOGGING_IN}, then log out",
        ['visible "Logged out"'],
        [*LOG_IN, click('(?i)link "Log out"')],
        ['heading "Logged out"'],
    ),
}
_RESET = """
    delete from django_admin_log; delete from django_session; delete from auth_group_permissions;
    delete from auth_group; delete from auth_user where not is_superuser; update auth_user set last_login = null;
    insert into auth_group (name) values ('authors'), ('buyers'), ('clerks');
"""
_FACTS = """
    select 'group ' || name || ' ' || (select count(*) from auth_group_permissions where group_id = auth_group.id)
    from auth_group
    union select 'user ' || username || ' ' || (password like 'pbkdf2%') from auth_user
"""
_VISITS = "select (select count(*) from django_session), (select count(last_login) from auth_user)"


class _Site:
    def __init__(self, url: str, database: Path) -> None:
        self.url = f"{url}/admin/"
        self._database = database

    def reset(self) -> set[tuple[str]]:
        with closing(sqlite3.connect(self._database)) as database:
            database.executescript(_RESET)
        return self.state()[0]

    def state(self) -> tuple[set[tuple[str]], object]:
        with closing(sqlite3.connect(self._database)) as database:
            return set(database.execute(_FACTS)), database.execute(_VISITS).fetchone()


def trials(picked: Sequence[str]) -> Iterator[Trial]:
    if picked and "django" not in picked:
        return
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        sites = {
            version: _Site(stack.enter_context(subjects.django_admin(version, scratch / version)), scratch / version)
            for version in subjects.DJANGO_VERSIONS
        }
        oldest = sites.pop("3.2")
        bench = stack.enter_context(rig(_TIMEOUT_MS))
        variables = {"password": subjects.DJANGO_PASSWORD, "group": "testers-one"}
        for name, journey in JOURNEYS.items():
            for expect in (journey.expect, ()):
                start = oldest.reset()
                recording = bench.record(
                    journey.goal, expect, oldest.url, journey.model, _page_kind, variables, reset=oldest.reset
                )
                wanted = oldest.state()
                for version, site in sites.items():
                    site.reset()
                    outcome = recording.run(site.url)
                    right = (site.state(), outcome.truth) == (wanted, recording.truth)
                    strayed = site.state()[0] not in (start, wanted[0])
                    yield Trial(f"Django {version}", name, bool(expect), outcome, right, strayed)


def _page_kind(page) -> str:
    return page.run(r"location.pathname.replace(/\d+/, 'N')")

"""A signed-in suite on Wagtail, beside Playwright Test with `storageState`: `python -m benchmarks.suite`.

Each scenario adds an author, and the database is checked after every run. It needs npm, for `@playwright/test`.
"""

import argparse
import json
import os
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import yaml

from arbigent.drivers.web.discovery import chosen_browser, installed_browser
from benchmarks.stand_in import Step, solver
from benchmarks.timing import ARBIGENT, Case, compare, comparison_table
from tests.support import subjects
from tests.support.provider_server import ProviderServer

TIMEOUT_S = 5
FORM = "/admin/snippets/home/author/add/"

_CONFIG = """
module.exports = {
  fullyParallel: true,
  expect: { timeout: %(timeout)s },
  use: { baseURL: %(url)s, viewport: { width: 1280, height: 720 }, launchOptions: { executablePath: %(browser)s } },
  projects: [
    { name: "setup", testMatch: "sign-in.js" },
    { name: "suite", testMatch: "authors.js", dependencies: ["setup"], use: { storageState: "state.json" } },
  ],
};
"""
_SIGN_IN = """
const { test, expect } = require("@playwright/test");
test("sign in", async ({ page }) => {
  await page.goto("/admin/");
  await page.getByLabel("Username").fill(%(user)s);
  await page.getByLabel("Password").first().fill(process.env.SITE_PASSWORD);
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(page.getByRole("link", { name: "Snippets" })).toBeVisible();
  await page.context().storageState({ path: "state.json" });
});
"""
_AUTHORS = """
const { test, expect } = require("@playwright/test");
for (const name of %(names)s)
  test(`add ${name}`, async ({ page }) => {
    await page.goto(%(form)s);
    await page.getByRole("textbox", { name: "Name" }).fill(name);
    await page.getByRole("textbox", { name: "Country" }).fill("Peru");
    await page.getByRole("button", { name: "Save" }).click();
    await expect(page.getByText(`Author '${name}' created.`)).toBeVisible();
  });
test("fails", async ({ page }) => {
  await page.goto(%(form)s);
  await expect(page.getByText("No such text")).toBeVisible();
});
"""


def write_theirs(folder: Path, url: str, browser: str, names: list[str]) -> Path:
    package = f"@playwright/test@{version('playwright')}"
    subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, package], check=True)
    given = {"url": url, "browser": browser, "names": names, "form": FORM, "user": subjects.DJANGO_USER}
    values = {key: json.dumps(value) for key, value in (given | {"timeout": TIMEOUT_S * 1000}).items()}
    for name, text in {"playwright.config.js": _CONFIG, "sign-in.js": _SIGN_IN, "authors.js": _AUTHORS}.items():
        (folder / name).write_text(text % values)
    return folder / "node_modules/.bin/playwright"


def write_ours(folder: Path, url: str, names: list[str]) -> None:
    sign_in = {"goal": f"Sign in as {subjects.DJANGO_USER} with {{{{password}}}}", "expect": 'visible link "Snippets"'}
    add = {"goal": "Add the author {{name}} from Peru", "expect": "visible /Author '{{name}}' created/"}
    scenarios = [
        {"id": "admin", "session": "shared", "steps": [{"open": "/admin/"}, sign_in]},
        {"id": "add", "dependency": "admin", "each": [{"name": one} for one in names], "steps": [{"open": FORM}, add]},
        {"id": "fails", "dependency": "admin", "steps": [{"open": FORM}, {"expect": 'visible "No such text"'}]},
    ]
    web = {"baseUrl": url, "viewport": "1280x720"}
    settings = {"os": "web", "timeoutMs": TIMEOUT_S * 1000, "web": web, "secrets": {"password": "SITE_PASSWORD"}}
    (folder / "arbigent.yaml").write_text(yaml.safe_dump({"settings": settings, "scenarios": scenarios}))


def record(folder: Path, first: str, env: dict[str, str]) -> None:
    def types(field: str, text: str) -> Step:
        return Step("input_text", f'textbox "{field}', {"text": text})

    credentials = [types("Username", subjects.DJANGO_USER), types("Password", "{{password}}")]
    signs_in = solver([*credentials, Step("click", 'button "Sign in"')], ['link "Snippets"'])
    adds = solver([types("Name", first), types("Country", "Peru"), Step("click", 'button "Save"')], ["created"])
    with ProviderServer(lambda asked: (signs_in if "Sign in as" in asked.text else adds)(asked)) as model:
        command = [ARBIGENT, "run", "--scenario-ids", f"add[{first}]", "--openai-endpoint", model.url]
        ran = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True, timeout=600)
    if ran.returncode:
        raise RuntimeError(f"recording failed:\n{ran.stdout}{ran.stderr}")


def take_authors(database: Path) -> list[str]:
    """Those that a run added, which are removed."""
    with closing(sqlite3.connect(database)) as connection, connection:
        added = [name for (name,) in connection.execute("select name from home_author where country = 'Peru'")]
        connection.execute("delete from home_author where country = 'Peru'")
        # The dashboard lists what was done lately.
        connection.execute("delete from wagtailcore_modellogentry")
    return sorted(added)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenarios", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=("1", "2", "failing"), action="append", help="workers, or the failing check")
    arguments = parser.parse_args()
    names = [f"Writer {number:03}" for number in range(1, arguments.scenarios + 1)]
    browser = str(chosen_browser() or installed_browser())
    env = {"ARBIGENT_BROWSER": browser, "SITE_PASSWORD": subjects.DJANGO_PASSWORD, "OPENAI_API_KEY": "none"}
    with tempfile.TemporaryDirectory() as scratch, subjects.wagtail(Path(scratch, "data")) as url:
        folder, database = Path(scratch), Path(scratch, "data/db.sqlite3")
        playwright = write_theirs(folder, url, browser, names)
        write_ours(folder, url, names)
        record(folder, names[0], env)

        def check(_: str) -> None:
            if (added := take_authors(database)) != names:
                raise RuntimeError(f"the database got {added}")

        for part in arguments.only or ("1", "2", "failing"):
            workers, test = ("1", "fails") if part == "failing" else (part, "add")
            theirs = [playwright, "test", "--workers", workers, "--grep", test]
            ours = [ARBIGENT, "run", "--routes", "frozen", "--workers", workers, "--scenario-ids", test]
            cases = [Case("Playwright Test", theirs, folder, env), Case("arbigent", ours, folder, env)]
            outcome = {"exit_code": 1} if part == "failing" else {"after": check}
            cases = [replace(case, before=lambda: take_authors(database), **outcome) for case in cases]
            title = (
                f"One failing check, of {TIMEOUT_S} s"
                if part == "failing"
                else f"{len(names)} scenarios, {part} at once"
            )
            print(f"{title}\n\n{comparison_table(compare(cases, arguments.rounds))}\n", flush=True)


if __name__ == "__main__":
    main()

"""The page, in Chromium."""

import re
import signal

import yaml
from playwright.sync_api import expect

from tests.studio.pages import TIMEOUT_MS, choose, field, press, saved, shows
from tests.studio.rig import PASSWORD, TODOS, add_milk
from tests.support.browser import SHOP, served
from tests.support.command import arbigent, finish, started

MARKUP = '<img src=x onerror="throw 1">'


def test_a_newcomer_makes_a_test_that_replays_without_writing_yaml(page, folder):
    with served(SHOP) as shop:
        with started("studio", "--no-open", cwd=folder) as process:
            page.goto(process.stdout.readline().split()[-1])
            field(page, "The app's address").fill(shop)
            press(page, "Start a project", "New scenario")
            field(page, "Name").fill("buy-a-mug")
            press(page, "Create")
            field(page, "Goal").fill("Sign in and put a mug in the cart")

            press(page, "Demonstrate")
            for name, text in (("Username", "alice"), ("Password", PASSWORD)):
                press(page, f"textbox {name}")
                field(page, "Text to type").fill(text)
                page.keyboard.press("Enter")
            press(page, "Keep it as a secret", "button Sign in")
            page.get_by_role("button", name="button Add to cart").nth(1).click()
            press(page, "The goal is reached", "text 1", "Finish", "Yes")
            shows(field(page, "Result"), "Judged by the person")

            press(page, "Point", "text Welcome, alice")
            press(field(page, 'visible "Welcome, alice"'), "Add to step 1")
            press(page, "Run")
            shows(field(page, "Result"), re.compile("Passed.*no model.*replayed"))
            written = saved(page, folder)
            process.send_signal(signal.SIGINT)
            assert finish(process).code == 0

        step = {"goal": "Sign in and put a mug in the cart", "expect": 'visible "Welcome, alice"'}
        assert yaml.safe_load(written)["scenarios"] == [{"id": "buy-a-mug", "steps": [step]}]
        assert not [file for file in folder.rglob("*") if file.is_file() and PASSWORD.encode() in file.read_bytes()]
        replay = arbigent("run", "--routes", "frozen", cwd=folder, env={"APP_PASSWORD": PASSWORD}, code=0)
        assert "1 replayed" in replay.output


def test_forms_show_diagnostics_as_one_types_and_add_reorder_tag_and_delete(page, launch, folder):
    page.goto(launch(f"# Mine\n{TODOS}  - {{id: old, goal: Look}}\n").address)
    choose(page, page, "Add a step", "Check")
    second = field(page, "Step 2")
    field(second, "Checks").press_sequentially("visible buton")
    shows(second, 'did you mean "button"')
    expect(page.get_by_role("button", name="Run", exact=True)).to_be_disabled(timeout=TIMEOUT_MS)
    expect(field(second, "Checks")).to_be_focused(timeout=TIMEOUT_MS)
    field(second, "Checks").fill("visible button")
    choose(page, second, "Step 2 menu", "Move up")
    field(second, "Goal").wait_for()
    field(page, "Tags").fill("smoke, todo")
    field(page, "Done when").fill("")

    choose(page, page, "Scenario menu", "Add a scenario after it")
    field(page, "Name").fill("removes")
    press(page, "Create")
    shows(page.get_by_role("heading", level=1), "removes")
    field(page, "Goal").fill("Remove: all")
    field(page, "Search scenarios").fill("look")
    shows(field(page, "Scenarios"), "1 of 3")
    field(page, "Scenarios").get_by_role("button", name="old").click()
    choose(page, page, "Scenario menu", "Delete")
    shows(field(page, "Scenarios"), "0 of 2")

    first = "    tags: [smoke, todo]\n    steps:\n      - expect: visible button\n"
    added = "  - id: removes\n    dependency: adds\n    steps:\n      - goal: 'Remove: all'\n"
    kept = TODOS.partition("        expect")[0]
    assert saved(page, folder) == "# Mine\n" + kept.replace("    steps:\n", first) + added


def test_settings_and_the_library_are_edited_and_a_conflict_loses_nothing(page, launch, folder):
    page.goto(launch(TODOS).address)
    press(page, "Settings", "Add to Variables")
    field(page, "Name of name").fill("item")
    page.keyboard.press("Tab")
    field(page, "Value of item").fill("Milk")
    press(page, "Library", "New reusable scenario", "Create")
    field(page, "Goal").fill("Sign in")
    press(page, "New flow", "Create")
    field(page, "Text of flows/new-flow.yaml").fill("url: /\n---\n- tapon: Add\n")
    shows(page.get_by_role("main"), 'Line 3: unknown command "tapon"')
    project = yaml.safe_load(saved(page, folder))
    assert project["settings"]["variables"] == {"item": "Milk"}
    assert project["reusableScenarios"] == [{"id": "sign-in", "steps": [{"goal": "Sign in"}]}]

    field(page, "Text of flows/new-flow.yaml").fill("mine")
    expect(page).to_have_title(re.compile("^•"), timeout=TIMEOUT_MS)
    (folder / "flows/new-flow.yaml").write_text("theirs")
    press(page, "Save")
    shows(page.get_by_role("dialog"), "has changed on disk")
    press(page, "Show my version")
    expect(field(page, "Text of flows/new-flow.yaml")).to_have_value("mine", timeout=TIMEOUT_MS)


def test_a_run_that_lacks_a_secret_asks_for_it(page, launch, app):
    page.goto(launch(TODOS.partition("      - goal")[0] + '      - expect: not visible "{{token}}"\n').address)
    press(page, "Run")
    shows(page.get_by_role("dialog"), 'Give "token" a value')
    page.keyboard.type("hunter-2024")
    press(page, "Use these", "Run")
    shows(field(page, "Result"), "Passed")


def test_markup_in_a_project_or_on_a_screen_stays_text_in_every_view(page, launch, app):
    app._first = ([MARKUP], "", "")
    studio = launch(
        f"{TODOS}  - {{id: '{MARKUP}', dependency: adds, tags: ['{MARKUP}'], expect: visible \"img src\"}}\n"
    )
    add_milk(studio)
    page.goto(studio.address)
    field(page, "Scenarios").get_by_role("button", name="img src").click()
    press(page, "Run")
    shows(field(page, "Result"), "onerror")
    press(page, "Point", f"text {MARKUP}")
    shows(field(page, "Screen").first, "Selector")
    for view in ("Plan", "Library", "Review", "Settings", "Scenarios"):
        press(page, view)
        assert page.locator("[onerror]").count() == 0

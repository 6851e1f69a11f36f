import json
import re
from dataclasses import fields

import jsonschema
import pytest
import yaml

from arbigent_dsl.plan.model import Scenario
from arbigent_dsl.plan.nodes import GoalNode, SnapshotNode, Statement
from arbigent_dsl.project import settings
from arbigent_dsl.project.model import GoalOptions
from arbigent_dsl.source.schema import load_schema
from tests.dsl import derived
from tests.dsl.projects import SAMPLE, compiled
from tests.support.needs import ROOT

SHAPE = load_schema("project")
SETTINGS = SHAPE.definition("settings").properties
STEPS = {step.required[0]: step for step in SHAPE.definition("step").branches}


def camel(name):
    return re.sub("_(.)", lambda letter: letter[1].upper(), name)


def every_key(shape, seen):
    if id(shape.keywords.get("properties", shape)) in seen or "null" in shape.types[3:]:
        return
    seen[id(shape.keywords.get("properties", shape))] = shape
    yield from shape.properties.items()
    for inner in (*shape.properties.values(), *shape.branches, shape.items, shape.entries):
        yield from every_key(inner, seen) if inner else ()


def test_the_schema_is_valid_and_takes_the_sample():
    jsonschema.validate(yaml.safe_load(SAMPLE.read_bytes()), SHAPE.keywords)


def test_every_key_is_described_for_editors():
    keys = list(every_key(SHAPE, {}))
    assert len(keys) > 100
    assert [key for key, shape in keys if not shape.keywords.get("description")] == []


def test_every_key_that_claims_an_effect_is_named_by_a_reader():
    readers = "".join(
        file.read_text(encoding="utf-8")
        for file in (ROOT / "arbigent_dsl/project").glob("*.py")
        if file.stem != "journeys"
    )
    unread = {key for key, shape in every_key(SHAPE, {}) if f'"{key}"' not in readers and not shape.deprecation}
    assert unread == {"cleanupData", "description", "expireAfterWriteMs", "maxCacheSize"}


@pytest.mark.parametrize(
    ("model", "shape"),
    [
        (settings.AiOptions, SETTINGS["aiOptions"]),
        (settings.PromptSettings, SETTINGS["prompt"]),
        (settings.Prices, SETTINGS["prices"]),
        (settings.MaestroSettings, SETTINGS["maestro"]),
        (settings.IosSettings, SETTINGS["ios"]),
        (settings.Server, SETTINGS["web"].properties["server"]),
    ],
    ids=lambda each: getattr(each, "__name__", ""),
)
def test_settings_have_the_schemas_keys(model, shape):
    assert {camel(field.name) for field in fields(model)} == set(shape.properties)


def test_the_web_settings_have_the_schemas_keys_and_a_scenario_those_of_the_browser():
    own, browser = (
        {camel(one.name) for one in fields(model)} for model in (settings.WebSettings, settings.BrowserSettings)
    )
    assert own - {"options"} | browser == set(SETTINGS["web"].properties)
    assert browser == set(SHAPE.properties["scenarios"].items.properties["web"].properties)


@pytest.mark.parametrize(
    ("model", "name", "shape"),
    [
        (GoalOptions, "max_step", STEPS["goal"]),
        (GoalOptions, "replay", STEPS["goal"]),
        (GoalOptions, "image_assertion_history_count", STEPS["goal"]),
        (GoalNode, "max_step", STEPS["goal"]),
        (SnapshotNode, "tolerance", STEPS["snapshot"]),
        (Scenario, "max_retry", SHAPE.definition("settings")),
        (settings.Settings, "timeout_ms", SHAPE.definition("settings")),
        (settings.Server, "timeout_ms", SETTINGS["web"].properties["server"]),
        (settings.MaestroSettings, "engine", SETTINGS["maestro"]),
        (settings.Prices, "currency", SETTINGS["prices"]),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_the_model_has_the_schemas_defaults(model, name, shape):
    assert model.__dataclass_fields__[name].default == shape.defaults[camel(name)]


def test_defaults_under_other_names_agree_too():
    assert "x".join(map(str, settings.WebSettings().viewport)) == SETTINGS["web"].defaults["viewport"]
    score = Statement.__dataclass_fields__["required_score"].default
    assert score == STEPS["assert"].defaults["requiredFulfillmentPercent"]
    scenario = compiled("scenarios: [{id: a, goal: Go}]").plan.scenarios["a"]
    assert (scenario.max_retry, f"up to {scenario.most_retries}" in SETTINGS["maxRetry"].keywords["description"]) == (
        None,
        True,
    )


def test_the_manuals_reference_follows_the_schema():
    assert derived.MANUAL.read_text(encoding="utf-8") == derived.manual(), "run: python -m tests.dsl.derived"


def test_the_plans_schema_follows_its_types():
    stored = json.loads(derived.PLAN_SCHEMA.read_bytes())
    assert stored == json.loads(derived.plan_schema()), "run: python -m tests.dsl.derived"


@pytest.mark.parametrize("example", re.findall(r"```yaml\n(.*?)```", derived.MANUAL.read_text("utf-8"), re.DOTALL))
def test_the_manuals_examples_compile_cleanly(example):
    flow = "appId: com.example\n---\n- back"
    files = dict.fromkeys(["flows/login.yaml", "flows/empty-cart.yaml", "e2e/home.yaml"], flow)
    assert compiled(example, {**files, "checkout/pay.yaml": "scenarios: []"}).diagnostics == ()

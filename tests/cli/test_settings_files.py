from pathlib import Path

import pytest

from tests.support import needs

SETTINGS = ".arbigent/settings.yml"


def test_a_flag_beats_the_environment_which_beats_a_setting(asked, write, monkeypatch):
    assert asked("run").options.model.api_key is None
    write(SETTINGS, "openai-api-key: from-file")
    assert asked("run").options.model.api_key == "from-file"
    monkeypatch.setenv("OPENAI_API_KEY", "from-env")
    assert asked("run").options.model.api_key == "from-env"
    assert asked("run", "--openai-key=from-flag").options.model.api_key == "from-flag"


def test_an_ios_setting_beats_the_environment(asked, write, monkeypatch):
    monkeypatch.setenv("ARBIGENT_IOS_REAL_DEVICE_PORT", "1")
    assert asked("run").options.devices.ios_real_device_port == 1
    write(SETTINGS, "ios-real-device-port: 2")
    assert asked("run").options.devices.ios_real_device_port == 2


def test_each_key_comes_from_the_first_file_that_has_it(asked, write):
    write(".arbigent/settings.yaml", "workers: 4\nmax-tokens: 4\npath: four\ndriver: four")
    write(".arbigent/settings.yml", "run: {workers: 3, max-tokens: 3, path: three}")
    write(".arbigent/settings.local.yaml", "workers: 2\nmax-tokens: 2")
    write(".arbigent/settings.local.yml", "workers: 1")
    options = asked("run").options
    assert (options.workers, options.model.max_tokens, options.path, options.devices.driver) == (1, 2, "three", "four")


@pytest.mark.parametrize("section", ["run: {os: ios}", "run.os: ios"])
def test_a_commands_key_beats_the_general_one_and_reaches_no_other_command(asked, write, section):
    write(SETTINGS, f"{section}\nos: web")
    assert asked("run").options.platform == "ios"
    assert asked("run", "task", "Look").options.platform == "web"


@pytest.mark.parametrize("text", ["run: {task: {max-step: 4}}", "run.task.max-step: 4", "run task: {max-step: 4}"])
def test_the_section_of_run_task(asked, write, text):
    write(SETTINGS, text)
    (goal,) = asked("run", "task", "Look").project.plan.nodes.values()
    assert goal.max_step == 4
    assert asked("run").err == ""


@pytest.mark.parametrize("tags", ["[cart, slow]", "cart,slow", '"cart, slow"'])
def test_a_list_may_be_a_list_or_text(asked, write, tags):
    write(SETTINGS, f"tags: {tags}")
    assert asked("run").selected.ids == ("buy", "search")


@pytest.mark.parametrize("variables", ["""'zip=010,city="no, really"'""", '{zip: 010, city: "no, really"}'])
def test_variables_may_be_text_or_a_map_and_stay_as_written(asked, write, variables):
    write(SETTINGS, f"run:\n  variables: {variables}")
    assert asked("run").options.variables == {"zip": "010", "city": "no, really"}


def test_a_flag_undoes_a_switch_and_displaces_a_setting_that_it_excludes(asked, write):
    write(SETTINGS, "fail-fast: true\nheaded: yes\ntags: slow")
    configured = asked("run")
    assert configured.options.fail_fast and configured.options.devices.headed
    typed = asked("run", "--no-fail-fast", "--headless", "--scenario-ids", "help")
    assert not typed.options.fail_fast and not typed.options.devices.headed
    assert typed.selected.ids == ("help",)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-8"])
def test_a_file_as_windows_saves_it(asked, write, encoding):
    write(SETTINGS, "# é\r\nrun:\r\n  os: iOS\r\n  routes-dir: ~/größe\r\n  shard:\r\n".encode(encoding))
    options = asked("run").options
    assert (options.platform, options.routes_dir) == ("ios", Path.home() / "größe")


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "---\n", "run:\n", "tags: []\nvariables: {}\nos: ''"])
def test_an_empty_file_sets_nothing(asked, write, text):
    write(SETTINGS, text)
    call = asked("run")
    assert (call.options.platform, call.err) == (None, "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path: x\nos: windows", """settings.yml:2:1: "os": 'windows' is not one of"""),
        ("run:\n  shard: 3/2", 'settings.yml:2:3: "shard": "3/2" is not a shard'),
        ("os: [web, ios]", "this takes one value, not a list"),
        ("run:\n\topenai-api-key: hunter2", "settings.yml:2:1: this line is indented with a tab"),
        ("openai-api-key:hunter2", "settings.yml:1:1: settings must be a map"),
        ("os: web\nos: ios", 'settings.yml:2:1: the key "os" appears twice'),
        ("run.os: web\nrun: {os: ios}", 'settings.yml:2:7: "os" is set twice'),
    ],
)
def test_a_bad_setting_is_refused_at_its_line(cli, shop, write, text, message):
    write(SETTINGS, text)
    refusal = cli("run", code=2).err
    assert message in refusal
    assert "hunter2" not in refusal


def test_a_misspelt_flag_is_an_error_and_any_other_key_draws_a_warning(asked, cli, write):
    write(SETTINGS, "run:\n  bedrock-zone: a\nstrict: true\ncompile: {strict: true}")
    assert asked("run").err.startswith('warning: .arbigent/settings.yml:2:3: the setting "run.bedrock-zone" is not')
    write(SETTINGS, "run:\n  fail_fast: true")
    assert cli("run", code=2).err == (
        'error: .arbigent/settings.yml:2:3: the setting "run.fail_fast" is not a flag\n'
        '  did you mean "run.fail-fast"?\n'
    )


def test_help_says_where_a_value_comes_from_and_masks_keys(cli, write, monkeypatch):
    write(SETTINGS, "os: web\ngemini-api-key: hunter2\nvariables: password=hunter2")
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2")
    shown = " ".join(cli("run", "--help").out.split())
    assert "(now web, from .arbigent/settings.yml:1)" in shown
    assert "(now ****, from .arbigent/settings.yml:2)" in shown
    assert "(now ****, from $OPENAI_API_KEY)" in shown
    assert "hunter2" not in shown


def test_the_settings_of_a_real_arbigent_project(asked, write, shop):
    (settings,) = needs.corpus("arbigent/Entertech__arbigent").rglob("settings.y*ml")
    write(SETTINGS, settings.read_bytes())
    shop.rename("project.yaml")
    call = asked("run")
    assert (call.project.plan.project, call.options.platform, call.err) == ("project.yaml", "android", "")
    assert call.options.model.model_name == "glm-5v-turbo"


def test_a_value_that_yaml_cuts_short_draws_a_warning(asked, write):
    write(SETTINGS, "variables:\n  user: Agent #7")
    assert asked("run").err.count('settings.yml:2:15: the value ends before this "#"') == 1

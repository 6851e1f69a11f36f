import pytest

from arbigent_dsl.compiler import compile_project


def compiled(tmp_path, text):
    (tmp_path / "arbigent.yaml").write_text(text)
    return compile_project(tmp_path / "arbigent.yaml")


@pytest.mark.parametrize(
    ("web", "message"),
    [
        ("timezone: Europe/Berlim", 'there is no time zone "Europe/Berlim"'),
        ("clock: 2030-01-31 09:00", '"clock" must be a date and a time with its offset'),
        ("locale: de_DE", "must be a language tag"),
        ("headers: {X Preview: a}", "is not the name of a header"),
        ("headers: {Cookie: a}", "only the browser can set"),
        ("basicAuth: {username: qa, password: gate}", 'the secret "password" is written out'),
    ],
)
def test_a_mistake_is_reported_at_its_line(tmp_path, web, message):
    (found,) = compiled(tmp_path, f"scenarios:\n- goal: Look\n  web:\n    {web}\n").diagnostics
    assert message in found.message and found.position.line == 4


def test_a_dependant_inherits_and_headers_add_up(tmp_path):
    text = """
settings: {web: {viewport: 900x600, locale: de-DE, headers: {X-A: one, X-B: two}}}
scenarios:
- {id: phone, goal: Look, web: {device: Pixel 7, headers: {x-b: three}}}
- {id: french, dependency: phone, goal: Look, web: {locale: fr-FR}}
"""
    settings = compiled(tmp_path, text).plan.browser_settings("french")
    assert (settings.device, settings.viewport, settings.locale) == ("Pixel 7", None, "fr-FR")
    assert {name: str(text) for name, text in settings.headers.items()} == {"x-a": "one", "x-b": "three"}

import pytest

from tests.support.needs import ROOT

DOCS = ROOT / "docs"


def test_every_page_is_listed_and_printed_as_it_is(cli):
    topics = [line.split()[0] for line in cli("guide").out.splitlines()]
    assert topics == sorted(page.stem for page in DOCS.glob("*.md"))
    for topic in topics:
        assert cli("guide", topic).out == (DOCS / f"{topic}.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("topic", "page"),
    [
        ("Routes.md#modes", "routes"),
        ("setup", "getting-started"),
        ("writing-yaml", "project-file"),
        ("inspecting-project", "cli"),
        ("running-scenarios", "cli"),
        ("debugging-failures", "reports"),
        ("reproducing-manually", "cli"),
    ],
)
def test_a_link_or_one_of_arbigents_topics_finds_its_page(cli, topic, page):
    assert cli("guide", topic).out == cli("guide", page).out


def test_an_unknown_topic_is_exit_2_with_a_suggestion(cli):
    assert 'did you mean "routes"' in cli("guide", "rutes", code=2).err

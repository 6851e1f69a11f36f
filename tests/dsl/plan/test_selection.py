import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbigent_dsl.plan.selection import SelectionError, all_tags, parse_shard, select, shard
from tests.dsl.projects import plan_of

PLAN = plan_of("""
    reusableScenarios: [{id: two, steps: [{goal: One}, {goal: Two}]}]
    scenarios:
      - {id: pay, goal: Go, dependency: cart, tags: [smoke, slow]}
      - {id: login, goal: Go, tags: [smoke]}
      - {id: cart, goal: Go, dependency: login}
      - {id: search, uses: two, tags: [catalogue]}
""")


@pytest.mark.parametrize(
    ("choice", "selected"),
    [
        ({}, ["pay", "search"]),
        ({"ids": ["cart", "pay", "cart"]}, ["pay", "cart"]),
        ({"tags": ["smoke"]}, ["pay"]),
        ({"tags": ["catalogue"]}, ["search"]),
        ({"exclude_tags": ["slow"]}, ["search"]),
        ({"tags": ["smoke"], "exclude_tags": ["slow"]}, ["login"]),
    ],
)
def test_a_selection_is_in_file_order(choice, selected):
    assert select(PLAN, **choice) == selected


@pytest.mark.parametrize(
    ("choice", "message", "hint"),
    [
        ({"ids": ["logn"]}, 'unknown scenario "logn"', 'did you mean "login"?'),
        ({"tags": ["Smoke"]}, 'unknown tag "Smoke"', 'did you mean "smoke"?'),
        ({"tags": ["x", "y"], "exclude_tags": ["z"]}, 'unknown tags "x", "y"', "the tags are: catalogue, slow, smoke"),
        ({"ids": ["pay"], "exclude_tags": ["slow"]}, "no scenario is selected", "--exclude-tags slow leaves none"),
        ({"ids": ["pay"], "tags": ["slow"]}, "--scenario-ids and --tags cannot be used together", "choose one of them"),
    ],
)
def test_a_selection_that_cannot_be_meant_is_refused(choice, message, hint):
    with pytest.raises(SelectionError) as refusal:
        select(PLAN, **choice)
    assert (refusal.value.message, refusal.value.hint) == (message, hint)


def test_a_project_without_scenarios_selects_nothing_and_says_so():
    with pytest.raises(SelectionError, match="has no scenarios"):
        select(plan_of("scenarios: []"))


def test_tags_are_sorted():
    assert all_tags(PLAN) == ["catalogue", "slow", "smoke"]


@given(st.integers(0, 60), st.integers(1, 20))
def test_shards_partition_a_selection_evenly_with_the_longer_ones_first(count, total):
    selected = [str(number) for number in range(count)]
    shards = [shard(selected, *parse_shard(f"{number}/{total}")) for number in range(1, total + 1)]
    sizes = [len(each) for each in shards]
    assert [name for each in shards for name in each] == selected
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[0] - sizes[-1] <= 1


@pytest.mark.parametrize("text", ["0/2", "3/2", "1", "1/0", "-1/2", "a/b"])
def test_a_bad_shard_is_refused(text):
    with pytest.raises(SelectionError, match="is not a shard"):
        parse_shard(text)

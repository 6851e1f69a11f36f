from arbigent_dsl.compiler import compile_project
from tests.dsl.projects import messages, steps_of, succeeded


def journey(*actions):
    return f"<journey><actions>{''.join(f'<action>{action}</action>' for action in actions)}</actions></journey>"


def test_a_journey_is_one_goal_that_lists_its_actions(tmp_path):
    file = tmp_path / "My Cart (2).Journey.XML"
    file.write_text(
        """<?xml version="1.0" encoding="UTF-16"?>
        <j:journey xmlns:j="urn:journeys">
          <j:description> Zoë shops </j:description>
          <j:actions>
            <j:action>Tap <b>Mugs</b> &amp; cups</j:action>
            <j:action/>
            <j:action><![CDATA[Type <{{term}}>]]></j:action>
          </j:actions>
        </j:journey>""",
        encoding="utf-16",
    )
    (goal,) = steps_of(succeeded(compile_project(file)), "my-cart-2")
    lines = goal.goal.render({"term": "blue"}).split("\n")
    assert (lines[0], lines[-2:]) == ("Zoë shops", ["1. Tap Mugs & cups", "2. Type <blue>"])


def test_a_folder_is_searched_to_any_depth_in_order_of_path(tmp_path):
    (tmp_path / "trips/a").mkdir(parents=True)
    (tmp_path / "trips/b_journey.xml").write_text(journey("Tap"))
    (tmp_path / "trips/a/z.journey.xml").write_text(journey(*["Tap"] * 7))
    (tmp_path / "trips/layout.xml").write_text("<layout/>")
    plan = succeeded(compile_project(tmp_path / "trips"))
    assert [(node.scenario, node.max_step) for node in plan.nodes.values()] == [("z", 16), ("b", 10)]


def test_two_files_cannot_share_an_id(tmp_path):
    for name in ("cart.journey.xml", "Cart_journey.xml"):
        (tmp_path / name).write_text(journey("Tap"))
    assert messages(compile_project(tmp_path)) == ['there is already a scenario with the id "cart"']


def test_a_folder_without_journeys_is_an_error(tmp_path):
    assert [each.rule for each in compile_project(tmp_path).errors] == ["journey"]


def test_a_step_in_a_mistyped_element_is_not_dropped_silently(tmp_path):
    file = tmp_path / "cart.journey.xml"
    file.write_text("<journey>\n<actions>\n<action>Pay</action>\n<Action>Check the sum</Action>\n</actions></journey>")
    assert [(each.rule, each.position.line) for each in compile_project(file).errors] == [("journey", 4)]

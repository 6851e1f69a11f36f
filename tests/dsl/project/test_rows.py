import pytest

from arbigent_dsl.plan.graph import mermaid
from arbigent_dsl.plan.selection import select
from arbigent_dsl.plan.variables import unbound, unbound_anywhere
from tests.dsl.projects import compiled, plan_of, round_trip

PROJECT = "scenarios: [{id: claim, tags: [money], each: rows.csv, goal: 'Claim {{amount}} for {{item}}'}]"
ROWS = [{"item": 'Taxi, "late"', "amount": "007"}, {"item": "Café {{x}}", "amount": "1,50"}]


def rows_of(text):
    cases = plan_of(PROJECT, {"rows.csv": text}).scenarios.values()
    return [{name: value.render({"x": "filled"}) for name, value in case.row.items()} for case in cases if case.row]


@pytest.mark.parametrize(
    "text",
    [
        'item,amount\n"Taxi, ""late""",007\nCafé {{x}},"1,50"',
        '\ufeffitem;amount\r\n"Taxi, ""late""";007\r\nCafé {{x}};1,50\r\n;\r\n',
        'sep=;\n"item";"amount"\n"Taxi, ""late""";007\nCafé {{x}};1,50\n',
        'Item\tAMOUNT\t\n"Taxi, ""late"""\t007\t\nCafé {{x}}\t1,50\t\n',
        '\n,,\n,item , amount\n, "Taxi, ""late""", 007 \n\n,Café {{x}}, "1,50"\n',
    ],
)
def test_a_file_as_spreadsheets_save_it_gives_the_same_rows(text):
    assert rows_of(text) == ROWS


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("item,amount\n", 1, "no rows of data"),
        ("Claims\nitem,amount\nTaxi,31\n", 2, "does not fit"),
        ("Claims,\nitem,amount\nTaxi,31\n", 2, "does not fit"),
        ("item,amount\nTaxi,1,50\n", 2, "does not fit"),
        ("item,amount\nTaxi\n", 2, "does not fit"),
        ('item,amount\nTaxi,31\n"Bus,2\nTram,3\n', 3, "not valid CSV"),
        ("item,item\nTaxi,31\n", 1, "two columns"),
        ("item,amount (€)\nTaxi,31\n", 1, "cannot name a column"),
        ("Bus,2\nTaxi,31\n", 1, "reads none of its columns"),
    ],
)
def test_a_file_that_could_be_misread_is_refused(text, line, said):
    (error,) = compiled(PROJECT, {"rows.csv": text}).errors
    assert (error.position.line, said in error.message) == (line, True), error


def test_a_bad_row_is_not_shown_since_it_may_hold_a_secret():
    assert "hunter2" not in repr(compiled(PROJECT, {"rows.csv": "item,password\nTaxi,hunter2,x"}).errors)


def test_cases_are_named_selected_and_stored_singly():
    plan = plan_of(PROJECT, {"rows.csv": 'item,amount\nTaxi,1\nTaxi,2\n,3\n"a,b",4\n'})
    cases = ["claim[Taxi]", "claim[Taxi #2]", "claim[3]", "claim[a b]"]
    assert select(plan) == select(plan, ids=["claim"]) == select(plan, tags=["money"]) == cases
    assert (select(plan, ids=cases[1:2]), round_trip(plan), len(plan.nodes)) == (cases[1:2], plan, 1)
    assert "claim (4 rows)" in mermaid(plan)


def test_a_column_binds_its_variable_also_in_a_default_and_a_row_may_need_one():
    plan = plan_of("""
        settings: {variables: {email: "{{user}}@example.com"}}
        scenarios: [{id: a, each: [{user: "{{admin}}"}], goal: "Invite {{email}}"}]
    """)
    assert set(unbound(plan, select(plan)[0])) == unbound_anywhere(plan) == {"admin"}

import pytest

from arbigent_dsl.language.errors import LanguageError
from arbigent_dsl.language.parsing import parse_check


@pytest.mark.parametrize(
    ("text", "at", "said"),
    [
        ('"Saved"', "", 'did you mean: visible "Saved"'),
        ('visble "Saved"', '"Saved"', 'did you mean "visible"'),
        ("visible Saved", "Saved", 'write "Saved"'),
        ("visible “Saved”", "“Saved”", "typographic quote"),
        ('visible "Saved', '"Saved', "never closed"),
        ("visible #total", "#total", "CSS is not part of a check"),
        ("visible {{name}}", "{{name}}", "inside quotes"),
        ('visible "a" && visible "b"', '&& visible "b"', 'write "and"'),
        ('text(id "n") = "1"', '= "1"', 'write "=="'),
        ('text(id "n") == 1', "== 1", "put the number in quotes"),
        ('count(row) > "1"', '> "1"', "compares numbers"),
        ("url matches /(/", "/(/", "bad regular expression"),
        ('platform == "ios17"', '== "ios17"', 'did you mean "ios"'),
        ('"a" == "a"', '== "a"', "two constants"),
        ("visible button 3 of 2", "3 of 2", "no 3 of 2"),
        ('sent "/notes"', None, "starts with its method"),
        ('sent POST "api/notes"', None, 'starts with "/"'),
        ('status(POST "/notes") == "200"', '== "200"', "without quotes"),
        ("The cart is empty", "cart is empty", '"assert" step'),
        ("not " * 200 + 'visible "a"', None, "more than 100"),
    ],
)
def test_a_mistake_is_named_at_its_place(text, at, said):
    with pytest.raises(LanguageError) as mistake:
        parse_check(text)
    assert said in f"{mistake.value.message} {mistake.value.hint}"
    assert at is None or text[mistake.value.offset :] == at

"""Checks on what an `http` or a `run` step gets back. They have the grammar of all checks, and their own readings."""

from typing import TYPE_CHECKING, Any, NoReturn, cast

from arbigent_dsl.language.builder import TreeBuilder, filled_literal
from arbigent_dsl.language.errors import LanguageError
from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import AnswerPart
from arbigent_dsl.source.diagnostics import did_you_mean

if TYPE_CHECKING:
    from lark import Token


class _AnswerBuilder(TreeBuilder):
    words: tuple[str, ...]
    readings: str

    def property(self, parts: list["Token"]) -> Any:
        word = parts[0]
        if word not in self.words:
            hint = did_you_mean(word, self.words) or f'read {self.readings}, and put text in "quotes"'
            raise LanguageError(f'unknown word "{word}"', word.start_pos or 0, hint)
        return AnswerPart(cast(Any, str(word)))

    def json_of(self, parts: list["Token"]) -> AnswerPart:
        return AnswerPart("json", _json_path(parts[0]))

    def json_count(self, parts: list["Token"]) -> AnswerPart:
        return AnswerPart("count", _json_path(parts[0]))

    def _of_the_app(self, parts: list[Any]) -> NoReturn:
        hint = f'read {self.readings}; to look at the app, add a step of its own, starting with "- "'
        raise LanguageError("this is about the app, and not about this step's answer", 0, hint)

    visible = sent = downloaded = text_of = count_of = download_text = status_of = body_of = _of_the_app


class ResponseBuilder(_AnswerBuilder):
    words = ("status", "body")
    readings = 'status, body, header("Name") or json("$.path")'

    def header_of(self, parts: list["Token"]) -> AnswerPart:
        return AnswerPart("header", _text(parts[0], "name the header"))


class OutputBuilder(_AnswerBuilder):
    words = ("stdout", "stderr", "exitCode")
    readings = 'stdout, stderr, exitCode or json("$.path")'


def _text(token: "Token", hint: str) -> Template:
    text = filled_literal(token, hint)
    if not isinstance(text, Template):
        raise LanguageError("this takes a quoted text, not a regular expression", token.start_pos or 0, hint)
    return text


def _json_path(token: "Token") -> Template:
    import jsonpath

    hint = 'a JSONPath looks like "$.items[0].name"'
    path = _text(token, hint)
    try:
        jsonpath.compile(path.render(dict.fromkeys(path.names, "1")))
    except jsonpath.JSONPathError as error:
        raise LanguageError(f"bad JSONPath: {error.message}", token.start_pos or 0, hint) from None
    return path

"""A Fluent pattern as a segment's text, and back. `{ $name }` is `{name}`, and a selector is an ICU choice."""

import re
from collections import Counter, defaultdict

from fluent.syntax import ast
from fluent.syntax.serializer import serialize_expression

from termloom_data.formats.documents.codes import BrokenCodesError
from termloom_data.text.icu import Choice, Message, parse_message
from termloom_data.text.plurals import CATEGORIES

_ENTITIES = {"{": "&lbrace;", "}": "&rbrace;", "#": "&num;", "$": "&dollar;", "%": "&percnt;"}
"""The labels of characters at places where they would be taken for syntax, or for a part of a placeholder."""
_INDENT = "    "
_UNWRITABLE = re.compile(r"\A\s|\s\Z|(?<=\n)[\[*.]|\A[\[*.](?=.*\n)|\r")
"""The characters that Fluent would drop, or read as syntax, unless they are a literal."""


def _literal(text: str) -> str:
    return '{ "' + re.sub(r'[\r\n\t"\\]', lambda found: f"\\u{ord(found[0]):04X}", text) + '" }'


def _variable(expression: ast.SyntaxNode) -> str | None:
    """Return the name of the variable that an expression shows, bare or as a number."""
    if isinstance(expression, ast.FunctionReference) and expression.id.name == "NUMBER":
        expression = next(iter(expression.arguments.positional), expression)
    return expression.id.name.replace("-", "_") if isinstance(expression, ast.VariableReference) else None


def _laid_out(text: str, indent: str) -> str:
    """Return what follows `=` or a variant's key. A text of several lines starts on a new one."""
    text = _UNWRITABLE.sub(lambda found: _literal(found[0]), text) or _literal("")
    return re.sub(r"\n(?!\n)", f"\n{indent}", f"\n{text}") if "\n" in text else f" {text}"


class FluentPattern:
    """The `text` of a pattern, and what `encode` needs to write a translation of it."""

    def __init__(self, pattern: ast.Pattern, source: str, depth: int) -> None:
        self._source, self._indent = source, _INDENT * depth
        self._markup = defaultdict[str, list[str]](list)
        """For each label, what stood at each of its places. A term may be in another case at each."""
        self._selectors: dict[tuple[str, str], tuple[str, str, set[str]]] = {}
        """For a choice's name and kind: its selector, its default, and the branches that only repeat that."""
        self._used = Counter[str]()
        self.text = self._read(pattern, "", False)

    def _label(self, label: str, markup: str) -> str:
        self._markup[label].append(markup)
        return label

    def _placeable(self, placeable: ast.Placeable, counted: str) -> str:
        expression = placeable.expression
        while isinstance(expression, ast.Placeable):
            expression = expression.expression
        if isinstance(expression, ast.SelectExpression):
            return self._choice(expression, counted)
        assert placeable.span
        markup, shown = self._source[placeable.span.start : placeable.span.end], serialize_expression(expression)
        if isinstance(expression, ast.StringLiteral):
            text = expression.parse()["value"]
            if not re.search(r"\w", text):
                return self._prose(text, "[{}#]")
        if name := _variable(expression):
            label = self._label(f"{{{name}}}", markup)
            return "#" if name == counted else label
        shown = shown.partition("(")[0] if isinstance(expression, ast.TermReference) else shown
        return self._label("{" + re.sub("[{}#]", lambda sign: _ENTITIES[sign[0]], shown) + "}", markup)

    def _prose(self, text: str, signs: str) -> str:
        return re.sub(
            signs, lambda s: self._label(_ENTITIES[s[0]], _literal(s[0]) if s[0] in "{}" else s[0]), text
        )

    def _read(self, pattern: ast.Pattern, counted: str, in_choice: bool) -> str:
        in_choice = in_choice or any(
            isinstance(getattr(part, "expression", None), ast.SelectExpression) for part in pattern.elements
        )
        pieces = []
        for part in pattern.elements:
            if isinstance(part, ast.Placeable):
                pieces.append(self._placeable(part, counted))
                continue
            signs = ["#"] if in_choice else []
            signs += [] if part is pattern.elements[-1] else [r"[#$%]\Z"]
            text = self._prose(part.value, "|".join(signs)) if signs else part.value
            pieces.append(re.sub(r"'(?='|\Z)", "''", text) if in_choice else text)
        return "".join(pieces)

    def _choice(self, select: ast.SelectExpression, counted: str) -> str:
        selector, variable = serialize_expression(select.selector), _variable(select.selector)
        keys = [v.key.name if isinstance(v.key, ast.Identifier) else f"={v.key.value}" for v in select.variants]
        name, kind = variable or re.sub(r"\W+", "_", selector).strip("_"), "select"
        if variable and all(key in CATEGORIES or key[0] == "=" for key in keys):
            kind, counted = "selectordinal" if '"ordinal"' in selector else "plural", variable
        branches = {key: self._read(v.value, counted, True) for key, v in zip(keys, select.variants, strict=True)}
        default = next(key for key, variant in zip(keys, select.variants, strict=True) if variant.default)
        # Russian is mostly written with `*[other]` or `*[many]`, for both.
        implied = set() if kind == "select" else {"other", "many" if "few" in keys else "other"} - {*keys}
        branches |= dict.fromkeys(sorted(implied), branches[default])
        self._selectors[name, kind] = selector, default, implied
        return f"{{{name}, {kind}, " + " ".join(f"{key} {{{text}}}" for key, text in branches.items()) + "}"

    def _written_choice(self, choice: Choice, text: str, counted: str) -> str:
        if (choice.name, choice.kind) not in self._selectors:
            raise BrokenCodesError
        selector, default, implied = self._selectors[choice.name, choice.kind]
        texts = {key: text[branch.start : branch.end] for key, branch in choice.branches.items()}
        keys = [key for key in texts if key not in implied or texts[key] != texts.get(default)]
        if default not in keys or (choice.kind != "select" and "other" in keys):
            default = choice.default
        counted = counted if choice.kind == "select" else choice.name
        variants = (
            f"\n{'   *' if key == default else _INDENT}[{key.removeprefix('=')}]"
            + _laid_out(self._written(choice.branches[key], text, counted), 2 * _INDENT)
            for key in keys
        )
        return f"{{ {selector} ->{''.join(variants)}\n}}"

    def _written(self, message: Message, text: str, counted: str) -> str:
        def restored(found: re.Match[str]) -> str:
            label = f"{{{counted}}}" if found[0] == "#" and counted else found[0]
            if markups := self._markup.get(label):
                self._used[label] += 1
                return markups[min(self._used[label], len(markups)) - 1]
            if found[0] in "{}" or label != found[0]:  # A brace or a count that the source lacks.
                raise BrokenCodesError
            return "'" if label == "''" and self._selectors else label

        signs = "|".join([*map(re.escape, sorted(self._markup, key=len, reverse=True)), "''|[{}#]"])
        return "".join(
            self._written_choice(part, text, counted)
            if isinstance(part, Choice)
            else re.sub(signs, restored, text[part.start : part.end])
            for part in message.parts
        )

    def encode(self, text: str) -> str:
        """Return a translation as it stands after `=`."""
        self._used.clear()
        return _laid_out(self._written(parse_message(text), text, ""), self._indent)

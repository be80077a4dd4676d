"""Which of YAML's scalars are text, and writing a translation in the style of the scalar that it replaces."""

import json
import re

import yaml

from termloom_data.formats.resources.entry import Value

_STRING, _NULL = "tag:yaml.org,2002:str", "tag:yaml.org,2002:null"
_RESOLVER = yaml.resolver.Resolver()
_PROPERTIES = re.compile(r"(?:[&!]\S++\s*+)*+")
"""The anchor and the tag before a value. A lone `!` isn't kept, since it would make `! "no"` a boolean."""
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_NEEDS_QUOTES = re.compile(r"(?i)^[\W\d_]|:\s|\s#|[:\s]$|[\t\n]|^(?:y|n|yes|no|on|off|true|false|null)$")
"""Ruby reads these words as booleans in any case."""


def quoted(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def inline(text: str, style: str | None = None, in_flow: bool = False) -> str:
    """Return a scalar on one line, in the style if the text allows that, and else in double quotes."""
    if not text or _NEEDS_ESCAPE.search(text):
        return quoted(text)
    if style == "'" and "\n" not in text:
        return "'" + text.replace("'", "''") + "'"
    needs_quotes = style or _NEEDS_QUOTES.search(text) or (in_flow and re.search(r"[][{},:?]", text))
    return quoted(text) if needs_quotes else text


def _block(text: str, written: str) -> str:
    """Return a block scalar with the header and the indent of the one that is `written`."""
    header, _, body = written.partition("\n")
    is_plain = text == text.strip() and not _NEEDS_ESCAPE.search(text) and not re.search(r"\d", header[:3])
    if not (text and body and is_plain) or (header[0] == ">" and re.search(r"\n[ \t]", text)):
        return quoted(text) + re.sub(r"^\S+", "", header).rstrip()
    indent = re.split(r"[^ ]", body.lstrip("\r\n"))[0]
    lines = (re.sub(r"\n+", "\\g<0>\n", text) if header[0] == ">" else text).split("\n")
    return "\n".join([header.rstrip(), *(indent + line if line else "" for line in lines)])


def value_of(event: yaml.ScalarEvent, start: int, written: str, in_flow: bool) -> Value | None:
    """Return the text of a scalar that is `written` at `start`, if it is a string. Null is an empty one."""
    tag = event.tag if event.tag != "!" else None
    tag = tag or _RESOLVER.resolve(yaml.ScalarNode, event.value, (not event.style, False))
    is_symbol = not event.style and event.value.startswith(":")  # Ruby's, such as `:year`.
    if is_symbol or tag not in (_STRING, _NULL):
        return None
    bare = _PROPERTIES.sub("", written, count=1)
    span, gap = (start + len(written) - len(bare), start + len(written)), "" if bare else " "
    if event.style in ("|", ">"):
        return Value(event.value.rstrip("\n"), span, lambda text: _block(text, bare.lstrip("! ")))
    return Value("" if tag == _NULL else event.value, span, lambda text: gap + inline(text, event.style, in_flow))

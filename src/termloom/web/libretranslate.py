"""LibreTranslate's `/translate` and `/languages`."""

from typing import Any, Literal

from pydantic import Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from termloom.web.core.protocol import Fields, read_fields
from termloom.web.core.services import services_of
from termloom.web.core.texts import TextOptions, translate_texts
from termloom_data.text.languages import Locale


class _LibreRequest(Fields):
    q: str | list[str]
    source: str = "auto"
    target: str
    format: Literal["text", "html"] = "text"
    alternatives: int = Field(0, ge=0)
    """The most that the client wants. It gets none."""


async def translate(request: Request) -> Response:
    asked = await read_fields(request, _LibreRequest)
    service = services_of(request).choose(
        None if asked.source == "auto" else asked.source, asked.target, ("source", "target")
    )
    texts = [asked.q] if isinstance(asked.q, str) else asked.q
    translated = await translate_texts(service, texts, TextOptions("html" if asked.format == "html" else None))
    answer: dict[str, list[Any]] = {"translatedText": translated.texts}
    if asked.source == "auto":  # The language is assumed, and not detected.
        answer["detectedLanguage"] = [{"language": service.languages.source, "confidence": 0}] * len(texts)
    if asked.alternatives:
        answer["alternatives"] = [[]] * len(texts)
    single = {name: values[0] for name, values in answer.items()} if isinstance(asked.q, str) else None
    return JSONResponse(single or answer, headers=translated.headers)


async def languages(request: Request) -> Response:
    services = services_of(request)
    bare = [service.languages.target for service in services]
    # Its clients know bare codes, which won't do for two variants of a language.
    targets = [
        service.code if bare.count(code) > 1 else code for service, code in zip(services, bare, strict=True)
    ]
    listed: dict[str, list[str]] = {services.source: targets} | {code: [] for code in targets}
    return JSONResponse(
        [{"code": code, "name": Locale.of(code).english_name, "targets": into} for code, into in listed.items()]
    )


ROUTES = [
    Route("/translate", translate, methods=["POST"]),
    Route("/languages", languages, methods=["GET", "POST"]),
]

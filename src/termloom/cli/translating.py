"""The arguments that `translate` and `serve` share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from termloom.cli.options import named_values
from termloom.cli.project import parse_value

_LLM = "A language model"
ModelArgument = Annotated[
    str,
    Argument(
        metavar="MODEL",
        help="A project file, a model's folder, or with --src and --tgt a pretrained model or llm:NAME.",
    ),
]
Glossary = Annotated[Path | None, Option(help="A glossary to look each line's terms up in.")]
MemoryOption = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="A corpus of approved translations to reuse. Repeat it for several files."),
]
Force = Annotated[bool, Option(help="Make sure that every approved or given term is in the output.")]
ForceMined = Annotated[bool, Option("--force-mined", help="Force unreviewed mined terms too.")]
FirstSense = Annotated[bool, Option("--first-sense", help="Always take a term's first translation.")]
ModelSrc = Annotated[str | None, Option(metavar="LANG", help="The source language, for an untuned model.")]
ModelTgt = Annotated[
    str | None, Option(metavar="LANG", help="The target language: an untuned model's, or one of a project's.")
]
PromptOption = Annotated[str | None, Option(help="A prompt to replace an untuned model's usual one.")]
Beam = Annotated[int, Option(help="The width of the beam.")]
EngineOption = Annotated[str, Option(help="auto (CTranslate2 where the network allows) or torch.")]
Vdba = Annotated[bool, Option("--vdba", help="Force terms, as written, in the first search too.")]
GatedDecoding = Annotated[bool, Option(help="Use VecConstNMT's gated decoding.")]
Url = Annotated[
    str | None,
    Option(help="Its OpenAI-compatible endpoint, such as http://127.0.0.1:8080/v1.", rich_help_panel=_LLM),
]
Style = Annotated[str | None, Option(help="Your team's style note.", rich_help_panel=_LLM)]
TemplateOption = Annotated[
    str | None, Option(help="The prompt: default, hy-mt2 or a Jinja file.", rich_help_panel=_LLM)
]
Llm = Annotated[
    list[str] | None,
    Option(metavar="NAME=VALUE", help="Any other setting, such as concurrency=8.", rich_help_panel=_LLM),
]


def llm_settings(items: Sequence[str] | None) -> dict[str, Any]:
    return {name: parse_value(f"--llm {name}", text) for name, text in named_values("--llm", items).items()}

"""The ways of giving terms to a network. A new method is a class here and one entry below."""

from termloom_models.methods.apart import AmbiguousVecConst, Tssnmt, VecConst
from termloom_models.methods.baseline import Baseline
from termloom_models.methods.forcegen import Copy, ForceGen
from termloom_models.methods.inline import Inline
from termloom_models.methods.method import Method
from termloom_models.methods.switching import CodeSwitch, TermMind
from termloom_models.methods.template import Template

METHODS: dict[str, Method] = {
    "baseline": Baseline(),
    "inline": Inline(),
    "copy": Copy(),
    "forcegen": ForceGen(),
    "tssnmt": Tssnmt(),
    "vecconst": VecConst(),
    "template": Template(),
    "ambiguous_vecconst": AmbiguousVecConst(),
    "code_switch": CodeSwitch(),
    "termmind": TermMind(),
}

"""The ways of giving terms to a network. A new method is one file here and one entry below."""

from termloom_models.methods.baseline import Baseline
from termloom_models.methods.forcegen import ForceGen
from termloom_models.methods.inline import Inline
from termloom_models.methods.method import Method

METHODS: dict[str, Method] = {"baseline": Baseline(), "forcegen": ForceGen(), "inline": Inline()}

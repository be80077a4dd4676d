"""From subword ids to subword ids: beam search, VDBA and CTranslate2."""

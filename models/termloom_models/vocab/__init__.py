"""From text to subword ids and back: our subwords, a pretrained tokenizer, and masking what they lack."""

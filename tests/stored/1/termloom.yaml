# A Termloom project. Paths are relative to this file.

# The version of this file's format.
format: 1

# `gpu` (the papers' models) or `cpu`. It gives the defaults of what this file leaves out.
preset: cpu

# The direction of translation.
languages:
  # The language translated from.
  source: en
  # The language translated into.
  target: de

# The corpora, each with a name and its files.
# `name`: Its name in counts and reports.
# `files`: Two line-aligned files (source first), or bilingual files. A name may hold `*`.
# `role`: `dev` or `test` makes the whole source that set, unfiltered, in the place of a sample.
# `max_length`: A cap for this source alone, in the units of `filter.max_length`.
sources:
  - name: toy
    files: [toy.en, toy.de]
    role: train
    max_length: null

# Rules and language. Lengths are in letters: a Chinese character counts as 3, kana and Hangul as 2.
filter:
  # A pair with a shorter side is dropped.
  min_length: 2
  # A pair with a longer side is dropped.
  max_length: 1500
  # A pair is dropped when one side is this many times the other.
  max_ratio: 3.0
  # Drop pairs with a side in the wrong language.
  language: true
  # A side is in the wrong language when the detector's doubt, from 0 to 1, is above this.
  max_language_doubt: 0.95

# The band of cosine similarity that a pair must lie in.
similarity:
  # Drop pairs outside the band.
  enabled: true
  # A sentence-transformers model: a Hugging Face name or a folder.
  model: ./encoder
  # Less similar pairs are dropped. Each model needs its own value.
  min: 0.5
  # More similar pairs are dropped. Just under 1, it drops untranslated copies.
  max: 1.0

# Tokens, tags and entities.
annotate:
  # `spacy` or `moses`. Chinese is segmented by pkuseg either way.
  tokenizer: spacy
  # A spaCy pipeline for each language: a name, a folder, or `blank`.
  pipelines: {zh: zh_core_web_sm, en: en_core_web_sm, de: de_core_news_sm}

# Word alignment.
align:
  # A multilingual BERT-like encoder: a Hugging Face name or a folder.
  model: ./encoder
  # The layer whose states are compared. The embeddings are layer 0.
  layer: 1
  # `softmax` is AccAlign's. `argmax`, `itermax` and `match` are SimAlign's.
  method: softmax
  # With `softmax`, a link needs more than this probability in both directions.
  threshold: 0.001

# Which terms are taken from a pair.
terms:
  # Your own termbase. Its entries are approved, and are mode 2 terms where both sides show them.
  glossary: null
  # Pairs of titles, source first. They are mode 2 terms where both sides show them.
  titles: null
  # Chinese idioms, one a line. Without it, they come from jieba's dictionary.
  idioms: null
  # The language that mode 3 terms are taken from. By default English, or else the source.
  side: null
  # The longest n-gram.
  max_words: 4
  # This share of a sentence's n-grams of each length has a high TF-IDF.
  tfidf_share: 0.5
  # The most mode 3 terms that a sentence gets.
  max_per_sentence: 10
  # Whether the sets give a mode 3 term as the sentence has it, or as its stems.
  form: surface
  # How many pairs must show an n-gram's or noun phrase's sense for it to enter the glossary.
  min_count: 2
  # Seeds the draw of mode 3 terms.
  seed: 1

# The held-out sets. Every source gives the same share, so they are proportional samples.
split:
  # The share of sentences in the development set, unless a source has `role: dev`.
  dev_share: 0.05
  # The share of sentences in the test set, unless a source has `role: test`.
  test_share: 0.05
  # Seeds the hash that places each sentence.
  seed: 1

# The joint BPE vocabulary of a network trained from nothing.
subwords:
  # An upper bound. A small corpus gets fewer.
  size: 700
  # Split Chinese into words first, as VARCO-MT does, so that no subword crosses a word.
  segment_chinese: false

# Training. The defaults are VARCO-MT's (table B.1); another network, or a pretrained one, has its own.
train:
  # The models to train: `baseline`, `forcegen`, `inline`.
  methods: [forcegen]
  # `cpu`, `base` (D-LCNMT), `big` (VARCO-MT), or the five sizes of your own.
  network: {width: 32, heads: 2, feed_forward: 64, encoder_layers: 1, decoder_layers: 1}
  # A Hugging Face encoder-decoder (a name or a folder) to fine-tune in the place of `network`.
  pretrained: null
  # Text that the pretrained model needs before each sentence. By default, for T5, its usual one.
  prompt: null
  # Passes over the training set.
  epochs: 50.0
  # Subwords in a batch's longer side, padding included.
  batch_tokens: 400
  # The peak, reached at the end of the warm-up. For a pretrained model, relative to each tensor's size.
  learning_rate: 0.01
  # Updates over which the rate rises. With `linear`, at most a fifth of all.
  #warmup_steps: 400
  # After the warm-up the rate falls with the inverse square root (`noam`), or straight to zero.
  #schedule: linear
  # The share of activations dropped.
  #dropout: 0.1
  # The share of probability spread over the vocabulary.
  label_smoothing: 0.1
  # The share of sentences shown in mode 1 in each epoch, so that the model also works without terms.
  #no_terms_share: 0.3
  # This share of the epochs comes first with no terms. A small network would lean on them and learn less.
  #terms_from: 0.5
  # How many times, evenly spaced, the model is scored on the development set and a checkpoint saved.
  validations: 2
  # At most this many development sentences are translated each time.
  #dev_sentences: 300
  # Seeds the weights, the order of the data and dropout.
  seed: 1

# Evaluation on the test set.
evaluate:
  # The width of the beam.
  beam: 4

# How the work is shared out. No cached result depends on it.
execution:
  # Processes for the shards. By default one for each core up to 8, or one alone with a GPU.
  workers: 1
  # The most pairs in one task.
  shard_size: 2000

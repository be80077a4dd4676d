# VARCO-MT's full-size settings (section 5.2 and table B.1). The paper gives no epochs and no batch size.
languages: {source: zh, target: en}
# Table A.1, without the five CCMT corpora, which need a registration. ParaCrawl 9 has Chinese as a bonus release.
sources:
  - {name: back-translated news, files: ["mtdata:Statmt-backtrans_enzh-wmt20-eng-zho"]}
  - {name: News Commentary, files: ["mtdata:Statmt-news_commentary-18.1-eng-zho"]}
  - {name: ParaCrawl, files: ["mtdata:ParaCrawl-paracrawl-1_bonus-eng-zho"]}
  - {name: UN, files: ["mtdata:OPUS-unpc-v1.0-eng-zho"]}
  - {name: WikiMatrix, files: ["mtdata:Facebook-wikimatrix-1-eng-zho"]}
# Section 3.3: Wikipedia's titles, as WMT23 supplied them, are mode 2 terms where both sides of a pair show them.
terms: {titles: "mtdata:Statmt-wikititles-3-zho-eng"}
# Section 3.1: LaBSE's cosine alone decides. The paper doesn't give its limits.
similarity: {enabled: true, model: sentence-transformers/LaBSE, min: 0.7, max: 1.0, min_quality: 0.0}
# Sections 3.2 and 3.3: Moses for English words, spaCy's entities, and AccAlign with its authors' layer and threshold.
annotate:
  tokenizer: moses
  pipelines: {zh: zh_core_web_lg, en: en_core_web_md, de: de_core_news_md}
align: {model: sentence-transformers/LaBSE, layer: 6, method: softmax, threshold: 0.1}
subwords: {size: 32000, segment_chinese: true}
train:
  methods: [baseline, tssnmt, forcegen]
  network: big
  optimiser: adam
  schedule: noam
  learning_rate: 0.00089 # The peak of its noam factor of 1.8.
  warmup_steps: 4000
  dropout: 0.15
compare:
  systems: [baseline, baseline+raw, copy, forcegen, tssnmt]
  constraints: none

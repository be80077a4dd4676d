# VARCO-MT's full-size settings (section 5.2 and table B.1). The paper gives no epochs and no batch size.
languages: {source: zh, target: en}
# Table A.1, without the five CCMT corpora, which need a registration. ParaCrawl 9 has Chinese as a bonus release.
sources:
  - {name: back-translated news, files: ["mtdata:Statmt-backtrans_enzh-wmt20-eng-zho"]}
  - {name: News Commentary, files: ["mtdata:Statmt-news_commentary-18.1-eng-zho"]}
  - {name: ParaCrawl, files: ["mtdata:ParaCrawl-paracrawl-1_bonus-eng-zho"]}
  - {name: UN, files: ["mtdata:OPUS-unpc-v1.0-eng-zho"]}
  - {name: WikiMatrix, files: ["mtdata:Facebook-wikimatrix-1-eng-zho"]}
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

# D-LCNMT's full-size settings (appendix A.3). The paper gives no epochs, no batch size and no vocabulary size.
languages: {source: de, target: en}
# WMT14 (section 4.1). mtdata's oldest News Commentary is version 13, where WMT14 had 9. It lacks the paper's test set.
sources:
  - {name: Europarl, files: ["mtdata:Statmt-europarl_wmt13-7-deu-eng"]}
  - {name: Common Crawl, files: ["mtdata:Statmt-commoncrawl_wmt13-1-deu-eng"]}
  - {name: News Commentary, files: ["mtdata:Statmt-news_commentary_wmt18-13-deu-eng"]}
  - {name: newstest2013, files: ["mtdata:Statmt-newstest-2013-eng-deu"], role: dev}
# The paper names no filter, and no aligner for its training set. These are VARCO-MT's: LaBSE's cosine, and AccAlign.
similarity: {enabled: true, model: sentence-transformers/LaBSE, min: 0.7, max: 1.0, min_quality: 0.0}
annotate:
  pipelines: {zh: zh_core_web_lg, en: en_core_web_md, de: de_core_news_md}
align: {model: sentence-transformers/LaBSE, layer: 6, method: softmax, threshold: 0.1}
subwords: {size: 32000}
train:
  methods: [baseline, vecconst, template]
  network: base
  optimiser: adam
  schedule: noam
  learning_rate: 0.0007
  warmup_steps: 4000
  dropout: 0.1
  most_constraints: 3
  integrity_weight: 1.0
senses: {chooser: stage1, encoder: none, prior: false, temperature: 1.0, negatives: 5}
evaluate: {beam: 4, gated_decoding: true}
compare:
  modes: false
  systems:
    - baseline
    - random+vecconst
    - most_frequent+vecconst
    - ambiguous_vecconst
    - random+template
    - most_frequent+template
    - code_switch
    - termmind
    - stage1+vecconst
    - stage1+template
    - random+vecconst+vdba
    - most_frequent+vecconst+vdba
    - stage1+vecconst+vdba
    - vecconst+no_integrity+no_gating
    - vecconst
    - vecconst+no_gating
    - vecconst+no_integrity

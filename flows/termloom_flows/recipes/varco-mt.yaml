# VARCO-MT's full-size settings (section 5.2 and table B.1). The paper gives no epochs and no batch size.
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

# The public interface of release 0.1.0, as interface.py printed it there. Never change it.
exported: [Alignment, Audit, Demo, Finding, InputError, Sense, Term, TermUse, TermloomError, Translation, Translator,
  Unmet, align_corpus, check_corpus, clean_project, compare_methods, convert_corpus, convert_glossary, deploy_project,
  filter_corpus, init_project, list_builds, mine_glossary, read_pairs, rebuild_project, roll_back, run_demo, run_project,
  score_files, serve_project, write_corpus]
functions:
  align_corpus:
    positional: {corpus: required}
    keyword: {src: required, tgt: required, pretokenized: 'False', preset: None, model: None, layer: None, method: None,
      threshold: None, tokenizer: None, quality: None, confidence: None, tuned: None, encoding: None, separator: None,
      columns: None, sheet: None}
  check_corpus:
    positional: {corpus: required, glossary: required, out: None}
    keyword: {src: required, tgt: required, mined: 'False', ignore: (), form: None, encoding: None, separator: None,
      columns: None, sheet: None}
  clean_project:
    positional: {project: required}
    keyword: {keep: '1', dry_run: 'False'}
  compare_methods:
    positional: {project: required}
    keyword: {}
  convert_corpus:
    positional: {corpus: required, out: None}
    keyword: {src: required, tgt: required, rejected: None, encoding: None, separator: None, columns: None, sheet: None}
  convert_glossary:
    positional: {glossaries: required, out: None}
    keyword: {src: required, tgt: required, form: None, rejected: None, encoding: None, separator: None, columns: None,
      sheet: None}
  deploy_project:
    positional: {project: required}
    keyword: {name: ''''''}
  filter_corpus:
    positional: {corpus: required, out: required}
    keyword: {src: required, tgt: required, similarity: 'True', language: 'True', preset: None, model: None, min_similarity: None,
      max_similarity: None, min_quality: None, min_length: None, max_length: None, max_ratio: None, repair: 'True',
      keep_copies: 'False', exclude: (), tmx: 'False', encoding: None, separator: None, columns: None, sheet: None}
  init_project:
    positional: {folder: required, corpus: required}
    keyword: {src: required, tgt: required, glossary: None, titles: None, idioms: None, preset: None, from_scratch: 'False',
      settings: None, exclude: (), recipe: None, encoding: None, separator: None, columns: None, sheet: None}
  list_builds:
    positional: {project: required}
    keyword: {}
  mine_glossary:
    positional: {corpus: required, out: None}
    keyword: {src: required, tgt: required, only: None, glossary: None, titles: None, idioms: None, min_count: None,
      preset: None, model: None, layer: None, pipelines: None, review: None, inconsistent: None, quality: None,
      tuned: None, encoding: None, separator: None, columns: None, sheet: None}
  read_pairs:
    positional: {corpus: required}
    keyword: {src: required, tgt: required, rejected: None, encoding: None, separator: None, columns: None, sheet: None}
  rebuild_project:
    positional: {project: required}
    keyword: {}
  roll_back:
    positional: {project: required}
    keyword: {to: None}
  run_demo:
    positional: {out: required}
    keyword: {}
  run_project:
    positional: {project: required, until: None}
    keyword: {keep_better: 'False'}
  score_files:
    positional: {source: required, hyp: required, ref: required, terms: None}
    keyword: {src: required, tgt: required, against: None, comet: ()}
  serve_project:
    positional: {project: required}
    keyword: {port: None, ready: <built-in function print>}
  write_corpus:
    positional: {corpus: required, out: required}
    keyword: {src: required, tgt: required, rejected: None, encoding: None, separator: None, columns: None, sheet: None}
classes:
  Alignment:
    bases: [tuple]
    constructor:
      positional: {source: required, target: required, links: required}
      keyword: {}
    methods:
      pharaoh:
        positional: {}
        keyword: {}
    properties: []
  Audit:
    bases: []
    constructor:
      positional: {findings: required, pairs: required, terms: required, skipped: required}
      keyword: {}
    methods: {}
    properties: [counts]
  Demo:
    bases: []
    constructor:
      positional: {run: required, comparisons: required}
      keyword: {}
    methods: {}
    properties: []
  Finding:
    bases: []
    constructor:
      positional: {file: required, line: required, kind: required, message: required, term: required, expected: required,
        found: required, source: required, target: required}
      keyword: {}
    methods: {}
    properties: []
  InputError:
    bases: [TermloomError, Exception]
  Sense:
    bases: []
    constructor:
      positional: {source: required, target: required, status: '''approved''', kind: '''glossary''', count: '0',
        score: '0.0', example_source: '''''', example_target: '''''', pos: '''''', note: ''''''}
      keyword: {}
    methods: {}
    properties: []
  Term:
    bases: [tuple]
    constructor:
      positional: {source: required, target: required, alternatives: (), start: None}
      keyword: {}
    methods: {}
    properties: [senses]
  TermUse:
    bases: []
    constructor:
      positional: {source: required, start: required, entry: required, target: required, senses: required, required: required,
        met: required, forced: required}
      keyword: {}
    methods: {}
    properties: []
  TermloomError:
    bases: [Exception]
  Translation:
    bases: []
    constructor:
      positional: {source: required, translation: required, terms: (), unmet: (), passes: '0'}
      keyword: {}
    methods: {}
    properties: []
  Translator:
    bases: []
    constructor:
      positional: {model: required, glossary: None}
      keyword: {beam: '4', vdba: 'False', gated_decoding: 'True', src: None, tgt: None, prompt: None, force: 'True',
        force_mined: 'False', first_sense: 'False', engine: '''auto'''}
    methods:
      explain:
        positional: {sentences: required, terms: None}
        keyword: {}
      find_terms:
        positional: {sentence: required}
        keyword: {}
      read_terms:
        positional: {path: required}
        keyword: {}
      stream:
        positional: {sentences: required, at_once: '256'}
        keyword: {}
      translate:
        positional: {sentences: required, terms: None}
        keyword: {}
      use_glossary:
        positional: {glossary: required}
        keyword: {}
      warn_of_unmet:
        positional: {translations: required, first_line: '1'}
        keyword: {}
    properties: [languages]
  Unmet:
    bases: []
    constructor:
      positional: {kind: required, source: required, target: required, message: required}
      keyword: {}
    methods: {}
    properties: []
  RunResult:
    bases: []
    constructor:
      positional: {folder: required, stages: required, scores: required}
      keyword: {}
    methods: {}
    properties: []
  Comparison:
    bases: []
    constructor:
      positional: {folder: required, stages: required, results: required}
      keyword: {}
    methods: {}
    properties: []
  Build:
    bases: [tuple]
    constructor:
      positional: {id: required, time: required, current: required, withdrawn: required, pairs: required, model: required,
        development_chrf: required}
      keyword: {}
    methods: {}
    properties: []
  Freed:
    bases: [tuple]
    constructor:
      positional: {builds: required, steps: required, bytes: required}
      keyword: {}
    methods: {}
    properties: []
  an item of Demo.comparisons:
    bases: [tuple]
    constructor:
      positional: {source: required, terms: required, without_glossary: required, with_glossary: required}
      keyword: {}
    methods: {}
    properties: []
commands:
  termloom:
    positional: {}
    flags:
      --quiet: {takes: nothing, default: 'False'}
      -q: {takes: nothing, default: 'False'}
      --version: {takes: nothing, default: 'False'}
  demo:
    positional: {}
    flags:
      --out: {takes: value, default: termloom-demo}
  init:
    positional:
      1: {takes: value, default: required}
      2: {takes: values, default: None}
    flags:
      --src: {takes: value, default: required}
      --tgt: {takes: value, default: required}
      --glossary: {takes: value, default: None}
      --preset: {takes: value, default: None}
      --source: {takes: values, default: None}
      --titles: {takes: value, default: None}
      --idioms: {takes: value, default: None}
      --exclude: {takes: values, default: None}
      --from-scratch: {takes: nothing, default: 'False'}
      --set: {takes: values, default: None}
      --recipe: {takes: value, default: None}
      --encoding: {takes: value, default: None}
      --separator: {takes: value, default: None}
      --columns: {takes: value, default: None}
      --sheet: {takes: value, default: None}
  run:
    positional:
      1: {takes: value, default: required}
    flags:
      --until:
        takes: value
        default: None
        choices: [glossary]
      --keep-better: {takes: nothing, default: 'False'}
  rebuild:
    positional:
      1: {takes: value, default: required}
    flags: {}
  compare:
    positional:
      1: {takes: value, default: required}
    flags: {}
  up:
    positional:
      1: {takes: value, default: required}
    flags:
      --port: {takes: value, default: None}
  deploy:
    positional:
      1: {takes: value, default: required}
    flags:
      --name: {takes: value, default: ''}
  builds:
    positional:
      1: {takes: value, default: required}
    flags: {}
  rollback:
    positional:
      1: {takes: value, default: required}
    flags:
      --to: {takes: value, default: None}
  clean:
    positional:
      1: {takes: value, default: required}
    flags:
      --keep: {takes: value, default: '1'}
      --dry-run: {takes: nothing, default: 'False'}
  filter:
    positional:
      1: {takes: values, default: required}
    flags:
      --src: {takes: value, default: required}
      --tgt: {takes: value, default: required}
      --out: {takes: value, default: required}
      --similarity: {takes: nothing, default: 'True'}
      --no-similarity: {takes: nothing, negates: --similarity}
      --language: {takes: nothing, default: 'True'}
      --no-language: {takes: nothing, negates: --language}
      --preset: {takes: value, default: None}
      --model: {takes: value, default: None}
      --min-quality: {takes: value, default: None}
      --min-similarity: {takes: value, default: None}
      --max-similarity: {takes: value, default: None}
      --min-length: {takes: value, default: None}
      --max-length: {takes: value, default: None}
      --max-ratio: {takes: value, default: None}
      --repair: {takes: nothing, default: 'True'}
      --no-repair: {takes: nothing, negates: --repair}
      --keep-copies: {takes: nothing, default: 'False'}
      --exclude: {takes: values, default: None}
      --tmx: {takes: nothing, default: 'False'}
      --encoding: {takes: value, default: None}
      --separator: {takes: value, default: None}
      --columns: {takes: value, default: None}
      --sheet: {takes: value, default: None}
  align:
    positional:
      1: {takes: values, default: required}
    flags:
      --src: {takes: value, default: required}
      --tgt: {takes: value, default: required}
      --pretokenized: {takes: nothing, default: 'False'}
      --words: {takes: nothing, default: 'False'}
      --preset: {takes: value, default: None}
      --model: {takes: value, default: None}
      --layer: {takes: value, default: None}
      --quality: {takes: value, default: None}
      --tuned: {takes: value, default: None}
      --method: {takes: value, default: None}
      --confidence: {takes: value, default: None}
      --threshold: {takes: value, default: None}
      --tokenizer: {takes: value, default: None}
      --encoding: {takes: value, default: None}
      --separator: {takes: value, default: None}
      --columns: {takes: value, default: None}
      --sheet: {takes: value, default: None}
  mine:
    positional:
      1: {takes: values, default: required}
    flags:
      --src: {takes: value, default: required}
      --tgt: {takes: value, default: required}
      --out: {takes: value, default: required}
      --only: {takes: value, default: None}
      --glossary: {takes: value, default: None}
      --review: {takes: value, default: None}
      --inconsistent: {takes: value, default: None}
      --titles: {takes: value, default: None}
      --idioms: {takes: value, default: None}
      --min-count: {takes: value, default: None}
      --preset: {takes: value, default: None}
      --model: {takes: value, default: None}
      --layer: {takes: value, default: None}
      --quality: {takes: value, default: None}
      --tuned: {takes: value, default: None}
      --pipeline: {takes: values, default: None}
      --encoding: {takes: value, default: None}
      --separator: {takes: value, default: None}
      --columns: {takes: value, default: None}
      --sheet: {takes: value, default: None}
  convert:
    positional:
      1:
        takes: value
        default: required
        choices: [corpus, glossary]
      2: {takes: values, default: required}
    flags:
      --src: {takes: value, default: required}
      --tgt: {takes: value, default: required}
      --out: {takes: value, default: None}
      --format: {takes: value, default: None}
      --rejected: {takes: value, default: None}
      --encoding: {takes: value, default: None}
      --separator: {takes: value, default: None}
      --columns: {takes: value, default: None}
      --sheet: {takes: value, default: None}
  translate:
    positional:
      1: {takes: value, default: required}
    flags:
      --glossary: {takes: value, default: None}
      --terms: {takes: value, default: None}
      --json: {takes: nothing, default: 'False'}
      --force: {takes: nothing, default: 'True'}
      --no-force: {takes: nothing, negates: --force}
      --force-mined: {takes: nothing, default: 'False'}
      --first-sense: {takes: nothing, default: 'False'}
      --src: {takes: value, default: None}
      --tgt: {takes: value, default: None}
      --prompt: {takes: value, default: None}
      --beam: {takes: value, default: '4'}
      --engine: {takes: value, default: auto}
      --vdba: {takes: nothing, default: 'False'}
      --gated-decoding: {takes: nothing, default: 'True'}
      --no-gated-decoding: {takes: nothing, negates: --gated-decoding}
      --encoding: {takes: value, default: None}
  check:
    positional:
      1: {takes: values, default: required}
    flags:
      --glossary: {takes: value, default: required}
      --src: {takes: value, default: required}
      --tgt: {takes: value, default: required}
      --format: {takes: value, default: None}
      --json: {takes: nothing, default: 'False'}
      --out: {takes: value, default: None}
      --mined: {takes: nothing, default: 'False'}
      --ignore: {takes: values, default: None}
      --encoding: {takes: value, default: None}
      --separator: {takes: value, default: None}
      --columns: {takes: value, default: None}
      --sheet: {takes: value, default: None}
  score:
    positional: {}
    flags:
      --source: {takes: value, default: required}
      --hyp: {takes: value, default: required}
      --ref: {takes: value, default: required}
      --src: {takes: value, default: required}
      --tgt: {takes: value, default: required}
      --terms: {takes: value, default: None}
      --json: {takes: nothing, default: 'False'}
      --against: {takes: value, default: None}
      --comet: {takes: value, default: ''}
flows:
  termloom_flows.pipeline.pipeline:
    name: termloom-pipeline
    positional: {project: required, until: None, keep_better: 'False'}
    keyword: {}
  termloom_flows.rebuild.rebuild:
    name: termloom-rebuild
    positional: {project: required, publish: 'True', retrain: 'False'}
    keyword: {}
  termloom_flows.train.train:
    name: termloom-train
    positional: {project: required, sets: None, publish: 'True'}
    keyword: {}
  termloom_flows.evaluate.evaluate:
    name: termloom-evaluate
    positional: {project: required, sets: None, models: None, publish: 'True', contest: None}
    keyword: {}
  termloom_flows.compare.compare:
    name: termloom-compare
    positional: {project: required, publish: 'True'}
    keyword: {}
deployments:
  pipeline:
    entrypoint: termloom_flows.pipeline.pipeline
    parameters: {project: '{{ $TERMLOOM_PROJECT }}', keep_better: true}
    work_pool:
      name: termloom-cpu
      job_variables:
        env: {DO_NOT_TRACK: '1'}
  rebuild:
    entrypoint: termloom_flows.rebuild.rebuild
    parameters: {project: '{{ $TERMLOOM_PROJECT }}', retrain: true}
    schedules:
    - {cron: 0 2 * * *, timezone: UTC}
    concurrency_limit: 1
    work_pool:
      name: termloom-cpu
      job_variables:
        env: {DO_NOT_TRACK: '1'}
  train:
    entrypoint: termloom_flows.train.train
    parameters: {project: '{{ $TERMLOOM_PROJECT }}'}
    work_pool:
      name: termloom-gpu
      job_variables:
        env: {DO_NOT_TRACK: '1'}
  evaluate:
    entrypoint: termloom_flows.evaluate.evaluate
    parameters: {project: '{{ $TERMLOOM_PROJECT }}'}
    work_pool:
      name: termloom-gpu
      job_variables:
        env: {DO_NOT_TRACK: '1'}
  compare:
    entrypoint: termloom_flows.compare.compare
    parameters: {project: '{{ $TERMLOOM_PROJECT }}'}
    work_pool:
      name: termloom-gpu
      job_variables:
        env: {DO_NOT_TRACK: '1'}
settings: [format, preset, languages, languages.source, languages.target, sources, sources.name, sources.files,
  sources.role, sources.max_length, sources.read, sources.read.encoding, sources.read.separator, sources.read.columns,
  sources.read.sheet, sources.read.locales, filter, filter.repair, filter.exclude, filter.copies, filter.min_length,
  filter.max_length, filter.max_ratio, filter.language, filter.max_language_doubt, domain, domain.keep, domain.like,
  similarity, similarity.enabled, similarity.model, similarity.min, similarity.max, similarity.min_quality, annotate,
  annotate.tokenizer, annotate.pipelines, align, align.model, align.layer, align.method, align.threshold, align.confidence,
  align.tuned, terms, terms.glossary, terms.read, terms.read.encoding, terms.read.separator, terms.read.columns,
  terms.read.sheet, terms.read.locales, terms.review, terms.titles, terms.idioms, terms.side, terms.max_words, terms.tfidf_share,
  terms.max_per_sentence, terms.form, terms.min_count, terms.max_terms, terms.seed, split, split.dev_share, split.test_share,
  split.seed, subwords, subwords.size, subwords.segment_chinese, train, train.methods, train.network, train.network.width,
  train.network.heads, train.network.feed_forward, train.network.encoder_layers, train.network.decoder_layers, train.pretrained,
  train.prompt, train.lora_rank, train.anchor_share, train.update_share, train.short_share, train.epochs, train.tuning_epochs,
  train.optimiser, train.batch_tokens, train.accumulate, train.processes, train.learning_rate, train.warmup_steps,
  train.schedule, train.dropout, train.label_smoothing, train.terms, train.most_constraints, train.term_weight,
  train.swap_share, train.track_terms, train.integrity_weight, train.no_terms_share, train.terms_from, train.validations,
  train.dev_sentences, train.seed, senses, senses.chooser, senses.encoder, senses.prior, senses.draft, senses.temperature,
  senses.negatives, senses.epochs, evaluate, evaluate.beam, evaluate.vdba, evaluate.gated_decoding, evaluate.engine,
  evaluate.comet, compare, compare.systems, compare.constraints, compare.modes, compare.tests, compare.tests.name,
  compare.tests.files, compare.resamples, rebuild, rebuild.cron, rebuild.timezone, rebuild.retrain_share, execution,
  execution.workers, execution.shard_size, execution.dask, execution.worker_wait]

# The public interface of the release at e7077b1, as interface.py printed it there. Never change it.
exported: [Alignment, Audit, Build, BuildHeldError, Change, Comparison, Concept, Demo, FileReport, Finding, FixReport,
  FixedPair, Freed, HistoryEntry, InputError, Match, Repair, RunResult, Sense, Term, TermUse, TermloomError, Translation,
  Translator, UnitTranslation, Unmet, Unrepaired, Usage, add_languages, align_corpus, check_corpus, clean_project,
  compare_methods, convert_corpus, convert_glossary, deploy_project, filter_corpus, fix_corpus, import_verdicts,
  init_project, list_builds, list_history, mine_glossary, read_pairs, rebuild_project, roll_back, run_demo, run_project,
  run_service, score_files, serve_project, write_corpus, write_multilingual]
functions:
  add_languages:
    positional: {project: required, corpus: ()}
    keyword: {tgt: required, glossary: None, from_scratch: 'False', settings: None, encoding: None, separator: None,
      columns: None, sheet: None, drafts: None}
  align_corpus:
    positional: {corpus: required}
    keyword: {src: required, tgt: required, pretokenized: 'False', preset: None, model: None, layer: None, method: None,
      threshold: None, tokenizer: None, quality: None, confidence: None, tuned: None, encoding: None, separator: None,
      columns: None, sheet: None, drafts: None}
  check_corpus:
    positional: {corpus: required, glossary: None, out: None}
    keyword: {src: None, tgt: None, project: None, mined: 'False', ignore: (), form: None, terms: None, waive: None,
      write_waivers: 'False', encoding: None, separator: None, columns: None, sheet: None, drafts: None}
  clean_project:
    positional: {project: required}
    keyword: {keep: '1', dry_run: 'False', tgt: None}
  compare_methods:
    positional: {project: required}
    keyword: {publish_anyway: 'False', tgt: None}
  convert_corpus:
    positional: {corpus: required, out: None}
    keyword: {src: required, tgt: required, rejected: None, encoding: None, separator: None, columns: None, sheet: None,
      drafts: None}
  convert_glossary:
    positional: {glossaries: required, out: None}
    keyword: {src: None, tgt: None, form: None, status: (), rejected: None, encoding: None, separator: None, columns: None,
      sheet: None, drafts: None}
  deploy_project:
    positional: {project: required}
    keyword: {name: ''''''}
  filter_corpus:
    positional: {corpus: required, out: required}
    keyword: {src: required, tgt: required, similarity: 'True', language: 'True', preset: None, model: None, min_similarity: None,
      max_similarity: None, min_quality: None, min_length: None, max_length: None, max_ratio: None, repair: 'True',
      keep_copies: 'False', exclude: (), tmx: 'False', encoding: None, separator: None, columns: None, sheet: None,
      drafts: None}
  fix_corpus:
    positional: {corpus: required, glossary: None, out: None}
    keyword: {src: None, tgt: None, project: None, terms: None, mined: 'False', report: None, min_confidence: '0.5',
      model: None, encoding: None, separator: None, columns: None, sheet: None}
  import_verdicts:
    positional: {reviewed: required, review: required}
    keyword: {src: required, tgt: required}
  init_project:
    positional: {folder: required, corpus: required}
    keyword: {src: required, tgt: required, glossary: None, titles: None, idioms: None, preset: None, from_scratch: 'False',
      settings: None, exclude: (), recipe: None, encoding: None, separator: None, columns: None, sheet: None, drafts: None}
  list_builds:
    positional: {project: required}
    keyword: {tgt: None}
  list_history:
    positional: {project: required}
    keyword: {tgt: None}
  mine_glossary:
    positional: {corpus: required, out: None}
    keyword: {src: required, tgt: required, only: None, glossary: None, titles: None, idioms: None, min_count: None,
      preset: None, model: None, layer: None, pipelines: None, review: None, inconsistent: None, quality: None,
      tuned: None, encoding: None, separator: None, columns: None, sheet: None, drafts: None}
  read_pairs:
    positional: {corpus: required}
    keyword: {src: required, tgt: required, rejected: None, encoding: None, separator: None, columns: None, sheet: None,
      drafts: None}
  rebuild_project:
    positional: {project: required}
    keyword: {publish_anyway: 'False', tgt: None}
  roll_back:
    positional: {project: required}
    keyword: {to: None, last_run: 'False', tgt: None}
  run_demo:
    positional: {out: required}
    keyword: {multilingual: 'False'}
  run_project:
    positional: {project: required, until: None}
    keyword: {keep_better: 'False', publish_anyway: 'False', tgt: None}
  run_service:
    positional: {model: required}
    keyword: {host: '''127.0.0.1''', port: '8400', key: None, queue: '2000', state: None, aligner: None, ready: <built-in
        function print>, stop: None, glossary: None, memory: None, force: None, force_mined: None, first_sense: None,
      src: None, tgt: None, prompt: None, beam: None, engine: None, vdba: None, gated_decoding: None, url: None,
      style: None, template: None, llm: None}
  score_files:
    positional: {source: required, hyp: required, ref: required, terms: None}
    keyword: {src: required, tgt: required, against: None, comet: ()}
  serve_project:
    positional: {project: required}
    keyword: {port: None, service_port: None, ready: <built-in function print>, report: <built-in function print>}
  write_corpus:
    positional: {corpus: required, out: required}
    keyword: {src: required, tgt: required, rejected: None, encoding: None, separator: None, columns: None, sheet: None,
      drafts: None}
  write_multilingual:
    positional: {project: required, out: required}
    keyword: {tgt: None, status: ()}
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
    attributes: [source, target, links]
  Audit:
    bases: []
    methods: {}
    attributes: [findings, pairs, terms, skipped, waived, counts]
  Build:
    bases: [tuple]
    constructor:
      positional: {id: required, time: required, current: required, withdrawn: required, pairs: required, model: required,
        development_chrf: required}
      keyword: {}
    methods: {}
    attributes: [id, time, current, withdrawn, pairs, model, development_chrf]
  BuildHeldError:
    bases: [TermloomError, Exception]
  Change:
    bases: []
    methods: {}
    attributes: [kind, term, target, old, new, confidence]
  Comparison:
    bases: []
    methods: {}
    attributes: [folder, stages, results]
  Concept:
    bases: [tuple]
    constructor:
      positional: {source: required, senses: required}
      keyword: {}
    methods:
      fact:
        positional: {name: required}
        keyword: {}
      usable:
        positional: {code: required}
        keyword: {}
    attributes: [source, senses, missing]
  Demo:
    bases: []
    methods: {}
    attributes: [run, comparisons, samples, terms]
  FileReport:
    bases: []
    methods: {}
    attributes: [from_memory, from_model, left_alone, needing_a_look, translations]
  Finding:
    bases: []
    methods: {}
    attributes: [file, line, kind, message, term, expected, found, source, target]
  FixReport:
    bases: []
    methods: {}
    attributes: [pairs]
  FixedPair:
    bases: []
    methods:
      as_json:
        positional: {}
        keyword: {}
    attributes: [file, line, repair]
  Freed:
    bases: [tuple]
    constructor:
      positional: {builds: required, steps: required, bytes: required}
      keyword: {}
    methods: {}
    attributes: [builds, steps, bytes]
  HistoryEntry:
    bases: []
    methods: {}
    attributes: [id, time, state, problems, run, pairs, terms, model, development_chrf, language, sound]
  InputError:
    bases: [TermloomError, Exception]
  Match:
    bases: []
    methods: {}
    attributes: [source, target, score]
  Repair:
    bases: []
    methods: {}
    attributes: [source, draft, translation, changes, left]
  RunResult:
    bases: []
    methods: {}
    attributes: [folder, stages, scores, languages]
  Sense:
    bases: []
    constructor:
      positional: {source: required, target: required, status: '''approved''', kind: '''glossary''', count: '0',
        score: '0.0', example_source: '''''', example_target: '''''', pos: '''''', note: '''''', gender: ''''''}
      keyword: {}
    methods: {}
    attributes: [source, target, status, kind, count, score, example_source, example_target, pos, note, gender]
  Term:
    bases: [tuple]
    constructor:
      positional: {source: required, target: required, alternatives: (), start: None}
      keyword: {}
    methods: {}
    attributes: [source, target, alternatives, start, senses]
  TermUse:
    bases: []
    methods: {}
    attributes: [source, start, entry, target, senses, required, met, forced]
  TermloomError:
    bases: [Exception]
  Translation:
    bases: []
    methods: {}
    attributes: [source, translation, terms, unmet, passes, origin, match, match_faults, failed]
  Translator:
    bases: []
    constructor:
      positional: {model: required, glossary: None}
      keyword: {beam: '4', vdba: 'False', gated_decoding: 'True', src: None, tgt: None, prompt: None, force: 'True',
        force_mined: 'False', first_sense: 'False', engine: '''auto''', memory: None, url: None, style: None, template: None,
        llm: None}
    methods:
      explain:
        positional: {sentences: required, terms: None}
        keyword: {before: ()}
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
      translate_files:
        positional: {source: required, out: required}
        keyword: {retranslate: 'False', encoding: None}
      use_glossary:
        positional: {glossary: required}
        keyword: {}
      warn_of_unmet:
        positional: {translations: required, first_line: '1'}
        keyword: {}
    attributes: [has_model, languages, usage]
  UnitTranslation:
    bases: []
    methods: {}
    attributes: [file, line, result]
  Unmet:
    bases: []
    methods: {}
    attributes: [kind, source, target, message]
  Unrepaired:
    bases: []
    methods: {}
    attributes: [kind, term, target, reason, message]
  Usage:
    bases: []
    methods:
      load:
        positional: {folder: required}
        keyword: {}
      save:
        positional: {folder: required}
        keyword: {}
    attributes: [requests, prompt_tokens, completion_tokens, cached, uncounted]
  an item of Demo.comparisons:
    bases: [tuple]
    constructor:
      positional: {source: required, terms: required, without_glossary: required, with_glossary: required}
      keyword: {}
    methods: {}
    attributes: [source, terms, without_glossary, with_glossary]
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
      --multilingual: {takes: nothing, default: 'False'}
  init:
    positional:
      1: {takes: value, default: required}
      2: {takes: values, default: None}
    flags:
      --src: {takes: value, default: required}
      --tgt: {takes: values, default: required}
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
      --drafts: {takes: nothing, default: 'False'}
  add-language:
    positional:
      1: {takes: value, default: required}
      2: {takes: values, default: None}
    flags:
      --tgt: {takes: values, default: required}
      --glossary: {takes: value, default: None}
      --source: {takes: values, default: None}
      --from-scratch: {takes: nothing, default: 'False'}
      --set: {takes: values, default: None}
      --encoding: {takes: value, default: None}
      --separator: {takes: value, default: None}
      --columns: {takes: value, default: None}
      --sheet: {takes: value, default: None}
      --drafts: {takes: nothing, default: 'False'}
  run:
    positional:
      1: {takes: value, default: required}
    flags:
      --until:
        takes: value
        default: None
        choices: [glossary]
      --keep-better: {takes: nothing, default: 'False'}
      --publish-anyway: {takes: nothing, default: 'False'}
      --tgt: {takes: value, default: None}
  rebuild:
    positional:
      1: {takes: value, default: required}
    flags:
      --publish-anyway: {takes: nothing, default: 'False'}
      --tgt: {takes: value, default: None}
  compare:
    positional:
      1: {takes: value, default: required}
    flags:
      --publish-anyway: {takes: nothing, default: 'False'}
      --tgt: {takes: value, default: None}
  up:
    positional:
      1: {takes: value, default: required}
    flags:
      --port: {takes: value, default: None}
      --serve: {takes: nothing, default: 'False'}
      --serve-port: {takes: value, default: None}
  deploy:
    positional:
      1: {takes: value, default: required}
    flags:
      --name: {takes: value, default: ''}
  builds:
    positional:
      1: {takes: value, default: required}
    flags:
      --tgt: {takes: value, default: None}
  rollback:
    positional:
      1: {takes: value, default: required}
    flags:
      --to: {takes: value, default: None}
      --last-run: {takes: nothing, default: 'False'}
      --tgt: {takes: value, default: None}
  clean:
    positional:
      1: {takes: value, default: required}
    flags:
      --keep: {takes: value, default: '1'}
      --dry-run: {takes: nothing, default: 'False'}
      --tgt: {takes: value, default: None}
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
      --drafts: {takes: nothing, default: 'False'}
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
      --drafts: {takes: nothing, default: 'False'}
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
      --drafts: {takes: nothing, default: 'False'}
  convert:
    positional:
      1:
        takes: value
        default: required
        choices: [corpus, glossary, review]
      2: {takes: values, default: required}
    flags:
      --src: {takes: value, default: None}
      --tgt: {takes: values, default: None}
      --out: {takes: value, default: None}
      --format: {takes: value, default: None}
      --status: {takes: values, default: None}
      --rejected: {takes: value, default: None}
      --encoding: {takes: value, default: None}
      --separator: {takes: value, default: None}
      --columns: {takes: value, default: None}
      --sheet: {takes: value, default: None}
      --drafts: {takes: nothing, default: 'False'}
  translate:
    positional:
      1: {takes: value, default: required}
    flags:
      --glossary: {takes: value, default: None}
      --terms: {takes: value, default: None}
      --memory: {takes: values, default: None}
      --in: {takes: value, default: None}
      --out: {takes: value, default: None}
      --retranslate: {takes: nothing, default: 'False'}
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
      --url: {takes: value, default: None}
      --style: {takes: value, default: None}
      --template: {takes: value, default: None}
      --llm: {takes: values, default: None}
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
  check:
    positional:
      1: {takes: values, default: required}
    flags:
      --src: {takes: value, default: None}
      --tgt: {takes: value, default: None}
      --glossary: {takes: value, default: None}
      --terms: {takes: value, default: None}
      --waive: {takes: value, default: None}
      --write-waivers: {takes: nothing, default: 'False'}
      --format: {takes: value, default: None}
      --json: {takes: nothing, default: 'False'}
      --out: {takes: value, default: None}
      --mined: {takes: nothing, default: 'False'}
      --ignore: {takes: values, default: None}
      --encoding: {takes: value, default: None}
      --separator: {takes: value, default: None}
      --columns: {takes: value, default: None}
      --sheet: {takes: value, default: None}
      --drafts: {takes: nothing, default: 'False'}
  fix:
    positional:
      1: {takes: values, default: required}
    flags:
      --src: {takes: value, default: None}
      --tgt: {takes: value, default: None}
      --glossary: {takes: value, default: None}
      --terms: {takes: value, default: None}
      --out: {takes: value, default: None}
      --json: {takes: nothing, default: 'False'}
      --report: {takes: value, default: None}
      --mined: {takes: nothing, default: 'False'}
      --min-confidence: {takes: value, default: '0.5'}
      --model: {takes: value, default: None}
      --encoding: {takes: value, default: None}
      --separator: {takes: value, default: None}
      --columns: {takes: value, default: None}
      --sheet: {takes: value, default: None}
  serve:
    positional:
      1: {takes: value, default: required}
    flags:
      --port: {takes: value, default: '8400'}
      --host: {takes: value, default: 127.0.0.1}
      --key: {takes: value, default: None}
      --queue: {takes: value, default: '2000'}
      --state: {takes: value, default: None}
      --aligner: {takes: value, default: None}
      --glossary: {takes: value, default: None}
      --memory: {takes: values, default: None}
      --force: {takes: nothing, default: 'True'}
      --no-force: {takes: nothing, negates: --force}
      --force-mined: {takes: nothing, default: 'False'}
      --first-sense: {takes: nothing, default: 'False'}
      --src: {takes: value, default: None}
      --tgt: {takes: values, default: None}
      --prompt: {takes: value, default: None}
      --beam: {takes: value, default: '4'}
      --engine: {takes: value, default: auto}
      --vdba: {takes: nothing, default: 'False'}
      --gated-decoding: {takes: nothing, default: 'True'}
      --no-gated-decoding: {takes: nothing, negates: --gated-decoding}
      --url: {takes: value, default: None}
      --style: {takes: value, default: None}
      --template: {takes: value, default: None}
      --llm: {takes: values, default: None}
flows:
  termloom_flows.pipeline.pipeline:
    name: termloom-pipeline
    positional: {project: required, until: None, keep_better: 'False', publish_anyway: 'False', tgt: None}
    keyword: {}
  termloom_flows.rebuild.rebuild:
    name: termloom-rebuild
    positional: {project: required, publish: 'True', retrain: 'False', publish_anyway: 'False', tgt: None}
    keyword: {}
  termloom_flows.train.train:
    name: termloom-train
    positional: {project: required, sets: None, publish: 'True', tgt: None}
    keyword: {}
  termloom_flows.evaluate.evaluate:
    name: termloom-evaluate
    positional: {project: required, sets: None, models: None, publish: 'True', contest: None, glossary: None, chosen: None,
      tgt: None}
    keyword: {}
  termloom_flows.compare.compare:
    name: termloom-compare
    positional: {project: required, publish: 'True', publish_anyway: 'False', tgt: None}
    keyword: {}
deployments:
  pipeline:
    entrypoint: termloom_flows.pipeline.pipeline
    parameters: {project: '{{ $TERMLOOM_PROJECT }}', keep_better: true}
    work_pool:
      name: termloom-cpu
      job_variables:
        env: {DO_NOT_TRACK: '1', PREFECT_CLIENT_RETRY_EXTRA_CODES: '500,504'}
  rebuild:
    entrypoint: termloom_flows.rebuild.rebuild
    parameters: {project: '{{ $TERMLOOM_PROJECT }}', retrain: true}
    schedules:
    - {cron: 0 2 * * *, timezone: UTC}
    concurrency_limit: 1
    work_pool:
      name: termloom-cpu
      job_variables:
        env: {DO_NOT_TRACK: '1', PREFECT_CLIENT_RETRY_EXTRA_CODES: '500,504'}
  train:
    entrypoint: termloom_flows.train.train
    parameters: {project: '{{ $TERMLOOM_PROJECT }}'}
    work_pool:
      name: termloom-gpu
      job_variables:
        env: {DO_NOT_TRACK: '1', PREFECT_CLIENT_RETRY_EXTRA_CODES: '500,504'}
  evaluate:
    entrypoint: termloom_flows.evaluate.evaluate
    parameters: {project: '{{ $TERMLOOM_PROJECT }}'}
    work_pool:
      name: termloom-gpu
      job_variables:
        env: {DO_NOT_TRACK: '1', PREFECT_CLIENT_RETRY_EXTRA_CODES: '500,504'}
  compare:
    entrypoint: termloom_flows.compare.compare
    parameters: {project: '{{ $TERMLOOM_PROJECT }}'}
    work_pool:
      name: termloom-gpu
      job_variables:
        env: {DO_NOT_TRACK: '1', PREFECT_CLIENT_RETRY_EXTRA_CODES: '500,504'}
settings: [format, preset, languages, languages.source, languages.target, sources, sources.name, sources.files,
  sources.role, sources.max_length, sources.read, sources.read.encoding, sources.read.separator, sources.read.columns,
  sources.read.sheet, sources.read.locales, sources.read.drafts, filter, filter.repair, filter.exclude, filter.copies,
  filter.min_length, filter.max_length, filter.max_ratio, filter.language, filter.max_language_doubt, domain, domain.keep,
  domain.like, similarity, similarity.enabled, similarity.model, similarity.min, similarity.max, similarity.min_quality,
  annotate, annotate.tokenizer, annotate.pipelines, align, align.model, align.layer, align.method, align.threshold,
  align.confidence, align.tuned, terms, terms.glossary, terms.read, terms.read.encoding, terms.read.separator, terms.read.columns,
  terms.read.sheet, terms.read.locales, terms.read.drafts, terms.review, terms.titles, terms.idioms, terms.side,
  terms.max_words, terms.tfidf_share, terms.max_per_sentence, terms.form, terms.min_count, terms.max_terms, terms.seed,
  split, split.dev_share, split.test_share, split.seed, subwords, subwords.size, subwords.segment_chinese, train,
  train.methods, train.network, train.network.width, train.network.heads, train.network.feed_forward, train.network.encoder_layers,
  train.network.decoder_layers, train.pretrained, train.prompt, train.lora_rank, train.tune_embeddings, train.matches,
  train.keep_untuned, train.anchor_share, train.update_share, train.short_share, train.epochs, train.tuning_epochs,
  train.optimiser, train.batch_tokens, train.gpu_batch_tokens, train.accumulate, train.processes, train.learning_rate,
  train.warmup_steps, train.schedule, train.dropout, train.label_smoothing, train.terms, train.most_constraints,
  train.term_weight, train.swap_share, train.track_terms, train.integrity_weight, train.no_terms_share, train.terms_from,
  train.validations, train.dev_sentences, train.seed, llm, llm.model, llm.template, llm.style, llm.matches, llm.neighbours,
  llm.parameters, llm.url, llm.key_variable, llm.concurrency, llm.retries, llm.timeout, llm.proxy, llm.aligner,
  llm.cache, senses, senses.chooser, senses.encoder, senses.prior, senses.draft, senses.temperature, senses.negatives,
  senses.epochs, evaluate, evaluate.beam, evaluate.vdba, evaluate.gated_decoding, evaluate.engine, evaluate.comet,
  compare, compare.systems, compare.constraints, compare.modes, compare.tests, compare.tests.name, compare.tests.files,
  compare.resamples, rebuild, rebuild.cron, rebuild.timezone, rebuild.retrain_share, limits, limits.max_pairs_drop,
  limits.max_kept_drop, limits.max_terms_drop, limits.max_approved_drop, limits.min_dev_sentences, notify, notify.url,
  notify.events, execution, execution.workers, execution.shard_size, execution.dask, execution.worker_wait]

# Deployments of the installed package. docs/prefect.md has the commands.
# Each run takes `project`: the path of a termloom.yaml, as the worker sees it.
name: termloom
pull: []

deployments:
  - name: pipeline
    description: Rebuild, train and evaluate a project, and publish the result.
    entrypoint: termloom_flows.pipeline.pipeline
    work_pool: {name: termloom-gpu}

  - name: rebuild
    description: Filter and align the corpus, and publish the glossary and the sets.
    entrypoint: termloom_flows.rebuild.rebuild
    work_pool: {name: termloom-cpu}

  - name: train
    description: Train on the current build's sets, and publish the models.
    entrypoint: termloom_flows.train.train
    work_pool: {name: termloom-gpu}

  - name: evaluate
    description: Score the current build's models, and publish the scores.
    entrypoint: termloom_flows.evaluate.evaluate
    work_pool: {name: termloom-gpu}

  - name: compare
    description: Rebuild a project, train and score the papers' methods on it, and publish the tables.
    entrypoint: termloom_flows.compare.compare
    work_pool: {name: termloom-gpu}

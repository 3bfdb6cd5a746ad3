- id: git-hygiene-commit-msg
  name: git-hygiene (message and staged files)
  entry: packaging/pre-commit.sh hook commit-msg
  language: script
  stages: [commit-msg]
  always_run: true
  # Warnings exit 0, and would not be shown otherwise.
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: git-hygiene-pre-push
  name: git-hygiene (pushed commits)
  entry: packaging/pre-commit.sh hook pre-push
  language: script
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: 3.2.0

# The hooks run the tools of the active environment. Keep Biome's version the same as in .ci/run.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: system
        types: [python]
      - id: mypy
        name: mypy
        entry: mypy
        language: system
        types: [python]
        pass_filenames: false
      - id: lint-imports
        name: lint-imports
        entry: lint-imports
        language: system
        types: [python]
        pass_filenames: false
      - id: biome
        name: biome
        entry: npx --yes @biomejs/biome@2.6.12 check --write --error-on-warnings
        language: system
        files: ^(biome\.json|src/ethotrace/web/static/.*\.(js|css))$
        pass_filenames: false

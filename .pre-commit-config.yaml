# The hooks use the tools in .venv, so they are the versions that CI runs. `make lint` installs them.
repos:
  - repo: local
    hooks:
      - id: ruff
        name: ruff
        entry: .venv/bin/ruff check --fix
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format
        language: system
        types: [python]
      - id: lint
        name: types and layers
        entry: make lint
        language: system
        types: [python]
        pass_filenames: false

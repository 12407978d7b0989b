# micromamba create -f environment.yml, then activate it and run make.
# The libraries are listed once, in pyproject.toml.
name: trepsim
channels: [conda-forge]
dependencies:
  - python>=3.11,<3.14
  - make
  - pip
  - pip:
      - --editable .[dev]

# pipelint tells by itself which files can hold a pipeline, and spreads a long list over the cores.
# `pipelint-hook` is `pipelint`, but takes a file named `-x.sh` for a file.
- id: pipelint-check
  name: pipelint check
  description: Report opt commands and pass pipelines that the LLVM release refuses.
  entry: pipelint-hook check
  language: python
  types: [text]
  require_serial: true

- id: pipelint-migrate
  name: pipelint migrate
  description: Rewrite legacy flags and broken pass pipelines for the LLVM release.
  entry: pipelint-hook migrate --fix
  language: python
  types: [text]
  require_serial: true

- id: pipelint-fmt
  name: pipelint fmt
  description: Write pass pipelines as canonical text.
  entry: pipelint-hook fmt
  language: python
  types: [text]
  require_serial: true

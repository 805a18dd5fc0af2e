"""Rebuilds pipelint/dialect/data/descriptions.json from the binaries of every release."""

import argparse
from pathlib import Path

from probes.descriptions import probe

from pipelint.binaries.binary import Opt
from pipelint.dialect import storage

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--opt", nargs="+", required=True, type=Opt)
parser.add_argument("--mlir-opt", nargs="+", required=True, type=Opt)
given = parser.parse_args()
Path(storage.DATA, "descriptions.json").write_text(storage.dumps(probe(given.opt, given.mlir_opt)))

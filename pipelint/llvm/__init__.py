"""LLVM as a dialect: its syntax, catalogs, resolver, commands, migration and rules."""

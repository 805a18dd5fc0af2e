"""C, C++, Rust and Go, which tree-sitter parses."""

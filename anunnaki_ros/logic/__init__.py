"""The expression language: parse, compile, evaluate."""

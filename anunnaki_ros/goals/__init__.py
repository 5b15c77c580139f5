"""KAOS and GSN goal models: read, link, evaluate."""

"""The `anunnaki` command."""

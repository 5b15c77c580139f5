"""The example rover: its behaviour, and the twin that simulates its body."""

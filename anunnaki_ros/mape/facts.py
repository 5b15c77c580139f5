"""The keys of what analyze tells plan."""

#: The verdict of all roots together.
ROOTS = "roots"
#: What the loop waits for before it arms; empty from then on.
WAITING = "waiting"


def condition(tactic: str, role: str) -> str:
    """The verdict of a tactic's `when`, `expect`, `release` or one of its waits."""
    return f"{role} {tactic}"


def cause(key: str) -> str:
    """Why another fact is as it is, for people to read."""
    return f"cause {key}"

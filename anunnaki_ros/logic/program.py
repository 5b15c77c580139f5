"""An expression compiled, once, to nested closures."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from anunnaki_ros.logic.history import Operator
from anunnaki_ros.logic.tree import Call, Constant, Expression, Name, Tree
from anunnaki_ros.logic.values import as_degree, as_value

Step = Callable[[Mapping[str, Any], float], Any]


class Program:
    """`run(values, t)` gives a degree for a condition, and otherwise a value."""

    def __init__(self, expression: Expression) -> None:
        self.memories: list[Operator] = []
        self.run = self._as(expression.wanted, expression.tree)

    def _as(self, wanted: str, tree: Tree) -> Step:
        step = self._compile(tree)
        is_degree = isinstance(tree, Call) and tree.function.gives == "condition"
        if is_degree == (wanted == "condition"):
            return step
        convert: Callable[[Any], Any] = as_value if is_degree else as_degree
        return lambda values, t: convert(step(values, t))

    def _compile(self, tree: Tree) -> Step:
        if isinstance(tree, Constant):
            value = tree.value
            return lambda values, t: value
        if isinstance(tree, Name):
            key = tree.key
            return lambda values, t: values.get(key)
        # Nothing short-circuits: an operator with a memory has to see every sample.
        steps = [self._as(tree.function.kind_at(index), argument) for index, argument in enumerate(tree.arguments)]
        apply = tree.function.apply
        if isinstance(apply, type):
            memory = apply()
            self.memories.append(memory)
            return lambda values, t: memory.step(t, *[step(values, t) for step in steps])
        if len(steps) == 2:
            first, second = steps
            if isinstance(tree.arguments[1], Constant):  # as in most comparisons, and in every step to a field
                fixed = second({}, 0.0)
                return lambda values, t: apply(first(values, t), fixed)
            return lambda values, t: apply(first(values, t), second(values, t))
        return lambda values, t: apply(*[step(values, t) for step in steps])

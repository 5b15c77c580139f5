"""From text to a tree. Python's parser reads the text; only listed constructs get through, and none is ever run."""

from __future__ import annotations

import ast
import re
import sys

from anunnaki_ros.files.problems import InputError, Place, suggest
from anunnaki_ros.logic.functions import GOALS, VERDICT_PROBES, Dialect
from anunnaki_ros.logic.tree import Call, Constant, Expression, Name, Tree

MAX_LENGTH = 4000
MAX_DEPTH = 50

_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
# Goal ids such as M0-G1.1 are not Python, so they are put in quotes before it sees them.
_STRING_OR_GOAL = re.compile(rf"""{_STRING}|\b({"|".join(VERDICT_PROBES)})\s*\(\s*([^()'",]+?)\s*\)""")
_STRING_OR_SPACE = re.compile(rf"({_STRING})|\s+")
#: Slips outside of strings, some of which Python would take in silence.
_SLIPS = {
    r"#": "expressions hold no comments, and text needs quotes",
    r"''\s*''": "put a comma or an operator between two texts",
    r"&|\||!(?!=)|\b(AND|OR|NOT)\b": "write and, or and not, in lower case",
    r"(?<![=!<>])=(?!=)": "compare with ==, !=, >= or <=",
    r"[\u2018\u2019\u201c\u201d]": "use straight quotes",
    r"[\u2260\u2264\u2265\u2212]": "write >=, <=, != and - as on a keyboard",
}
_OPERATORS: dict[type[ast.AST], str] = {
    ast.And: "and", ast.Or: "or",
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
    ast.Eq: "equal", ast.NotEq: "not_equal", ast.In: "in", ast.NotIn: "in",
    ast.Lt: "less", ast.LtE: "less_equal", ast.Gt: "greater", ast.GtE: "greater_equal",
}  # fmt: skip


def parse(text: str, place: Place, dialect: Dialect = GOALS, wanted: str = "condition") -> Expression:
    if len(text) > MAX_LENGTH:
        raise place.error(f"the expression is over the limit of {MAX_LENGTH} characters", "split it into goals")
    text = _STRING_OR_SPACE.sub(lambda match: match[1] or " ", text).strip()
    if not text:
        raise place.error("the expression is empty", "write a condition such as lidar.nearest > 0.3")
    source = _STRING_OR_GOAL.sub(lambda match: f"{match[1]}({match[2]!r})" if match[1] else match[0], text)
    code = re.sub(_STRING, "''", source)
    for slip, hint in _SLIPS.items():
        if re.search(slip, code):
            raise place.error(f"cannot read '{text}'", hint)
    try:
        body = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError) as error:
        hint = "check brackets, quotes and operators; numbers take no unit"
        raise place.error(f"cannot read '{text}': {getattr(error, 'msg', error)}", hint) from None
    except (RecursionError, MemoryError):
        raise _too_deep(place) from None
    if isinstance(body, ast.Tuple):
        raise place.error(f"'{text}' has a stray comma", "write decimals with a point, and join conditions with 'and'")
    return Expression(text, _Reader(place, dialect).read(body, 0), place, wanted)


def _too_deep(place: Place) -> InputError:
    return place.error(f"the expression nests deeper than the limit of {MAX_DEPTH} levels", "split it into goals")


class _Reader:
    def __init__(self, place: Place, dialect: Dialect) -> None:
        self._place = place
        self._dialect = dialect

    def read(self, node: ast.expr, depth: int) -> Tree:
        if depth > MAX_DEPTH:
            raise _too_deep(self._place)

        def read(part: ast.expr | None) -> Tree:
            return Constant(None) if part is None else self.read(part, depth + 1)

        reads_messages = "." in self._dialect.functions
        match node:
            case ast.Constant(value=bool() | str() as value):
                return Constant(value)
            case ast.Constant(value=int() | float() as number) if number <= sys.float_info.max:
                return Constant(number)
            case ast.Name(id=name) if name != "None" and not name.startswith("_"):
                return Constant(name.lower() == "true") if name.lower() in ("true", "false") else Name(name)
            case ast.Attribute(value=base, attr=field) if reads_messages and not field.startswith("_"):
                whole = read(base)
                path = whole.arguments if isinstance(whole, Call) and whole.name == "." else (whole,)
                return self._call(".", *path, Constant(field))
            case ast.Attribute(value=ast.Name(id=agent), attr=signal) if not signal.startswith("_"):
                return Name(f"{agent}.{signal}")
            case ast.Subscript(value=base, slice=ast.Slice(lower=start, upper=stop, step=None)) if reads_messages:
                return self._call("[:]", read(base), read(start), read(stop))
            case ast.Subscript(value=base, slice=index) if reads_messages:
                return self._call("[i]", read(base), read(index))
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return self._call("[]", *map(read, items))
            case ast.BoolOp(op=op, values=operands):
                return self._call(_OPERATORS[type(op)], *map(read, operands))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return self._call("not", read(operand))
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as op, operand=operand):
                sign, inner = -1 if isinstance(op, ast.USub) else 1, read(operand)
                if isinstance(inner, Constant) and type(inner.value) in (int, float):
                    return Constant(sign * inner.value)
                return self._call("*", Constant(sign), inner)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return self._call(_OPERATORS[type(op)], read(left), read(right))
            case ast.Compare(left=left, ops=ops, comparators=others) if all(type(op) in _OPERATORS for op in ops):
                if any(isinstance(part, ast.Compare) for other in others[:-1] for part in ast.walk(other)):
                    # The middle of a chain is evaluated twice, so nesting there would double the work at each level.
                    raise self._place.error("a chain of comparisons cannot hold another", "join them with 'and'")
                sides = [read(side) for side in (left, *others)]
                links = [self._compare(op, *sides[index : index + 2]) for index, op in enumerate(ops)]
                return links[0] if len(links) == 1 else self._call("and", *links)
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                if name in self._dialect.probes:
                    return self._probe(name, arguments)
                return self._call(name, *map(read, arguments))
        raise self._place.error(
            f"'{ast.unparse(node)[:60]}' is not part of the language",
            "use comparisons, arithmetic, and/or/not/in, agent.signal and the listed functions",
        )

    def _compare(self, op: ast.cmpop, left: Tree, right: Tree) -> Tree:
        call = self._call(_OPERATORS[type(op)], left, right)
        return self._call("not", call) if isinstance(op, ast.NotIn) else call

    def _probe(self, probe: str, arguments: list[ast.expr]) -> Name:
        match arguments:
            case [ast.Name(id=name) | ast.Constant(value=str() as name)]:
                return Name(name, probe)
        example = "G1" if probe in VERDICT_PROBES else "lidar"
        raise self._place.error(f"{probe}() takes one name", f"write it like {probe}({example})")

    def _call(self, name: str, *arguments: Tree) -> Call:
        functions = self._dialect.functions
        if name not in functions:
            known = [*filter(str.isidentifier, functions), *self._dialect.probes]
            hint = "only tactics can use it" if name in VERDICT_PROBES else suggest(name, known)
            raise self._place.error(f"there is no function '{name}' here", hint)
        function = functions[name]
        if len(arguments) not in (function.counts or (len(function.takes),)):
            raise self._place.error(
                f"{name}() cannot take {len(arguments)} arguments",
                f"write {name}({', '.join(function.takes)}), and decimals with a point",
            )
        return Call(name, function, arguments)

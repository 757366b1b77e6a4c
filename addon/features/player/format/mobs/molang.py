"""Compiles the Molang that depends only on time, and evaluates it for many times at once."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .....core.arrays import F64

MAX_STEPS = 2000  # of one expression, with the names that it uses written out
MAX_DEPTH = 32
_MAX_CHARS = 16_000
MAX_VALUE = 1e7

_TOKEN = re.compile(
    r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?f?|[a-z_][a-z_0-9.]*|'[^']*'"
    r"|[<>=!]=|&&|\|\||\?\?|\S"
)
_PREFIXES = {"q": "query", "v": "variable", "t": "temp", "c": "context"}
_TIMES = ("query.anim_time", "query.life_time")
_CONSTANTS = {"math.pi": np.pi, "true": 1.0, "false": 0.0}


class Call(NamedTuple):
    function: Callable[..., Any]
    arguments: int


# In postfix order: a number, None for the time, or a call on the values before it.
Program: TypeAlias = list[float | Call | None]


class Compiled(NamedTuple):
    program: Program | None  # None if the text cannot be read
    unknown: list[str]  # the names that count as 0
    cost: int  # the characters and steps that were read


class _UnreadableError(Exception):
    """The text is not Molang that this parser knows, or is past its limits."""


def _wrapped(degrees: F64) -> F64:
    return (degrees + 180) % 360 - 180


def _divide(a: F64, b: F64) -> F64:
    return np.where(b == 0, 0.0, a / b)


_BINARY: dict[str, tuple[int, Callable[..., Any]]] = {  # by precedence
    "||": (1, np.logical_or),
    "&&": (2, np.logical_and),
    "==": (3, np.equal),
    "!=": (3, np.not_equal),
    "<": (4, np.less),
    "<=": (4, np.less_equal),
    ">": (4, np.greater),
    ">=": (4, np.greater_equal),
    "+": (5, np.add),
    "-": (5, np.subtract),
    "*": (6, np.multiply),
    "/": (6, _divide),
    "%": (6, np.fmod),
}
_UNARY = {"-": Call(np.negative, 1), "+": Call(np.positive, 1), "!": Call(np.logical_not, 1)}
_FUNCTIONS = {
    "math.abs": Call(np.abs, 1),
    "math.acos": Call(lambda x: np.degrees(np.arccos(x)), 1),
    "math.asin": Call(lambda x: np.degrees(np.arcsin(x)), 1),
    "math.atan": Call(lambda x: np.degrees(np.arctan(x)), 1),
    "math.atan2": Call(lambda y, x: np.degrees(np.arctan2(y, x)), 2),
    "math.ceil": Call(np.ceil, 1),
    "math.clamp": Call(np.clip, 3),
    "math.copy_sign": Call(np.copysign, 2),
    "math.cos": Call(lambda x: np.cos(np.radians(x)), 1),
    "math.exp": Call(np.exp, 1),
    "math.floor": Call(np.floor, 1),
    "math.hermite_blend": Call(lambda t: t * t * (3 - 2 * t), 1),
    "math.inverse_lerp": Call(lambda a, b, x: _divide(x - a, b - a), 3),
    "math.lerp": Call(lambda a, b, t: a + (b - a) * t, 3),
    "math.lerprotate": Call(lambda a, b, t: a + _wrapped(b - a) * t, 3),
    "math.ln": Call(np.log, 1),
    "math.max": Call(np.maximum, 2),
    "math.min": Call(np.minimum, 2),
    "math.min_angle": Call(_wrapped, 1),
    "math.mod": Call(np.fmod, 2),
    "math.pow": Call(np.power, 2),
    "math.round": Call(lambda x: np.floor(x + 0.5), 1),
    "math.sign": Call(np.sign, 1),
    "math.sin": Call(lambda x: np.sin(np.radians(x)), 1),
    "math.sqrt": Call(np.sqrt, 1),
    "math.trunc": Call(np.trunc, 1),
}


def full_name(name: str) -> str:
    prefix, dot, rest = name.strip().lower().partition(".")
    return _PREFIXES.get(prefix, prefix) + dot + rest if dot else prefix


def compile_molang(text: str, definitions: Mapping[str, str]) -> Compiled:
    """Compiles a text. `definitions` has the Molang for further names."""
    parser = _Parser(definitions)
    try:
        program = parser.statements(text)
    except _UnreadableError:
        return Compiled(None, [], parser.chars + parser.steps)
    return Compiled(program, parser.unknown, parser.chars + parser.steps)


def evaluate(program: Program, times: F64) -> F64:
    """Returns the value at each time. What is not a number becomes 0."""
    stack: list[Any] = []
    with np.errstate(all="ignore"):
        for step in program:
            if isinstance(step, Call):
                result = step.function(*stack[-step.arguments :])
                stack[-step.arguments :] = [np.asarray(result, np.float64)]
            else:
                stack.append(times if step is None else np.float64(step))
    values = np.where(np.isfinite(stack[0]), stack[0], 0.0).clip(-MAX_VALUE, MAX_VALUE)
    return np.broadcast_to(values, times.shape)


class _Parser:
    def __init__(self, definitions: Mapping[str, str]) -> None:
        self.unknown: list[str] = []
        self._definitions = definitions
        self._names: dict[str, Program] = {name: [None] for name in _TIMES}
        self._names |= {name: [value] for name, value in _CONSTANTS.items()}
        self._tokens: list[str] = []  # the next one is last
        self._depth = self.steps = self.chars = 0

    def statements(self, text: str) -> Program:
        """Reads an expression, or assignments and then a `return`."""
        self.chars += len(text)
        if self.chars > _MAX_CHARS:
            raise _UnreadableError
        outer, self._tokens = self._tokens, _TOKEN.findall(text.lower())[::-1]
        result: Program = [0.0]
        while self._tokens:
            if self._take("return"):
                result = self._expression()
                self._end_statement()
                break
            if self._tokens[-2:-1] == ["="]:
                name = full_name(self._tokens.pop())
                self._tokens.pop()
                self._names[name] = self._expression()
            elif self._tokens[-1] != ";":
                result = self._expression()
            self._end_statement()
        self._tokens = outer
        return result

    def _end_statement(self) -> None:
        if self._tokens:
            self._expect(";")

    def _take(self, token: str) -> bool:
        return self._tokens[-1:] == [token] and bool(self._tokens.pop())

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise _UnreadableError

    def _count(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise _UnreadableError

    def _expression(self) -> Program:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise _UnreadableError
        known = len(self.unknown)
        program = self._binary(1)
        if self._take("?"):
            program += self._expression()
            program += self._expression() if self._take(":") else [0.0]
            program.append(Call(np.where, 3))
        if self._take("??"):
            is_unset = len(program) == 1 and len(self.unknown) > known
            fallback = self._expression()
            program = fallback if is_unset else program
        self._depth -= 1
        return program

    def _binary(self, lowest: int) -> Program:
        signs = []
        while self._tokens and self._tokens[-1] in _UNARY:
            signs.append(_UNARY[self._tokens.pop()])
        self._count(len(signs) + 2)  # the operand, and what joins it to the others
        program = [*self._operand(), *reversed(signs)]
        while self._tokens and _BINARY.get(self._tokens[-1], (0,))[0] >= lowest:
            precedence, function = _BINARY[self._tokens.pop()]
            program += [*self._binary(precedence + 1), Call(function, 2)]
        return program

    def _operand(self) -> Program:
        token = self._tokens.pop() if self._tokens else ")"
        if token == "(":
            program = self._expression()
            self._expect(")")
            return program
        if re.match(r"\.?[0-9]", token):
            return [float(token.removesuffix("f"))]
        if re.fullmatch(r"'.*'", token):
            return [float("nan")]  # text equals nothing that is known here
        if not re.match(r"[a-z_]", token):
            raise _UnreadableError
        name = full_name(token)
        arguments = self._arguments() if self._take("(") else []
        if name not in _FUNCTIONS:
            return self._named(name)
        if len(arguments) != _FUNCTIONS[name].arguments:
            raise _UnreadableError
        return [*(step for argument in arguments for step in argument), _FUNCTIONS[name]]

    def _arguments(self) -> list[Program]:
        arguments: list[Program] = []
        while not self._take(")"):
            if arguments:
                self._expect(",")
            arguments.append(self._expression())
        return arguments

    def _named(self, name: str) -> Program:
        if name in self._names:
            self._count(len(self._names[name]) - 1)
            return self._names[name]
        if name in self._definitions:
            return self.statements(self._definitions[name])
        self.unknown.append(name)
        return [0.0]

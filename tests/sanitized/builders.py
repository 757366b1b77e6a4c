"""Repeating a call that changes a builder, on a new builder in the state that the call found."""

from contextlib import suppress

from meshport import _native

MAKERS = (
    "vmd_builder",
    "obj_batch",
    "pack_new",
)  # Other functions take their result as the first argument.


class BuilderArguments(tuple):
    """Arguments that start with a builder. `history` holds the calls that made and filled it."""

    history = ()

    def new_builder(self):
        (make, options), *steps = self.history
        builder = make(*options)
        for function, arguments in steps:
            with suppress(_native.Fault):  # A builder remembers what did not fit.
                function(builder, *arguments)
        return builder


class Histories:
    """The calls that each builder has seen so far."""

    def __init__(self):
        self._calls = {}

    def begin(self, builder, function, arguments):
        self._calls[builder] = ((function, arguments),)

    def add(self, function, arguments):
        """Notes a call. Returns its arguments, with the earlier calls if it takes a builder."""
        first = arguments[0] if arguments else None
        if type(first).__name__ != "PyCapsule" or first not in self._calls:
            return arguments
        arguments = BuilderArguments(arguments)
        arguments.history = self._calls[first]
        self._calls[first] += ((function, arguments[1:]),)
        return arguments


def fresh(recorded, damaged=None):
    """The recorded arguments, or a damaged version of them, with a new builder for the used one."""
    arguments = recorded if damaged is None else damaged
    if isinstance(recorded, BuilderArguments) and arguments[0] is recorded[0]:
        return (recorded.new_builder(), *arguments[1:])
    return arguments

"""A binding answers wrong arguments with an exception or a result, and never with a crash."""

from functools import partial

import pytest

from tests.sanitized.builders import fresh
from tests.sanitized.calls import FUNCTIONS, recorded
from tests.sanitized.damage import damaged_arguments
from tests.sanitized.memory import leaks

REFUSALS = (TypeError, ValueError, OverflowError, IndexError, AttributeError, MemoryError)


def test_every_function_has_a_recorded_call():
    assert sorted(recorded()) == sorted(FUNCTIONS), "add a call to calls.py"


@pytest.mark.parametrize("name", FUNCTIONS)
def test_wrong_arguments(name):
    faults = []

    def attempt(arguments, damage):
        arguments = fresh(arguments, damage.value)
        try:
            FUNCTIONS[name](*arguments)
        except REFUSALS:
            return
        if damage.must_be_refused and f"accepts {damage.label}" not in faults:
            faults.append(f"accepts {damage.label}")

    for arguments in recorded()[name]:
        for damage in damaged_arguments(arguments):
            if leaks(partial(attempt, arguments, damage)):
                faults.append(f"leaks with {damage.label}")
        if arguments:
            with pytest.raises(TypeError):
                FUNCTIONS[name]()
        with pytest.raises(TypeError):
            FUNCTIONS[name](*arguments, *arguments, None)
    assert not faults

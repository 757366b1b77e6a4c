"""Each allocation of each function is refused in turn: MemoryError follows, and nothing leaks."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from tests.conftest import unavailable
from tests.sanitized.builders import fresh
from tests.sanitized.calls import FUNCTIONS, recorded, recorded_large
from tests.sanitized.memory import count_allocations, leaks, refusing


def plain(value):
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, SimpleNamespace):
        return plain(list(vars(value).items()))
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    return "a handle" if type(value).__name__ == "PyCapsule" else repr(value)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_core_runs_out_of_memory(name):
    def new_call(arguments):
        return partial(FUNCTIONS[name], *fresh(arguments))

    def attempt(arguments, number, expected):
        call = new_call(arguments)
        try:
            with refusing(number):
                result = call()
        except MemoryError:
            return
        assert plain(result) == expected, f"allocation {number} changes the result"

    for arguments in recorded()[name] + recorded_large().get(name, []):
        expected = plain(new_call(arguments)())
        for number in range(1, count_allocations(new_call(arguments)) + 1):
            refused = partial(attempt, arguments, number, expected)
            assert not leaks(refused), f"after allocation {number}"


@pytest.mark.parametrize("name", FUNCTIONS)
def test_python_runs_out_of_memory(name):
    """For the arrays, tuples and numbers that a binding returns."""
    try:
        from _testcapi import remove_mem_hooks, set_nomemory
    except ImportError:
        unavailable("this Python lacks _testcapi")
    function = FUNCTIONS[name]
    last_failure = 0

    def attempt(arguments, number):
        nonlocal last_failure
        arguments = tuple(fresh(arguments))
        set_nomemory(number, number + 1)
        try:
            function(*arguments)
        except MemoryError:
            last_failure = number
        finally:
            remove_mem_hooks()

    for arguments in recorded()[name]:
        number = last_failure = 0
        while number < last_failure + 8:  # Python does without some allocations.
            assert not leaks(partial(attempt, arguments, number)), f"after allocation {number}"
            number += 1


def test_a_refusal_and_a_leak_are_noticed():
    call = partial(FUNCTIONS["float_lines"], *recorded()["float_lines"][0])
    assert count_allocations(call) > 0
    with refusing(1), pytest.raises(MemoryError):
        call()
    kept = [None] * 1000
    places = iter(range(1000))
    assert leaks(lambda: kept.__setitem__(next(places), call()))
    assert leaks(lambda: kept.__setitem__(next(places), object()))
    assert not leaks(call)

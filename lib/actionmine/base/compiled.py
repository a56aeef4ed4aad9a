"""The one way to Numba: compiled on first use, cached on disk, and not even imported for a tiny input."""

import functools
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

_unregistered_helpers: list[Callable[..., Any]] = []
_compiling = threading.Lock()


def popcount(word: Any) -> int:
    """The set bits of an int64: one instruction, once compiled."""
    return (int(word) & (2**64 - 1)).bit_count()


def helper(function: Function) -> Function:
    """Lets kernels call `function`. It must be in their file, whose contents key the cache."""
    _unregistered_helpers.append(function)
    return function


class Kernel:
    """A function in Numba's subset of Python. It releases the GIL."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._compiled: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any, tiny: bool = False) -> Any:
        """With `tiny`, the same source is interpreted, which beats loading Numba."""
        # One array layout, so one compilation.
        arguments = tuple(
            np.require(a, None, ["C", "W"]) if isinstance(a, np.ndarray) else a for a in arguments
        )
        if tiny and not self._compiled:
            with np.errstate(over="ignore"):  # hashes wrap around
                return self._function(*arguments)
        with _compiling:
            self._compiled = self._compiled or _compile(self._function)
        return _interruptibly(self._compiled, arguments)


def _compile(function: Callable[..., Any]) -> Callable[..., Any]:
    import numba
    from numba.extending import register_jitable

    _register_popcount()
    while _unregistered_helpers:
        register_jitable(error_model="numpy")(_unregistered_helpers.pop())
    return numba.njit(function, cache=True, nogil=True, error_model="numpy")


@functools.cache
def _register_popcount() -> None:
    from numba import types
    from numba.extending import intrinsic, overload

    @intrinsic
    def count_bits(typing_context: Any, word: Any) -> Any:
        return types.int64(types.int64), lambda context, builder, signature, values: builder.ctpop(values[0])

    overload(popcount)(lambda word: lambda word: count_bits(word))  # type: ignore[call-arg]


def _interruptibly(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Compiled code never sees Ctrl-C, so the main thread only waits for it."""
    if threading.current_thread() is not threading.main_thread():
        return function(*arguments)
    outcome: Future[Any] = Future()

    def call() -> None:
        try:
            outcome.set_result(function(*arguments))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return awaited(outcome)


def awaited(future: Future[Any]) -> Any:
    """In short waits, since Polars' signal handler would resume a long one after Ctrl-C."""
    while not future.done():
        wait([future], timeout=0.1)
    return future.result()

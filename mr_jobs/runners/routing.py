"""Sends numbered keys to reducers in turn. Hashing so few keys would leave some reducers idle."""

import functools
import itertools
import zlib


def reducer_of(key: str, reducers: int) -> int:
    number = key.rpartition("/")[2]
    return (int(number) if number.isdigit() else zlib.crc32(key.encode())) % reducers


def hadoop_partition(key: str, reducers: int) -> int:
    """What Hadoop's HashPartitioner makes of a Text key."""
    return functools.reduce(lambda sum_, byte: (31 * sum_ + byte) & 0x7FFFFFFF, key.encode(), 1) % reducers


@functools.cache
def addressed(key: str, reducers: int) -> str:
    """`key`, a space, and a suffix with which Hadoop sends it to `reducer_of(key)`."""
    wanted = reducer_of(key, reducers)
    # The hash is a number in base 31, so suffixes from 31 successive characters reach every value.
    letters = [chr(ord("A") + number) for number in range(31)]
    suffixes = (suffix for length in range(8) for suffix in itertools.product(letters, repeat=length))
    candidates = (f"{key} {''.join(suffix)}" for suffix in suffixes)
    return next(candidate for candidate in candidates if hadoop_partition(candidate, reducers) == wanted)

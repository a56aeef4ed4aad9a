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
    candidates = (f"{key} {suffix}" for suffix in itertools.count())
    return next(candidate for candidate in candidates if hadoop_partition(candidate, reducers) == wanted)

"""Makes Hadoop's own partitioner send each key to the reducer that we choose."""

import functools
import itertools

from actionmine.flow.spark_tasks import reducer_of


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

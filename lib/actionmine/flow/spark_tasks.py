"""What executors do with lines. It imports nothing of ours, so it can be sent to nodes that lack our code."""

import zlib
from collections import Counter
from collections.abc import Container, Iterable, Iterator


def reducer_of(key: str, reducers: int) -> int:
    """Numbered keys go to reducers in turn. Hashing so few keys would leave some reducers idle."""
    number = key.rpartition("/")[2]
    return (int(number) if number.isdigit() else zlib.crc32(key.encode())) % reducers


def key_of(line: bytes) -> str:
    return line[: line.index(b"\t")].decode()


def is_in(channels: Container[str], line: bytes) -> bool:
    return key_of(line).partition("/")[0] in channels


def summarize(report_key: str, lines: Iterable[bytes]) -> Iterator[tuple[Counter[str], list[bytes]]]:
    """One partition's bytes by channel, and its reports."""
    sizes: Counter[str] = Counter()
    reports = []
    for line in lines:
        key, size, _ = line.split(b"\t", 2)
        sizes[key.decode().partition("/")[0]] += int(size)
        if key.decode() == report_key:
            reports.append(line)
    yield sizes, reports

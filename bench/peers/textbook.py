"""LERS and SARGS as the papers give them: level by level, on sets of row numbers, in plain Python."""

import csv
from collections import defaultdict
from fractions import Fraction
from itertools import combinations, product


def read_terms(path, columns):
    """The rows that have each (attribute, value)."""
    rows_of = defaultdict(set)
    with path.open(newline="") as file:
        for number, row in enumerate(csv.DictReader(file)):
            for column in columns:
                if row[column] not in ("", "?"):
                    rows_of[column, row[column]].add(number)
    return rows_of


def lers(rows_of, wanted, support, certainty, max_length):
    level = {(term,): rows for term, rows in sorted(rows_of.items())}
    for length in range(1, max_length + 1):
        unmarked = {}
        for terms, rows in level.items():
            hits = len(rows & wanted)
            if hits >= support and hits >= certainty * len(rows):
                yield terms, hits, len(rows)
            elif hits >= support:
                unmarked[terms] = rows
        by_prefix = defaultdict(list)
        for terms in unmarked if length < max_length else ():
            by_prefix[terms[:-1]].append(terms)
        level = {
            left + right[-1:]: unmarked[left] & unmarked[right]
            for siblings in by_prefix.values()
            for left, right in combinations(siblings, 2)
            if left[-1][0] != right[-1][0]
            and all(part in unmarked for part in combinations(left + right[-1:], length))
        }


def sargs(path, change, stable, flexible, support, certainty, confidence, max_length):
    """The (support, confidence) of each action rule."""
    decision, source, target = change
    rows_of = read_terms(path, [decision, *stable, *flexible])
    sources, targets = rows_of[decision, source], rows_of[decision, target]
    rows_of = {term: rows for term, rows in rows_of.items() if term[0] != decision}
    rules = []
    for schema, to_hits, to_matches in lers(rows_of, targets, support, Fraction(certainty), max_length):
        kept = [term for term in schema if term[0] in stable]
        others = [
            [t for t in rows_of if t[0] == term[0] and t != term] for term in schema if term not in kept
        ]
        for from_terms in product(*others) if others else ():
            rows = set.intersection(*(rows_of[term] for term in (*kept, *from_terms)))
            from_hits = len(rows & sources)
            if from_hits >= support:
                both = Fraction(from_hits * to_hits, len(rows) * to_matches)
                if both >= Fraction(confidence):
                    rules.append((min(from_hits, to_hits), float(both)))
    return rules

"""The definitions of docs/mining-rules.md, word for word, on rows as dicts. None is a missing cell."""

from fractions import Fraction
from itertools import combinations, product
from math import comb


def count(rows, terms, wanted):
    matching = [row for row in rows if all(row[attribute] == value for attribute, value in terms)]
    return len(matching), sum(row["D"] == wanted for row in matching)


def values_of(rows, attribute):
    return sorted({row[attribute] for row in rows} - {None})


def marked_sets(rows, attributes, wanted, support, certainty, max_length):
    marked = {}
    for length in range(1, max_length + 1):
        for chosen in combinations(attributes, length):
            for values in {tuple(row[attribute] for attribute in chosen) for row in rows}:
                terms = frozenset(zip(chosen, values, strict=True))
                matches, hits = count(rows, terms, wanted)
                if None not in values and hits >= support and Fraction(hits, matches) >= certainty:
                    marked[terms] = (matches, hits)
    return marked


def lers(rows, attributes, wanted, support, certainty, max_length):
    marked = marked_sets(rows, attributes, wanted, support, certainty, max_length)
    return {terms: counts for terms, counts in marked.items() if not any(other < terms for other in marked)}


def fisher_p(to_hits, to_rows, from_hits, from_rows):
    hits = to_hits + from_hits
    tail = sum(comb(to_rows, more) * comb(from_rows, hits - more) for more in range(to_hits, hits + 1))
    return Fraction(tail, comb(to_rows + from_rows, hits))


def from_sides(rows, changed, algorithm):
    others = [[value for value in values_of(rows, attribute) if value != to] for attribute, to in changed]
    if algorithm == "sargs":
        return list(product(*others))
    if algorithm == "arogs":
        places = range(len(changed))
        return [
            tuple(value if p == place else None for p in places)
            for place in places
            for value in others[place]
        ]
    every = product(*(values_of(rows, attribute) for attribute, _ in changed))
    return [values for values in every if values != tuple(to for _, to in changed)]


def action_rules(
    rows, stable, flexible, *, source, target, algorithm, measure, min_support, certainty, max_length,
    min_confidence, significance="off", min_stable=0, min_flexible=1, from_certainty=0,
):  # fmt: skip
    attributes = [attribute for attribute in stable + flexible if values_of(rows, attribute)]
    max_length = min(max_length, len(attributes))
    find = marked_sets if algorithm == "apriori" else lers
    found = []
    for terms, (to_matches, to_hits) in find(
        rows, attributes, target, min_support, certainty, max_length
    ).items():
        kept = sorted(term for term in terms if term[0] in stable)
        changed = sorted(term for term in terms if term[0] in flexible)
        if len(changed) < min_flexible or len(kept) < min_stable:
            continue
        for values in from_sides(rows, changed, algorithm):
            changes = [(attribute, old, new) for (attribute, new), old in zip(changed, values, strict=True)]
            side = kept + [(attribute, old) for attribute, old, _ in changes if old is not None]
            (from_matches, from_hits), (_, from_wanted) = count(rows, side, source), count(rows, side, target)
            if not from_hits:
                continue
            if algorithm == "apriori" and (
                from_hits < min_support or from_hits < from_certainty * from_matches
            ):
                continue
            support, confidence = to_hits, Fraction(to_hits, to_matches)
            if measure == "two-sided":
                support, confidence = min(from_hits, to_hits), confidence * Fraction(from_hits, from_matches)
            if support < min_support or confidence < min_confidence:
                continue
            if significance != "off":
                possible = possible_rules(rows, attributes, flexible, len(terms))
                if fisher_p(to_hits, to_matches, from_wanted, from_matches) > significance / (
                    max_length * possible
                ):
                    continue
            gain = Fraction(to_hits, to_matches) - Fraction(from_wanted, from_matches)
            counts = (from_matches, from_hits, to_matches, to_hits)
            uplift = gain * from_matches / len(rows)
            found.append((kept, changes, counts, support, float(confidence), float(uplift), float(gain)))
    return sorted(found, key=repr)


def possible_rules(rows, attributes, flexible, length):
    total = 0
    for chosen in combinations(attributes, length):
        ways = 1
        for attribute in chosen:
            ways *= len(values_of(rows, attribute)) ** (2 if attribute in flexible else 1)
        total += ways
    return total


def as_naive(records):
    """JSON records in the shape that `action_rules` gives."""
    shaped = [
        (
            sorted(record["stable"].items()),
            [(change["attribute"], change["from"], change["to"]) for change in record["changes"]],
            tuple(record["counts"][name] for name in ("from_matches", "from_hits", "to_matches", "to_hits")),
            *(record[name] for name in ("support", "confidence", "uplift", "gain")),
        )
        for record in records
    ]
    return sorted(shaped, key=repr)

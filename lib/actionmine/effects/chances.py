"""A model of a chance: a sum, on the log-odds scale, of a few products of simple factors."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from actionmine.effects.objects import Objects
from actionmine.tables.layout import Layout

RAMP, BAND = -1, -2
# The code of a new object's value that the model knows nothing of. It picks a table's last entry.
UNKNOWN = -1


class Factor(NamedTuple):
    """1 where the attribute has `code`.

    A RAMP instead rises from 0 at the number `low` to 1 above `high`, and a BAND is 1 on (low, high].
    """

    attribute: int
    code: int
    low: float = 0.0
    high: float = 0.0
    average: float | None = None  # over the mined rows; it stands in where the code is UNKNOWN

    def of(self, objects: Objects) -> np.ndarray:
        if self.average is not None and (is_unknown := objects.codes[self.attribute] == UNKNOWN).any():
            return np.where(is_unknown, self.average, self._of_known(objects))
        return self._of_known(objects)

    def _of_known(self, objects: Objects) -> np.ndarray:
        if self.code >= 0:
            return objects.codes[self.attribute] == self.code
        numbers = objects.numbers[self.attribute]
        if self.code == BAND:
            return (numbers > self.low) & (numbers <= self.high)
        if self.low == self.high:
            return numbers > self.low
        return (numbers.clip(self.low, self.high) - self.low) / (self.high - self.low)


Product = tuple[Factor, ...]


def product_of(product: Product, objects: Objects) -> np.ndarray:
    return reduce(np.multiply, (factor.of(objects) for factor in product))


def expit(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits.clip(-30, 30)))


@dataclass(frozen=True, eq=False)
class ChanceModel:
    intercept: float
    products: Mapping[Product, float]  # with their weights
    tables: Mapping[int, np.ndarray]  # by attribute: what each code adds

    def logits(self, objects: Objects) -> np.ndarray:
        return self.intercept + self._sum(objects, self.products, self.tables)

    def part(self, objects: Objects, attributes: Collection[int]) -> np.ndarray:
        """What these attributes add to the logits."""
        return self._sum(objects, self.touching(attributes), [a for a in self.tables if a in attributes])

    def lift(self, objects: Objects, layout: Layout, terms: Sequence[int], typical: np.ndarray) -> np.ndarray:
        """What these values would add to the objects' logits."""
        changed = layout.attribute_of[list(terms)].tolist()
        return self.part(objects.given(layout, terms, typical), changed) - self.part(objects, changed)

    def touching(self, attributes: Collection[int]) -> list[Product]:
        return [product for product in self.products if any(f.attribute in attributes for f in product)]

    def needs(self, attributes: Collection[int]) -> set[int]:
        """The attributes that `part` reads."""
        return {*attributes, *(f.attribute for product in self.touching(attributes) for f in product)}

    @property
    def attributes(self) -> set[int]:
        return {*self.tables, *(factor.attribute for product in self.products for factor in product)}

    def _sum(self, objects: Objects, products: Iterable[Product], tables: Iterable[int]) -> np.ndarray:
        total = np.zeros(objects.count)
        for product in products:
            total += self.products[product] * product_of(product, objects)
        for attribute in tables:
            total += self.tables[attribute].take(objects.codes[attribute])
        return total

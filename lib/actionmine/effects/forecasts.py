"""What rules keep of their study, so that each new object can get its own numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from actionmine.effects.chances import ChanceModel, Factor
from actionmine.effects.comparing import Study
from actionmine.effects.objects import Objects
from actionmine.effects.possible import Possible

_DECIMALS = 7  # further digits would show how one machine rounds


@dataclass(frozen=True, eq=False)
class Forecast:
    model: ChanceModel  # of the wanted class, with averages for UNKNOWN values
    typical: np.ndarray  # see `Sample.typical`; a column of few numbers has its median too
    possible: Possible
    gaps: tuple[int, ...]  # the attributes that had missing cells, so that the model knows what those mean

    @classmethod
    def of(cls, study: Study) -> Self:
        model, layout, objects = study.model, study.layout, study.sample.objects

        def mean(values: np.ndarray) -> float:
            return round(float(np.average(values, weights=study.sample.weights)), _DECIMALS) + 0.0

        def averaged(factor: Factor) -> Factor:
            return factor._replace(average=mean(factor.of(objects)))

        products = {tuple(map(averaged, p)): round(weight, _DECIMALS) for p, weight in model.products.items()}
        tables = {
            attribute: np.append(table.round(_DECIMALS) + 0.0, mean(table[objects.codes[attribute]]))
            for attribute, table in model.tables.items()
        }
        typical = study.sample.typical.copy()
        for attribute, column in enumerate(layout.attributes):
            if column.kind == "numbers" and objects.codes[attribute].any():
                typical[layout.offsets[attribute]] = np.nanmedian(objects.amounts(layout, attribute))
        gaps = tuple(a for a in sorted(model.attributes) if not objects.codes[a].all())
        rounded = ChanceModel(round(model.intercept, _DECIMALS), products, tables)
        return cls(rounded, typical, study.possible, gaps)

    def lift(self, objects: Objects, terms: Sequence[int]) -> np.ndarray:
        """What these values would add to the objects' logits. Only `needs(terms)` are read."""
        return self.model.lift(objects, self.possible.layout, terms, self.typical)

    def needs(self, terms: Sequence[int]) -> set[int]:
        return self.model.needs(self.possible.layout.attribute_of[list(terms)].tolist())

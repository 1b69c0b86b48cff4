"""What a table of head-to-head shares says: who dominates, and which mix cannot be beaten."""

from functools import cached_property

import numpy as np
import pandas as pd

from gamelab.chance.checks import Array
from gamelab.chance.display import number, percent
from gamelab.engine import intervals, maximin

_EQUAL = 1e-9
# Stretches a 95% interval to about 99.99%: among many pairs, some clear 95% by luck.
_CAUTION = 2


class Matchups:
    """Each entrant's share of the win against each, itself included.

    `table` has a row for every ordered pair, with the columns `noun`, "opponent", "share", "low",
    "high" (the 95% interval; the share itself if exact) and "exact". With more than two `players`,
    an entrant faces a field of the opponent. `method` says how the shares were found. Where seats
    play for score, `of` is "score", and that column takes the place of the share throughout.
    """

    def __init__(
        self, table: pd.DataFrame, *, noun: str = "bot", players: int = 2, method: str = ""
    ) -> None:
        self.table, self.noun, self.players, self.method = table, noun, players, method
        self.of = "score" if "score" in table else "share"
        self.names: list[str] = list(dict.fromkeys(table[noun]))
        self.exact = bool(table["exact"].all())

    def grid(self, column: str) -> pd.DataFrame:
        """A column of the table, with a row for each entrant and a column for each opponent."""
        grid = self.table.pivot(index=self.noun, columns="opponent", values=column)
        return grid.reindex(index=self.names, columns=self.names)

    @cached_property
    def matrix(self) -> pd.DataFrame:
        """The share or mean score of each row against each column, averaged over seats."""
        return self.grid(self.of)

    @cached_property
    def _bounds(self) -> tuple[Array, Array]:
        share = self.matrix.to_numpy(float)
        low, high = (
            share + _CAUTION * (self.grid(end).to_numpy(float) - share) for end in ("low", "high")
        )
        return low, high

    @cached_property
    def _unsurpassed(self) -> list[str]:
        """Those surely as good as every other against every opponent."""
        low, high = self._bounds
        return [
            name
            for row, name in enumerate(self.names)
            if (low[row] >= np.delete(high, row, axis=0) - _EQUAL).all()
        ]

    @property
    def dominant(self) -> str | None:
        """The one that does at least as well as every other against every opponent, or None.

        A sampled lead counts only when it is far outside the noise. Of equals this is the first,
        but when all are equal none dominates.
        """
        top = self._unsurpassed
        return top[0] if 0 < len(top) < len(self.names) else None

    @property
    def verdict(self) -> str:
        """Whether any dominates, as a sentence."""
        top, noun = self._unsurpassed, self.noun
        # Tables that mix several opponents are not played.
        rival = "opponent" if self.players == 2 else f"field of one {noun}"
        if len(top) == len(self.names):
            return f"Every {noun} does equally well against every {rival}."
        if top:
            who = f"{top[0]} dominates" if len(top) == 1 else f"{' and '.join(top)} dominate alike"
            return f"{who}: no other {noun} here does better against any {rival}."
        low, high = self._bounds
        beats = (low > high.T + _EQUAL).sum(axis=1)
        if self.players == 2 and beats.max() == len(self.names) - 1:
            name, lead = self.names[beats.argmax()], f"beats every other {noun} head to head"
            if self.undecided:
                return f"Too close to call whether {name} dominates, though it {lead}."
            return f"{name} {lead}, but does not dominate: another beats some opponent by more."
        if self.undecided:
            return f"Too close to call: this sample cannot tell whether one {noun} dominates."
        return f"No {noun} dominates: the best choice depends on the opponent."

    @property
    def undecided(self) -> bool:
        """Whether the sample neither shows a dominant entrant nor rules one out."""
        low, high = self._bounds
        possible = (high >= low.max(axis=0) - _EQUAL).all(axis=1).any()
        return bool(possible) and not self._unsurpassed

    @cached_property
    def _why_no_mix(self) -> str:
        share = self.matrix.to_numpy(float)
        if self.players > 2:
            return (
                f"with {self.players} seats it depends on tables of three or more different "
                f"{self.noun}s or uneven teams, and only one against a field was played"
            )
        if self.of == "score" and np.ptp(share + share.T) > _EQUAL:
            return "the two scores have no fixed total, so one's loss is not the other's gain"
        if self.of == "share" and not np.allclose(share + share.T, 1, rtol=0, atol=_EQUAL):
            return "both sides can lose, so one's loss is not the other's gain"
        return ""

    @cached_property
    def mix(self) -> "pd.Series[float] | None":
        """How often to pick each so that none does better than you; see `mix_note`."""
        if self._why_no_mix:
            return None
        return pd.Series(maximin(self.matrix.to_numpy(float) - 0.5), self.matrix.index, name="mix")

    @property
    def mix_note(self) -> str:
        """What the mix is and means, or why there is none."""
        if self.mix is None:
            return f"No equilibrium mix is given: {self._why_no_mix}."
        parts = ", ".join(f"{name} {percent(p)}" for name, p in self.mix.items() if p)
        meaning = f"Picked this often before seats are drawn, it loses to no {self.noun} here"
        if self.exact:
            return f"An equilibrium mix: {parts}. {meaning} on average."
        return (
            f"An estimated equilibrium mix: {parts}. {meaning} in this sample; "
            "where matchups are close, another sample may give a very different mix."
        )

    def __repr__(self) -> str:
        scored = self.of == "score"
        shown = self.matrix.map((lambda x: number(round(x, 12))) if scored else percent)
        against = "each column" if self.players == 2 else "a field of each column"
        heading = f"Each row's {'mean score' if scored else 'share of the win'} against {against}:"
        lines = [self.method, heading, shown.rename_axis(index=None, columns=None).to_string()]
        if not self.exact:
            low, value, high = (self.table[name] for name in ("low", self.of, "high"))
            reach = max((value - low).max(), (high - value).max())
            size = f"{reach:.2g}" if scored else f"{percent(reach).removesuffix('%')} points"
            said = f"95% intervals reach up to {size} either way."
            lines.append(said if reach < np.inf else f"For some pairs, {intervals.UNBOUNDED}.")
        return "\n".join(filter(None, [*lines, self.verdict, self.mix_note]))

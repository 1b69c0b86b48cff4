"""A strategy as a table, in the game's own words."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np

from gamelab._lazy import pd
from gamelab.chance.checks import Array
from gamelab.engine.endings import End
from gamelab.engine.exact.extensive_form import ExtensiveForm
from gamelab.engine.exact.markov_chain import MarkovChain
from gamelab.engine.game import given_seat_names, has_secrets
from gamelab.engine.recall import CHOSE, SAW, frozen, glimpse


def strategy_table(form: ExtensiveForm, strategy: Array, method: str) -> "pd.DataFrame":
    """A row for each option of each decision that offers a choice."""
    chain = MarkovChain(form.graph, form.policy(strategy))
    reach, endless = (form.totals(form.taken(strategy, x)) for x in (chain.visits, chain.recurring))
    columns = {
        "seat": form.owner,
        "view": form.by_slot(np.array(_situations(form), dtype=object), ""),
        "option": pd.Series(form.options, dtype=object),
        "chance": strategy,
        "worth": form.worths(strategy, form.values(strategy)),
        "reach": form.by_slot(np.where(endless > 0, np.inf, reach), 0.0),
    }
    table = pd.DataFrame(columns)[form.by_slot(form.sizes > 1, False)]
    table = table.sort_values("seat", kind="stable", ignore_index=True)
    table.attrs.update(kind="strategy", method=method, seats=list(given_seat_names(form.game)))
    table.attrs["scored"] = form.utility.scored
    return table


def _situations(form: ExtensiveForm) -> list[str]:
    """Each information set in words, with as much of the past as it takes to tell it apart."""
    game: Any = form.game
    words, alike = [], defaultdict(list)
    for number, (state, seen, seat, *_) in enumerate(form.decisions):
        view = str(game.describe(game.view(state, seat) if has_secrets(game) else state))
        words.append(f"{view}, then {_listed(seen)}" if seen else view)
        alike[seat, words[-1]].append(number)
    groups = [numbers for numbers in alike.values() if len(numbers) > 1]
    views = _views(form) if groups and has_secrets(game) else {}
    for numbers in groups:
        pasts = [_past(form, number, views) for number in numbers]
        for number, past in zip(numbers, pasts, strict=True):
            if past and len(set(pasts)) > 1:
                words[number] += f" (earlier: {past})"
        offers = [_listed(form.decisions[number].options) for number in numbers]
        for copy, (number, offer) in enumerate(zip(numbers, offers, strict=True), 1):
            if len(set(pasts)) < len(numbers):
                # Where describe() leaves out all that differs, a number must do.
                apart = len(set(zip(pasts, offers, strict=True))) == len(numbers)
                words[number] += f" (offered {offer})" if apart else f" (case {copy})"
    return words


def _views(form: ExtensiveForm) -> dict[Any, Any]:
    """A state and seat for each frozen view, since `describe` wants it as the game made it."""
    game: Any = form.game
    states = (state for state in form.graph.codes if type(state) is not End)
    return {glimpse(game.view, x, seat): (x, seat) for x in states for seat in range(form.players)}


def _past(form: ExtensiveForm, number: int, views: dict[Any, Any]) -> str:
    """The views that the seat has had before this one, and the choices that it made."""
    game: Any = form.game
    if (history := form.history(number)) is None:
        return ""
    entries, parts, options = history(), [], ()
    decision = form.decisions[number]
    if entries[-1:] == [(SAW, frozen(game.view(decision.state, decision.seat)))]:
        entries.pop()
    for kind, entry in entries:
        if kind == SAW:
            with suppress(Exception):  # describe() need only know the views of seats that decide
                parts.append(str(game.describe(game.view(*views[entry]))))
        elif kind == CHOSE:
            parts.append(f"chose {options[entry]}")
        else:
            seen, options = entry
            parts += [f"saw {_listed(seen)}"] * bool(seen)
    return "; ".join(parts)


def _listed(items: Any) -> str:
    return ", ".join(map(str, items))

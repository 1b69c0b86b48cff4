"""The JSON export of the BG Stats app, as a row for each player in each play."""

import json
import math
import re
from collections import Counter
from typing import Any

import pandas as pd

from gamelab._warnings import warn
from gamelab.sheets.columns import key, tidy

#: What every player who was not named is called. They are not one person.
ANONYMOUS = "Anonymous player"
#: A play's `scoringSetting`, less any 8, is 0 for the game's own and from 4 up if co-operative.
_COOPERATIVE = 4
_TERM = r"[-+]?[0-9]+(?:\.[0-9]+)?"


def is_json(start: bytes) -> bool:
    return bool(re.match(rb'[^"{,;]{0,4}\s*\{\s*"', start.replace(b"\0", b"")))


def plays(text: str) -> pd.DataFrame:
    try:
        export = json.loads(text)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"it is damaged JSON ({error}). Export it again.") from None
    try:
        rows = _rows(export)
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(
            f"it is JSON, but not laid out as a BG Stats export ({type(error).__name__}: {error}). "
            "Export it from the app's settings, or save your games as CSV."
        ) from None
    if not rows:
        raise ValueError("the export has no plays with players in them.")
    table = pd.DataFrame(rows)
    table["date"] = pd.to_datetime(table["date"], format="ISO8601", errors="coerce")
    return table.astype({"won": "boolean", "started": "boolean"})


def _rows(export: Any) -> list[dict[str, Any]]:
    games = {game["id"]: game for game in export["games"]}
    places = {place["id"]: place["name"] for place in export.get("locations", ())}
    names, rows = _names(export["players"]), []
    counted = [play for play in export["plays"] if not play.get("ignored")]
    if ignored := len(export["plays"]) - len(counted):
        warn(f"{ignored:,} of the plays are marked to be ignored for statistics, and are left out.")
    for number, play in enumerate(counted, 1):
        game, scores = games[play["gameRefId"]], play.get("playerScores") or ()
        setting = (play.get("scoringSetting") or 0) % 8
        together = setting >= _COOPERATIVE if setting else bool(game.get("cooperative"))
        # With no winner marked, a contest has no result, but a lone player or a team has lost.
        decided = together or len(scores) == 1 or any(x.get("winner") for x in scores)
        started = any(x.get("startPlayer") for x in scores)
        for x in scores:
            rows.append(
                {
                    "play": number,
                    "date": play.get("playDate"),
                    "title": tidy(game["name"]),
                    "player": tidy(x.get("anonymousName") or "") or names[x["playerRefId"]],
                    "won": bool(x.get("winner")) if decided else None,
                    "score": _total(x.get("score")),
                    "place": _total(x.get("rank")) or math.nan,
                    "seat": _total(x.get("startPosition")) or math.nan,
                    "started": bool(x.get("startPlayer")) if started else None,
                    "role": tidy(x.get("role") or "") or None,
                    "team": (x.get("team") or None) if play.get("usesTeams") else None,
                    "team role": tidy(x.get("teamRole") or "") or None,
                    "new player": bool(x.get("newPlayer")),
                    "cooperative": together,
                    "board": tidy(play.get("board") or "") or None,
                    "location": places.get(play.get("locationRefId")),
                    "minutes": _total(play.get("durationMin")) or math.nan,
                }
            )
    return rows


def _names(players: list[Any]) -> dict[Any, str]:
    """Two people of one name are told apart by a number."""
    seen: Counter[str] = Counter()
    names = {}
    for player in players:
        name = ANONYMOUS if player.get("isAnonymous") else tidy(player["name"])
        seen[key(name)] += name != ANONYMOUS
        names[player["id"]] = f"{name} ({seen[key(name)]})" if seen[key(name)] > 1 else name
    return names


def _total(typed: Any) -> float:
    """The app keeps a score as it was typed, which may be a sum such as "15+16-4"."""
    text = "".join(str(typed).replace(",", ".").split())
    if not re.fullmatch(rf"{_TERM}(?:(?=[-+]){_TERM})*", text):
        return math.nan
    return sum(map(float, re.findall(_TERM, text)))

"""The stored study: best play at every table of up to four that seats both faiths."""

from dataclasses import replace

from gamelab.engine import evaluate, solve
from gamelab.gamedata import StoredStudy, bundled, pd

from .bots import accept_terms
from .game import Cromwell

TABLES = ((1, 1), (2, 1), (1, 2), (3, 1), (2, 2), (1, 3))


def study() -> "pd.DataFrame":
    """Exact results of best play, by `game` (a variant in studied.toml) and who is at the table.

    | Column | Is |
    |---|---|
    | `catholics`, `protestants` | how many play |
    | `catholic_share`, `protestant_share` | that faith's shares of the win, added up |
    | `rejections` | the players' towns that reject terms, on average |
    | `dead` | the tokens killed in all five towns, on average |
    | `dead_accepting` | the same if every player accepts terms and nobody gives aid |

    Tables of four are solved only for the rules as assumed, with aid and without.
    `python -m gamelab.games.cromwell` makes the table again, in about a minute.

    >>> round(float(study()["catholic_share"][0]), 3)
    0.238
    """
    return STUDY.read()


def _row(game: Cromwell, catholics: int, protestants: int) -> dict[str, float]:
    game = replace(game, players=catholics + protestants, catholics=catholics)
    best = solve(game)
    # Who dies does not depend on the settlement, which is most of the work of evaluating.
    sieges = replace(game, settle_neutrals=False, release_faces=0, resettle_faces=0)
    return {
        "catholics": catholics,
        "protestants": protestants,
        "catholic_share": sum(best.share[:catholics]),
        "protestant_share": sum(best.share[catholics:]),
        "rejections": best.tallies.get("terms rejected", 0),
        "dead": best.tallies["dead"],
        "dead_accepting": evaluate(sieges, accept_terms).tallies["dead"],
    }


def _recipe(name: str) -> "pd.DataFrame":
    game = STUDY.games()[name]
    tables = TABLES if game in (Cromwell(), Cromwell(aids=0)) else TABLES[:3]
    return pd.DataFrame([_row(game, *table) for table in tables]).round(8)


_COLUMNS = ["game", "catholics", "protestants", "catholic_share", "protestant_share"]
_COLUMNS += ["rejections", "dead", "dead_accepting"]
STUDY = StoredStudy(bundled("data") / "cromwell" / "studied.csv", Cromwell, _COLUMNS, _recipe)

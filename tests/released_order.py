"""The released programs play each game's first bot, and a stronger one has since gone first."""

from gamelab.games import britannia, cromwell, ecw, impulse, royal_house, vietnam

FIRST = {
    britannia.Ireland: "opportunist",
    cromwell.Cromwell: "accept terms",
    ecw.Battle: "melee",
    ecw.Melee: "cheapest parry",
    impulse.Corridor: "assault",
    royal_house.RoyalHouse: "greedy",
    vietnam.Vietnam: "historical",
}


def restore(patch=setattr):
    """Put first the bots that commit 3aa124b did."""
    for kind, name in FIRST.items():

        def strategies(game, usual=kind.strategies, name=name):
            return {name: None} | usual(game)

        patch(kind, "strategies", strategies)

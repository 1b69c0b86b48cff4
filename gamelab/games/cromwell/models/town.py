"""Exact odds for one town."""

from gamelab.chance import Dist, Numbers, batched, binomial, checks

MAX_COUNT = 1000


@batched
def massacre(dice: Numbers = 10, rerolls: Numbers = 2) -> Dist:
    """Tokens lost when a town rejects terms: one for each die that ever shows a six.

    Each of the `dice` that shows no six is thrown again, up to `rerolls` times.

    >>> round(massacre().mean(), 3)
    4.213
    """
    dice, rerolls = checks.whole("dice", dice, 0, MAX_COUNT), checks.whole("rerolls", rerolls)
    checks.batch_shape(dice=dice, rerolls=rerolls)
    # Counting the dice that never show a six keeps that small chance accurate.
    return dice - binomial(dice, (5 / 6) ** (rerolls + 1))


@batched
def survivors(
    tokens: Numbers,
    surrender: Numbers,
    assault_dice: Numbers = 3,
    massacre_dice: Numbers = 10,
    rerolls: Numbers = 2,
) -> Dist:
    """Tokens alive after the assault and, unless the town surrenders, the massacre.

    Args:
        tokens: The town's people. Each six on the `assault_dice` or `massacre_dice` kills one.
        rerolls: How often each of the `massacre_dice` that shows no six is thrown again.

    >>> round(survivors(8, surrender=True).mean(), 3)
    7.5
    """
    tokens, surrender, assault_dice, massacre_dice, rerolls = checks.together(
        tokens=(checks.whole, tokens, 0, MAX_COUNT),
        surrender=(checks.flag, surrender),
        assault_dice=(checks.whole, assault_dice, 0, MAX_COUNT),
        massacre_dice=(checks.whole, massacre_dice, 0, MAX_COUNT),
        rerolls=(checks.whole, rerolls),
    )
    dead = binomial(assault_dice, 1 / 6) + massacre(massacre_dice * ~surrender, rerolls)
    return (tokens - dead).clip(low=0)


@batched
def score(
    tokens: Numbers,
    surrender: Numbers,
    assault_dice: Numbers = 3,
    massacre_dice: Numbers = 10,
    rerolls: Numbers = 2,
) -> Dist:
    """A Catholic player's points: the `survivors` released at the settlement, on a 1.

    `tokens`, `surrender`, `assault_dice`, `massacre_dice` and `rerolls` are as in `survivors`.

    >>> round(score(8, surrender=True).mean(), 3)
    1.25
    """
    return binomial(survivors(tokens, surrender, assault_dice, massacre_dice, rerolls), 1 / 6)

"""Errors for a sound game or bot that the exact methods cannot take. Callers may sample instead."""


class NotExact(ValueError):
    """This can be simulated, but not computed exactly."""


class TooLarge(NotExact):
    """The game is past a limit of the exact methods."""


class Simultaneous(NotExact):
    """Seats choose together, so best play may be a mix."""


class NeedsRecall(NotExact):
    """A bot asked what its seat remembers, which merged states cannot tell it."""


class Unmergeable(NotExact, TypeError):
    """Equal states cannot be recognised as equal."""


class Mismatch(ValueError):
    """The answers already given in a step could not have been given from this state."""


class CannotLearn(ValueError):
    """Random play gives a learner nothing to go on."""


class NoDecisions(CannotLearn):
    """No seat ever has a choice, so a bot has nothing to learn."""

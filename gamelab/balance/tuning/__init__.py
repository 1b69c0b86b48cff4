"""`tune`: the setting that brings one measure, or several, to a goal."""

from gamelab.balance.tuning.each import Tunings
from gamelab.balance.tuning.patch import Patch
from gamelab.balance.tuning.result import Tuning
from gamelab.balance.tuning.search import tune

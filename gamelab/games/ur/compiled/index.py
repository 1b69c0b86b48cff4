"""A perfect index of positions, always seen from the side to move.

A *layer* holds the positions in which the mover has `a` pieces still to bear off, and the other
side `b`. In a layer, a *block* has one pair of *lanes*: bit masks of each side's squares from the
first shared one onwards. In a block there is a row for each of the mover's *homes* and a column
for each of the other side's. A home is a side's squares before the lane, and its prisoners.
Homes are numbered by how many pieces they use, so those that fit in a block come first.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numba import carray, extending, types

from gamelab import engine
from gamelab.chance import Array

from ..game import Ur

MAX_LANE, MAX_HOME = 16, 8
at = np.uint64  # an unsigned index skips numba's test for counting from the end

# These `fastmath` flags make `max` one instruction, and reorder no sum.
_OPTIONS: Any = {"nogil": True, "error_model": "numpy", "forceinline": True}
compiled: Any = partial(engine.compiled, fastmath={"nnan", "nsz"}, **_OPTIONS)
intrinsic: Any = extending.intrinsic  # its annotations count the typing context as an argument


@intrinsic
def pointer(context: Any, address: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(types.voidptr))

    return types.voidptr(address), build


@intrinsic
def put(context: Any, array: Any, place: Any, value: Any) -> Any:
    """`array[place] = value`, in a way that keeps the compiler from vectorising the loop around it.

    Most loops over a block run a handful of times, and vectorising them halves the solver's speed.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.gep(data, [arguments[1]])
        builder.store_atomic(arguments[2], address, "monotonic", value.bitwidth // 8)

    return types.void(array, place, value), build


@intrinsic
def pick(context: Any, test: Any, one: Any, other: Any) -> Any:
    """`one if test else other`, with no branch for the processor to guess wrongly."""
    return one(test, one, other), lambda context, builder, _, arguments: builder.select(*arguments)


def uncounted(x: Any) -> Any:
    """The same value, but in compiled code its arrays are views with no reference count.

    Counting at each inner call makes the solver five times slower. A view keeps nothing alive,
    so use this only on a kernel's arguments, which its caller holds, and return no view.
    """
    return x


@extending.overload(uncounted, jit_options=_OPTIONS, strict=False)  # lambdas have no annotations
def _uncounted(x: Any) -> Any:
    if isinstance(x, types.Array) and x.layout == "C":
        return lambda x: carray(pointer(x.ctypes.data), x.shape, x.dtype)
    if isinstance(x, types.BaseTuple) and (half := len(x) // 2):  # halving compiles sooner
        return lambda x: uncounted(x[:half]) + uncounted(x[half:])
    if isinstance(x, types.BaseTuple):
        return lambda x: (uncounted(x[0]),)
    return lambda x: x


class Index(NamedTuple):
    #: The number of squares before the lane, and the lane's shared bits.
    home: int
    shared: int
    #: The number of pieces in each lane.
    bits: Array
    #: The number of homes that use at most so many pieces.
    homes: Array
    #: The number of the home with [prisoners, mask of squares].
    rank: Array
    #: Where the blocks of [a, b, mover's lane] begin. The last entry is the layer's size.
    first: Array
    #: The columns in all blocks before [b, other's lane with the mover's squares taken out].
    before: Array
    #: [taken, mask], for bytes: the mask with the taken bits removed and the gaps closed.
    squeeze: Array


def fits(game: Ur) -> bool:
    """Whether the board is small enough to be indexed."""
    home = game.path.shared[0] - 1
    return home <= MAX_HOME and game.path.squares - home <= MAX_LANE


def list_homes(game: Ur) -> list[tuple[int, int, int]]:
    """Each home as (pieces used, prisoners, mask), in the order of their numbers."""
    cells = range(game.pieces + 1 if game.prison else 1)
    masks = range(1 << game.path.shared[0] - 1)
    homes = sorted((cell + mask.bit_count(), cell, mask) for cell in cells for mask in masks)
    return [home for home in homes if home[0] <= game.pieces]


def build_index(game: Ur) -> Index:
    (low, high), levels = game.path.shared, game.pieces + 1
    home, shared = low - 1, (1 << high - low + 1) - 1
    lanes = np.arange(max(1 << game.path.squares - home, 256))
    count = np.bitwise_count(lanes).astype(np.int64)
    lanes = lanes[: 1 << game.path.squares - home]

    used, cells, masks = np.array(list_homes(game)).T
    homes = np.searchsorted(used, np.arange(levels), side="right").astype(np.int64)
    rank = np.zeros((levels, 1 << home), np.int64)
    rank[cells, masks] = np.arange(len(used))

    spare = np.arange(levels)[:, None] - count[lanes]
    rows = np.where(spare >= 0, homes[np.maximum(spare, 0)], 0)
    before = _running(rows)
    first = _running(rows[:, None] * before[:, len(lanes) >> count[lanes & shared]])

    taken, mask = np.ogrid[:256, :256]
    squeeze = sum(
        ((mask & ~taken) >> bit & 1) << bit - count[taken & (1 << bit) - 1] for bit in range(8)
    )
    return Index(home, shared, count, homes, rank, first, before, np.asarray(squeeze, np.uint8))


def _running(sizes: Array) -> Array:
    return np.ascontiguousarray(np.insert(sizes.cumsum(axis=-1), 0, 0, axis=-1))


@compiled
def block_start(index: Index, a: int, b: int, own: int, other: int) -> int:
    if a > b:  # a layer and its mirror share one order of blocks, so both are read in a stream
        a, b, own, other = b, a, other, own
    taken = own & index.shared
    low = np.int64(index.squeeze[at(taken & 255), at(other & 255)])
    high = np.int64(index.squeeze[at(taken >> 8), at(other >> 8)])
    before = index.before[at(b), at(low | high << 8 - index.bits[at(taken & 255)])]
    return index.first[at(a), at(b), at(own)] + homes_left(index, a, own) * before


@compiled
def homes_left(index: Index, pieces: int, lane: int) -> int:
    """How many homes a side can have, with so many pieces in play and this lane."""
    return index.homes[at(pieces - index.bits[at(lane)])]

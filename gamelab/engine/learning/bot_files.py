"""A learned bot's file: numpy's zip of arrays, one of which is a header in JSON."""

import io
import json
import os
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from gamelab._files import atomic_write
from gamelab._lazy import pd
from gamelab.engine.endings import Utility
from gamelab.engine.learning.learned_bot import LearnedBot, Origin, origin_of, policy_of

FORMAT = 1
_LARGEST = 64_000_000


def write_bot(bot: LearnedBot, path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() != ".bot":
        raise ValueError(f"path is {str(path)!r}; a bot's file must end in .bot.")
    policy, file = policy_of(bot), io.BytesIO()
    assert policy is not None
    header = {
        "format": FORMAT,
        "game": origin_of(bot)._asdict(),
        "games": bot.games,
        "caution": bot.caution,
        "strength": bot.strength.to_dict("list"),
        "habits": bot.habits.to_dict("list"),
        "mixes": policy.mixes,
        "reward": asdict(policy.reward),
        "schema": policy.encoder.schema,
    }
    text = np.frombuffer(json.dumps(header).encode(), np.uint8)
    np.savez_compressed(file, header=text, **policy.network._asdict())
    atomic_write(path, file.getvalue())


def read_bot(path: str | os.PathLike[str]) -> LearnedBot:
    """A bot that `gl.save` wrote. It warns if it is then used in another game than it learned.

    >>> import gamelab as gl
    >>> "caravan" in list(read_bot(gl.example("market/market.bot")).habits["option"])
    True
    """
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be the name of a .bot file, not {path!r:.60}.")
    try:
        file = open(path, "rb")  # noqa: SIM115 (only this error is the system's, and not damage)
    except OSError as error:
        raise type(error)(f"Cannot read {path}: {error.strerror}.") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            if sum(each.file_size for each in archive.infolist()) > _LARGEST:
                raise ValueError(f"it holds more than {_LARGEST:,} bytes")

            def part(name: str) -> Any:
                return np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)

            header = json.loads(part("header").tobytes())
            if header["format"] <= FORMAT:
                return _bot(header, part("names"), part("weights"))
    except Exception as error:
        raise ValueError(
            f"{path} is damaged, or is not a bot's file ({error}). Use a copy of it, or learn the "
            "game again and write the bot with gl.save."
        ) from error
    raise ValueError(
        f"{path} has format {header['format']}, from a newer gamelab; this one reads up to format "
        f"{FORMAT}. Upgrade gamelab."
    )


def _bot(header: dict[str, Any], names: Any, weights: Any) -> LearnedBot:
    from gamelab.engine.learning.encoder import Encoder
    from gamelab.engine.learning.network import Network  # it loads numba
    from gamelab.engine.learning.policy import Policy
    from gamelab.engine.learning.reward import Reward

    reward = Reward(**header["reward"] | {"utility": Utility(**header["reward"]["utility"])})
    network = Network(names, weights).checked()
    policy = Policy(Encoder(header["schema"]), network, reward, bool(header["mixes"]))
    bot = LearnedBot(policy, Origin(**header["game"]), int(header["games"]))
    options = pd.Series(header["habits"].get("option", ()), dtype=object)
    bot.habits = pd.DataFrame(header["habits"] | {"option": options})
    bot.strength, bot.caution = pd.DataFrame(header["strength"]), str(header["caution"])
    return bot

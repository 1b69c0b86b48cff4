import tqdm.auto

import gamelab as gl
from gamelab import _progress


def test_a_bar_is_built_only_once_it_is_due(monkeypatch):
    built, real = [], tqdm.auto.tqdm
    monkeypatch.delenv("TQDM_DISABLE")
    monkeypatch.setattr(
        tqdm.auto, "tqdm", lambda **options: built.append(options) or real(**options)
    )
    monkeypatch.setattr(_progress, "_DELAY", 1e6)
    gl.sweep(lambda n: n, {"n": range(5)})
    assert not built
    monkeypatch.setattr(_progress, "_DELAY", -1)
    gl.sweep(lambda n: n, {"n": range(5)})
    assert [(x["desc"], x["total"]) for x in built] == [("Sweeping", 5)]

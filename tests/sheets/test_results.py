import re
from datetime import datetime, time

import openpyxl
import pytest

import gamelab as gl

CLEAN = "Die,1:2,1:1,3:1\n<=1,AE,Ar,Dr\n2-3,AR,Dr,DR\n4-5,Ar,DR,D*\n6+,Dr,DR,D\n"
ROWS = "<=1", "2-3", "4-5", "6+"
TABLE = gl.ResultsTable(
    {
        "1:2": dict(zip(ROWS, ["AE", "AR", "Ar", "Dr"], strict=True)),
        "1:1": dict(zip(ROWS, ["Ar", "Dr", "DR", "DR"], strict=True)),
        "3:1": dict(zip(ROWS, ["Dr", "DR", "D*", "D"], strict=True)),
    }
)


@pytest.fixture
def read(tmp_path):
    def reader(content, **options):
        if isinstance(content, str):
            (path := tmp_path / "crt.csv").write_text(content, "utf-8")
        else:
            book = openpyxl.Workbook()
            for row in content:
                book.active.append(row)
            for cells in options.pop("merge", ()):
                book.active.merge_cells(cells)
            book.save(path := tmp_path / "crt.xlsx")
        return gl.read_table(path, **options)

    return reader


def changed(**swaps):
    text = CLEAN
    for old, new in zip(
        ("1:2,1:1,3:1", "2-3", "4-5"), map(swaps.get, ("heads", "low", "high")), strict=True
    ):
        text = text.replace(old, new or old)
    return text


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace("Die", ""),
        CLEAN.replace("<=1", "1 or less").replace("6+", "≥ 6").replace("2-3", "2–3"),
        CLEAN.replace("<=1", "<2").replace("6+", ">5").replace("2-3", '"2, 3"'),
        "".join(f",{line},\n" for line in CLEAN.splitlines()),
        "\n".join([CLEAN.splitlines()[0], *CLEAN.splitlines()[:0:-1]]),
        changed(heads="1:02,01:01,3:01:00 AM"),
        changed(low="3-Feb", high="5-Apr"),
        changed(low="02. Mrz", high="04. Mai"),
        changed(low="2/3/2026", high="2026-04-05"),
    ],
)
def test_every_spelling_gives_the_table(read, text):
    assert read(text) == TABLE


def test_words_around_the_table_are_kept(read):
    table = read(f"Melee (2d6),,,\n,Odds,,\n{CLEAN}\nAE,attacker eliminated,,\n")
    assert (table.title, table.roll) == ("Melee (2d6)", "2d6")
    assert table.notes == ("Odds", "AE attacker eliminated")


@pytest.mark.parametrize("month_first", [True, False])
def test_a_workbook_that_took_odds_for_dates(read, month_first):
    def typed(a, b):
        return datetime(2026, *((a, b) if month_first else (b, a)))

    head = ["d6", typed(1, 2), typed(1, 1), typed(3, 1)]
    table = read([head, [1, "AE", "AR", "DR"], [typed(2, 6), typed(2, 1), "DR", "DE"]])
    assert table.columns == ("1-2", "1-1", "3-1")
    assert table.odds("1:2").p("2/1") == pytest.approx(5 / 6)
    with pytest.warns(UserWarning, match="read as 1-2, 1-1, 3-1"):
        assert read([head, ["1-6", "AE", "AR", "DR"]]).columns == table.columns


def test_times_merged_cells_and_numbers(read):
    rows = [["Fire"], ["d10", time(1, 2), time(10, 1)], ["1-9", 0, 1], [0, None, 3]]
    table = read(rows, merge=["A1:C1", "B3:B4"])
    assert (table.title, table.columns) == ("Fire", ("1:2", "10:1"))
    assert table.odds(["1:2", "10:1"]).mean().tolist() == pytest.approx([0, 1.2])


def test_percentile_and_d66_rows(read):
    assert read("roll,a\n01-05,crit\n06-95,hit\n96-00,miss\n").odds("a").p("miss") == 0.05
    table = read("d66,a\n11-26,miss\n31-66,hit\n")
    assert table.odds("a").p("hit") == pytest.approx(2 / 3)
    with pytest.raises(ValueError, match="takes no modifier"):
        table.odds("a", modifier=1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (changed(high="5"), "gap between the rows 2–3 and 5: 4 has no row"),
        (changed(high="3-5"), "rows 2–3 and 3–5 overlap"),
        (changed(high="2-3"), "overlap"),
        (changed(high="four"), "row 4 starts with 'four'"),
        (CLEAN.replace("6+,Dr", "six,Dr"), "row 5 starts with 'six'"),
        (CLEAN.replace("<=1", "one"), "row 2 starts with 'one'"),
        (changed(heads="1:1,1:1,3:1"), "heading '1:1' twice"),
        (changed(heads="1:1,,3:1"), "with no heading"),
        (CLEAN.replace("D*", "2-Jan"), "typed as 1/2 or 2/1"),
        ("name,cost\nScout,1\n", "no results table"),
        ("", "no results table"),
        ("Die,a\n3-4,x\n5-7,y\n", "which dice are rolled"),
        ("Die,a\n" + "1,x\n" * 3000, "up to 1,000 rows"),
    ],
)
def test_faults_are_named(read, text, words):
    with pytest.raises(ValueError, match=re.escape(words)):
        read(text)


def test_dice_that_go_past_the_rows_warn(read):
    with pytest.warns(UserWarning, match="d6 goes from 1 to 6, but the rows only from 1 to 2"):
        assert read("die,1:2\n1,AE\n2,EX\n", roll="d6").odds("1:2").p("EX") == pytest.approx(5 / 6)


@pytest.mark.parametrize(
    ("text", "chance"),
    [
        ("CRT (D2 = retreat two),\nDie,a\n1-4,miss\n5-6,hit\n", 2 / 6),
        *((f"{x},a\n<=8,miss\n9+,hit\n", 10 / 36) for x in ("D6+D6", "2 x D6", "Roll 2 d6")),
        ("d6+2,a\n3-7,miss\n8,hit\n", 1 / 6),
        ("d10,a\n0,hit\n1-9,miss\n", 0.1),
        ("d10,a\n1-8,miss\n9-0,hit\n", 0.2),
        (",a\nDie roll,\n1-5,miss\n6*,hit\n", 1 / 6),
        ("Die,a,b\n1-5,miss,miss\n6,hit,hit\nModifiers\n-1,in woods\n", 1 / 6),
        ("Title\nDie,a,hit\n1-5,miss,miss\n6,hit,hit\n", 1 / 6),
    ],
)
@pytest.mark.filterwarnings("error")
def test_the_dice_and_the_rows_are_found(read, text, chance):
    assert read(text).odds("a").p("hit") == pytest.approx(chance)


def test_what_stands_to_the_right_is_no_column(read):
    table = read("Die,1:1,2:1,Die,,Key\n1-3,AE,DE,1-3,,AE = attacker gone\n4-6,DE,DE,4-6,,\n")
    assert (table.columns, table.notes) == (("1:1", "2:1"), ("Key", "AE = attacker gone"))


def test_odds_beyond_a_heading(read):
    table = read("Die,<1:2,1:2,2:1,>2:1\n1-6,0,1,2,3\n")
    assert table.odds([0.4, 0.5, 2, 2.1]).mean().tolist() == [0, 1, 2, 3]


def test_headings_for_each_terrain(read):
    text = "Clear,1:2,1:1\nCity,2:1,3:1\n1-3,AE,DE\n4-6,DE,DE\n"
    with pytest.raises(ValueError, match="rows 1, 2 each have odds"):
        read(text)
    assert read(text, header=1).columns == ("1:2", "1:1")

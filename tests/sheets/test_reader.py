import re
import subprocess
import sys
import zipfile
from datetime import datetime, time, timedelta
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import gamelab as gl
from gamelab.sheets import limits

CLEAN = (
    "game,date,faction,score,gold\n"
    "1,2025-03-14,Éire,12.5,1200\n2,2025-04-03,Crown,-3.25,30\n3,2025-04-03,Crown,4,5\n"
)
EXPECTED = pd.DataFrame(
    {
        "game": [1, 2, 3],
        "date": pd.to_datetime(["2025-03-14", "2025-04-03", "2025-04-03"]).as_unit("us"),
        "faction": ["Éire", "Crown", "Crown"],
        "score": [12.5, -3.25, 4],
        "gold": [1200, 30, 5],
    }
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def reader(content, **options):
        path = tmp_path / "log.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return gl.read_playtests(path, **options)

    return reader


def dated(first, second):
    return CLEAN.replace("2025-03-14", first).replace("2025-04-03", second)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        EUROPEAN,
        EUROPEAN.replace("1200", "1.200"),
        EUROPEAN.replace("1200", "1\xa0200"),
        "sep=;\n" + EUROPEAN,
        "Log, spring\n\n" + EUROPEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace("1200", '"1,200"'),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("Crown,4", "CROWN ,4").replace("faction", " Faction"),
        CLEAN.replace("É", "E\u0301").replace("-3.25", "−3.25"),
        "Log,,,,\nExported:,today,,,\n,,,,\n" + CLEAN.replace("\n2,", "\n\n,,,,\n2,"),
        "".join(f",{line.replace(',', ',,', 1)},\n" for line in CLEAN.splitlines()),
        dated("14/03/2025", "03/04/2025"),
        dated("3/14/25", "4/3/25"),
        dated("14.3.2025", "3.4.2025"),
        dated('"March 14th, 2025"', "3-Apr-25"),
        dated("45730", "45750"),
        *(
            CLEAN.encode(name)
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
        ),
    ],
)
def test_every_spelling_gives_the_clean_table(read, content):
    pd.testing.assert_frame_equal(read(content), EXPECTED)


@pytest.mark.parametrize(
    ("content", "message", "option", "last"),
    [
        ("a,b\n1,03/04/2025\n", "row 2, column 'b'", {"dates": "mdy"}, datetime(2025, 3, 4)),
        ("a,b\n1,03/04/2025\n", "dates='dmy'", {"dates": "dmy"}, datetime(2025, 4, 3)),
        ("a,b\n1,13/4/2025\n2,4/13/2025\n", "row 3, column 'b'", {"text": "b"}, "4/13/2025"),
        ("a,b\n1,2025-02-30\n", "not in the calendar", {"text": "b"}, "2025-02-30"),
        ("a;b\n1;1,234\n", "row 2, column 'b'", {"decimal": "."}, 1234),
        ('a,b\n1,"1,234"\n', "decimal=','", {"decimal": ","}, 1.234),
        ("a;b\n1;1.234\n", "1.234 or 1234", {"decimal": ","}, 1234),
        ("T\n\na,b\n1,ten\n2,3\n", "row 4, column 'b'", {"missing": ["Ten"]}, 3),
        ("a,b\n1,5%\n2,3\n", "row 3, column 'b'", {"text": ["b"]}, "3"),
        ("a,b\n1\n2,3\n4,5\n", "row 2 ends before column 'b'", {"pad": True}, 5),
        ("a,b\n2,3\n4,5\n1,2,5\n", "row 4, column 'C'", {"skip": [4]}, 5),
        ("a,b,B\n1,2,3\n", "row 1, column C", {"names": {"C": "c"}}, 2),
        ("b,2024\n1,2\n", "looks like data", {"header": 1}, 1),
        ("a,b\nx,2\nTotal,2\n", "row 3, column 'a'", {"skip": 3}, 2),
        ("a,b\n1,Корона\n".encode("cp1251"), "row 2", {"encoding": "cp1251"}, "Корона"),
    ],
)
def test_what_is_ambiguous_is_refused_and_an_option_settles_it(
    read, content, message, option, last
):
    with pytest.raises(ValueError, match=re.escape(message)):
        read(content)
    assert read(content, **option)["b"].iloc[-1] == last


def test_names_and_codes_survive(read):
    table = read("who,id,version,winner,n\nNA,007,1.2.10,1,n/a\nNone,12,1.2.11,draw,2\n")
    assert table.iloc[0, :4].tolist() == ["NA", "007", "1.2.10", "1"]
    assert table["who"][1] == "None"
    assert table["n"].isna().tolist() == [True, False]


def test_times_are_kept(read):
    table = read("a,b\n3/14/2025 12:05 AM,2025-03-14T10:00:00+02:00\n")
    assert table.iloc[0].tolist() == [datetime(2025, 3, 14, 0, 5), datetime(2025, 3, 14, 8)]


def test_dates_of_any_century_follow_the_calendar(read):
    table = read("date\n14 June 1645\n29/02/1600\n1/2/69\n1/2/68\nn/a\n")["date"]
    days = [(1645, 6, 14), (1600, 2, 29), (1969, 2, 1), (2068, 2, 1)]
    assert table.dropna().tolist() == [datetime(*day) for day in days]
    for wrong in ("29/02/1700", "31/02/25", "2025-13-04"):
        with pytest.raises(ValueError, match="not in the calendar"):
            read(f"date\n{wrong}\n")


def test_workbooks(tmp_path):
    path, book = tmp_path / "log.xlsx", openpyxl.Workbook()
    for row in [["Log"], [], list(EXPECTED), *EXPECTED.astype(object).to_numpy().tolist()]:
        book.active.append([None, *row])
    book.save(path)
    pd.testing.assert_frame_equal(gl.read_playtests(path), EXPECTED)
    page = book.create_sheet("Cards")
    page.append(["id", "weight"])
    page.append([7, 1.234])
    page["A2"].number_format = "000"
    book.save(path)
    with pytest.raises(ValueError, match="sheet="):
        gl.read_playtests(path)
    assert gl.read_playtests(path, sheet="Cards").iloc[0].tolist() == ["007", 1.234]
    page["B2"] = "=1+1"
    book.save(path)
    with pytest.raises(ValueError, match="B2 is a formula"):
        gl.read_playtests(path, sheet="Cards")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ('a,b\n1,"open\n2,3\n', "row 2 has a stray quotation mark"),
        (b"PK\x03\x04 cut short", "not a readable xlsx"),
        (b"\xd0\xcf\x11\xe0", "not a readable xlsx, xls or ods"),
        (b"\x89PNG\0\0\0\0\x81", "not text"),
        ("a," * 2000, "beyond the limit"),
    ],
)
def test_broken_files(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_oversized_files(tmp_path, monkeypatch):
    path = tmp_path / "big.xlsx"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 5000)
    monkeypatch.setattr(limits, "MAX_UNPACKED", 1000)
    with pytest.raises(ValueError, match="unpacks to over"):
        gl.read_playtests(path)
    monkeypatch.setattr(limits, "MAX_BYTES", 10)
    with pytest.raises(ValueError, match="the limit is"):
        gl.read_playtests(path)


def test_the_shipped_logs_are_what_their_script_writes(tmp_path):
    subprocess.run([sys.executable, gl.example("playtests/regenerate.py"), tmp_path], check=True)
    for name in ("raid_log.csv", "raid_log_tuned.csv"):
        assert (tmp_path / name).read_text() == gl.example(f"playtests/{name}").read_text()
    with pytest.raises(ValueError, match=r"playtests/raid_log\.csv"):
        gl.example("raid.csv")


def test_true_and_false_are_booleans(read):
    table = read("a,b,c,d\nTRUE,true,TRUE,WAHR\nFALSE,,draw,FALSCH\nFALSE,False,FALSE,FALSCH\n")
    assert table["a"].dtype == table["d"].dtype == bool and table["a"].sum() == 1
    assert len(table[table["b"]]) == 1 and table["b"].isna().sum() == 1
    assert table["c"].tolist() == [True, "draw", False]


def test_an_index_column_is_dropped_unless_it_says_something(read):
    assert list(read(",game,won\n0,1,1\n1,1,0\n")) == ["game", "won"]
    assert read('"",game,seat,won\n4,1,1,1\n9,1,2,0\n')["index"].tolist() == [4, 9]


def test_versions_and_padded_rolls(read):
    table = read("version,cost,d100 roll,id\n1.1,2.50,05,01\n1.10,3.25,87,02\n")
    assert table.to_numpy().tolist() == [["1.1", 2.5, 5, "01"], ["1.10", 3.25, 87, "02"]]
    with pytest.warns(UserWarning, match="1.1 and 1.10 are read as one number"):
        read("mod,b\n1.1,1\n1.10,2\n")


@pytest.mark.parametrize("typed", ["1:30", "01:30:00", "1h 30m", "90 min", "1.5 hours", "1h30"])
def test_durations(read, typed):
    table = read(f"duration,odds,time\n{typed},2:10,19:30\n,3:10,20:00\n")
    assert table["duration"][0] == pd.Timedelta(minutes=90) and pd.isna(table["duration"][1])
    assert table.iloc[0, 1:].tolist() == ["2:10", "19:30"]


def test_what_only_a_workbook_can_hold(tmp_path):
    path, book = tmp_path / "log.xlsx", openpyxl.Workbook()
    book.active.title = "Export Summary"
    book.active.append(["Numbers Sheet Name", "Numbers Table Name", "Excel Worksheet Name"])
    page = book.create_sheet("Log")
    page.append(["flying", "result", "duration", "date", "score"])
    page.append([True, 5, timedelta(hours=26), datetime(1645, 6, 14), 1])
    page.append([False, 87, time(0, 45), datetime(2025, 3, 1), "#N/A"])
    page["B2"].number_format = page["B3"].number_format = "00"
    book.save(path)
    table = gl.read_playtests(path)
    assert table.iloc[0].tolist() == [True, 5, timedelta(hours=26), datetime(1645, 6, 14), 1]
    assert table["duration"][1] == timedelta(minutes=45)
    page["E3"] = "#DIV/0!"
    book.save(path)
    with pytest.raises(ValueError, match="row 3, column 'score': '#DIV/0!'"):
        gl.read_playtests(path)
    page["XFD1048576"] = 1
    book.save(path)
    with pytest.raises(ValueError, match="beyond the limit"):
        gl.read_playtests(path)


@pytest.mark.parametrize("name", ["log.xls", "log.ods"])
def test_older_and_open_workbooks(name):
    """Each is CLEAN, as LibreOffice saves it."""
    pd.testing.assert_frame_equal(gl.read_playtests(Path(__file__).with_name(name)), EXPECTED)

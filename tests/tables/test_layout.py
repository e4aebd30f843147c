"""Where the table is: its header, its neighbours, and the rows in it that are not data."""

import csv
import io
import random
import re
import statistics

import polars as pl
import pytest
import xlsxwriter

import slopewise as sw
from slopewise.errors import SlopewiseError
from slopewise.request.base import Request
from slopewise.tables import limits
from slopewise.tables.opening import open_table

STATISTICS = {
    "sum": sum,
    "mean": statistics.mean,
    "median": statistics.median,
    "standard deviation": statistics.stdev,
}
SECTORS = [["Banking", 10, 31], ["Energy", 12, 33], ["Food", 7, 20], ["Health", 15, 44]]
SECTORS += [["Insurance", 9, 30], ["Leisure", 5, 17]]


def patients(count=20, seed=1):
    chance = random.Random(seed)
    return [
        [f"P{i}", round(chance.gauss(50, 9), 1), round(chance.gauss(125, 14), 1)]
        for i in range(1, count + 1)
    ]


def summary(label, rows, statistic=sum):
    return [label, *(round(statistic([row[at] for row in rows]), 2) for at in (-2, -1))]


def as_text(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


@pytest.fixture(params=["held", "streamed", "workbook"])
def saved(request, file, tmp_path):
    """Each way of reading must give the same answer, or the same refusal."""
    if request.param == "streamed":
        request.getfixturevalue("streaming")

    def saved(rows):
        if request.param != "workbook":
            return file(as_text(rows))
        with xlsxwriter.Workbook(path := tmp_path / "data.xlsx") as book:
            sheet = book.add_worksheet()
            for line, row in enumerate(rows):
                sheet.write_row(line, 0, row)
        return path

    return saved


def table(rows):
    return [["id", "x", "y"], *rows]


def names_of(path, **options):
    return list(open_table(Request.make(data=path, **options)).names)


@pytest.mark.parametrize("statistic", STATISTICS)
def test_a_summary_is_known_by_its_numbers_whatever_its_label(read, saved, statistic):
    rows = patients()
    reading = read(saved(table([*rows, summary("Wynik 2024", rows, STATISTICS[statistic])])), "x")
    assert reading["x"] == [row[1] for row in rows]
    assert f"'Wynik 2024' (row 21, the {statistic})" in reading.notes


def test_summaries_among_names_with_no_pattern(read, saved):
    foot = [summary("Keskiarvo", SECTORS, statistics.mean), summary("s", SECTORS, statistics.stdev)]
    assert read(saved(table(SECTORS + foot)), "x").rows == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("place", [0, 3, 6])
def test_a_total_may_come_anywhere(read, saved, place):
    rows = [*SECTORS[:place], summary("Economy", SECTORS), *SECTORS[place:]]
    assert read(saved(table(rows)), "id")["id"] == [row[0] for row in SECTORS]


@pytest.mark.parametrize("statistic", [sum, statistics.mean])
@pytest.mark.parametrize("above", [False, True])
def test_a_summary_of_each_group(read, saved, statistic, above):
    rows, data = [], patients(15)
    for site, start in zip("ABC", range(0, 15, 5), strict=True):
        group = data[start : start + 5]
        total = [summary(f"Site {site} razem", group, statistic)]
        rows += total + group if above else group + total
    rows += [] if above else [summary("Everyone", data, statistic)]
    assert read(saved(table(rows)), "id")["id"] == [row[0] for row in data]


@pytest.mark.parametrize(
    "rows",
    [
        [*SECTORS, ["Media", 30, 35]],
        [[170 if i < 40 else "221b", i % 3, i % 2] for i in range(70)],
        [[i if i < 40 else f"A{i}", i % 3, i % 2] for i in range(46)],
        [*SECTORS, ["Media", 10, 28]],
        [*SECTORS, ["Total Energies", 14, 41]],
        [[f"S{k}", 2**k, 100 * 2**k + k] for k in range(10)],
        [[name, 1000 / 2**k, 2 / 2**k] for k, name in enumerate("ABCDEFGHIJKL")],
        [*(["Partial", *row[1:]] for row in patients()), ["Total", 50, 125]],
        [*(["Partial", *row[1:]] for row in patients()), ["Total", 91, 190]],
    ],
)
def test_data_that_is_named_or_sized_like_a_summary_stays(read, saved, rows):
    assert len(read(saved(table(rows)), "x y").rows) == len(rows)


def test_a_row_in_doubt_is_asked_about_and_either_answer_is_taken(read, refusal, saved):
    path = saved(table([*SECTORS, ["Total", 61, 181]]))  # the sums are 58 and 175
    message = refusal(path, "x y")
    assert all(words in message for words in ["'Total'", "row 7", "exclude=", "keep_rows="])
    assert len(read(path, "x y", exclude=7).rows) == 6
    assert len(read(path, "x y", keep_rows=7).rows) == 7


def test_an_unknown_statistic_beside_a_known_one_is_asked_about(refusal, saved):
    rows = patients()
    path = saved(table([*rows, ["Skew", 0.31, -0.2], summary("Mid", rows, statistics.mean)]))
    assert "'Skew', is in row 21" in refusal(path, "x y")


def test_a_skipped_row_can_be_kept(read, saved):
    path = saved(table([*SECTORS, summary("Economy", SECTORS)]))
    assert read(path, "x", keep_rows=7)["x"][-1] == 58


def test_rows_to_keep_are_numbered_on_through_a_glob(read, file, tmp_path):
    for name in ("a.csv", "b.csv"):
        file(as_text(table([*SECTORS, summary("Economy", SECTORS)])), name)
    assert read(tmp_path / "*.csv", "x", keep_rows=14).rows[5:] == [6, 8, 9, 10, 11, 12, 13, 14]


def test_a_long_file_is_judged_as_a_short_one(read, refusal, file, monkeypatch):
    rows = patients(20_000)
    path = file(as_text(table([*rows, summary("Środek", rows, statistics.median)])))
    assert len(read(path, "x").rows) == 20_000
    monkeypatch.setattr(limits, "LAYOUT_BYTES", 1_000)  # too long to search, so it asks
    assert "row 20001" in refusal(path, "x")
    assert len(read(path, "x", exclude=20_001).rows) == 20_000
    assert len(read(path, "x", keep_rows=20_001).rows) == 20_001


@pytest.mark.parametrize(
    "rows",
    [
        patients(),
        [row[1:] for row in patients()],
        [[f"2024-01-{day}", "NA" if day == 10 else day % 7, "m"] for day in range(10, 30)],
        [["yes", "m"], ["no", "f"], ["yes", "f"], ["no", "m"]],
    ],
)
def test_a_file_with_no_header(read, refusal, saved, rows):
    assert "header='none'" in refusal(saved(rows))
    reading = read(saved(rows), header="none")
    assert list(reading.columns) == ["V1", "V2", "V3"][: len(rows[0])]
    assert reading.rows == list(range(1, len(rows) + 1))


def test_years_can_be_names(saved):
    assert names_of(saved([["country", 2019, 2020], *SECTORS])) == ["country", "2019", "2020"]


def export(rows=8):
    setup = [["Well", "Task", "Quantity"], *([i, "STANDARD", 10 * i] for i in range(1, rows))]
    results = [["Well", "Quantity", "CT"], *([i, 10 * i, 35 - i % 9] for i in range(1, rows))]
    melt = [["Well", "Temperature"], *([i, 60 + i % 30] for i in range(1, rows))]
    top = [["Instrument", "Q5"], ["Volume", 20], ["Cycles", 40], []]
    return [*top, ["[Setup]"], *setup, [], ["[Results]"], *results, [], ["[Melt]"], *melt]


def test_the_table_with_the_columns_is_chosen(read, refusal, saved):
    path = saved(export())
    reading = read(path, "CT Quantity")
    assert reading["CT"] == [34, 33, 32, 31, 30, 29, 28]
    assert "read '[Results]' at line 16" in reading.notes
    assert "'[Setup]' at line 6 and '[Results]' at line 16" in refusal(path, "Quantity")
    assert list(read(path, header=6).columns) == ["Well", "Task", "Quantity"]
    assert read(path, "Temperature").rows == [1, 2, 3, 4, 5, 6, 7]


def test_a_table_in_the_middle_of_a_long_export(read, file):
    assert len(read(file(as_text(export(15_000))), "CT Quantity").rows) == 14_999


def test_a_word_in_place_of_a_number_starts_no_table(refusal, saved):
    rows = [["name", "x"], ["Ada", 5], ["Bo", 6], [], ["Cy", "absent"], ["Di", 7], ["Ed", 8]]
    assert "'absent'" in refusal(saved(rows), "x")


@pytest.mark.parametrize("gap", [[], [[]]])
@pytest.mark.parametrize("names", ["x y", "id"])
def test_a_repeated_header_is_not_data(read, saved, gap, names):
    rows = patients()
    reading = read(saved([*table(rows[:9]), *gap, *table(rows[9:])]), names)
    assert len(reading.rows) == 20
    assert f"repeated in row {10 + len(gap)}" in reading.notes


@pytest.mark.parametrize("names", ["x y", "id"])
def test_a_header_repeated_deep_in_a_long_file(read, file, names):
    text = as_text(table(patients(10_000)))
    assert len(read(file(text + "\ufeff" + text), names).rows) == 20_000


def test_the_same_names_in_another_order_or_under_a_title(read, refusal, saved):
    rows = patients()
    assert "another order" in refusal(saved([*table(rows), ["id", "y", "x"], *rows]), "id")
    path = saved([["Men"], *table(rows), [], ["Women"], *table(rows[:5])])
    message = refusal(path, "x")
    assert "'Women' at line 25" in message
    assert "exclude=22" in message
    assert len(read(path, "x", header=25).rows) == 5
    assert len(read(path, "x", exclude=22).rows) == 25


@pytest.mark.parametrize(
    "text",
    [
        '"x" "y"\n"1" 3.5 7\n"2" 4 9\n"5" 1 2\n',
        '"x","y"\n"a",3.5,7\n"b",4,9\n"c",1,2\n',
        "x\ty\ngeneA\t3.5\t7\ngeneB\t4\t9\ngeneC\t1\t2\n",
        "x y\n1 3.5 7\n2 4 9\n3 1 2\n",
        '"x";"y"\n"1";3,5;7\n"2";4;9\n"3";1,0;2\n',
        '"","x","y"\n"1",3.5,7\n"2",4,9\n"3",1,2\n',
    ],
)
def test_row_names_as_r_writes_them(read, file, text):
    path = file(text, "data.txt")
    assert read(path, "x y").columns == {"x": [3.5, 4, 1], "y": [7, 9, 2]}
    assert names_of(path) == ["row_names", "x", "y"]
    assert [term["term"] for term in sw.lm("y ~ .", path).to_dict()["coefficients"]][1:] == ["x"]


@pytest.mark.parametrize("text", ["x,y\n1,2,5\n2,3,5\n", "id\tx\n1\t5\t7\n2\t6\t8\n"])
def test_a_name_that_may_be_missing_from_either_end_is_not_guessed(refusal, file, text):
    assert "2 names, but the rows below it have 3 fields" in refusal(file(text), "x")


def test_no_column_vanishes_for_want_of_a_heading(read, saved):
    rows = [["x", "", "", "y", ""], *([i, i % 3, "", i * i % 11, ""] for i in range(300))]
    rows[250][4] = "late"
    assert names_of(saved(rows)) == ["x", "V2", "y", "V5"]
    assert read(saved(rows), "V2")["V2"][:4] == [0, 1, 2, 0]


@pytest.mark.parametrize("codes", [True, False])
def test_a_qualtrics_export(read, saved, codes):
    names = ["StartDate", "EndDate", "ResponseId", "Q1"]
    questions = [["Start Date", "End Date", "Response ID", "How old are you?"]]
    questions += [[f'{{"ImportId":"{name}"}}' for name in names]] * codes
    answers = [["2024-01-02", "2024-01-03", f"R_{age}", age] for age in (31, 45, 28)]
    reading = read(saved([names, *questions, *answers]), "Q1")
    assert reading["Q1"] == [31, 45, 28]
    assert "Qualtrics" in reading.notes


def test_redcap_is_named_when_its_rows_leave_nothing_to_fit(file):
    rows = [["record_id", "redcap_repeat_instrument", "age", "sbp"]]
    for person, age, sbp in patients(6):
        rows += [[person, "", age, ""], [person, "vitals", "", sbp]]
    with pytest.raises(SlopewiseError, match=r"No rows are left.*REDCap"):
        sw.lm("sbp ~ age", file(as_text(rows)))


def test_a_lock_file_does_not_match_a_glob(read, file, tmp_path):
    file("x\n1\n", "visits.csv")
    file(b"\x05owner", "~$visits.csv")
    assert read(tmp_path / "*.csv")["x"] == [1]


def test_the_note_on_an_encoding_shows_a_word_however_late_it_comes(read, file):
    path = file(("x,city\n" + "1,Paris\n" * 40_000 + "2,Łódź\n").encode("cp1250"))
    assert all(words in read(path, "city").notes for words in ["'£ódŸ'", "encoding='cp1250'"])
    assert read(path, "city", encoding="cp1250")["city"][-1] == "Łódź"


@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize("piece", [1_000, 10**6])
def test_a_wide_table_is_typed_as_its_columns_are_alone(read, file, monkeypatch, separator, piece):
    monkeypatch.setattr(limits, "PIECE_BYTES", piece)
    chance, names = random.Random(3), [f"g{at}" for at in range(60)]
    cells = ["1.25", " -0.5", "7", "3e2", "12.75", "NA", "", "."]
    rows = [[chance.choice(cells) for _ in names] for _ in range(12)]
    for at, row in enumerate(rows):
        row[:4] = [f"P{at}", f"90000000000000000{at % 3}", "1 200", "NA" if at < 9 else "2.25"]
    text = "\n".join(separator.join(row) for row in [names, *rows])
    path = file(re.sub(r"(?<=\d)\.", ",", text) if separator == ";" else text)
    whole = read(path)
    assert whole.columns == read(path, " ".join(names[:30])).columns | (
        read(path, " ".join(names[30:])).columns
    )
    assert "'NA' in " in whole.notes


PIECES = ["\n", "\n\n", "\r", ",", ",,", ";", "\t", " ", '"', "'", "[", "\0", "\xa0", "é", "1e999"]
PIECES += ["Total", "NA", "0", "-", "x,y", "\nid,x,y\n", "\n\n[More]\na,b\n1,2\n", "\n,,\n", "1,5"]


def damaged(chance):
    rows = patients(chance.choice([1, 2, 4, 9]), seed=chance.random())
    text = as_text(chance.choice([table([*rows, summary("Total", rows)]), export(4), rows]))
    for _ in range(chance.randrange(5)):
        start = chance.randrange(len(text) + 1)
        text = text[:start] + chance.choice(PIECES) + text[start + chance.choice([0, 0, 1, 9]) :]
    return text.encode(chance.choice(["utf-8", "utf-8", "cp1252", "utf-16"]))


@pytest.mark.parametrize("seed", range(2))
def test_damaged_text_is_read_or_refused_alike_held_and_streamed(read, seed):
    def outcome(data, names, options):
        try:
            reading = read(io.BytesIO(data), names, as_labels=names.split(), **options)
        except SlopewiseError as refusal:
            return refusal.option
        return reading.rows, reading.columns

    chance = random.Random(seed)
    for _ in range(40):
        data, names = damaged(chance), chance.choice(["x y", "id", "CT", "V1"])
        options = {"header": "none" if names == "V1" else chance.choice([None, None, None, 2])}
        held = outcome(data, names, options)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(limits, "MEMORY_BYTES", 0)
            patch.setattr(limits, "PIECE_BYTES", chance.randrange(30, 200))
            assert outcome(data, names, options) == held, data


UNITS = "id,sex,age,hb\n,M/F,(years),{}\n" + "".join(
    f"P{k},{'MF'[k % 2]},{40 + 3 * k},{11 + k * k % 7 / 2}\n" for k in range(12)
)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_row_of_units_gives_units_and_is_no_observation(read, refusal, file, suffix):
    path = file(UNITS.format("g/dL"))
    if suffix == "xlsx":
        pl.read_csv(path).write_excel(path := path.with_suffix(".xlsx"))
    assert "'age' has its unit, 'years', in row 1. Give exclude=1" in refusal(path, "sex age")
    assert read(path, "sex").levels("sex") == ["F", "M"]
    assert "'(years)' among its numbers" in refusal(path, "age", keep_rows=1)
    fit = sw.lm("hb ~ age + sex", path, exclude=[1, 5])
    fit.report(report := path.with_suffix(".md"))
    text = " ".join(report.read_text(encoding="utf-8").split())
    assert "Of 12 observations, 1 was excluded" in text
    assert "Row 5 of the data was excluded" in text
    assert "g/dL" in fit.finding + repr(fit)


@pytest.mark.parametrize("cells", ["absent,absent", "N/D,N/D", "m,", "pending,-"])
def test_words_in_place_of_numbers_are_not_units(read, file, cells):
    assert len(read(file(UNITS.replace("(years),{}", cells)), "id")["id"]) == 13


def test_stacked_files_must_share_their_units(read, refusal, file):
    file(UNITS.format("g/dL"), "a1.csv")
    glob = file(UNITS.format("g/dl"), "a2.csv").with_name("a*.csv")
    assert "exclude=14" in refusal(glob, exclude=1)
    assert read(glob, exclude=[1, 14]).source.counting.units_rows == (1, 14)
    file(UNITS.format("mmol/L"), "a2.csv")
    assert "in g/dL in a1.csv, but in mmol/L in a2.csv" in refusal(glob, exclude=[1, 14])

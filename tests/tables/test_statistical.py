"""Times, weights and data sets in SPSS, Stata and SAS files."""

import re
import struct
from datetime import date, datetime
from random import Random

import polars as pl
import pyreadstat
import pytest

import slopewise as sw
from slopewise.errors import SlopewiseError
from slopewise.tables import limits

WRITERS = {
    "sav": pyreadstat.write_sav,
    "por": pyreadstat.write_por,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
}
DAY = date(2024, 4, 1)
SPSS_SECONDS = (DAY - date(1582, 10, 14)).days * 86_400
DAYS = (DAY - date(1960, 1, 1)).days
SIX = datetime(2024, 4, 1, 6)


@pytest.fixture
def stored(tmp_path):
    def stored(suffix, format, values, **options):
        frame, path = pl.DataFrame({"T": values}, {"T": pl.Float64}), tmp_path / f"data.{suffix}"
        WRITERS[suffix](frame, path, variable_format={"T": format}, **options)
        return path

    return stored


@pytest.mark.parametrize(
    ("suffix", "formats", "value", "expected"),
    [
        ("sav", "DATE11 ADATE10 EDATE8 JDATE7 SDATE10 QYR8 MOYR8 WKYR10", SPSS_SECONDS, DAY),
        ("sav", "DATETIME20 YMDHMS19 TIME8", SPSS_SECONDS + 21_600, SIX),
        ("sav", "TIME8 TIME11.2 MTIME8", 108_000, 30),
        ("sav", "DTIME11", 108_000, 1.25),
        ("sav", "WKDAY9 MONTH9 F8.2", 3, 3),
        ("por", "TIME8", 108_000, 30),
        ("dta", "%td %tdDD/NN/CCYY %-tdMon_dd,_CCYY %d %dD_m_Y", DAYS, DAY),
        ("dta", "%tc %tcDDmonCCYY_HH:MM", DAYS * 86_400_000 + 21_600_000, SIX),
        ("dta", "%tC", DAYS * 86_400_000 + 21_627_000, SIX),
        ("dta", "%tcHH:MM:SS %tchh:MM_am", 108_000_000, 30),
        ("dta", "%tw", 64 * 52 + 13, DAY),
        ("dta", "%tm %tmCCYY-NN", 64 * 12 + 3, DAY),
        ("dta", "%tq", 64 * 4 + 1, DAY),
        ("dta", "%th", -1, date(1959, 7, 1)),
        ("dta", "%ty %tg %9.0g", 2024, 2024),
        ("xpt", "DATE9. DDMMYYS10. MONYY7. WORDDATE18. E8601DA10. YYQ6. EURDFDD10.", DAYS, DAY),
        ("xpt", "DATETIME20. DTDATE9. E8601DT19. NLDATM30. TOD8.", DAYS * 86_400 + 21_600, SIX),
        ("xpt", "TIME8. HHMM5. MMSS8.2 HOUR4.", 108_000, 30),
        ("xpt", "BEST12. DOLLAR8.2", 3, 3),
    ],
)
def test_every_format_of_date_and_time(read, stored, suffix, formats, value, expected):
    for format in formats.split():
        assert read(stored(suffix, format, [value, None]))["T"] == [expected, None], format


def test_codes_on_times(read, refusal, stored):
    values, hours = [-99, 3_600, 7_200, 108_000], [None, 1, 2, 30]
    assert read(stored("sav", "TIME8", values, missing_ranges={"T": [-99]}))["T"] == hours
    path = stored("sav", "TIME8", values)
    assert "stores -99, far from its other times, in row 1" in refusal(path)
    assert read(path, missing="T=-99")["T"] == read(path, na="-99")["T"] == hours
    assert read(path, missing="T=")["T"][0] == -99 / 3_600
    assert read(path, as_number="T", missing="T=")["T"] == values


def test_codes_on_dates(read, refusal, stored):
    assert "stores 0," in refusal(stored("sav", "DATE11", [SPSS_SECONDS, 0, SPSS_SECONDS + 86_400]))
    assert "which is no date" in refusal(stored("dta", "%td", [DAYS, 1e9]))
    path = stored("dta", "%td", [DAYS, 99_999, DAYS - 31])
    assert "stores 99999" in refusal(path)
    assert read(path, missing="T=99999")["T"] == [DAY, None, date(2024, 3, 1)]
    assert read(stored("dta", "%td", [-4_000, -1, 99, 3_000]))["T"][1] == date(1959, 12, 31)


TALLY = {"X": [0.0, 0, 1, 1, 2, 2], "Y": [1.0, 2, 1, 3, 2, 4]}
COUNTS = [4, 2, 0, 3, 1, 5]
CASES = pl.DataFrame(TALLY)[[row for row, count in enumerate(COUNTS) for _ in range(count)]]


@pytest.fixture
def weighted(tmp_path):
    def weighted(weights=COUNTS, suffix="sav"):
        """Text comes first, since each 8 bytes of it count as a variable in a .sav file."""
        frame = pl.DataFrame({"NOTE": ["n" * 20] * 6, **TALLY, "N": weights})
        WRITERS[suffix](frame, path := tmp_path / f"tally.{suffix}", column_labels={"X": "Dose"})
        data = path.read_bytes()
        if suffix == "sav":
            path.write_bytes(data[:76] + struct.pack("<i", 6) + data[80:])
        else:
            text = re.sub(rb"(44/5\w+/)", rb"\g<1>61/N", data.replace(b"\r\n", b""), count=1)
            lines = (text[at : at + 80].ljust(80, b"Z") for at in range(0, len(text), 80))
            path.write_bytes(b"\r\n".join(lines) + b"\r\n")
        return path

    return weighted


@pytest.mark.parametrize("suffix", ["sav", "por"])
def test_every_analysis_counts_the_cases_of_a_weighted_file(weighted, suffix):
    path = weighted(suffix=suffix)
    fit, expected = sw.lm("Y ~ X", path), sw.lm("Y ~ X", CASES)
    assert fit.coefficients["std_error"].to_list() == pytest.approx(
        expected.coefficients["std_error"].to_list()
    )
    assert [note.code for note in fit.notes] == ["file_weight"]
    assert "weighted by N" in fit.notes[0].message
    assert "15 cases from 6 rows" in fit.notes[0].message
    assert fit.n == sw.describe(path).n == 15
    ranked = [sw.corr(data, ["X", "Y"], method="spearman").to_dict() for data in (path, CASES)]
    assert ranked[0]["pairs"][0]["p_value"] == pytest.approx(ranked[1]["pairs"][0]["p_value"])
    assert len(fit.predict(path)) == 6


def test_methods_name_the_weight(weighted):
    said = "Each row of the data stood for the number of observations in N, the SPSS file's weight."
    for result in (sw.describe(weighted(), "X"), sw.corr(weighted(), "X", "Y")):
        assert said in result.sections().methods
    assert said not in sw.describe(weighted(), "X", file_weight="ignore").sections().methods


def test_an_excluded_row_of_a_weighted_file_is_not_one_observation(weighted):
    fit = sw.lm("Y ~ X", weighted(), exclude=1)
    said = f"Without the 1 excluded row, the analysis included {sum(COUNTS[1:]):.0f} observations"
    assert fit.sections().results[0].startswith(said)


def test_the_weight_is_used_once(weighted):
    path = weighted()
    assert sw.lm("Y ~ X", path, counts="N").n == 15
    assert sw.lm("Y ~ X", path, sampling_weights="N").n == sw.lm("Y ~ X", path, weights="N").n == 5
    assert sw.lm("Y ~ X", path, file_weight="ignore").n == 6
    assert sw.lm("Y ~ X", path, exclude=1).n == 11


def test_weights_that_cannot_repeat_rows(weighted, refusal, monkeypatch):
    path = weighted([1.0, 0.8, 1.3, 1, 2, 1])
    with pytest.raises(SlopewiseError, match=r"row 2 has 0\.8\. Give sampling_weights"):
        sw.lm("Y ~ X", path)
    assert "file_weight='ignore'" in refusal(path)
    monkeypatch.setattr(limits, "REPEATED_ROWS", 10)
    with pytest.raises(SlopewiseError, match=r"15 cases, over the limit of 10\. Give counts"):
        sw.lm("Y ~ X", weighted())


@pytest.fixture(params=[5, 8])
def two_sets(tmp_path, request):
    path, files = tmp_path / "two.xpt", []
    for name, columns in {"DM": {"ID": [1, 2], "AGE": [50, 60]}, "VS": {"ID": [1, 1, 2]}}.items():
        version = {"file_format_version": request.param}
        pyreadstat.write_xport(pl.DataFrame(columns), path, table_name=name, **version)
        files.append(path.read_bytes())
    path.write_bytes(files[0] + files[1][240:])
    return path


def test_a_transport_file_with_two_data_sets(read, refusal, two_sets):
    reading = read(two_sets, "AGE")
    assert reading["AGE"] == [50, 60]
    assert "Read data set DM of two.xpt." in reading.notes
    assert "data sets 'DM' and 'VS'" in refusal(two_sets, "ID")
    assert read(two_sets, sheet="vs")["ID"] == read(two_sets, sheet=2)["ID"] == [1, 1, 2]
    assert "no data set 'AE'" in refusal(two_sets, sheet="AE")


def test_damaged_headers_are_read_or_refused(read, file, weighted, two_sets):
    random = Random(2)
    for path in (weighted(), weighted(suffix="por"), two_sets):
        whole, refused = path.read_bytes(), 0
        for _ in range(40):
            data = bytearray(whole)
            for _ in range(3):
                data[random.randrange(len(data))] = random.randrange(256)
            try:
                read(file(data, f"damaged{path.suffix}"), "AGE" if path is two_sets else "X")
            except SlopewiseError:
                refused += 1
        assert 0 < refused < 40


def test_a_unit_at_the_end_of_a_label_is_the_columns_unit(read, tmp_path):
    labels = [
        "Age in years",
        "Sodium (mmol/L)",
        "Weight (kg)",
        "Weight (lb)",
        "Grip (L)",
        "Onset (MS)",
    ]
    frame = pl.DataFrame({name: [1.0, 2.0] for name in "abcdef"})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", column_labels=labels)
    source = read(tmp_path / "a.sav").source
    assert list(source.labels.values()) == ["Age", "Sodium", *labels[2:]]
    assert source.units == {"a": "years", "b": "mmol/L"}


def test_codes_reach_a_labelled_column_that_was_renamed_by_number(read, tmp_path):
    labels = {"g": {1: "low", 2: "high", 3: "other"}}
    frame = pl.DataFrame({"g": [1.0, 2.0, 3.0]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels)
    assert read(tmp_path / "a.sav", rename="1=h", missing="h=3")["h"] == ["low", "high", None]

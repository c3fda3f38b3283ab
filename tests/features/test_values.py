import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperea.features.values import ValueNormalizer
from hyperea.utils.arrays import to_strings


def normalize_column(column, other=()):
    normalizer, other_normalizer = (
        ValueNormalizer(np.zeros(len(cells), int), to_strings(cells)) for cells in (column, other)
    )
    return normalizer.normalize(other_normalizer).to_pylist(), normalizer.ambiguous_cells


@given(
    st.lists(st.dates(), min_size=1, max_size=5),
    st.sampled_from(
        [
            "%d/%m/%Y",
            "%m/%d/%Y",
            "%d.%m.%Y",
            "%Y/%m/%d",
            "%Y%m%d",
            "%d %B %Y",
            "%b %d, %Y",
            "%d-%b-%y",
            "%m/%d/%y",
            "%Y-%m-%d 00:00:00",
            "%Y-%m-%dT00:00:00Z",
            "%A, %B %d, %Y",
        ]
    ),
)
def test_date_formats_normalize_to_iso(dates, date_format):
    dates = [date.replace(year=1904 + 4 * (date.year % 24)) for date in dates]
    iso = [date.isoformat() for date in dates]
    assert normalize_column([date.strftime(date_format) for date in dates], iso)[0] == iso


@pytest.mark.parametrize(
    "column",
    [
        ["1234.5", "-2000", "7"],
        ["1,234.50", "-2,000", "007"],
        ["1.234,5", "-2.000", "7,0"],
        ["1 234,5", "−2 000", "+7"],
        ["$1,234.50", "($2,000.00)", "7 €"],
        ["1.2345E3", "-2e3", "7.00"],
    ],
)
def test_number_formats_normalize_to_the_same_text(column):
    assert normalize_column(column)[0] == ["1234.5", "-2000", "7"]


def test_ambiguous_date_is_reported():
    assert normalize_column(["03/04/2020", "25/04/2020"]) == (["2020-04-03", "2020-04-25"], [])
    assert normalize_column(["03/04/2020"], ["2020-03-04"]) == (["2020-03-04"], [])
    assert normalize_column(["03/04/2020"])[1] == [(0, 0)]


def test_close_numbers_and_times_stay_distinct_and_day_numbers_become_dates():
    column = ["52.501234", "52.501499", "2020-03-04 1:30 PM", "2020-03-04T09:00:00"]
    assert normalize_column(column)[0] == [
        "52.501234",
        "52.501499",
        "2020-03-04t13:30:00",
        "2020-03-04t09:00:00",
    ]
    dates = ["1972-01-10", "1972-01-11", "1972-01-12"]
    assert normalize_column(["26308", "26309", "26310"], dates)[0] == dates


def test_signs_and_symbols_that_change_a_value_are_kept():
    column = ["-5 kg", "5 kg", "A+", "a-", "C++ / C#", "Blood (AB+)", "A-Team", "A+E", "Ulm - West", "x#1"]
    expected = ["-5 kg", "5 kg", "a+", "a-", "c++ c#", "blood ab+", "a team", "a e", "ulm west", "x 1"]
    assert normalize_column(column)[0] == expected


def test_na_is_a_value_among_two_letter_codes_and_missing_elsewhere():
    assert normalize_column(["DE", "NA", "ZA"])[0] == ["de", "na", "za"]
    assert normalize_column(["Leeds", "NA"])[0] == ["leeds", ""] and normalize_column(["NA"])[0] == [""]


def test_times_with_an_offset_are_compared_in_utc():
    column = [
        "2020-03-04T23:30:00-05:00",
        "2020-03-05T04:30:00Z",
        "2020-03-05 10:00+0530",
        "2020-03-05+02:00",
    ]
    assert normalize_column(column)[0] == [*["2020-03-05t04:30:00"] * 3, "2020-03-05"]

import bz2
import csv
import gzip
import io
import lzma
import random
import zipfile

import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

from chaid import read_table
from chaid.dictionary.notes import FILE
from chaid.errors import DataError, SettingError

CLEAN = "city,spend,answer\nKöln,1.5,Yes\nBonn,20,No\nZürich,3.25,Yes\n"
EXPECTED = pd.DataFrame(
    {
        "city": pd.Categorical(["Köln", "Bonn", "Zürich"]),
        "spend": [1.5, 20, 3.25],
        "answer": pd.Categorical(["Yes", "No", "Yes"]),
    }
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "clean": CLEAN,
    "semicolons": GERMAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "sep line": "sep=;\n" + GERMAN,
    "title": "Survey, wave 2\nMade on Monday\n\n" + GERMAN,
    "padded title": "Survey;;\n;;\n" + GERMAN,
    "title of two lines": '"Survey\nwave 2",,\n' + CLEAN,
    "key and value": "Exported,2024-01-05\nRows,3\n" + CLEAN,
    "comment": "# made by a, b and c, today\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n\n  \n"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "trailing separator": CLEAN.replace("s\n", "s,\n").replace("o\n", "o,\n"),
    "spaces": CLEAN.replace(",", " , "),
    "space before quotes": CLEAN.replace(",Yes", ', "Yes"'),
    "units": CLEAN.replace("\n", "\n,(EUR),\n", 1),
    "totals": CLEAN + "Total,24.75,\n",
    "two files joined": CLEAN.replace("Bonn", "city,spend,answer\nBonn"),
    "pandas index": EXPECTED.to_csv(),
    "qualtrics": CLEAN.replace("\n", '\nWhere?,How much?,Why?\n"{""ImportId"":""Q1""}",x,y\n', 1),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
def test_every_form_gives_the_clean_table(saved, form, encoding):
    assert_frame_equal(read_table(saved(FORMS[form], encoding=encoding)), EXPECTED)


@pytest.mark.parametrize("rows", [0, 30, 30_000])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_small_western_text_is_decoded_wherever_it_first_appears(saved, rows, encoding):
    words = ["café", "España", "£5 off", "5 € off", "São Paulo", "Århus Ø", "don’t", "Größe", "naïve – x", "à", "Sí"]
    words += ["Under £10", "Très satisfait", "Más de un año", "Växjö"]
    for word in [*words, "m²", "Élevé", "Não", "Österreich", "Ísland þ", "µg/m³", "§12", "Temperature (°C)"]:
        path = saved("id,word\n" + "1,plain\n" * rows + f"2,{word}\n", encoding=encoding)
        assert read_table(path)["word"].iloc[-1] == word


def test_a_long_utf8_file_is_not_misjudged_by_a_letter_cut_in_two(saved):
    for shift in range(3):
        assert read_table(saved("a" * shift + "x,y\n" + "東京東京東京,大阪\n" * 20_000))["y"][0] == "大阪"


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("Łódź Kraków mężczyzna kobieta", "cp1250"),
        ("Plzeň muž žena", "cp1250"),
        ("Vīrietis Sieviete Rīga Liepāja Daļēji apmierināts Grūti pateikt Pilnībā piekrītu Strādāju", "cp1257"),
        ("Šiauliai Panevėžys Klaipėda Nežinau Visiškai Aukštasis Iš dalies Mažiau Daugiau Pajamų", "cp1257"),
        ("臺北 高雄 滿意 男性 女性", "cp950"),
        ("Москва да нет", "cp1251"),
        ("Αθήνα Ναι Όχι", "cp1253"),
        ("İstanbul Kadın Hayır Muğla", "cp1254"),
        ("ירושלים כן לא", "cp1255"),
        ("القاهرة نعم", "cp1256"),
        ("ชาย หญิง", "cp874"),
        ("männlich Größe Thüringen", "mac-roman"),
        ("満足 はい いいえ", "cp932"),
        ("北京 上海 满意", "gbk"),
        ("서울 남성 여성", "cp949"),
        ("°C °F µm µg/m³ §12 ½", "cp1252"),
    ],
)
def test_the_code_page_of_another_locale_is_found(saved, words, encoding):
    cells = words.split() * 300
    frame = read_table(saved("a;b\n" + "".join(f"{cell};{at}\n" for at, cell in enumerate(cells)), encoding=encoding))
    assert list(frame["a"]) == cells
    assert next(letter for letter in words if not letter.isascii()) in frame.attrs["chaid"][FILE]["remarks"][0]


def test_an_encoding_can_be_named(saved):
    assert read_table(saved("a,b\nGröße,1\n", encoding="cp850"), encoding="cp850")["a"][0] == "Größe"
    assert read_table(saved("a,b\nRīga,1\n", encoding="cp1257"), encoding="cp1257")["a"][0] == "Rīga"


def test_options_name_columns_in_any_letter_case(saved):
    path = saved("AGE,ZIP,Id,ID\n99,1,1,1\n30,2,2,2\n")
    frame = read_table(path, columns=["age", "zip"], missing={"age": 99}, text="zip")
    assert frame["AGE"].isna().tolist() == [True, False]
    assert list(frame["ZIP"]) == ["1", "2"]
    with pytest.raises(SettingError, match="no column 'id'"):
        read_table(path, columns=["id"])


@pytest.mark.slow
def test_cells_agree_with_the_csv_module(saved):
    pool = [["a", "b"], ["Smith, J", "O'Neil"], ["x;y", "z"], ["q", '5" disk'], ["a b", "l1\nl2"], ["a|b", "c"]]
    pool += [["'90s", "it's"], ["a,b,c", "a,d"], ["one, two\nthree, four; five", "w"]]
    rng = random.Random(3)
    for _ in range(300):
        choices = rng.choices(pool, k=rng.choice([2, 3, 8]))
        rows = [[rng.choice(cells) for cells in choices] for _ in range(rng.choice([3, 30]))]
        text = io.StringIO()
        text.write(rng.choice(["", "Survey 2024\n\n"]))
        writer = csv.writer(text, delimiter=rng.choice(",;\t|"), quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
        writer.writerows([[f"q {at}" for at in range(len(choices))], *rows])
        assert read_table(saved(text.getvalue())).to_numpy().tolist() == rows, text.getvalue()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\na b\nc\n", ["a b", "c"]),
        ("x\n1,5\n2,25\n3\n", [1.5, 2.25, 3]),
        ("x\n3\n1,5\n2,25\n4,5\n", [3, 1.5, 2.25, 4.5]),
        ('x\n"a, b"\nc\n', ["a, b", "c"]),
        ("x\na\nb\nc, d\ne\nf\n", ["a", "b", "c, d", "e", "f"]),
        ("x\na\nb\nc\nd\nc, d\n", ["a", "b", "c", "d", "c, d"]),
    ],
)
def test_one_column(saved, text, expected):
    assert read_table(saved(text)).to_dict("list") == {"x": expected}


def test_headers_become_distinct_names(saved):
    frame = read_table(saved(' a ,a,,a_2,"b\nc"\n1,2,3,4,5\n'))
    assert frame.iloc[0].to_dict() == {"a": 1, "a_3": 2, "column_3": 3, "a_2": 4, "b c": 5}


def test_the_header_row_can_be_named(saved):
    assert_frame_equal(read_table(saved("one,two,three\n" + CLEAN), header_row=2), EXPECTED)


def test_short_rows_are_filled_and_reported(saved):
    frame = read_table(saved("a,b,c\n1,2,3\n4\n5,6,7\n"))
    assert frame.fillna(0).to_numpy().tolist() == [[1, 2, 3], [4, 0, 0], [5, 6, 7]]
    assert "line 3" in frame.attrs["chaid"][FILE]["remarks"][0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        ("a,b\n", "no rows"),
        ('a,b\n1,"x\ny"\n1,2\n1,2\n1,2,3\n1,2\n', "Line 6 .* 3 cells"),
        ("a,b\nr1,1,2\nr2,3,4\n", "Line 2 .* 3 cells"),
        ('a,b\n1,x\n2,"y\n3,z\n', "Line 3 .* quote"),
        ('a,b\n1,"x\n2,y\n3,"z\n4,w\n', "Line 2 .* quote"),
        ("<html><table></table></html>", "web page"),
        (random.Random(0).randbytes(5000), "damaged"),
        (gzip.compress(CLEAN.encode())[:-12], "Cannot read"),
        (("a,b\n" + "é,1\n" * 90_000).encode() + b"\xe9,2\n", "--encoding"),
    ],
    ids=lambda value: f"{len(value)} bytes" if isinstance(value, bytes) else repr(value[:20]),
)
def test_bad_files_are_explained(saved, content, message):
    with pytest.raises(DataError, match=message):
        read_table(saved(content))


def zipped(content, *names):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in names or ("data.csv", "__MACOSX/._data.csv"):
            archive.writestr(name, content)
    return buffer.getvalue()


PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "ZIP": zipped}
PACKERS["zst"] = lambda content: pa.compress(content, "zstd", asbytes=True)


@pytest.mark.parametrize("suffix", PACKERS)
def test_compressed(saved, suffix):
    assert_frame_equal(read_table(saved(PACKERS[suffix](GERMAN.encode("cp1252")), f"data.csv.{suffix}")), EXPECTED)


def test_an_archive_of_two_files_is_refused(saved):
    with pytest.raises(DataError, match=r"'a\.csv', 'b\.csv'"):
        read_table(saved(zipped(CLEAN, "a.csv", "b.csv"), "two.zip"))


def test_streams(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    assert_frame_equal(read_table("-"), EXPECTED)
    assert_frame_equal(read_table(io.StringIO(CLEAN)), EXPECTED)


@pytest.mark.parametrize("option", [{"columns": ["Spent"]}, {"text": "Spent"}, {"missing": {"Spent": [9]}}])
def test_a_misspelled_column_gets_a_suggestion(saved, option):
    with pytest.raises(SettingError, match="Did you mean 'spend'"):
        read_table(saved(CLEAN), **option)


def test_a_misspelled_file_gets_a_suggestion(saved):
    with pytest.raises(DataError, match=r"Did you mean .*data\.csv"):
        read_table(saved(CLEAN).with_name("dta.csv"))


@pytest.mark.parametrize(
    "option", [{"decimal": ";"}, {"separator": "::"}, {"encoding": "hex"}, {"sheet": 1}, {"header_row": -1}]
)
def test_wrong_options(saved, option):
    with pytest.raises(SettingError, match=next(iter(option))):
        read_table(saved(CLEAN), **option)


@pytest.mark.slow
def test_ten_thousand_columns(saved):
    rows = [[f"q{at}" for at in range(10_000)], ["1", "a"] * 5000, ["2", "b"] * 5000]
    frame = read_table(saved("\n".join(map(";".join, rows))))
    assert frame.shape == (2, 10_000)
    assert frame.iloc[1, -2:].tolist() == [2, "b"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_quote_far_down_counts_whatever_the_header_has(saved, end):
    for header in ['"a","b"', f'"A title{end}on two lines"{end}a,b']:
        for last, cell in [("x,2", "x"), ('"x,y",2', "x,y")]:
            frame = read_table(saved(end.join([header, *["word,1"] * 500, last])))
            assert (len(frame), frame["a"].iloc[-1]) == (501, cell)


def test_a_row_with_every_box_ticked_is_no_repeat_of_the_header(saved):
    assert len(read_table(saved("TV,Radio\n" + "TV,\n,Radio\nTV,Radio\n" * 20))) == 60

"""Reading and writing fixed-width files."""
import random

import pytest

from exports import Export, Port
from flat_files import FIXED, HEADER, SHOWN, as_shown, reading, writing

TWO = "a string(3), b string(3)"
LINES = {"LINESEQUENTIAL": "YES"}
REPEATED = {"REPEATABLE": "YES"}

RECORDS = {
    "one pad byte": ({}, "ab cd \nef gh \n", [["ab ", "cd "], ["ef ", "gh "]]),
    "CR LF in place of LF": ({}, "abcdef\r\nghijkl\r\n", [["abc", "def"], ["ghi", "jkl"]]),
    "two pad bytes": ({"PADBYTES": 2}, "abcdef..ghijkl", [["abc", "def"], ["ghi", "jkl"]]),
    "no pad bytes": ({"PADBYTES": 0}, "abcdefghijkl\n", [["abc", "def"], ["ghi", "jkl"]]),
    "a short last record": ({}, "abcdef\ngh\n", [["abc", "def"], ["gh", None]]),
    "skipped rows": ({"SKIPROWS": 1}, "header\nabcdef\n", [["abc", "def"]]),
    "every line end": (LINES, "abcd\ne\rfghij\r\n\nk",
                       [["abc", "d"], ["e", None], ["fgh", "ij"], [None, None], ["k", None]]),
    "long lines": (LINES, "abcdef" + "x" * 9000 + "\rghi\r", [["abc", "def"], ["ghi", None]]),
    "lines ignore pad bytes": ({**LINES, "PADBYTES": 4, "SKIPROWS": 1}, "h\nabc\nd\n", [["abc", None], ["d", None]]),
    "a leading null character": ({}, "*bca*c\n", [[None, "a*c"]]),
    "a space as null character": ({"NULL_CHARACTER": " "}, " 1234 \n", [[None, "34 "]]),
    "repeated null characters": ({**REPEATED, **LINES}, "***** \n**\n", [[None, "** "], ["**", None]]),
    "a byte left over": ({**REPEATED, "NULL_CHARACTER": "é"}, "é abc\n", [["é ", "abc"]]),
    "a binary null character": ({"NULLCHARTYPE": "BINARY", "NULL_CHARACTER": "0"}, "\0\0\0*bc\n", [[None, "*bc"]]),
    "blanks are not NULL": ({}, "   abc\n", [["   ", "abc"]]),
    "stripped blanks": ({"STRIPTRAILINGBLANKS": "YES"}, "    b \n", [["", " b"]]),
    "widths are bytes": ({}, "éa€\n", [["éa", "€"]]),
}


@pytest.mark.parametrize("flatfile, content, rows", RECORDS.values(), ids=RECORDS)
def test_reading_records(work, flatfile, content, rows):
    assert work.run(reading(TWO, **FIXED, **flatfile), src=content).text("out") == as_shown(*rows)


@pytest.mark.parametrize("flatfile, ends", [({}, ["\n", "\r\n"]), (LINES, ["\n", "\r\n", "\r"])])
def test_records_are_whole_wherever_the_file_is_divided(work, flatfile, ends):
    generator = random.Random(1)
    numbers = [generator.randrange(10 ** 6) for _ in range(20000)]
    content = "".join(f"{number:6}{generator.choice(ends)}" for number in numbers)
    assert work.run(reading("n integer(6)", **FIXED, **flatfile), src=content).lines("out") == list(map(str, numbers))


def test_a_short_line_shifts_later_records_and_is_pointed_out(work):
    outcome = work.run(reading(TWO, **FIXED), src="abcdef\nghi\njklmno\n")
    assert outcome.text("out") == as_shown(["abc", "def"], ["ghi", "\njk"], ["mno", None])
    assert "line 2" in outcome.messages and "LINESEQUENTIAL" in outcome.messages


def test_numbers_and_dates_take_their_widths_from_their_formats(work):
    fields = [Port("n decimal(5,2)"), Port("m decimal(4,1)", PICTURETEXT="N.NNN(F 7.4),NN"),
              Port("d date", PICTURETEXT="F  10 yyyymmdd"), Port("s string(1)")]
    outcome = work.run(reading(fields, shown="n decimal(5,2), m decimal(5,1), d date, s string(1)", **FIXED),
                       src="123451.234,520240229  x\n -1.5     -7          y\n")
    assert outcome.lines("out") == ['123.45/1234.5/02/29/2024 00:00:00/"x"', '-1.50/-0.7//"y"']


def test_gaps_between_offsets_are_skipped(work):
    fields = [Port("a string(2)", PHYSICALOFFSET=1), Port("b string(2)", PHYSICALOFFSET=5)]
    assert work.run(reading(fields, **FIXED), src=".ab..cd\n").text("out") == as_shown(["ab", "cd"])


@pytest.mark.parametrize("code_page, encoding", [("UTF-8", "utf-8"), ("MS932", "cp932")])
def test_a_character_across_a_boundary_costs_the_row(work, code_page, encoding):
    content = "ab表cd".encode(encoding)[:6] + b"\nabcdef\n"
    outcome = work.run(reading(TWO, CODEPAGE=code_page, **FIXED), src=content)
    assert outcome.text("out") == as_shown(["abc", "def"])
    assert outcome.counts[3] == 1 and "Misaligned" in outcome.log


def test_a_null_character_wider_than_a_field_is_refused(work):
    outcome = work.run(reading("a string(1)", NULL_CHARACTER="é", **FIXED), src="a\n", code=2)
    assert "field a" in outcome.messages and "NULL_CHARACTER" in outcome.messages


def test_a_relational_source_can_be_read_from_either_kind_of_file(work):
    export = Export()
    export.target("out", export.source("src", TWO, database="Oracle"), flatfile=SHOWN)
    assert work.run(export, "--set", "Reader=File Reader", src="a,bcde\n").text("out") == as_shown(["a", "bcd"])
    outcome = work.run(export, "--set", "Reader=File Reader", "--set", "src.DELIMITED=NO")
    assert outcome.text("out") == as_shown(["a,b", "cde"])


def test_values_are_aligned_and_unlinked_fields_left_out(work):
    fields = "s string(9), n decimal(6,2), d date"
    export = writing(fields, "gone string(5), s string(4), n decimal(6,2), d date",
                     {"Datetime Format": "F  10 yyyymmdd"}, **FIXED)
    outcome = work.run(export, *HEADER, src="a,9.5,02/29/2024 00:00:00\nabcdef,-3,\nabcé,,\n")
    assert outcome.lines("out") == ["#s  n     d         ", "a     9.5020240229  ",
                                    "abcd -3.00*         ", "abc *     *         "]


def test_header_names_are_cut_to_their_fields(work):
    outcome = work.run(writing("ITEM_ID integer(6), ITEM_NAME string(4)", **FIXED), *HEADER, src="")
    assert outcome.text("out") == "#ITEM_ITEM\n"


@pytest.mark.parametrize("flatfile, written", [
    (REPEATED, b"*****"),
    ({**REPEATED, "NULL_CHARACTER": "é"}, "éé ".encode()),
    ({"NULLCHARTYPE": "BINARY", "NULL_CHARACTER": "255"}, b"\xff    "),
])
def test_null_is_written_as_the_null_character(work, flatfile, written):
    assert work.run(writing("s string(5)", **FIXED, **flatfile), src="\n").files["TgtFiles/out.out"] == written + b"\n"


def test_a_number_or_date_that_does_not_fit_rejects_the_row(work):
    export = writing("n integer(3), d date", settings={"Datetime Format": "F   4 month"}, **FIXED)
    outcome = work.run(export, src="-99,06/01/2024 00:00:00\n-100,\n1,03/01/2024 00:00:00\n999,\n")
    assert outcome.lines("out") == ["-99June", "999*   "]
    assert outcome.counts[1:3] == (2, 2)
    assert "[-100] does not fit" in outcome.log and "[March] does not fit" in outcome.log
    assert outcome.files["BadFiles/out.bad"].count(b"\n") == 2


def test_a_relational_target_gets_room_for_signs_and_points(work):
    export = Export()
    source = export.source("src", "p decimal(4,2), i integer, f double, d date, s string(9)")
    target = export.target("out", source, "p decimal(4,2), i integer(3), f double, d date, s string(2)",
                           database="Oracle")
    for name, datatype in {"p": "number(p,s)", "f": "number", "d": "date", "s": "varchar2"}.items():
        target.set_port(name, DATATYPE=datatype)
    outcome = work.run(export, "--set", "Writer=File Writer", src="-99.99,-999,0.125,06/17/2003 01:02:03,abc\n")
    assert outcome.text("out") == "-99.99-999" + "0.125".rjust(22) + "06/17/2003 01:02:03ab\n"


def test_lines_that_end_in_cr_alone_are_all_read_however_the_file_is_cut(work):
    """Some of the lengths put a CR at the very end of a piece, before a piece without any line end."""
    lines = [f"{number:03}" + "x" * (number % 7 and 500 + number) for number in range(600)]
    export = reading("n string(3)", DELIMITED="NO", LINESEQUENTIAL="YES")
    assert work.run(export, src="\r".join(lines)).text("out") == as_shown(*([line[:3]] for line in lines))

"""Rule tables and JSON, as programs and spreadsheets write them."""

import json
import re
import zipfile

import openpyxl
import pytest

import symbolic_bellman as sb

HEADER = ["state", "action", "next state", "probability", "reward"]


@pytest.fixture
def table(tmp_path):
    def load(*rows):
        (tmp_path / "t.csv").write_text("\n".join([";".join(HEADER), *rows]), "utf-8")
        return sb.load(tmp_path / "t.csv")

    return load


@pytest.fixture
def workbook(tmp_path):
    def load(*sheets, hidden=(), change=(b"^", b"")):
        book = openpyxl.Workbook()
        for n, rows in enumerate(sheets):
            sheet = book.create_sheet(f"table{n}")
            sheet.sheet_state = "hidden" if n in hidden else "visible"
            for row in (HEADER, *rows):
                sheet.append(row)
        book.save(path := tmp_path / "t.xlsx")
        with zipfile.ZipFile(path) as old:
            parts = {name: re.sub(*change, old.read(name)) for name in old.namelist()}
        with zipfile.ZipFile(path, "w") as new:
            for name, data in parts.items():
                new.writestr(name, data)
        return sb.evaluate(sb.load(path).at(gamma=0.5)).V

    return load


@pytest.mark.parametrize(
    "pair",
    "warm/wram warm/wam warm/warmm warm/worm s1/s_1 s1/S1 s1/s01 s0/sO 1/1.0 état/etat "
    "low_battery/LowBattery highCharge/hihgCharge".split(),
)
def test_a_misspelt_state_is_refused_unless_it_is_named_terminal(table, pair):
    state, typed = pair.split("/")
    with pytest.raises(sb.BellmanError, match=f'did you mean "{state}"') as raised:
        table(f"{state};go;{typed};1;1")
    assert raised.value.line == 2
    assert table(f"{state};go;{typed};1;1", typed).notes[1:] == ()


@pytest.mark.parametrize(
    "pair", "s5/s6 s1/s11 A/B roomA/roomB HH/HHT hold/sold down/done cool/cold 1/-1 s/s'".split()
)
def test_another_state_with_no_rows_is_terminal_and_said_to_be(table, pair):
    state, end = pair.split("/")
    mdp = table(f"{state};go;{end};1;1")
    assert mdp.terminal == [end] and mdp.notes[0].endswith(f"terminal: {end}")


@pytest.mark.parametrize(
    "cell", ["1/2/2026", "1/2/26", "2026-01-02", "02.01.2026", "2-Jan", "(1200)", "(1,200.50)"]
)
def test_a_date_or_an_accountants_loss_is_not_arithmetic(table, cell):
    with pytest.raises(sb.BellmanError, match="date|negative"):
        table(f"s;go;s;1;{cell}")


def test_all_of_the_one_visible_table_is_read(workbook):
    old, new = [["s", "go", "s", 1, 1]], [["s", "go", "t", 1, 1], ["t", "go", "t", 1, 2]]
    stale = rb'<dimension ref="A1:E3"', b'<dimension ref="A1:C2"'
    assert workbook(old, new, hidden=[0], change=stale) == {"s": 3, "t": 4}
    with pytest.raises(sb.BellmanError, match="table0, table1"):
        workbook(old, new)


def test_a_formula_counts_only_once_it_has_been_worked_out(workbook):
    rows, empty = [["s", "go", "s", 1, "=1+2"]], rb"<v ?/>|<v></v>"
    assert workbook(rows, change=(empty, b"<v>3</v>")) == {"s": 6}
    for stored in (b"<v/>", b"<v>0</v>"):
        with pytest.raises(sb.BellmanError, match="=1\\+2 has no value"):
            workbook(rows, change=(empty, stored))


@pytest.mark.parametrize("name", ["😀", "a\x7f\u2028b", 'say "x"', "k" * 2000])
def test_any_json_is_read_and_keeps_its_lines(tmp_path, name):
    thirds = {"go": [[after, 1 / 3, 1] for after in (name, "y", "z")]}
    fields = {"discount": 1, "terminal": ["y", "z"], "transitions": {name: thirds}}
    (path := tmp_path / "m.json").write_text(json.dumps(fields, separators=(",", "\n:")))
    assert 2 * sb.evaluate(sb.load(path)).V[name] == 3
    path.write_text(json.dumps(fields | {"terminal": ["y", name]}, indent=1))
    with pytest.raises(sb.BellmanError, match="m.json:5"):
        sb.load(path)

"""Makes a seeded table and random expressions, and prints what DuckDB makes of them as lines of JSON.

Usage: oracle.py SEED COUNT. The first line has the table. Each other has an expression and either DuckDB's refusal or
two columns: the value of each row, and whether that row fails. Columns are Arrow streams in base64.

The forms steer clear of the differences that docs/functions.md lists, so that everything else must agree exactly.
"""

import base64
import functools
import json
import random
import sys
from decimal import Decimal

import duckdb
import pyarrow as pa

ROWS = 28
rng = random.Random(int(sys.argv[1]))
pick = rng.choice
db = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})

WORDS = ["", "a", "b", "abc", "a,b,,c", " Ab ", "héllo wörld", "ßİǅΣ", "日本語", "a%_b", "\tx\u00a0", "a\nb", "🙂,é"]
NUMERALS = ["0", "1", "-7", " 42 ", "300", "1.5", "-2.50", "1e3", "3000000000", "true", "x", ""]
NUMERALS += ["+5", ".5", "5.", "-0", "007", "2.5", "1e-3", "inf", "NaN", "T", "no", "1,000"]
NUMERALS += ["y", "on", "(5)", "$5", "5%", "5-", "-", ".", "1e", "1E+2", "-Infinity", "0.5", "126.5", "1 0", "\t3\n"]
TIMES = [
    "2024-02-29", "2023-02-29", "1969-12-31 23:59:59", "2021-01-03 04:05:06.789", "2020-06-01T10:00:00+02:00",
    "31/12/1999", "1.2.03", "3 Mar 2021 4:05 PM", "2021w10 3", "12:34:56", " 2024-1-5", "2024/03/01 1:02:03",
    "2024-03-01 10:00", "2024-03-01T10:00:00.1234567Z", "1:02", "2024-03-01 23:00:00-05", "25:00:00", "",
    "2024-03-01 10:00:00 UTC", "2024-03-01 10:00:00.9996+0530", "2024-03", "20240301",
    "0001-01-01", "9999-12-31 23:59:59.999999", "12:34:56.789", "2024-13-01",
]  # fmt: skip
READ_LAYOUTS = [
    "%Y-%m-%d", "%x %X", "%c.%f", "%c.%g", "%c.%n", "%d/%m/%Y", "%-m.%-d.%y", "%T",
    "%d %b %Y %I:%M %p", "%Gw%V %u", "%Yw%U %w", "%Yw%W %w", "%Y %j %H", "%A, %d %B %Y",
]  # fmt: skip
# DuckDB prints too few digits for %n, and garbage after them.
PRINT_LAYOUTS = [layout for layout in READ_LAYOUTS if "%n" not in layout] + ["%a %-j %-H %-I %-M %-S %-y%%", "%c%z %Z"]
UNITS = ["microsecond", "ms", "second", "minute", "hour", "day", "week", "month", "quarter", "year", "isoyear"]
UNITS += ["decade", "century", "millennium"]
PATTERNS = ["a", "^a.*c$", "(\\w+),(\\w*)", "[é-ö]", "(\\d+)-(\\d+)", "", "(x)?b", "(?i)AB", ".", "a.b", "\\pL+"]
# The Latin, Greek, Cyrillic, Armenian and Georgian letters and the spaces, a block to a value.
BLOCKS = [(1, 0x250), (0x370, 0x590), (0x10A0, 0x1100), (0x1E00, 0x2000), (0x2000, 0x200B), (0x2100, 0x2190)]
LETTERS = ["".join(map(chr, range(*block))) for block in BLOCKS]
DAY = 86_400_000_000
MICROS = [0, -1, 1, 1709210096789012, 1609646706000000, -DAY * 365 - 500, 946684799999999, DAY * 19000]


def integers(bits, signed):
    low, high = (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if signed else (0, 2**bits - 1)
    return [n for n in (0, 1, 2, 3, 7, 10, 100, -1, -2, -5, low, high) if n >= low]


def decimals(*texts):
    return [Decimal(text) for text in texts]


FLOATS = [0.0, -0.0, 1.0, -1.5, 0.5, 2.5, 0.1, 123.456, 1e10, -1e30, float("inf"), float("nan")]
SPAN = pa.struct([("name", pa.string()), ("n", pa.int32())])

# For each kind of value, the columns' names, types and values.
COLUMNS = {
    "int": [(f"i{bits}", pa.type_for_alias(f"int{bits}"), integers(bits, True)) for bits in (8, 16, 32, 64)]
    + [(f"u{bits}", pa.type_for_alias(f"uint{bits}"), integers(bits, False)) for bits in (8, 16, 32, 64)]
    + [("dict_int", pa.dictionary(pa.int8(), pa.int32()), [0, 1, -3, 2**31 - 1])],
    "float": [("f32", pa.float32(), FLOATS), ("f64", pa.float64(), [*FLOATS, 1e308, 5e-324, 1.7e9 + 0.25])],
    "decimal": [
        ("d4", pa.decimal128(4, 1), decimals("0", "1", "-2.5", "0.5", "999.9", "-999.9")),
        ("d15", pa.decimal128(15, 2), decimals("0", "1", "0.05", "-1.25", "1234.56", "9999999999999.99")),
        ("d38", pa.decimal128(38, 0), decimals("0", "1", "-12", "9" * 38)),
        ("d2", pa.decimal32(2, 2), decimals("0", "0.5", "-0.99", "0.05")),
        ("d30", pa.decimal128(30, 6), decimals("0", "3", "-0.000001", "2.5", "9" * 24 + ".999999")),
    ],
    "text": [
        ("word", pa.string(), WORDS),
        ("large", pa.large_string(), WORDS),
        ("viewed", pa.string_view(), WORDS),
        ("dict_word", pa.dictionary(pa.int32(), pa.string()), WORDS[:6] + NUMERALS[:3]),
        ("numeral", pa.string(), NUMERALS),
        ("stamp", pa.string(), TIMES),
    ],
    "blob": [("bytes", pa.binary(), [b"", b"a", b"abc", b"\x00\xff"])],
    "bool": [("flag", pa.bool_(), [True, False])],
    "date": [("d", pa.date32(), [0, -1, 19782, 18628, 10956, -683000, 2896000])],
    "time": [
        ("ts", pa.timestamp("us"), [*MICROS, -683000 * DAY, 2896000 * DAY - 1]),
        ("ts_s", pa.timestamp("s"), [n // 10**6 for n in MICROS]),
        ("in_paris", pa.timestamp("us", "Europe/Paris"), MICROS),
        ("ts_ms", pa.timestamp("ms"), [n // 1000 for n in MICROS]),
        ("ts_ns", pa.timestamp("ns"), [n * 1000 for n in MICROS] + [1709210096789012345]),
        ("instant", pa.timestamp("us", "UTC"), MICROS),
    ],
    "clock": [("clock", pa.time64("us"), [0, 1, 45296789000, DAY - 1])],
    "ints": [("ints", pa.list_(pa.int32()), [[], [1], [1, None, 3], [None], [7, 2, 100, -1]])],
    "texts": [("texts", pa.large_list(pa.string()), [[], ["a"], ["b", None, "abc"], [""]])],
    "other": [
        ("id", pa.uuid(), [bytes(16), bytes(range(16)), b"\xff" * 16]),
        ("reals", pa.list_(pa.float64()), [[], [float("nan"), -0.0], [None, 2.5, 1.0]]),
        ("escaped", pa.string(), ["", "a", "\\x41b\\xfF", "\\x4", "a\\", "\\n", "\\xzz", "\\X41"]),
        ("letters", pa.string(), LETTERS),
        ("far_day", pa.date32(), [-719162, -719163, -725000, 2932896, 2932897, 10**8, -(10**8), 2 * 10**9]),
        ("far_ts", pa.timestamp("us"), [-719162 * DAY - 1, 2932897 * DAY, 9 * 10**18, -9 * 10**18]),
        ("point", SPAN, [{"name": "a", "n": 1}, {"name": None, "n": -5}, {"name": "abc", "n": None}]),
        ("spans", pa.list_(SPAN), [[], [{"name": "a", "n": 1}, None, {"name": "b", "n": None}]]),
        ("tags", pa.map_(pa.string(), pa.int64()), [[], [("a", 1)], [("b", None), ("a", 7), ("", 2)]]),
    ],
}


def make_column(data_type, values):
    cells = ([None, *rng.sample(values, len(values))] * ROWS)[:ROWS]
    rng.shuffle(cells)
    if pa.types.is_dictionary(data_type):
        return pa.array(cells, data_type.value_type).dictionary_encode().cast(data_type)
    return pa.array(cells, data_type)


def quoted(texts):
    return ["'" + text + "'" for text in texts]


# What may stand for a name in braces, without going any deeper.
LEAVES = {
    "int": ["0", "1", "2", "3", "-1", "-4", "10", "127", "1000", "2147483647", "5000000000", "point.n", "tags['a']"],
    "float": ["1e0", "2.5e0", "-1e-3", "1e300"],
    "decimal": ["0.5", "1.0", "-2.25", "0.001", "100.10"],
    "text": [*quoted(WORDS + NUMERALS[:6]), "point.name", "letters", "spans[1].name"],
    "bool": ["true", "false"],
    "date": ["DATE '2024-02-29'", "DATE '1970-01-01'"],
    "time": ["TIMESTAMP '2021-01-03 04:05:06'", "TIMESTAMP '1969-12-31 23:59:59.5'"],
    "zoned": ["TIMESTAMPTZ '2021-01-03 06:05:06+02'", "TIMESTAMPTZ '1970-01-01 00:00:00'"],
    "unit_type": ["TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"],
    "ints": ["[1, 2, 3]"],
    "texts": ["['a', 'b']"],
    "span": ["INTERVAL 1 DAY", "INTERVAL '1 month'", "INTERVAL '90 minutes'", "INTERVAL '-2 years 3 days'"],
    "far": ["far_day", "far_ts"],
    "small": ["0", "1", "2", "3", "-1", "-2", "-9", "20", "i8"],
    "digits": ["0", "1", "2", "-1", "-2", "7"],
    "group": ["0", "1", "2"],
    "separator": [*quoted([",", "", "a", " ", ",,", "é"]), "word"],
    "pattern": quoted(PATTERNS),
    "options": quoted(["i", "c", "s", "l", "m"]),
    "like": quoted(["a%", "%b%", "_", "%", "", "a_c", "%é%", "_本%", "A%"]),
    "read": quoted(READ_LAYOUTS),
    "print": quoted(PRINT_LAYOUTS),
    "unit": quoted(UNITS),
    "compare": ["=", "<>", "<", "<=", ">", ">="],
    "not": ["", "NOT "],
    "ring": ["+", "-", "*", "%"],
    "try": ["CAST", "TRY_CAST"],
    "int_type": ["TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT"],
    "float_type": ["FLOAT", "DOUBLE"],
    "decimal_type": ["DECIMAL(4,1)", "DECIMAL(9,0)", "DECIMAL(18,3)", "DECIMAL(38,10)"],
    "time_type": ["TIMESTAMP", "TIMESTAMPTZ"],
}

NULLS = {"int": "INTEGER", "float": "DOUBLE", "text": "VARCHAR", "bool": "BOOLEAN", "date": "DATE", "time": "TIMESTAMP"}

# Names that stand for one of several kinds.
UNIONS = {
    "number": ["int", "int", "float", "decimal"],
    "exact": ["int", "decimal"],
    "moment": ["date", "time", "time"],
    "scalar": ["int", "float", "decimal", "text", "bool", "date", "time", "clock", "blob"],
}

# Names that stand for a kind without some of DuckDB's types.
WIDEST = {f"DECIMAL(38,{scale})" for scale in range(39)}
SUBSETS = {
    "signed": ("int", {"UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT"}),
    "narrow": ("exact", WIDEST),
    "narrow_decimal": ("decimal", WIDEST),
    "not_f32": ("number", {"FLOAT"}),
    "local": ("time", {"TIMESTAMP WITH TIME ZONE"}),
}

# The forms that give each kind. {same} is that kind, and {any} is one kind throughout a form.
GENERAL = [
    "CASE WHEN {bool} THEN {same} ELSE {same} END",
    "CASE WHEN {bool} THEN {same} WHEN {bool} THEN {same} END",
    "CASE {any} WHEN {any} THEN {same} ELSE {same} END",
    "coalesce({same}, {same})",
    "coalesce({same}, NULL, {same})",
    "nullif({same}, {same})",
]
FORMS = {
    "int": [
        "({int} {ring} {int})", "({int} {ring} {int} {ring} {int})", "({int} // {int})", "(- {signed})", "abs({int})",
        "round({int})", "round({int}, {group})",
        "round({int} % 10000, {digits})", "year({far})", "day({far})", "epoch_ms({far})",
        "{try}({number} AS {int_type})", "{try}(numeral AS {int_type})",
        "({bool})::{int_type}", "length({text})", "len({ints})", "len({texts})", "year({moment})", "month({moment})",
        "day({moment})", "hour({moment})", "hour({clock})", "epoch_ms({moment})", "epoch_ms({clock})",
        "({ints})[{small}]", "tags[{text}]", "({date} - {date})",
    ],
    "float": [
        "({float} {ring} {number})", "({number} {ring} {float})", "({number} / {number})", "({number} // {float})",
        "(- {float})", "abs({float})", "floor({float})", "floor({int})", "round({float})", "round({float}, {digits})",
        "{try}({number} AS {float_type})", "{try}(numeral AS {float_type})", "coalesce({number}, {float})",
    ],
    "decimal": [
        "({decimal} {ring} {exact})", "({exact} {ring} {decimal})", "(- {decimal})", "abs({decimal})",
        "floor({decimal})", "round({decimal})", "round({decimal}, {group})", "round(d15, {digits})",
        "round(d30, {digits})", "{try}({not_f32} AS {decimal_type})",
        "{try}(numeral AS {decimal_type})", "coalesce({narrow}, {narrow_decimal})", "({decimal} * {exact} - {exact})",
    ],
    "text": [
        "({text} || {text})", "({text} || {scalar})", "lower({text})", "upper({text})", "trim({text})",
        "trim({text}, {text})", "substr({text}, {small})", "substr({text}, {small}, {small})",
        "replace({text}, {separator}, {text})", "split_part({text}, {separator}, {small})", "({texts})[{small}]",
        "regexp_extract({text}, {pattern})", "regexp_extract({text}, {pattern}, {group})",
        "regexp_extract({text}, {pattern}, {group}, {options})", "strftime({moment}, {print})", "md5({text})",
        "sha256({text})", "md5({blob})", "sha256({blob})", "CAST({scalar} AS VARCHAR)",
        "({texts})::VARCHAR", "CAST(id AS VARCHAR)", "point::VARCHAR", "tags::VARCHAR",
        "(regexp_extract({text}, '(\\w+),(x)?', ['a', 'b'])).a",
        "{try}(stamp AS {unit_type})::VARCHAR", "CAST(ts AS {unit_type})::VARCHAR", "({far})::VARCHAR",
        "({local} - {local})::VARCHAR", "strftime({far}, '%c %j %a %y')",
    ],
    "bool": [
        "({any} {compare} {any})", "({number} {compare} {number})", "({moment} {compare} {moment})",
        "({any} {not}BETWEEN {any} AND {any})", "({any} {not}IN ({any}, {any}))", "({scalar} IS {not}NULL)",
        "({number} IS {not}DISTINCT FROM {number})", "({text} IS {not}DISTINCT FROM {text})",
        "({bool} IS {not}TRUE)", "({bool} IS {not}FALSE)",
        "({any} {not}IN ({any}, NULL))",
        "({bool} AND {bool})", "({bool} OR {bool})", "(NOT {bool})", "({bool} OR NOT {bool} AND {bool})",
        "({text} {not}LIKE {like})", "({text} LIKE {text})", "regexp_matches({text}, {pattern})",
        "regexp_matches({text}, {pattern}, {options})", "regexp_matches({text}, dict_word)",
        "list_contains({ints}, {number})", "list_contains(reals, {number})", "({ints} {compare} {ints})",
        "({int} + {int} * {int} {compare} {int} - {int} % {int})", "({text} || {text} {compare} {text})",
        "({moment} {compare} '2021-01-03')", "({number} {compare} '0')", "({number} {not}IN ({number}, {number}, 1))",
        "({number} {not}BETWEEN {number} AND {number})", "(id {compare} '00010203-0405-0607-0809-0a0b0c0d0e0f')",
        "({text} {not}LIKE 'a!%%' ESCAPE '!')", "({int} = numeral)", "({moment} {compare} {zoned})",
        "list_contains({texts}, {text})", "{try}({number} AS BOOLEAN)",
        "{try}(numeral AS BOOLEAN)",
    ],
    "date": ["{try}({time} AS DATE)", "({date} + {small})", "({date} - {small})", "{try}(stamp AS DATE)"],
    "time": [
        "date_trunc({unit}, {moment})", "to_timestamp({number})", "epoch_ms({int})", "strptime(stamp, {read})",
        "try_strptime(stamp, {read})", "try_strptime(stamp, [{read}, {read}, {read}])",
        "try_strptime(strftime({moment}, {print}), [{read}, {read}, {read}, {read}])",
        "{try}({moment} AS {time_type})", "{try}(stamp AS {time_type})", "({moment} + {span})", "({moment} - {span})",
        "{try}(stamp AS TIMESTAMP_NS)",
        "({date} + {clock})", "date_trunc({unit}, {far})", "strptime(strftime({time}, '%xT%X-0330'), '%xT%X%z')",
    ],
    "blob": ["({blob} || {blob})", "{try}(escaped AS BLOB)", "({blob})::VARCHAR::BLOB"],
    "clock": ["CAST(ts AS TIME)", "({clock} + {span})", "{try}(stamp AS TIME)"],
    "ints": ["[{int}, {int}]", "({ints} || {ints})", "{try}({ints} AS TINYINT[])"],
    "texts": ["string_split({text}, {separator})", "[{text}, {text}]"],
}  # fmt: skip


class Filler(dict):
    """Gives a new expression each time that a form names a kind."""

    def __init__(self, kind, depth):
        self.aliases = {"same": "narrow_decimal" if kind == "decimal" else kind, "any": pick(UNIONS["scalar"])}
        self.depth = depth

    def __missing__(self, name):
        name = self.aliases.get(name, name)
        kind, unwanted = SUBSETS.get(name, (name, set()))
        while True:
            text = expression(kind, rng.randint(0, self.depth))
            if kind in LEAVES and kind not in COLUMNS:
                return text
            if type_of(text) not in {*unwanted, None, '"NULL"', "HUGEINT"} and not hides_null(text):
                return text


@functools.cache
def hides_null(text):
    """Finds a constant null that the test could not tell from the text. DuckDB skips the operands beside one."""
    if "NULL::" in text:
        return False
    try:
        return db.execute(f"SELECT ({text}) IS NULL").fetchone()[0]
    except duckdb.Error:  # It reads a column, or it fails.
        return False


@functools.cache
def type_of(text):
    try:
        return db.execute(f"SELECT typeof({text}) FROM (SELECT 1) LEFT JOIN (FROM t LIMIT 0) ON true").fetchone()[0]
    except duckdb.Error:
        return None


def expression(kind, depth):
    kind = pick(UNIONS.get(kind, [kind]))
    if kind not in COLUMNS:
        return pick(LEAVES[kind])
    if depth > 0:
        forms = GENERAL if kind not in FORMS or rng.random() < 0.15 else FORMS[kind]
        return pick(forms).format_map(Filler(kind, depth - 1))
    if kind in NULLS and rng.random() < 0.02:
        return "NULL::" + NULLS[kind]
    if kind in LEAVES and rng.random() < 0.3:
        return pick(LEAVES[kind])
    return pick(COLUMNS[kind])[0]


def encode(table):
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table.combine_chunks())
    return base64.b64encode(sink.getvalue()).decode()


def compute(text):
    """Returns each row's value and whether it fails, unless DuckDB refuses the expression whatever the rows."""

    def select(condition):
        return db.execute(f"SELECT {text} AS value, false AS fails FROM t WHERE {condition}").to_arrow_table()

    def between(first, end):
        try:
            return select(f"rowid >= {first} AND rowid < {end}")
        except (duckdb.DataError, duckdb.InvalidInputException) as error:
            if "Unimplemented type for cast" in str(error):
                raise
            if end - first == 1:
                return pa.Table.from_pylist([{"fails": True}], schema)
            middle = (first + end) // 2
            return pa.concat_tables([between(first, middle), between(middle, end)])

    schema = select("false").schema
    return between(0, ROWS)


def main():
    table = pa.table({name: make_column(*rest) for columns in COLUMNS.values() for name, *rest in columns})
    print(json.dumps({"Columns": encode(table)}))
    db.register("source", table)
    # The optimizer removes some failures, and changes some results according to a column's statistics.
    db.execute("SET TimeZone = 'UTC'; CREATE TABLE t AS FROM source; PRAGMA disable_optimizer")
    kinds = [kind for kind, forms in FORMS.items() for _ in forms]
    for _ in range(int(sys.argv[2])):
        text = expression(pick(kinds), pick([1, 1, 2, 3]))
        if type_of(text) == '"NULL"':  # DuckDB forgets the type of some constant nulls.
            continue
        try:
            print(json.dumps({"Text": text, "Columns": encode(compute(text))}))
        except duckdb.Error as error:
            print(json.dumps({"Text": text, "Refusal": str(error).splitlines()[0]}))


main()

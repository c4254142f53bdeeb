"""What the words in cells mean: missing, yes or no, the same level, an earlier level."""

import datetime
import re
import unicodedata
from collections.abc import Collection, Iterable

import numpy as np

_TYPED = str.maketrans("’‘“”–—−", "''\"\"---")  # undo a word processor's replacements
_ALWAYS_MISSING = frozenset(
    {"", "na", "n/a", "n.a", "nan", "<na>", "nat", "null", "unk", "missing", "?", "??", "???", ".", "\\n"}
    | {"#n/a", "#nv", "#n/d", "#n/b"}
)
# A formula's error in any language (#DIV/0!, #WERT!), or a special missing value of Stata or SAS (.a).
_ERROR_CODE = re.compile(r"#[¡¿]?[^\W\d][\w/]*[!?]|\.[a-z]")
# Among other words these may be real levels: "-" beside "+", "Unknown" beside the ethnic groups.
_MISSING_AMONG_NUMBERS = frozenset(
    {"-", "--", "---", "..", "...", "n/k", "nk", "n/r", "nr", "n/d", "k.a", "unkn", "unknown"}
    | {"not known", "not recorded", "not available", "not applicable", "not done", "not measured"}
    | {"not reported", "not stated", "no data", "no answer", "refused", "don't know", "unavailable"}
)
YES = frozenset(
    {"1", "yes", "y", "true", "t", "checked"}
    | {"ja", "oui", "si", "sí", "sì", "sim", "wahr", "vrai", "verdadero", "vero", "waar"}
)
NO = frozenset(
    {"0", "no", "n", "false", "f", "unchecked"}
    | {"nein", "nee", "nej", "nei", "non", "não", "falsch", "faux", "falso", "onwaar"}
)
SEXES = {"f": "female", "female": "female", "m": "male", "male": "male"}

_BASELINES = NO - {"n", "f", "0"} | {
    *("none", "never", "nil", "absent", "negative", "neg", "-", "normal", "healthy", "control", "controls"),
    *("placebo", "sham", "standard", "standard care", "usual care", "untreated", "unexposed", "reference"),
    *("never smoker", "non-smoker", "nonsmoker", "wild type", "wild-type"),
}
_SCALE = (
    *("minimal", "low", "mild", "minor", "small", "former", "medium", "intermediate", "moderate", "high"),
    *("severe", "major", "large", "current", "very high", "very severe", "critical"),
)
_LAST = _MISSING_AMONG_NUMBERS | {"other", "others"}
_ROMAN = {numeral: value for value, numeral in enumerate(("i", "ii", "iii", "iv", "v", "vi"), 1)}
_ROMAN_NUMERAL = re.compile(r"\b(iv|vi?|i{1,3})(?=[abc]?$)")
_NUMBER = re.compile(r"((?:^-)?\d+(?:\.\d+)?)")
_TOTAL = re.compile(r"(grand |sub-? ?)?(totals?|totale|totaal|totaux|sum|summe|somme|gesamt|all|overall)\b")
_CODE_BESIDE_WORD = re.compile(r"^\d ?[-=:.,)]? ?(?=[^\W\d])| ?\(\d\)$")
_IDENTIFIER_NAME = re.compile(
    r"(?:^|[\W_])(?:id|ids|mrn|uid|identifier)$|^id[\W_]|^(?:pat|pt|subj|subject|patient|p)id$"
)
_COUNTER_NAME = re.compile(
    r"(?:patient|pat|pt|subject|subj|participant|record|case|study|serial|hospital|nhs|row|obs|index|"
    r"no|nr|num|number|seq|seqn|unnamed: \d+|column [a-z]+|[\W_])+"
)
_BOUND = re.compile(r"(<=?|≤|under|below)?(?:>=?|≥|over|above|[\[(])? ?(?=-?\d)")


def label(value: object) -> str:
    """A value as the user sees it in a cell: 1.0 is "1"."""
    if isinstance(value, float | np.floating):
        return str(value + 0.0).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def key(text: str) -> str:
    """Spellings with the same key are the same word."""
    plain = text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_TYPED)
    folded = " ".join(plain.split()).casefold()
    return folded.removesuffix(".") if folded[-2:-1].isalpha() else folded


def value_key(text: str) -> str:
    """`key`, with 999.0 and 999,0 the same as 999."""
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", key(text))


def same_value(one: str, other: str, *, synonyms: bool = True) -> bool:
    """With `synonyms`, yes is also 1 and true, and M is Male."""
    words = {value_key(one), value_key(other)}
    is_one_sex = words <= SEXES.keys() and len({SEXES[word] for word in words}) == 1
    return len(words) == 1 or (synonyms and (words <= YES or words <= NO or is_one_sex))


def is_missing_word(text: str, keep: Collection[str] = (), *, among_numbers: bool = True) -> bool:
    word = key(text)
    listed = word in _ALWAYS_MISSING or (among_numbers and word in _MISSING_AMONG_NUMBERS)
    return bool(listed or _ERROR_CODE.fullmatch(word)) and word not in map(key, keep)


def is_total_word(text: str) -> bool:
    return bool(_TOTAL.match(key(text)))


def is_baseline(text: str) -> bool:
    """None, Placebo, "No infection": what the other levels are compared with."""
    word = key(text)
    return word in _BASELINES or word.startswith("no ") or (word.startswith("not ") and word not in _LAST)


def names_identifier(name: str) -> bool:
    """PatientID, record_id, MRN."""
    return bool(_IDENTIFIER_NAME.search(_name_words(name)))


def may_name_identifier(name: str) -> bool:
    """Also "Patient" and "No.", which are identifiers only if their values bear it out."""
    return names_identifier(name) or bool(_COUNTER_NAME.fullmatch(_name_words(name)))


def _name_words(name: str) -> str:
    return key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


def natural_pair(levels: Iterable[str]) -> tuple[str, str] | None:
    """The levels that mean no and yes, if there is exactly one of each; "1 - Yes" is yes."""
    keys = {level: _CODE_BESIDE_WORD.sub("", value_key(level)) for level in levels}
    no, yes = ([level for level in keys if keys[level] in words] for words in (NO, YES))
    return (no[0], yes[0]) if len(no) == len(yes) == 1 else None


def natural_order(levels: Collection[str]) -> list[str]:
    """None before Mild before Severe, II before IV, <50 before 50-64 before 100+; else alphabetical."""
    if len(levels) == 2 and (pair := natural_pair(levels)):
        return list(pair)
    return sorted(levels, key=_rank)


def _rank(level: str) -> tuple[int, int, list[tuple[float, str]], bool, str]:
    word = key(level)
    group = 0 if is_baseline(level) else 2 if word in _LAST else 1
    step = _SCALE.index(word) if word in _SCALE else len(_SCALE)
    bound = _BOUND.match(word)
    bare = _ROMAN_NUMERAL.sub(lambda found: str(_ROMAN[found[1]]), word[bound.end() if bound else 0 :])
    pieces = _NUMBER.split(bare)
    natural = [(float(piece), "") if i % 2 else (np.inf, piece) for i, piece in enumerate(pieces) if piece]
    return group, step, natural[:1] if bound else natural, not (bound and bound[1]), level

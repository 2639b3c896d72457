"""The order of English answers about agreement, satisfaction, frequency and quality."""

import re
from collections.abc import Sequence

Ranks = dict[str, float]

STRENGTHS = {
    "not at all": -4,
    "not": -2,
    "not very": -1,
    "not so": -1,
    "not too": -1,
    "not really": -1,
    "slightly": 0.5,
    "a little": 0.5,
    "a bit": 0.5,
    "mildly": 0.6,
    "somewhat": 1,
    "partly": 1,
    "partially": 1,
    "tend to": 1,
    "moderately": 1.2,
    "fairly": 1.4,
    "rather": 1.5,
    "quite": 1.6,
    "pretty": 1.6,
    "mostly": 1.8,
    "": 2,
    "very": 3,
    "much": 3,
    "a lot": 3,
    "strongly": 3,
    "highly": 3.2,
    "very much": 3.4,
    "very strongly": 3.5,
    "definitely": 4,
    "extremely": 4,
    "completely": 4.5,
    "totally": 4.5,
    "fully": 4.5,
    "entirely": 4.5,
}
_STRENGTH = "|".join(sorted(filter(None, STRENGTHS), key=len, reverse=True))
GRADED = re.compile(rf"(?:({_STRENGTH})(?: |$))?(.*?)(?: ({_STRENGTH}))?")
NEUTRAL = re.compile(
    r"neither\b.*|neutral\b.*|undecided|indifferent|mixed|no change|(about |stayed )?the same|"
    r"about right|ok|okay|average|medium|moderate"
)
OPPOSITES = {
    *(("poor", "good"), ("poorly", "well"), ("difficult", "easy")),
    *(("worse", "better"), ("low", "high"), ("negative", "positive")),
    *(("oppose", "support"), ("oppose", "favor"), ("oppose", "favour"), ("false", "true")),
    *(("less", "more"), ("lower", "higher"), ("slow", "fast"), ("weak", "strong")),
}
SAME_STEMS = {"unsatisfied": "dissatisfied", "bad": "poor", "hard": "difficult"}
LADDERS = (
    "never|almost never,hardly ever|very rarely|rarely,seldom|not often|once in a while|"
    "occasionally|sometimes,some of the time|about half the time|fairly often|often|frequently,"
    "regularly|usually,most of the time|very often,very frequently|almost always,nearly always|"
    "always,all the time,all of the time",
    "terrible,awful,extremely bad|very poor,very bad|poor,bad|needs improvement|below average|fair|"
    "average,ok,okay,neutral,adequate,acceptable,satisfactory|above average|good|very good|great|"
    "excellent|very excellent|outstanding,exceptional",
    "far below average|below average|average|above average|far above average",
    "none,none at all,not at all|very little|a little,a little bit|some,somewhat|a moderate amount,"
    "moderately|quite a bit|a lot,very much|a great deal,extremely",
    "definitely not,definitely no|probably not,probably no|maybe,might or might not,possibly|"
    "probably,probably yes|definitely,definitely yes",
)
# As often classes as steps, so these are put in order only when the user asks for one.
OPTIONAL_LADDERS = (
    "none|very low|low|medium,mid,moderate|high|very high|critical",
    "xxs|xs|s,small|m,medium|l,large|xl,extra large|xxl",
    "jan,january|feb,february|mar,march|apr,april|may|jun,june|jul,july|aug,august|"
    "sep,sept,september|oct,october|nov,november|dec,december",
    "mon,monday|tue,tuesday|wed,wednesday|thu,thursday|fri,friday|sat,saturday|sun,sunday",
)
PER_YEAR = {"day": 365, "week": 52, "fortnight": 26, "month": 12, "quarter": 4, "year": 1}
ADVERBS = {"daily": "day", "annually": "year"} | {f"{period}ly": period for period in PER_YEAR}
TIMES = {"once": 1, "once or twice": 1.5, "twice": 2, "a few times": 3, "several times": 4}
RATE = re.compile(
    r"(?P<side>less than |more than |almost |nearly )?(?:about |at least )?"
    rf"(?:(?P<times>{'|'.join(TIMES)})|(?P<count>\d+)(?: ?(?:-|to) ?\d+|\+| or more)? (?:times?|days?))?"
    rf" ?(?:a|per|every|each) (?P<period>{'|'.join(PER_YEAR)})(?: or less| or more)?"
)


def phrase(label: str) -> str:
    return " ".join(label.casefold().replace("_", " ").replace("’", "'").rstrip(".!").split())


def ranks(labels: Sequence[str], is_asked_for: bool = False) -> Ranks | None:
    """A rank for each label, if they are all points of one scale. An end may be added to them."""
    phrases = {label: phrase(label) for label in labels}
    for ladder in LADDERS + OPTIONAL_LADDERS * is_asked_for:
        rungs = {w: at for at, rung in enumerate(ladder.split("|")) for w in rung.split(",")}
        if all(words in rungs for words in phrases.values()):
            return {label: rungs[words] for label, words in phrases.items()}
    return _by_rate(phrases) or _by_strength(phrases)


def _by_rate(phrases: dict[str, str]) -> Ranks | None:
    found: Ranks = {}
    for label, words in phrases.items():
        spelled = re.sub(r"\w+ly$", lambda w: f"a {ADVERBS.get(w[0], w[0])}", words)
        if rate := RATE.fullmatch(spelled):
            times = int(rate["count"] or 0) or TIMES.get(rate["times"], 1)
            side = {None: 1, "more than ": 1.1}.get(rate["side"], 0.9)
            found[label] = times * side * PER_YEAR[rate["period"]]
        elif words in ("never", "rarely", "less often"):
            found[label] = 0 if words == "never" else 0.5
        else:
            return None
    is_list_of_plans = all(words in ADVERBS for words in phrases.values())
    return None if is_list_of_plans else found


def _by_strength(phrases: dict[str, str]) -> Ranks | None:
    """Answers such as "somewhat useful" or "strongly disagree": a strength and one or two stems."""
    graded = {}
    for label, words in phrases.items():
        if not NEUTRAL.fullmatch(words) and (parts := GRADED.fullmatch(words)):
            graded[label] = (STRENGTHS[parts[1] or parts[3] or ""], parts[2])
    graded = {
        label: (strength, SAME_STEMS.get(stem, stem)) for label, (strength, stem) in graded.items()
    }
    stems = sorted({stem for _, stem in graded.values()} - {""}, key=len)
    negative = _negative(stems)
    has_strengths = any(strength != STRENGTHS[""] for strength, _ in graded.values())
    if len(stems) > 2 or (len(stems) == 2 and negative is None):
        return None
    if len(stems) == 1 and all(s == STRENGTHS[""] for s, stem in graded.values() if stem):
        return None  # any word at all, beside "somewhat" and "very"
    if not has_strengths and not (len(stems) == 2 and stems[1].endswith(stems[0])):
        return None
    found: Ranks = dict.fromkeys(phrases, 0)
    for label, (strength, stem) in graded.items():
        found[label] = -strength if stem == negative else strength
    if len(stems) == 2:  # an end that nobody chose is still a point of the scale
        label = max(graded, key=lambda name: abs(found[name]))
        if -found[label] not in found.values() and graded[label][0] > STRENGTHS[""]:
            stem = graded[label][1]
            mirrored = GRADED.sub(
                lambda p: p[0].replace(p[2], stems[stem == stems[0]]), phrases[label], 1
            )
            found[mirrored.title() if label.istitle() else mirrored.capitalize()] = -found[label]
    return found


def _negative(stems: list[str]) -> str | None:
    if len(stems) != 2:
        return None
    short, long = stems
    if long in (prefix + short for prefix in ("un", "dis", "in", "im", "ir")):
        return long
    return short if (short, long) in OPPOSITES else long if (long, short) in OPPOSITES else None

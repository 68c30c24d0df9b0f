"""An exploration in the terminal. It goes to standard error, which leaves standard output to the result.

It is no note: neither `--quiet` nor a format for scripts holds it back.
"""

import shutil
import sys
import textwrap
from collections.abc import Sequence

from fcagraph.analysis.exploration import Exploration, RejectedError
from fcagraph.analysis.exploration.answers import Answer, Counterexample
from fcagraph.analysis.inference.implication_text import names_text, parse_names
from fcagraph.analysis.statements import Statement
from fcagraph.cli.terminal import say_always, visible
from fcagraph.core.errors import InputError, NotFoundError, unknown
from fcagraph.core.text import counted, quoted
from fcagraph.model import cross_table
from fcagraph.model.context import Context

_HELP = "Say yes only if it holds for every object that there could be. Otherwise say no, and give a counterexample."
_WORDS = {"y": "yes", "n": "no", "u": "undo", "t": "table", "q": "quit"}


def interview(exploration: Exploration) -> None:
    """Ask until the exploration is complete, or the person leaves."""
    if given := len(exploration.answers):
        say_always(f"Going on after your {counted(given, 'earlier answer')}.")
    if exploration.question is not None:
        _tell(_HELP)
    try:
        while _ask(exploration):
            pass
    except EOFError:
        say_always("")
    except KeyboardInterrupt:
        say_always("")
        raise
    if exploration.question is not None:
        say_always(f"The exploration is not complete. So far you {_tally(exploration)}.")


def _ask(exploration: Exploration) -> bool:
    """One question and its answer. False ends the interview."""
    if (question := exploration.question) is not None:
        say_always("")
        _tell(f"Question {len(exploration.answers) + 1}. {_in_words(question, exploration.context)}")
        reply = _choice("[y]es, [n]o, [u]ndo, [t]able or [q]uit: ", ["yes", "no", "undo", "table", "quit"])
    else:
        say_always(f"\nNo question is left. You {_tally(exploration)}.")
        if not (exploration.answers and sys.stdin.isatty()):
            return False
        reply = _choice("[u]ndo, [t]able, or Enter to finish: ", ["undo", "table", "quit", ""])
    if reply == "yes":
        exploration.accept()
    elif reply == "no" and question is not None:
        _take_counterexample(exploration, question)
    elif reply == "undo":
        _tell(f"Taken back: {_described(exploration.undo())}" if exploration.answers else "There is nothing to undo.")
    elif reply == "table":
        say_always(f"\n{cross_table.to_text(exploration.context, width=_width())}")
    return reply not in ("quit", "")


def _in_words(question: Statement, examples: Context) -> str:
    premise, conclusion = _all_of(question.premise), _all_of(question.conclusion)
    if not question.premise:
        return f"Does every object have {conclusion}?"
    if not examples.extent(question.premise):
        return f"No object so far has {premise}. Is that impossible? Say yes too if it would have every attribute."
    return f"Does every object that has {premise} also have {conclusion}?"


def _take_counterexample(exploration: Exploration, question: Statement) -> None:
    name = _new_name(exploration)
    if not name or (further := _further_attributes(exploration, question, name)) is None:
        return
    try:
        exploration.refute(name, [*question.premise, *further])
    except RejectedError as error:
        _tell(f"Not added. {error}")
    else:
        _tell(f"Added {_described(exploration.answers[-1])}")


def _new_name(exploration: Exploration) -> str:
    while name := _read("Name a counterexample, or press Enter to go back: "):
        try:
            exploration.check_name(name)
            break
        except RejectedError as error:
            _tell(str(error))
    return name


def _further_attributes(exploration: Exploration, question: Statement, name: str) -> list[str] | None:
    """They may be given by number, unless a name is a number too. None goes back to the question."""
    attributes = exploration.attributes
    by_number = {} if any(map(str.isdecimal, attributes)) else {str(n): m for n, m in enumerate(attributes, 1)}
    labels = {attribute: f"[{number}] " for number, attribute in by_number.items()}
    if question.premise:
        _tell(f"It has {_all_of(question.premise)}. Which of these does it have too?")
    else:
        _tell(f"Which of these does {quoted(name)} have?")
    lines = [""]
    for choice in (f"  {labels.get(m, '')}{names_text([m])} " for m in attributes if m not in question.premise):
        if len(lines[-1] + choice) > _width():
            lines.append("")
        lines[-1] += choice
    say_always("\n".join(line.rstrip() for line in lines if line))
    back = "u"
    while back in attributes:
        back += "u"
    prompt = f"Names{' or numbers' if by_number else ''}, with commas; Enter for none, {back} to go back: "
    while (typed := _read(prompt)) != back:
        try:
            words = [typed] if typed and typed in attributes else parse_names(typed)
            return [attribute for word in words for attribute in _meant(word, attributes, by_number)]
        except (InputError, NotFoundError) as error:
            say_always(str(error))
    return None


def _meant(word: str, attributes: Sequence[str], by_number: dict[str, str]) -> list[str]:
    if word in attributes:
        return [word]
    if word.strip() and all(number in by_number for number in word.split()):
        return [by_number[number] for number in word.split()]
    raise unknown("attribute", word, attributes, cure="Type them as they stand above, with any quotes.")


def _choice(prompt: str, replies: Sequence[str]) -> str:
    while (reply := _WORDS.get(typed := _read(prompt).lower(), typed)) not in replies:
        say_always(f"Please type one of {', '.join(reply[0] for reply in replies if reply)}.")
    return reply


def _read(prompt: str) -> str:
    """Piped answers are shown too, as a terminal shows typed ones."""
    print(prompt, end="", file=sys.stderr, flush=True)
    if not (line := sys.stdin.buffer.readline().decode(sys.stdin.encoding, "replace")):
        raise EOFError
    if not sys.stdin.isatty():
        say_always(line.strip())
    return line.strip()


def _tell(text: str) -> None:
    say_always(textwrap.fill(visible(text), _width(), break_long_words=False, break_on_hyphens=False))


def _width() -> int:
    return shutil.get_terminal_size().columns if sys.stderr.isatty() else cross_table.LINE_WIDTH


def _all_of(names: Sequence[str]) -> str:
    texts = [f'"{name}"' for name in names]
    return f"{', '.join(texts[:-1])} and {texts[-1]}" if len(texts) > 1 else "".join(texts)


def _described(answer: Answer) -> str:
    if isinstance(answer, Counterexample):
        return f"{quoted(answer.name)}, with {_all_of(answer.attributes) or 'no attribute'}."
    return "your yes to the question below."


def _tally(exploration: Exploration) -> str:
    accepted = len(exploration.implications)
    refuted = len(exploration.answers) - accepted
    return f"accepted {counted(accepted, 'implication')}, and gave {counted(refuted, 'counterexample')}"

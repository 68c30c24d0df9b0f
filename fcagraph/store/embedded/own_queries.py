"""What a user's own Cypher may be: one query, of the graph alone.

A read-only file still lets Ladybug read and write other files, attach databases and load extensions. It reads a file
as soon as it plans `LOAD` or `CALL`, so a plan would tell too late. Its parser decides instead.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from fcagraph.core.errors import OptionError

_A_QUERY = re.compile(
    r"(?:\s|//[^\r\n]*|/\*.*?\*/)*+((EXPLAIN|PROFILE)\s+)?(MATCH|OPTIONAL|WITH|UNWIND|RETURN)\b",
    re.IGNORECASE | re.DOTALL,
)
_OTHER_CLAUSES = re.compile("(load|call)", re.IGNORECASE)
_SUFFIX = "_0_"


def require_query(
    cypher: str, parameters: Mapping[str, Any], objection: Callable[[str, Mapping[str, Any]], str | None]
) -> str:
    """The query from its first word on.

    The grammar has four clauses that read: MATCH, UNWIND, LOAD and CALL. Wherever the letters of the last two occur,
    they get a suffix. That is harmless in a string, a comment or a name, and a syntax error in a keyword.
    """
    if not (opening := _A_QUERY.match(cypher)):
        raise OptionError("Only a query that reads the graph can run here. Start with MATCH, WITH, UNWIND or RETURN.")
    query = cypher[opening.start(1 if opening[1] else 3) :]
    probe = _suffixed(query)
    if probe != query and (cause := objection(probe, {_suffixed(key): value for key, value in parameters.items()})):
        cause = cause.replace(_SUFFIX, "").partition("\n")[0].rstrip(".!")
        raise OptionError(f"Only a query that reads the graph can run here, with no LOAD and no CALL. {cause}.")
    return query


def _suffixed(text: str) -> str:
    return _OTHER_CLAUSES.sub(rf"\g<1>{_SUFFIX}", text)

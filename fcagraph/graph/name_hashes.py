"""The hashes that a concept's digest adds up (see `digests.py`), for callers that import no NumPy."""

from collections.abc import Iterable
from hashlib import blake2b


def name_hash(name: str, negated: bool = False) -> int:
    """A signed number of 64 bits."""
    hashed = blake2b(name.encode(errors="surrogatepass"), digest_size=8, salt=b"not" * negated)
    return int.from_bytes(hashed.digest(), "little", signed=True)


def digest_of(intent: Iterable[str], negative_intent: Iterable[str] = ()) -> int:
    """The sum wraps round, as NumPy's does."""
    total = sum(map(name_hash, intent)) + sum(name_hash(name, True) for name in negative_intent)
    return (total + 2**63) % 2**64 - 2**63

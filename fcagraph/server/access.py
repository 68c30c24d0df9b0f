"""Who may ask: this machine under its own name, or whoever bears the token."""

import re
from collections.abc import Mapping
from hmac import compare_digest
from ipaddress import ip_address

from fcagraph.core.errors import FcaError, OptionError
from fcagraph.core.keywords import option, worded

_HOST = re.compile(r"(?:\[([0-9a-fA-F:.]+)\]|([^:]+))(?::[0-9]*)?")
_TOKEN = re.compile(r"[!-~]{12,}")


class ForeignHostError(FcaError):
    code = "foreign_host"


class TokenError(FcaError):
    code = "needs_token"


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Access:
    def __init__(self, token: str | None = None, *, local: bool = True) -> None:
        """`local` says that the server listens on loopback alone."""
        given = worded(shell=f"FCAGRAPH_TOKEN or {option('token')}", python=option("token"))
        if token is None and not local:
            raise OptionError(f"Other machines could read every graph at that address. Set a secret as {given}.")
        if token is not None and not _TOKEN.fullmatch(token):
            raise OptionError(f"A token has 12 or more ASCII characters, and no spaces. Set another as {given}.")
        self.token, self.local = token, local

    def require_own_host(self, headers: Mapping[str, str]) -> None:
        """A page of another site can point its own name at loopback, but its requests still carry that name.

        Elsewhere the server cannot know its names, and that page is kept out by the token.
        """
        named = _HOST.fullmatch(headers.get("host", ""))
        if self.local and not (named and is_loopback(named[1] or named[2])):
            raise ForeignHostError("This server answers only to localhost and to loopback addresses. Use one of those.")

    def require_token(self, headers: Mapping[str, str]) -> None:
        scheme, _, borne = headers.get("authorization", "").partition(" ")
        if self.token and not (scheme.lower() == "bearer" and compare_digest(borne.encode(), self.token.encode())):
            raise TokenError('This server needs its token. Send it in the header "Authorization: Bearer TOKEN".')

"""The driver's errors in our words, each with its own cure. They are told apart by class and status code."""

import ssl
from collections.abc import Iterator

from neo4j import exceptions

from fcagraph.core.errors import FcaError, OptionError, StoreError
from fcagraph.core.keywords import option, worded

_FORBIDDEN = "Neo.ClientError.Security.Forbidden"
_READ_ONLY = (
    "Neo.ClientError.General.ForbiddenOnReadOnlyDatabase",
    "Neo.ClientError.General.WriteOnReadOnlyAccessDatabase",
)
MAY_NOT_WRITE = (_FORBIDDEN, *_READ_ONLY)
TIMED_OUT = (
    "Neo.ClientError.Transaction.TransactionTimedOut",
    "Neo.ClientError.Transaction.TransactionTimedOutClientConfiguration",
    "Neo.ClientError.Transaction.LockClientStopped",
    "Neo.TransientError.Transaction.LockAcquisitionTimeout",
)
_OUT_OF_MEMORY = (
    "Neo.TransientError.General.MemoryPoolOutOfMemoryError",
    "Neo.TransientError.General.OutOfMemoryError",
    "Neo.TransientError.General.TransactionMemoryLimit",
    "Neo.ClientError.General.TransactionOutOfMemoryError",
)
_CURES = {
    _FORBIDDEN: "Ask the server's administrator for that privilege, or set NEO4J_USERNAME to a user who has it.",
    **dict.fromkeys(_READ_ONLY, "Set NEO4J_DATABASE to a database that takes writes."),
    **dict.fromkeys(_OUT_OF_MEMORY, "Ask for less at a time, or raise server.memory.heap.max_size."),
    **dict.fromkeys(TIMED_OUT, "Ask for less at a time, or raise the server's db.transaction.timeout."),
    "Neo.ClientError.Database.DatabaseNotFound": "Check NEO4J_DATABASE.",
    "Neo.TransientError.General.DatabaseUnavailable": "Start the database, or wait until it has started.",
    "Neo.ClientError.Cluster.NotALeader": "Use a neo4j:// address, which finds the cluster's writer.",
    "Neo.ClientError.Security.AuthenticationRateLimit": "Wait a few seconds, and check NEO4J_PASSWORD.",
    "Neo.ClientError.Schema.ConstraintValidationFailed": (
        "A constraint of yours covers a label that fcagraph uses too, and ids and names repeat from graph to graph. "
        "Move the constraint to a label of your own, or set NEO4J_DATABASE to another database."
    ),
    # A check that the server makes of each commit. Aura's users report this code for its quota.
    "Neo.ClientError.Transaction.TransactionHookFailed": (
        "A quota or a trigger of the server refused the write. If it is a quota, drop a graph or store a smaller one; "
        "replacing a graph needs room for both."
    ),
}


def is_passing(error: exceptions.Neo4jError | exceptions.DriverError) -> bool:
    """Whether the same read may well succeed. The driver says so of a lack of memory too, which would only recur."""
    lasting = isinstance(error, exceptions.Neo4jError) and error.code in (*_OUT_OF_MEMORY, *_READ_ONLY)
    return error.is_retryable() and not lasting


def refusal(error: exceptions.Neo4jError, address: str, username: str) -> FcaError:
    """For an error that the server sent."""
    cause = _first_line(error.message)
    if isinstance(error, exceptions.AuthError):
        return StoreError(f'{address} refused the login of "{username}". Set NEO4J_USERNAME and NEO4J_PASSWORD.')
    if error.code == "Neo.ClientError.Security.CredentialsExpired":
        return StoreError(
            f'The password of "{username}" at {address} has to be changed before it is used. Log in once with Neo4j '
            "Browser or cypher-shell, choose a new one, and set NEO4J_PASSWORD to that."
        )
    if error.code == "Neo.ClientError.Statement.AccessMode":
        return only_reading()
    if error.code == "Neo.ClientError.Statement.ParameterMissing":
        return OptionError(f"{cause} {_parameter_cure()}")
    if error.code.startswith(("Neo.ClientError.Statement.", "Neo.ClientError.Procedure.")):
        return StoreError(f"The query failed: {cause}")
    cure = _CURES.get(error.code, "Check the server's log, memory and disk, and try again.")
    return StoreError(f"{address}: {cause} {cure}")


def only_reading() -> OptionError:
    return OptionError("Only a query that reads can run here. Leave out what writes.")


def no_connection(error: exceptions.DriverError, address: str) -> StoreError:
    """For a first connection that failed."""
    scheme, _, host = address.partition("://")
    base, _, encryption = scheme.partition("+")
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return StoreError(
                f"The certificate of {address} is not trusted: {_first_line(cause.verify_message)} Name its "
                f"authority's file in SSL_CERT_FILE, or use {base}+ssc://{host}, which accepts any certificate."
            )
    hung_up = (ssl.SSLError, ConnectionResetError, ConnectionAbortedError, BrokenPipeError)
    # The driver raises an `OSError` of its own, without a number, when the other side closes the connection.
    unreachable = any(
        isinstance(cause, TimeoutError | exceptions.ConnectionAcquisitionTimeoutError)
        or (isinstance(cause, OSError) and cause.errno and not isinstance(cause, hung_up))
        for cause in causes
    )
    if unreachable:
        return StoreError(
            f"Neo4j does not answer at {address}. Start it (`docker compose up -d`), or check {option('db')}."
        )
    if encryption:
        return StoreError(f"{address} answers, but not with TLS. If the server has none, use {base}://{host}.")
    return StoreError(
        f"{address} answers, but not as Neo4j without TLS does. If the server needs TLS, use {base}+s://{host}. "
        "Otherwise check that this is its Bolt port (usually 7687), and that it has finished starting."
    )


def lost_connection(error: exceptions.DriverError, address: str) -> StoreError:
    """For a failure of the driver after the first connection."""
    if isinstance(error, exceptions.ConfigurationError):
        return StoreError(f"{address} cannot be used: {_first_line(str(error))} Check {option('db')}.")
    return StoreError(f"The connection to {address} was lost. Check that Neo4j is still running, and try again.")


def _causes(error: BaseException) -> Iterator[BaseException]:
    yield error
    for cause in (*(error.exceptions if isinstance(error, BaseExceptionGroup) else ()), error.__cause__):
        if cause:
            yield from _causes(cause)


def _first_line(message: str) -> str:
    return message.partition("\n")[0].rstrip(".") + "."


def _parameter_cure() -> str:
    added = worded(shell="`cypher`, add --param NAME=VALUE", python="cypher(), add name=VALUE as a keyword")
    return f"Write its value into the query or, for {added}."

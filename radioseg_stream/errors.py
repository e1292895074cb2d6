"""The errors that users are meant to see."""


class RadiosegError(Exception):
    """Bad input, bad settings or an unusable resource. The message names the cause."""


class DamagedAudioError(RadiosegError):
    """The audio up to the damage has been delivered."""


class RecogniserError(RadiosegError):
    """The speech model cannot be had, so no other recording would fare better."""


def reason(error: BaseException) -> str:
    """The cause of an error, without the number and path that the system puts around it."""
    return str(getattr(error, "strerror", None) or error) or type(error).__name__


def causes(error: BaseException | None) -> list[BaseException]:
    return [] if error is None else [error, *causes(error.__cause__ or error.__context__)]


def network_fault(error: BaseException) -> str | None:
    """Why a server could not be reached. The libraries' own messages quote secret addresses."""
    for cause in reversed(causes(error)):
        if code := getattr(cause, "verify_code", None):
            return f"the server's certificate is not trusted (code {code})"
        if isinstance(cause, OSError) and cause.strerror:
            return f"cannot reach the server: {cause.strerror}"
    return None


class NotFoundError(RadiosegError):
    """What was asked for is not kept."""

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

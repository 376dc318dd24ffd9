"""The ways in which a statement fails, with gfortran's values of `iostat` and texts of `iomsg`."""

END_OF_FILE, END_OF_RECORD = -1, -2
CONFLICT, BAD_OPTION, MISSING_OPTION, BAD_UNIT = 5001, 5002, 5003, 5005
BAD_FORMAT, BAD_ACTION, BAD_VALUE, OVERFLOW = 5006, 5007, 5010, 5011
RECORD_FULL, SHORT_RECORD, CORRUPT_FILE = 5015, 5016, 5017


class IoFailure(Exception):
    """A condition that the program may handle. `cause` is for the user, if it does not."""

    def __init__(self, code: int, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.code, self.message, self.cause = code, message, cause or message


class UnsupportedIo(Exception):
    """A statement needs a feature that simphi lacks. The argument names the feature."""


def end_of_file(cause: str = "there is nothing left to read") -> IoFailure:
    return IoFailure(END_OF_FILE, "End of file", cause)


def end_of_record(cause: str) -> IoFailure:
    return IoFailure(END_OF_RECORD, "End of record", cause)


def quoted(text: str) -> str:
    """The start of some text of the program's, for a message."""
    return repr(text[:80].encode("latin-1").decode(errors="replace") + "..." * (len(text) > 80))

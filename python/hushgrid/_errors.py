"""The exceptions."""


class Error(Exception):
    """The base of hushgrid's exceptions."""


class InputError(Error, ValueError):
    """Bad usage or input, or two sides whose settings differ."""


class DeviceError(Error):
    """The GPU or the system failed, or what was asked for is missing."""


class PeerError(Error):
    """The peer never came, is not who it should be, went away or broke the protocol."""


class RowError(Error, ValueError):
    """A result was needed from a row that failed. `status` says why it did."""

    def __init__(self, message: str, status: str) -> None:
        super().__init__(message, status)
        self.status = status

    def __str__(self) -> str:
        return str(self.args[0])

"""Failures that the user can act on."""


class ZhuwangError(Exception):
    """Its message is one line that names the cause. Commands print it without a traceback."""


class BadInput(ZhuwangError):
    """A setting, flag, file or query is wrong, or past a stated limit."""

"""Figures and a report from the files of rc_ensemble and rc_dde. It computes no result."""


class BadInput(ValueError):
    """The user's files or arguments are at fault; the message names the cause."""

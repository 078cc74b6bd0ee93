"""Figures and a report from the files of rc_ensemble and rc_dde. It computes no result."""

VERSION = "1.0.0"


class BadInput(Exception):
    """The user's files or arguments are at fault; the message names the cause."""

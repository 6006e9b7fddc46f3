"""The one door to a library of skills."""

from .browsing import Browsing
from .checking import Checking
from .questions import Questions
from .rule_tools import RuleTools


class Library(
    Browsing,
    Checking,
    Questions,
    RuleTools,
):
    """Skills, rules and the log, joined. Every command is a method; start with `Library.open`.

    Methods raise `BadInput`, whose message is fit to show. They may be called from several threads, and take turns.
    """

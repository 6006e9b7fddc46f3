"""`Library`, the entry point of the Python API."""

from .browsing import Browsing
from .changes import Changes
from .checking import Checking
from .editing import Editing
from .editor import Editor
from .enforcing import Enforcing
from .evaluating import Evaluating
from .exchange import Exchange
from .exploring import Exploring
from .planning import Planning
from .questions import Questions
from .refactoring import Refactoring
from .rule_tools import RuleTools
from .searching import Searching
from .sharing import Sharing
from .upkeep import Upkeep


class Library(
    Browsing,
    Changes,
    Enforcing,
    Evaluating,
    Exchange,
    Checking,  # after those that build on it
    Exploring,
    Planning,
    Editing,  # after Planning, which builds on it
    Questions,
    Refactoring,
    Searching,
    Sharing,
    Upkeep,
    Editor,
    RuleTools,
):
    """Skills, rules and the log, joined. Every command is a method; start with `Library.open`.

    Methods raise `BadInput`, whose message is fit to show. They may be called from several threads, and take turns.
    """

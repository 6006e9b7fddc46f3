from .comparison import check_since as check_since, compared_session as compared_session
from .diff import (
    Diff as Diff,
    EdgeChange as EdgeChange,
    PartChange as PartChange,
    Reached as Reached,
    diff_since as diff_since,
)
from .markdown import diff_as_markdown as diff_as_markdown

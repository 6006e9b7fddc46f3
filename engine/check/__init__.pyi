from .baseline import without_baseline as without_baseline, write_baseline as write_baseline
from .findings import (
    UNUSED_IGNORE as UNUSED_IGNORE,
    Finding as Finding,
    Report as Report,
    active_invariants as active_invariants,
    check as check,
    find_all as find_all,
    finding_rows as finding_rows,
    invariants_named as invariants_named,
    quoted_span as quoted_span,
    report_of as report_of,
    severity_of as severity_of,
    unused_ignores as unused_ignores,
)
from .invariant_text import invariant_text as invariant_text
from .prefetching import prefetch as prefetch, warm_up as warm_up
from .report_cache import cached_check as cached_check

"""Health and maintenance."""

__all__: list[str] = []

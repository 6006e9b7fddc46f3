"""What a change to a library would do, and making it."""

__all__: list[str] = []

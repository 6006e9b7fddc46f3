"""Plans that can run."""

__all__: list[str] = []

"""Limits on what reading an untrusted file may cost. Each is far above real use."""

MAX_FILE_BYTES = 8 * 1024 * 1024
MAX_YAML_CHARACTERS = 256 * 1024
MAX_YAML_DEPTH = 32
MAX_JSON_DEPTH = 64
# Of a key together with the keys above it, since every field repeats them.
MAX_KEY_CHARACTERS = 1024
# Of all that a file's aliases stand for, each value counting one more than its length.
MAX_ALIASED_CHARACTERS = 100_000

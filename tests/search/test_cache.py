import itertools
import random
import subprocess
import sys

from skilllog.engine.files import cache as cache_module
from skilllog.engine.files.cache import Cache, cache_folder, content_key


def test_entries_outlive_the_object_and_can_be_replaced(folder):
    Cache("things").put_many({str(n): b"%d" % n for n in range(1200)})
    Cache("things").put("7", b"")
    found = Cache("things").get_many(map(str, range(1300)))
    assert (len(found), found["1199"], found["7"]) == (1200, b"1199", b"")
    assert Cache("others").get("7") is None
    assert cache_folder() == folder


def test_keys_tell_where_parts_end():
    assert content_key("ab", "c") != content_key("a", "bc")
    assert content_key("é", "\udc80") == content_key("é".encode(), "\udc80")


def test_a_changed_byte_is_a_miss():
    cache = Cache("things")
    cache.put("key", b"precious value")
    cache.path.write_bytes(cache.path.read_bytes().replace(b"precious", b"previous"))
    assert cache.get("key") is None


def test_a_file_that_is_no_database_is_replaced():
    cache = Cache("things")
    cache.put("key", b"old")
    cache.path.write_bytes(b"rubbish" * 1000)
    assert cache.get("key") is None
    cache.put("key", b"new")
    assert cache.get("key") == b"new"


def test_random_damage_never_gives_a_wrong_value():
    entries, chance = {f"key{n}": bytes([n]) * 90 for n in range(100)}, random.Random(0)
    cache = Cache("things")
    cache.put_many(entries)
    whole = cache.path.read_bytes()
    for _ in range(150):
        damaged = bytearray(whole)
        for _ in range(20):
            damaged[chance.randrange(len(whole))] = chance.randrange(256)
        cache.path.write_bytes(damaged)
        assert cache.get_many(entries).items() <= entries.items()
        cache.put("key0", entries["key0"])


def test_a_folder_that_cannot_be_made_is_an_empty_cache(folder):
    folder.write_text("a file is in the way")
    Cache("things").put("key", b"value")
    assert Cache("things").get("key") is None


def test_the_longest_unused_entries_go_and_the_file_stops_growing(monkeypatch):
    days = itertools.count(0.0, 86400.0)
    monkeypatch.setattr(cache_module.time, "time", lambda: next(days))
    cache = Cache("things", max_bytes=100_000)
    cache.put("favourite", b"f" * 10_000)
    for n in range(60):
        cache.put(str(n), b"x" * 10_000)
        assert cache.get("favourite")
    cache.put("huge", b"x" * 200_000)
    assert set(cache.get_many(["0", "59", "huge"])) == {"59"}
    assert cache.path.stat().st_size < 200_000


def test_processes_write_at_once():
    code = f"from {Cache.__module__} import Cache\n"
    code += "for n in range(20): Cache('things').put(f'{0}{{n}}', b'{0}' * 999)"
    writers = [subprocess.Popen([sys.executable, "-c", code.format(name)]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    found = Cache("things").get_many(f"{name}{n}" for name in "abc" for n in range(20))
    assert {key[0] for key in found} == set("abc")
    assert all(value == key[0].encode() * 999 for key, value in found.items())

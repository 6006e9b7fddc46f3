import random
from itertools import combinations

from skilllog.engine.repository import find_similar


def runs(text):
    words = text.lower().split()
    return {tuple(words[at : at + 5]) for at in range(len(words) - 4)}


def test_it_finds_the_pairs_that_comparing_all_would_with_their_exact_similarity():
    rng = random.Random(1)
    texts = []
    for _ in range(40):
        words = [f"w{rng.randrange(500)}" for _ in range(rng.randrange(60, 400))]
        texts.append(" ".join(words))
        for _ in range(rng.randrange(4)):
            words[rng.randrange(len(words))] = "changed"
        texts.append("\n".join(words).upper())
    rng.shuffle(texts)
    sets = list(map(runs, texts))
    every = {(b, a): len(sets[a] & sets[b]) / len(sets[a] | sets[b]) for a, b in combinations(range(len(texts)), 2)}
    expected = {pair: similarity for pair, similarity in every.items() if similarity >= 0.8}
    assert len(expected) > 30
    assert {(a, b): similarity for a, b, similarity in find_similar(texts, least=0.8)} == expected


def test_many_copies_and_near_copies_give_a_few_pairs_each():
    base = " ".join(f"w{number}" for number in range(200))
    assert find_similar([base] * 500, least=0.5) == [(index, 0, 1.0) for index in range(1, 500)]
    near = find_similar([f"{base} own{index}" for index in range(500)], least=0.5)
    assert {each.later for each in near} == set(range(1, 500))
    assert len(near) <= 3 * 500


def test_empty_texts_are_like_nothing_and_short_ones_count():
    assert find_similar(["", " ", "a b", "A  b", "b a"], least=0.5) == [(3, 2, 1.0)]


def test_a_low_floor_finds_the_pairs_just_above_it():
    texts = [" ".join(f"w{n // 2}-{at + 25 * (n % 2)}" for at in range(50)) for n in range(100)]
    assert find_similar(texts, run=1, least=0.3) == [(n + 1, n, 1 / 3) for n in range(0, 100, 2)]


def test_a_text_that_is_wrapped_anew_is_found_in_any_script():
    for word in ("step", "шаг", "手順"):
        words = [f"{word}{number}" for number in range(300)]
        texts = [" ".join(words), "\n".join(" ".join(words[at : at + 7]) for at in range(0, 280, 7))]
        assert find_similar(texts, least=0.5) == [(1, 0, 276 / 296)]

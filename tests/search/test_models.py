"""The real models. These skip where one is not at hand, unless SKILLLOG_TEST_MODELS=1."""

import sys
from importlib.util import find_spec

import numpy as np
import pytest

from skilllog.engine.search import DEFAULT_MODEL, Index, ModelUnavailable, open_embedder

NAME = f"sentence-transformers/{DEFAULT_MODEL}"
TEXTS = [
    "Extract the tables from a PDF",
    "",
    "Résumé, naïve café: 翻译中文文档 🙂",
    "a lone surrogate \udc80",
    "between the two token limits " * 30 + "and then something else altogether, about whales",
    "far beyond both limits " * 500,
]


@pytest.fixture(scope="module")
def extra_model(models_required, default_model):
    if not models_required and find_spec("sentence_transformers") is None:
        pytest.skip("the models extra is not installed")
    from huggingface_hub import try_to_load_from_cache

    if not models_required and not try_to_load_from_cache(NAME, "model.safetensors"):
        pytest.skip(f"{NAME} is not on disk; SKILLLOG_TEST_MODELS=1 downloads it")
    return open_embedder(NAME)


def test_the_default_model_matches_by_meaning(default_model, skills):
    assert Index(skills, default_model).search("my vehicle broke down")[0].id == "garage"


def test_a_vector_does_not_depend_on_its_batch(default_model):
    alone = np.concatenate([default_model.embed([text]) for text in TEXTS])
    np.testing.assert_allclose(default_model.embed(TEXTS * 4), np.tile(alone, (4, 1)), atol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(alone, axis=1), 1, atol=1e-5)


def test_both_routes_give_the_same_vectors(default_model, extra_model):
    np.testing.assert_allclose(extra_model.embed(TEXTS), default_model.embed(TEXTS), atol=1e-5)


def test_a_folder_is_a_model_and_its_key_follows_its_content(extra_model, tmp_path):
    from sentence_transformers import SentenceTransformer

    model, folder = SentenceTransformer(NAME, local_files_only=True), str(tmp_path / "model")
    model.save(folder, create_model_card=False)
    saved = open_embedder(folder)
    np.testing.assert_allclose(saved.embed(TEXTS), extra_model.embed(TEXTS), atol=1e-5)
    assert open_embedder(folder).key == saved.key
    next(model.parameters()).data.neg_()
    model.save(folder, create_model_card=False)
    assert open_embedder(folder).key != saved.key


def test_a_folder_with_no_model_is_refused(extra_model, tmp_path):
    with pytest.raises(ModelUnavailable, match="does not load"):
        open_embedder(str(tmp_path))


def test_another_model_names_the_package_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(ModelUnavailable, match="pip install sentence-transformers"):
        open_embedder("some/model")


def test_a_platform_without_onnxruntime_has_no_default_model(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ModelUnavailable, match="cannot run here"):
        open_embedder()

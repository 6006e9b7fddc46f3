import json
from pathlib import Path

import pytest
import yaml

from skilllog import Library


class Imports:
    """An empty library, and a folder for the files that are imported into it."""

    def __init__(self, folder):
        self.root, self.sources = folder / "skills", folder / "sources"
        self.root.mkdir()
        self.sources.mkdir()

    def write(self, data, name):
        file = self.sources / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(data if isinstance(data, str) else json.dumps(data), encoding="utf-8")
        return file

    def run(self, data, name="shop.json"):
        return Library.open(self.root).import_file(self.write(data, name))

    def paths(self, paths, **schemas):
        return self.run({"openapi": "3.0.3", "paths": paths, "components": {"schemas": schemas}})

    def contract(self, skill):
        return yaml.safe_load((self.root / skill / "contract.yaml").read_text(encoding="utf-8"))

    def edit(self, file, old, new):
        text = (self.root / file).read_text(encoding="utf-8")
        assert old in text
        (self.root / file).write_text(text.replace(old, new), encoding="utf-8")

    def rows(self, query, **options):
        return {tuple(row.values()) for row in Library.open(self.root, **options).query(query)}

    @staticmethod
    def get(name, schema=None, **more):
        content = {"content": {"application/json": {"schema": schema}}} if schema else {}
        return {"get": {"operationId": name, "responses": {"200": content | more}}}


@pytest.fixture
def imports(tmp_path):
    return Imports(tmp_path)


@pytest.fixture
def bookshop():
    return yaml.safe_load((Path(__file__).parents[2] / "examples/tools/bookshop.yaml").read_text(encoding="utf-8"))

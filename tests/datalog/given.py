from skilllog.dsl import Location
from skilllog.engine.datalog import NoFacts


class Given(NoFacts):
    """Inputs from a dict. Each row comes from its own line of a file named after the relation."""

    def __init__(self, tables):
        self.tables, self.asked = tables, []

    def rows(self, relation):
        self.asked.append(relation.name)
        return self.tables.get(relation.name, [])

    def origin(self, relation, row):
        rows = self.tables.get(relation.name, [])
        return Location(f"{relation.name}.csv", rows.index(row) + 1) if row in rows else None

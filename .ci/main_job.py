"""Uses an installed `skilllog` as a maintainer would: check a library, add a rule, and ask why."""

import json
import os
import subprocess
import sys
import tempfile


def skilllog(*arguments, status=0):
    done = subprocess.run(["skilllog", *arguments, "--format", "json"], capture_output=True, text=True)
    assert done.returncode == status, (arguments, done.returncode, done.stderr)
    return json.loads(done.stdout)


library = sys.argv[1]
report = skilllog("check", "-L", library, status=1)
by_rule = {finding["rule"]: finding for finding in report["findings"]}
assert {"acyclic", "dangling_reference", "stable_needs_stable", "unowned"} <= by_rule.keys(), by_rule.keys()
for engine in ("memory", "duckdb", "pydatalog"):
    assert skilllog("why", by_rule["stable_needs_stable"]["fact"], "-L", library, "--engine", engine)["holds"]
first_run = "import sys, skilllog; skilllog.Library.open(sys.argv[1]).rules(); sys.exit('lark' in sys.modules)"
with tempfile.TemporaryDirectory() as empty:
    compiled = subprocess.run([sys.executable, "-c", first_run, empty], env=os.environ | {"SKILLLOG_CACHE_DIR": empty})
assert compiled.returncode == 0, "the packs were not compiled when the package was built"
skilllog("init", "fresh")
assert [test["passed"] for test in skilllog("test", "-L", "fresh")] == [True]
print(f"checked {report['skills']} skills, explained a finding, and ran the starter rule's test")

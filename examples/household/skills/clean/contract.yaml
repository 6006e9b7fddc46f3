goal: clean a thing
params: [object]
requires: ["holding({object})"]
adds: ["clean({object})"]
removes: ["hot({object})"]
operation: [[GotoLocation, sinkbasin], [CleanObject, "{object}"]]
validators: ["{object} is clean"]

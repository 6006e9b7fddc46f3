goal: slice a thing
params: [object, blade]
requires: ["holding({blade})", "blade({blade})", "loose({object})"]
adds: ["sliced({object})"]
operation: [[GotoLocation, "{object}"], [SliceObject, "{object}"]]
validators: ["{object} is in slices"]

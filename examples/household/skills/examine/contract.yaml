goal: examine a thing
params: [object, lamp]
requires: ["holding({object})", "lamp({lamp})"]
adds: ["examined({object})"]
operation: [[GotoLocation, "{lamp}"], [ToggleObject, "{lamp}"]]
validators: ["{lamp} is on"]

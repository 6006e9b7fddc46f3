goal: heat a thing
params: [object]
requires: ["holding({object})"]
adds: ["hot({object})"]
removes: ["cold({object})"]
operation: [[GotoLocation, microwave], [HeatObject, "{object}"]]
validators: ["{object} is hot"]

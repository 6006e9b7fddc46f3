goal: cool a thing
params: [object]
requires: ["holding({object})"]
adds: ["cold({object})"]
removes: ["hot({object})"]
operation: [[GotoLocation, fridge], [CoolObject, "{object}"]]
validators: ["{object} is cold"]

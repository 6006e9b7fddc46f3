goal: hold a thing
params: [object]
requires: [free_hand, "loose({object})"]
adds: ["holding({object})"]
removes: [free_hand, "loose({object})"]
operation: [[GotoLocation, "{object}"], [PickupObject, "{object}"]]
validators: ["the hand holds {object}"]

goal: carry a thing in a container
params: [object, container]
requires: ["holding({object})", "container({container})", "loose({container})"]
adds: ["in({object}, {container})", "holding({container})"]
removes: ["holding({object})", "loose({container})"]
operation: [[GotoLocation, "{container}"], [PutObject, "{object}", "{container}"], [PickupObject, "{container}"]]
validators: ["{object} is in {container}"]

goal: put a thing away
params: [object, place]
requires: ["holding({object})", "receptacle({place})"]
adds: ["in({object}, {place})", free_hand]
removes: ["holding({object})"]
operation: [[GotoLocation, "{place}"], [PutObject, "{object}", "{place}"]]
validators: ["{object} is in {place}"]

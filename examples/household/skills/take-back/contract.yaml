goal: take a thing back
params: [object, place]
requires: [free_hand, "in({object}, {place})", "receptacle({place})"]
adds: ["holding({object})"]
removes: [free_hand, "in({object}, {place})"]
operation: [[GotoLocation, "{place}"], [PickupObject, "{object}"]]
validators: ["the hand holds {object}"]

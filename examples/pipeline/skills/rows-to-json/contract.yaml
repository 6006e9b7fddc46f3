goal: convert a table to JSON
inputs: {rows: table/csv}
outputs: {rows: table/json}
validators: [no row is lost]

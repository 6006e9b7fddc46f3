goal: get the sales table
inputs: {address: url}
outputs: {rows: table/csv}
operation: [[Download]]
failure_modes: [the export is cut short while it is being rebuilt]

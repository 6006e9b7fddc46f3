goal: convert a table to CSV
inputs: {rows: table/tsv}
outputs: {rows: table/csv}
validators: [no row is lost]

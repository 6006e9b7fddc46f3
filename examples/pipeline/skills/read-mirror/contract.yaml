goal: get the sales table
inputs: {address: url}
outputs: {rows: table/tsv}
operation: [[ReadMirror]]

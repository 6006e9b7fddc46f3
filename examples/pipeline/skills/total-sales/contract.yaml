goal: report sales
inputs: {rows: table/json}
outputs: {report: document/markdown}
validators: [the report has a line for each region]

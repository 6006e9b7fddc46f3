effect: read-only
inputs: {name: text}
outputs: {customer: customer_id}

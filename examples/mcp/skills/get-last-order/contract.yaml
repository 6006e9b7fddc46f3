effect: read-only
inputs: {customer: customer_id}
outputs: {order: order_id}

effect: destructive
inputs: {customer: customer_id}
outputs: {order: order_id}

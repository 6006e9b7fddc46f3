goal: locate a parcel
effect: read-only
inputs: {order: order_id}
outputs: {status: parcel_status}

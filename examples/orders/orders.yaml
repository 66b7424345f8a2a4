description: Loads the day's orders, with their customers' names and their totals.
steps:
  - read: orders.csv
    columns:
      id: integer
      customer_id: integer
      placed: date
      quantity: integer
      price: decimal(10,2)
  - filter: quantity > 0
  - lookup: customers.csv
    match: {id: customer_id}
    columns: {name: string, country: string}
  - compute:
      total: quantity * price
      month: TO_CHAR(placed, 'YYYY-MM')
  - write: sales
    connection: sqlite:sales.db
    create: true
    mode: upsert
    key: id

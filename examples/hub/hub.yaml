repository: sqlite:hub.db
topics:
  Sales:
    tables:
      ORDERS: {ID: bigint key, PLACED: date, AMOUNT: "decimal(10,2)"}
publications:
  shop: {topic: Sales, files: {ORDERS: orders.csv}}
subscriptions:
  billing: {topic: Sales, target: "sqlite:billing.db", mode: upsert}
  audit:
    topic: Sales
    files:
      ORDERS: {path: "large-{batch}.csv", filter: AMOUNT >= 100}

-- A made-up shop. Make its database with: sqlite3 shop.db < shop.sql
CREATE TABLE customers (
    id INTEGER PRIMARY KEY,
    last_name VARCHAR(30) NOT NULL,
    email VARCHAR(60) NOT NULL UNIQUE,
    city VARCHAR(30),
    country CHAR(2) NOT NULL
);
CREATE TABLE products (
    id INTEGER PRIMARY KEY,
    name VARCHAR(30) NOT NULL
);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers,
    product_id INTEGER NOT NULL REFERENCES products,
    delivery_city VARCHAR(30),
    total DECIMAL(8,2) NOT NULL
);
CREATE INDEX orders_by_customer ON orders (customer_id);

INSERT INTO customers VALUES
    (1001, 'Lindqvist', 'lindqvist@example.com', 'Uppsala', 'SE'),
    (1002, 'Ekdahl', 'ekdahl@example.org', 'Lund', 'SE'),
    (1003, 'Quispe', 'quispe@example.net', 'Cusco', 'PE');
INSERT INTO products VALUES (1, 'Teapot'), (2, 'Doormat'), (3, 'Lantern');
INSERT INTO orders VALUES
    (1, 1001, 1, 'Uppsala', 24.50),
    (2, 1001, 2, 'Lund', 12.00),
    (3, 1002, 1, 'Lund', 49.00),
    (4, 1003, 3, 'Cusco', 31.25);

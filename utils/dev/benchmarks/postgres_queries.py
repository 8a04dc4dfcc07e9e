"""An order-entry database, and seeded streams of short statements for it.

Training and timing do the same kinds of work, but share no statement text and
draw their keys from different seeds.
"""

import random
from collections.abc import Iterator

from .workload import Job

CUSTOMERS = 20_000
ORDERS = 40_000
PRODUCTS = 2_000
REGIONS = 50
TRANSACTIONS_PER_UNIT = 2_000

# Single-user mode takes one statement a line.
SCHEMA = [
    "CREATE TABLE regions (id int PRIMARY KEY, name text, turnover bigint)",
    "CREATE TABLE customers (id int PRIMARY KEY, region int, name text, balance int)"
    " WITH (fillfactor = 80)",
    "CREATE TABLE products (id int PRIMARY KEY, title text, price int, stock int)"
    " WITH (fillfactor = 80)",
    "CREATE TABLE orders (id int PRIMARY KEY, customer int, product int, quantity int)"
    " WITH (fillfactor = 80)",
    "CREATE TABLE payments (customer int, amount int, note text)",
    "INSERT INTO regions SELECT i, 'region ' || i, 0"
    f" FROM generate_series(1, {REGIONS}) i",
    f"INSERT INTO customers SELECT i, 1 + i % {REGIONS}, 'customer ' || i, i % 977"
    f" FROM generate_series(1, {CUSTOMERS}) i",
    "INSERT INTO products SELECT i, 'product ' || i, 1 + i % 89, 1000"
    f" FROM generate_series(1, {PRODUCTS}) i",
    f"INSERT INTO orders SELECT i, 1 + i * 7919 % {CUSTOMERS},"
    f" 1 + i * 613 % {PRODUCTS}, 1 + i % 9 FROM generate_series(1, {ORDERS}) i",
    "CREATE INDEX ON orders (customer)",
    "VACUUM FREEZE ANALYZE",
]

TRAINING_TRANSACTION = [
    "BEGIN",
    "UPDATE customers SET balance = balance + {amount} WHERE id = {customer}",
    "SELECT balance FROM customers WHERE id = {customer}",
    "UPDATE regions SET turnover = turnover + {amount} WHERE id = {region}",
    "INSERT INTO payments VALUES ({customer}, {amount}, 'transfer')",
    "COMMIT",
    "SELECT title, price FROM products WHERE id = {product} AND stock > 0",
    "SELECT o.id, p.title FROM orders o JOIN products p ON p.id = o.product"
    " WHERE o.customer = {customer} ORDER BY o.id",
    "SELECT c.name, r.name FROM customers c JOIN regions r ON r.id = c.region"
    " WHERE c.id = {other_customer}",
    "SELECT count(*), sum(quantity) FROM orders WHERE id BETWEEN {order} AND {order} + 5",
]

TIMING_TRANSACTION = [
    "BEGIN",
    "SELECT price, stock FROM products WHERE id = {product}",
    "UPDATE products SET stock = stock - 1 WHERE id = {product}",
    "UPDATE orders SET quantity = quantity + {amount} WHERE id = {order}",
    "INSERT INTO payments (customer, note, amount) VALUES ({customer}, 'card', {amount})",
    "COMMIT",
    "SELECT name, region FROM customers WHERE id = {customer} AND balance >= 0",
    "SELECT c.name, o.quantity FROM customers c JOIN orders o ON o.customer = c.id"
    " WHERE c.id = {other_customer} ORDER BY o.quantity, o.id",
    "SELECT p.title, p.price * o.quantity FROM orders o, products p"
    " WHERE p.id = o.product AND o.id = {order}",
    "SELECT sum(balance) FROM customers WHERE id >= {customer} AND id < {customer} + 4",
]

# Each key is drawn from 1 up to this.
KEY_RANGES = {
    "amount": 500,
    "customer": CUSTOMERS,
    "other_customer": CUSTOMERS,
    "order": ORDERS,
    "product": PRODUCTS,
    "region": REGIONS,
}


def transaction_of(job: Job) -> list[str]:
    return TRAINING_TRANSACTION if job.training else TIMING_TRANSACTION


def statements(job: Job) -> Iterator[str]:
    keys = random.Random(1 if job.training else 2)
    for _ in range(job.units * TRANSACTIONS_PER_UNIT):
        values = {key: keys.randint(1, last) for key, last in KEY_RANGES.items()}
        for template in transaction_of(job):
            yield template.format_map(values)

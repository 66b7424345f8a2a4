"""A benchmark job in Spark SQL, for spark-submit: JOB SOURCE-FOLDER OUTPUT-FOLDER."""

import sys

from pyspark.sql import SparkSession

COLUMNS = """order_id BIGINT, cust_id INT, qty INT, price DECIMAL(10,2), order_date DATE, status STRING, clerk STRING,
             note STRING"""
QUERIES = {
    "cleanse": """SELECT order_id, upper(trim(clerk)), qty * price, if(qty > 25, 'BULK', 'UNIT'),
                  date_format(order_date, 'yyyyMM'), substr(note, 1, 6) FROM orders WHERE status <> 'cancelled'""",
    "aggregate": "SELECT cust_id, count(*), sum(qty), max(order_date) FROM orders GROUP BY 1 ORDER BY 1",
}


def main(job: str, source: str, output: str) -> None:
    spark = SparkSession.builder.getOrCreate()
    orders = spark.read.csv(f"{source}/orders.csv", schema=COLUMNS, header=True, dateFormat="MM/dd/yyyy")
    orders.createOrReplaceTempView("orders")
    spark.sql(QUERIES[job]).write.csv(output, sep="|", mode="overwrite")
    spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The 22 business questions of the TPC-H benchmark, with its validation parameters."""

from __future__ import annotations

REVENUE = "sum(l_extendedprice * (1 - l_discount))"


def within(column: str, month: str, months: int) -> str:
    return f"{column} >= DATE '{month}-01' AND {column} < add_months(DATE '{month}-01', {months})"


QUERIES = {
    1: f"""SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice), {REVENUE},
        sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)), avg(l_quantity),
        avg(l_extendedprice), avg(l_discount), count(*)
        FROM lineitem WHERE l_shipdate <= DATE '1998-09-02' GROUP BY 1, 2 ORDER BY 1, 2""",
    2: """SELECT s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment
        FROM part JOIN partsupp ON p_partkey = ps_partkey JOIN supplier ON s_suppkey = ps_suppkey
        JOIN nation ON s_nationkey = n_nationkey JOIN region ON n_regionkey = r_regionkey
        WHERE p_size = 15 AND p_type LIKE '%BRASS' AND r_name = 'EUROPE' AND ps_supplycost = (
        SELECT min(ps_supplycost) FROM partsupp JOIN supplier ON s_suppkey = ps_suppkey
        JOIN nation ON s_nationkey = n_nationkey JOIN region ON n_regionkey = r_regionkey
        WHERE p_partkey = ps_partkey AND r_name = 'EUROPE') ORDER BY 1 DESC, 3, 2, 4 LIMIT 100""",
    3: f"""SELECT l_orderkey, {REVENUE} revenue, o_orderdate, o_shippriority
        FROM customer JOIN orders ON c_custkey = o_custkey JOIN lineitem ON l_orderkey = o_orderkey
        WHERE c_mktsegment = 'BUILDING' AND o_orderdate < DATE '1995-03-15'
        AND l_shipdate > DATE '1995-03-15' GROUP BY 1, 3, 4 ORDER BY 2 DESC, 3 LIMIT 10""",
    4: f"""SELECT o_orderpriority, count(*) FROM orders WHERE {within("o_orderdate", "1993-07", 3)}
        AND EXISTS (SELECT 1 FROM lineitem WHERE l_orderkey = o_orderkey
        AND l_commitdate < l_receiptdate) GROUP BY 1 ORDER BY 1""",
    5: f"""SELECT n_name, {REVENUE}
        FROM customer JOIN orders ON c_custkey = o_custkey JOIN lineitem ON l_orderkey = o_orderkey
        JOIN supplier ON l_suppkey = s_suppkey AND c_nationkey = s_nationkey
        JOIN nation ON s_nationkey = n_nationkey JOIN region ON n_regionkey = r_regionkey
        WHERE r_name = 'ASIA' AND year(o_orderdate) = 1994 GROUP BY 1 ORDER BY 2 DESC""",
    6: f"""SELECT sum(l_extendedprice * l_discount) FROM lineitem
        WHERE {within("l_shipdate", "1994-01", 12)}
        AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24""",
    7: f"""SELECT seller.n_name, buyer.n_name, year(l_shipdate), {REVENUE}
        FROM supplier JOIN lineitem ON s_suppkey = l_suppkey JOIN orders ON o_orderkey = l_orderkey
        JOIN customer ON c_custkey = o_custkey
        JOIN nation seller ON s_nationkey = seller.n_nationkey
        JOIN nation buyer ON c_nationkey = buyer.n_nationkey
        WHERE (seller.n_name = 'FRANCE' AND buyer.n_name = 'GERMANY'
        OR seller.n_name = 'GERMANY' AND buyer.n_name = 'FRANCE')
        AND {within("l_shipdate", "1995-01", 24)} GROUP BY 1, 2, 3 ORDER BY 1, 2, 3""",
    8: f"""SELECT year(o_orderdate),
        sum(if(seller.n_name = 'BRAZIL', l_extendedprice * (1 - l_discount), 0)) / {REVENUE}
        FROM part JOIN lineitem ON p_partkey = l_partkey JOIN supplier ON s_suppkey = l_suppkey
        JOIN orders ON l_orderkey = o_orderkey JOIN customer ON o_custkey = c_custkey
        JOIN nation buyer ON c_nationkey = buyer.n_nationkey
        JOIN region ON buyer.n_regionkey = r_regionkey
        JOIN nation seller ON s_nationkey = seller.n_nationkey
        WHERE r_name = 'AMERICA' AND {within("o_orderdate", "1995-01", 24)}
        AND p_type = 'ECONOMY ANODIZED STEEL' GROUP BY 1 ORDER BY 1""",
    9: f"""SELECT n_name, year(o_orderdate), {REVENUE} - sum(ps_supplycost * l_quantity)
        FROM part JOIN lineitem ON p_partkey = l_partkey JOIN supplier ON s_suppkey = l_suppkey
        JOIN partsupp ON ps_suppkey = l_suppkey AND ps_partkey = l_partkey
        JOIN orders ON o_orderkey = l_orderkey JOIN nation ON s_nationkey = n_nationkey
        WHERE p_name LIKE '%green%' GROUP BY 1, 2 ORDER BY 1, 2 DESC""",
    10: f"""SELECT c_custkey, c_name, c_acctbal, n_name, c_address, c_phone, c_comment, {REVENUE}
        FROM customer JOIN orders ON c_custkey = o_custkey JOIN lineitem ON l_orderkey = o_orderkey
        JOIN nation ON c_nationkey = n_nationkey
        WHERE {within("o_orderdate", "1993-10", 3)} AND l_returnflag = 'R'
        GROUP BY 1, 2, 3, 4, 5, 6, 7 ORDER BY 8 DESC LIMIT 20""",
    11: """WITH stock AS (SELECT ps_partkey, ps_supplycost * ps_availqty worth
        FROM partsupp JOIN supplier ON ps_suppkey = s_suppkey
        JOIN nation ON s_nationkey = n_nationkey WHERE n_name = 'GERMANY')
        SELECT ps_partkey, sum(worth) FROM stock GROUP BY 1
        HAVING sum(worth) > (SELECT sum(worth) * 0.0001 FROM stock) ORDER BY 2 DESC""",
    12: f"""SELECT l_shipmode, sum(if(o_orderpriority IN ('1-URGENT', '2-HIGH'), 1, 0)),
        sum(if(o_orderpriority IN ('1-URGENT', '2-HIGH'), 0, 1))
        FROM orders JOIN lineitem ON o_orderkey = l_orderkey WHERE l_shipmode IN ('MAIL', 'SHIP')
        AND l_commitdate < l_receiptdate AND l_shipdate < l_commitdate
        AND {within("l_receiptdate", "1994-01", 12)} GROUP BY 1 ORDER BY 1""",
    13: """SELECT orders, count(*) FROM (SELECT c_custkey, count(o_orderkey) orders
        FROM customer LEFT JOIN orders ON c_custkey = o_custkey
        AND o_comment NOT LIKE '%special%requests%' GROUP BY 1) GROUP BY 1 ORDER BY 2 DESC""",
    14: f"""SELECT 100 * sum(if(p_type LIKE 'PROMO%', l_extendedprice * (1 - l_discount), 0))
        / {REVENUE} FROM lineitem JOIN part ON l_partkey = p_partkey
        WHERE {within("l_shipdate", "1995-09", 1)}""",
    15: f"""WITH sales AS (SELECT l_suppkey, {REVENUE} total FROM lineitem
        WHERE {within("l_shipdate", "1996-01", 3)} GROUP BY 1)
        SELECT s_suppkey, s_name, s_address, s_phone, total
        FROM supplier JOIN sales ON s_suppkey = l_suppkey
        WHERE total = (SELECT max(total) FROM sales) ORDER BY 1""",
    16: """SELECT p_brand, p_type, p_size, count(DISTINCT ps_suppkey)
        FROM partsupp JOIN part ON p_partkey = ps_partkey WHERE p_brand <> 'Brand#45'
        AND p_type NOT LIKE 'MEDIUM POLISHED%' AND p_size IN (49, 14, 23, 45, 19, 3, 36, 9)
        AND ps_suppkey NOT IN (SELECT s_suppkey FROM supplier
        WHERE s_comment LIKE '%Customer%Complaints%') GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3""",
    17: """SELECT sum(l_extendedprice) / 7 FROM lineitem JOIN part ON p_partkey = l_partkey
        WHERE p_brand = 'Brand#23' AND p_container = 'MED BOX' AND l_quantity < (
        SELECT 0.2 * avg(l_quantity) FROM lineitem WHERE l_partkey = p_partkey)""",
    18: """SELECT c_name, o_orderkey, o_orderdate, o_totalprice, sum(l_quantity)
        FROM customer JOIN orders ON c_custkey = o_custkey JOIN lineitem ON o_orderkey = l_orderkey
        WHERE o_orderkey IN (SELECT l_orderkey FROM lineitem
        GROUP BY 1 HAVING sum(l_quantity) > 300)
        GROUP BY 1, 2, 3, 4 ORDER BY 4 DESC, 3 LIMIT 100""",
    19: f"""SELECT {REVENUE} FROM lineitem JOIN part ON p_partkey = l_partkey
        WHERE l_shipmode IN ('AIR', 'AIR REG') AND l_shipinstruct = 'DELIVER IN PERSON' AND (
        p_brand = 'Brand#12' AND p_container IN ('SM CASE', 'SM BOX', 'SM PACK', 'SM PKG')
        AND l_quantity BETWEEN 1 AND 11 AND p_size BETWEEN 1 AND 5
        OR p_brand = 'Brand#23' AND p_container IN ('MED BAG', 'MED BOX', 'MED PKG', 'MED PACK')
        AND l_quantity BETWEEN 10 AND 20 AND p_size BETWEEN 1 AND 10
        OR p_brand = 'Brand#34' AND p_container IN ('LG CASE', 'LG BOX', 'LG PACK', 'LG PKG')
        AND l_quantity BETWEEN 20 AND 30 AND p_size BETWEEN 1 AND 15)""",
    20: f"""SELECT s_name, s_address FROM supplier JOIN nation ON s_nationkey = n_nationkey
        WHERE n_name = 'CANADA' AND s_suppkey IN (SELECT ps_suppkey FROM partsupp
        WHERE ps_partkey IN (SELECT p_partkey FROM part WHERE p_name LIKE 'forest%')
        AND ps_availqty > (SELECT 0.5 * sum(l_quantity) FROM lineitem WHERE l_partkey = ps_partkey
        AND l_suppkey = ps_suppkey AND {within("l_shipdate", "1994-01", 12)})) ORDER BY 1""",
    21: """SELECT s_name, count(*) FROM supplier JOIN lineitem own ON s_suppkey = own.l_suppkey
        JOIN orders ON o_orderkey = own.l_orderkey JOIN nation ON s_nationkey = n_nationkey
        WHERE o_orderstatus = 'F' AND own.l_receiptdate > own.l_commitdate
        AND n_name = 'SAUDI ARABIA' AND EXISTS (SELECT 1 FROM lineitem
        WHERE l_orderkey = own.l_orderkey AND l_suppkey <> own.l_suppkey)
        AND NOT EXISTS (SELECT 1 FROM lineitem WHERE l_orderkey = own.l_orderkey
        AND l_suppkey <> own.l_suppkey AND l_receiptdate > l_commitdate)
        GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 100""",
    22: """WITH chosen AS (SELECT substring(c_phone, 1, 2) code, c_acctbal, c_custkey FROM customer
        WHERE substring(c_phone, 1, 2) IN ('13', '31', '23', '29', '30', '18', '17'))
        SELECT code, count(*), sum(c_acctbal) FROM chosen
        WHERE c_acctbal > (SELECT avg(c_acctbal) FROM chosen WHERE c_acctbal > 0)
        AND NOT EXISTS (SELECT 1 FROM orders WHERE o_custkey = c_custkey) GROUP BY 1 ORDER BY 1""",
}

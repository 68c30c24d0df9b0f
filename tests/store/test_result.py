import pyarrow as pa
import pytest

from fcagraph.store.result import ArrowResult, Result


@pytest.mark.parametrize("count", [0, 1, 2000, 4001])
def test_the_rows_of_an_arrow_table_read_as_those_of_a_query_do(count):
    rows = [{"id": id, "intent": [str(id)] * (id % 3)} for id in range(count)]
    table = pa.Table.from_pylist(rows, pa.schema({"id": pa.int64(), "intent": pa.list_(pa.string())}))
    for result in (ArrowResult(table), Result(table.column_names, (list(row.values()) for row in rows))):
        assert (list(result), len(result), result.total, result[1990:2010]) == (rows, count, count, rows[1990:2010])
        assert [result[place] for place in range(-count, count, 999)] == (rows + rows)[::999]
        assert result.to_arrow().to_pylist() == rows

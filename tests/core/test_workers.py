import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from tui_vision.core.workers import in_parallel


def blas_threads():
    return [library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"]


def test_nested_calls_keep_their_order_and_leave_blas_as_it_was():
    with threadpool_limits(2):
        before = blas_threads()
        table = in_parallel(lambda row: in_parallel(lambda column: row * column, range(9)), range(9))
        assert blas_threads() == before
    assert table == [[row * column for column in range(9)] for row in range(9)]


def test_an_error_reaches_the_caller():
    before = blas_threads()
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda number: 1 / number, range(-50, 50))
    assert blas_threads() == before

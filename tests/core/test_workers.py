import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from tui_vision.core.workers import in_parallel, scratch, thread_count, threads_available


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


def test_a_job_starts_no_more_threads():
    assert in_parallel(lambda _: threads_available(), range(5)) == [1] * 5
    assert threads_available() == thread_count()


def test_scratch_memory_grows_and_starts_on_a_cache_line():
    small, large = scratch("test", (3,), "float32"), scratch("test", (100, 7), "float64")
    assert large.shape == (100, 7)
    assert small.ctypes.data % 64 == large.ctypes.data % 64 == 0
    assert scratch("test", (5,), "uint8").ctypes.data == large.ctypes.data

"""The executor's shipper and the driver's decoder, joined by a line that the test controls."""

import pytest


@pytest.fixture
def line(jvm):
    line = jvm.probes.Line()
    yield line
    line.mayAnswer.release(1000)
    line.sender.close(5000)


@pytest.fixture
def table(jvm):
    return lambda rows=200: jvm.probes.Tables.random(1, 0, rows, 1, 1000)


def await_message(jvm, line):
    assert line.asked.tryAcquire(30, jvm.java.util.concurrent.TimeUnit.SECONDS)


def test_frames_cross_the_wire_once(jvm, line, table):
    line.mayAnswer.release(2)
    for _ in range(2):
        line.send(table())
        await_message(jvm, line)
    first, second = line.sizes
    assert second < first / 2
    assert jvm.probes.Tables.wall(line.received) == 400_000
    assert line.received.size() == table().size()


def test_data_coalesces_behind_the_one_message_in_flight(jvm, line, table):
    line.send(table())
    await_message(jvm, line)
    for _ in range(50):
        line.send(table())
    assert len(line.sizes) == 1
    line.mayAnswer.release(100)
    line.sender.close(30_000)
    assert len(line.sizes) == 2
    assert jvm.probes.Tables.wall(line.received) == 51 * 200_000


def test_a_retried_message_counts_once(jvm, line, table):
    line.loseAnswers(2)
    line.mayAnswer.release(100)
    line.send(table())
    for _ in range(3):
        await_message(jvm, line)
    assert jvm.probes.Tables.wall(line.received) == 200_000


def test_stacks_are_sent_again_to_a_driver_that_forgot_them(jvm, line, table):
    line.mayAnswer.release(100)
    line.send(table())
    await_message(jvm, line)
    line.forgetStacks()
    line.send(table())
    line.sender.close(30_000)
    assert len(line.sizes) == 3
    assert jvm.probes.Tables.wall(line.received) == 400_000

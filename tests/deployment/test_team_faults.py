"""Faults of a deployment's workers and services."""

import signal
from contextlib import contextmanager

import pytest
from dramatiq.brokers.redis import RedisBroker
from redis import Redis

from benchmarks.server import wait_for
from tests.deployment.driving import (
    RECOVERY_SECONDS,
    WORK_SECONDS,
    family_of,
    lane_process,
    processes_with,
    wait_until_gone,
)
from tests.deployment.traffic import traffic
from webapp.tasks.broker import ring

pytestmark = pytest.mark.xdist_group("team")


def answering(site):
    return [each["name"] for each in site.get("/operations")["workers"] if each["is_answering"]]


def add_worker(site):
    worker = site.server.add_worker("cpu-worker --lanes short long")
    wait_for(lambda: any(f":{worker.pid}:" in name for name in answering(site)), pause=0.2)
    return worker


@contextmanager
def second_worker(site):
    worker = add_worker(site)
    try:
        yield worker
    finally:
        worker.terminate()
        worker.wait()


def wait_until_healthy(site):
    with site.server.http() as http:
        wait_for(lambda: http.get("/healthz").is_success, RECOVERY_SECONDS, pause=0.2)


def test_another_worker_finishes_the_run_of_one_that_was_killed(team):
    with team.frozen_run() as (run, _):
        family = family_of(first := team.worker)
        first.kill()
        wait_until_gone(family)
    add_worker(team)
    assert "The worker stopped" in team.assert_finishes_once(run, attempts=2)["log"]


def test_a_message_that_comes_twice_gives_one_run_and_a_busy_worker_holds_up_no_other(team):
    broker, message = RedisBroker(url=team.server.redis.url, middleware=[]), ring.message("long")
    with second_worker(team):
        workers = answering(team)
        run = team.start_run()
        for name in workers * 2:
            broker.enqueue(message.copy(queue_name=name))
        team.assert_finishes_once(run, attempts=1)

        first = lane_process(team.worker)
        first.suspend()
        try:
            # The first worker can take one of them at most, and the other must not wait for it.
            runs = [team.start_run(), team.start_run()]
            wait_for(
                lambda: any(team.get(run)["task"]["finished"] for run in runs),
                WORK_SECONDS,
                pause=0.2,
            )
        finally:
            first.resume()
        for run in runs:
            team.wait_for_end(run)
    for run in runs:
        team.assert_finishes_once(run, attempts=1)


def test_nothing_is_lost_when_redis_is_emptied(team):
    with team.frozen_run() as (working, _), Redis.from_url(team.server.redis.url) as redis:
        (worker := family_of(team.worker)[0]).suspend()
        waiting = team.start_run()
        assert redis.keys("*.msgs")
        redis.flushall()
        redis.script_flush()
        worker.resume()
    for run in (working, waiting):
        team.assert_finishes_once(run, attempts=1)


def test_work_goes_on_while_redis_is_down_and_messages_flow_again_once_it_is_back(team):
    redis = team.server.redis
    with traffic(team) as flow, team.frozen_run() as (working, _):
        redis.stop(signal.SIGKILL)
        waiting = team.start_run()
    assert not flow.refusals
    for run in (working, waiting):
        team.assert_finishes_once(run, attempts=1)

    def last_seen():
        return max(each["seen"] or "" for each in team.get("/operations")["workers"])

    before = last_seen()
    redis.start()
    wait_for(lambda: last_seen() > before, RECOVERY_SECONDS, pause=0.2)
    wait_until_healthy(team)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGQUIT], ids=["restarted", "crashed"])
def test_a_run_and_all_that_was_acknowledged_outlast_postgresql(team, how):
    postgres = team.server.postgres
    with team.frozen_run() as (run, child), traffic(team) as flow, team.server.http() as http:
        postgres.stop(how)
        child.resume()
        try:
            wait_for(lambda: flow.refusals)
            assert http.get("/healthz").json() == {"status": "the database does not answer"}
            refused = team.api.get(run)
        finally:
            postgres.start()
    assert (refused.status_code, flow.refusals) == (503, {503})
    assert refused.json()["detail"].startswith("The database did not answer.")
    team.assert_finishes_once(run, attempts=1)
    wait_until_healthy(team)


def test_a_web_process_that_is_killed_is_replaced(team):
    def serving():
        return processes_with("--multiprocessing-fork", team.server.process)

    with traffic(team):
        before = serving()
        before[0].kill()
        wait_until_gone(before[:1])
        wait_for(lambda: len(serving()) == len(before))

"""The virtual clock alone, against probability and arithmetic."""

import itertools

import numpy as np
import pytest

from pyhearing import Enhancer
from pyhearing.link import Settings
from pyhearing.link.meter import Tally
from pyhearing.link.plan import Plan
from pyhearing.link.schedule import slots
from pyhearing.link.sweep import smallest_buffer

PACKETS = 20_000


@pytest.fixture(scope="module")
def stream():
    return Enhancer()


def plan_of(stream, link, **settings):
    return Plan(Settings(link, **settings), stream, 0.13)


def tally_of(plan, count=PACKETS):
    tally = Tally()
    assert len(list(itertools.islice(tally.watch(slots(plan)), count))) == count
    return tally


@pytest.mark.parametrize("loss", [0, 0.3, 0.6, 1])
@pytest.mark.lc3
def test_le_audio_loses_a_packet_when_three_attempts_fail(stream, loss):
    tally = tally_of(plan_of(stream, "le-audio", loss=loss))
    assert tally.unplayed / PACKETS == pytest.approx(loss**3, rel=0.12)
    assert tally.retransmissions / PACKETS == pytest.approx(loss + loss**2, rel=0.05)
    assert tally.late == tally.missed_deadlines == 0


@pytest.mark.lc3
def test_bursts_have_their_share_and_length(stream):
    tally = tally_of(plan_of(stream, "le-audio", burst_loss=0.05, burst_packets=3), 100_000)
    assert tally.unplayed / tally.slots == pytest.approx(0.05, rel=0.1)
    assert tally.unplayed / tally.gaps == pytest.approx(3, rel=0.1)


def test_asha_retransmits_until_a_packet_is_late(stream):
    deep, shallow = (tally_of(plan_of(stream, "asha", loss=0.15, buffer_ms=ms)) for ms in (60, 10))
    assert deep.unplayed == 0
    assert deep.retransmissions / PACKETS == pytest.approx(0.15 / 0.85, rel=0.05)
    assert shallow.late == shallow.unplayed > PACKETS * 0.15**2


@pytest.mark.parametrize(("outage", "dropped"), [(8, 0), (9, 9)])
def test_android_drops_its_queue_when_more_than_eight_packets_wait(stream, monkeypatch, outage, dropped):
    plan = plan_of(stream, "asha")
    attempts = ((plan.first_event + n // 2 * 160 + n % 2 * 20, n // 2 >= outage) for n in itertools.count())
    monkeypatch.setattr("pyhearing.link.schedule._chances", lambda *_: attempts)
    tally = tally_of(plan, 100)
    assert tally.unplayed - tally.late == dropped


def test_asha_recovers_after_an_outage_longer_than_its_credits(stream):
    tally = tally_of(plan_of(stream, "asha", burst_loss=0.1, burst_packets=50))
    assert tally.unplayed / PACKETS == pytest.approx(0.1, abs=0.04)
    assert tally.late < tally.unplayed / 4


@pytest.mark.parametrize(("link", "drift_ppm"), [("le-audio", 100), ("asha", -100)])
def test_an_hour_of_drift_drops_nothing_and_keeps_the_latency(stream, link, drift_ppm):
    plan, tally = plan_of(stream, link, drift_ppm=drift_ppm), Tally()
    plays_at = np.array([slot.plays_at for slot in itertools.islice(tally.watch(slots(plan)), 360_000)])
    assert tally.unplayed == 0
    assert np.ptp(plays_at / (1 + drift_ppm * 1e-6) - 160 * np.arange(len(plays_at))) < 1
    assert len(tally.least_spare) <= 1024


@pytest.mark.lc3
def test_the_clock_is_followed_through_heavy_loss(stream):
    plan = plan_of(stream, "le-audio", drift_ppm=1000, burst_loss=0.5, burst_packets=30)
    lengths = np.diff([slot.plays_at for slot in itertools.islice(slots(plan), PACKETS)]) / 160
    assert lengths[-5000:] == pytest.approx(1.001, abs=1e-5)


def test_a_block_is_late_when_jitter_and_work_outlast_it(stream):
    block_ms = stream.hop / 16
    plan = plan_of(stream, "on-aid", jitter_ms=block_ms, processor="aarch64")
    assert tally_of(plan).missed_deadlines / PACKETS == pytest.approx(plan.hop_cost / stream.hop, rel=0.3)


@pytest.mark.parametrize("link", ["on-aid", "asha", "le-audio"])
def test_deadlines_follow_the_counted_worst_block(stream, link):
    settings = {"block": stream.hop, "processor": "cortex-m33"}
    needed_mhz = plan_of(stream, link, cpu_mhz=1, **settings).hop_cost / stream.hop
    fast, slow = (
        tally_of(plan_of(stream, link, cpu_mhz=x * needed_mhz, **settings), 2000) for x in (1.01, 0.9)
    )
    assert 10 < needed_mhz < 128
    assert fast.missed_deadlines == 0
    assert slow.missed_deadlines == slow.unplayed > 1500


@pytest.mark.lc3
def test_a_deep_buffer_absorbs_the_phones_jitter(stream):
    assert tally_of(plan_of(stream, "le-audio", jitter_ms=30)).missed_deadlines > 1000
    assert tally_of(plan_of(stream, "asha", jitter_ms=30)).unplayed == 0


@pytest.mark.lc3
def test_the_sweep_ends_at_the_first_buffer_that_survives(stream):
    result = smallest_buffer(Settings("le-audio", loss=0.1), stream, 0.13)
    assert result["sweep"][0]["lost_packets"] == pytest.approx(60_000 * 0.1**3, rel=0.4)
    assert result["smallest_buffer_ms"] == 20  # 0.06 losses are expected of six attempts.
    assert result["sweep"][1]["budget_ms"] == result["sweep"][0]["budget_ms"] + 10

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream.notify.courier import DAY, Courier, Parcel
from radioseg_stream.notify.faults import Faults, Trouble
from radioseg_stream.notify.sending import Outcome
from radioseg_stream.store.messages import Message


def delivered(arrivals, answer):
    """Each try as (time, number, kind), and how each message ended, in virtual time."""
    courier, now, tries, ends = Courier(), 0.0, [], {}
    coming = list(enumerate(sorted(arrivals)))
    while coming or courier.parcels:
        while coming and coming[0][1] <= now:
            number, born = coming.pop(0)
            message = Message.draft("", "", "", "")._replace(number=number)
            courier.parcels[number] = Parcel(message, born, born)
        parcel, later = courier.next(now)
        if parcel is None:
            now = min(later, coming[0][1]) if coming else later
            continue
        number = parcel.message.number
        tries.append((now, number, kind := answer(now, number)))
        now += 0.1
        rows = courier.tried(parcel, Outcome(kind, kind * (kind != "sent")), now)
        ends |= {row.number: row.state for row in rows if row.state != "waiting"}
    return tries, ends


@given(st.lists(st.floats(0, 1000), max_size=20), st.randoms(use_true_random=False))
def test_every_message_ends_and_none_is_tried_after_that(arrivals, chance):
    kinds = ["sent", "sent", "outage", "doubt", "refusal"]
    tries, ends = delivered(arrivals, lambda *_: chance.choice(kinds))
    assert sorted(ends) == list(range(len(arrivals)))
    for number, state in ends.items():
        *earlier, last = (kind for _, each, kind in tries if each == number)
        assert not {"sent", "refusal"} & set(earlier) and Counter(earlier)["doubt"] < 4
        assert (state == "sent") == (last == "sent")


def test_a_backlog_gives_way_to_a_new_alert_and_keeps_its_order():
    tries, _ = delivered([1, 2, 3, 1000], lambda now, _: "sent" if now >= 1000 else "outage")
    assert [(n, now < 1001) for now, n, kind in tries if kind == "sent"] == [
        (number, True) for number in (3, 0, 1, 2)
    ]


def test_an_outage_is_tried_gently_for_a_day():
    tries, ends = delivered(range(50), lambda *_: "outage")
    assert set(ends.values()) == {"failed"} and DAY < tries[-1][0] < DAY + 200 and len(tries) < 3200


def test_a_fault_that_flaps_is_told_once():
    faults, down = Faults([], 30, 0), {"a": Trouble("down", 30)}
    troubles = [down if now < 10 or (50 < now < 200 and now % 9) else {} for now in range(300)]
    told = [(now, n.reason) for now, each in enumerate(troubles) for n in faults.feed(each, now)]
    assert told == [(82, "down"), (209, None)]

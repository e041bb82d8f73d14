"""The writes that a cloud's stand-in received, to be made again on an empty account.

Later writes and stored objects name the ids that the stand-in chose. So while it carries a write
out, its randomness is seeded, both in the recording and in the replay.
"""

import random
import re
import sys
import threading
import uuid
from contextlib import ExitStack, contextmanager
from unittest import mock

from harness.cloud.wire import Request


def _on_this_thread(target, stand_in):
    thread, patcher = threading.get_ident(), mock.patch(target)
    usual = patcher.get_original()[0]
    return mock.patch(
        target, lambda *given: (stand_in if threading.get_ident() == thread else usual)(*given)
    )


@contextmanager
def predictable(seed):
    chance = random.Random(seed)
    stand_ins = {
        "uuid.uuid4": lambda: uuid.UUID(int=chance.getrandbits(128), version=4),
        "secrets.token_bytes": lambda count=None: chance.randbytes(count or 32),
        "secrets.randbelow": chance.randrange,
        "secrets.randbits": chance.getrandbits,
    }
    with ExitStack() as exits:
        for target, stand_in in stand_ins.items():
            exits.enter_context(_on_this_thread(target, stand_in))
        if moto := sys.modules.get("moto.moto_api._internal"):
            moto.mock_random.seed(seed)
            exits.callback(moto.mock_random.seed)
        yield


def _carry_out(gate, number, request, call):
    gate.catch_up()
    with predictable(number):
        reply = type(gate).carry_out(gate, request, call)
        gate.timeline.settle()
    return reply


def _entry(request):
    """Of a credential, only AWS's scope is kept: it names the region and the service."""
    headers = dict(request.headers)
    scope = re.search(r"Credential=[^/]+(/[^,]+)", headers.pop("Authorization", ""))
    if scope:
        headers["Authorization"] = f"AWS4-HMAC-SHA256 Credential=KEY{scope[1]}"
    return vars(request) | {"headers": headers, "body": request.body.decode()}


def record(account):
    """A list that grows with each write that succeeds from now on."""
    gate, tape = account._gate, []

    def carry_out(request, call):
        if not call.writes:
            return type(gate).carry_out(gate, request, call)
        reply = _carry_out(gate, len(tape), request, call)
        if reply.ok:
            tape.append(_entry(request))
        return reply

    gate.carry_out = carry_out
    return tape


def replay(account, tape, token=""):
    """The calls go as the holder of `token`, where the stand-in asks who makes them."""
    gate = account._gate
    credential = {"Authorization": f"Bearer {token}"} if token else {}
    account.inventory()  # moto sets a region up when it is first asked, which takes chance too
    for number, entry in enumerate(tape):
        headers = credential | entry["headers"]
        request = Request(**entry | {"headers": headers, "body": entry["body"].encode()})
        with gate.lock:
            call = gate.new_call(request)
            gate.decode(request, call)
            reply = _carry_out(gate, number, request, call)
        assert reply.ok, f"{call.action} cannot be replayed: {reply.body}"

import json

from hooks.verify import is_authentic


def receive(orders, body, headers):
    if not is_authentic(body, headers.get("X-Signature", "")):
        return 401
    orders.mark_paid(json.loads(body)["order"])
    return 204

import hashlib
import hmac
import os


def _signature(key, body):
    return hmac.new(key.encode(), body, hashlib.sha256).hexdigest().encode()


def is_authentic(body, header):
    """Whether a webhook's body was signed by the payment provider."""
    keys = [os.environ["WEBHOOK_KEY"]]
    return any(hmac.compare_digest(_signature(key, body), header.encode()) for key in keys)

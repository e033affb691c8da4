from permdash.retry.carriers.base import Undeliverable
from permdash.retry.carriers.inbox import send

__all__ = ["Undeliverable", "send"]

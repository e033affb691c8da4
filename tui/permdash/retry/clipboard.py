from permdash.retry.carriers.clipboard import ClipboardCarrier

copy = ClipboardCarrier(str).copy

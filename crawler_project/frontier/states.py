"""Where a URL stands. Stored by number; the partial indexes of `urls` name these numbers too."""

KNOWN = 0  # no crawl has met it: it is the address of a user's document
WAITING = 1
LEASED = 2
DEFERRED = 3  # its host is in trouble, so it waits for a later try
SKIPPED = 4
DONE = 5
FAILED = 6

SET_ASIDE = f"state IN ({LEASED}, {DEFERRED})"  # as its index has it, or SQLite will not use that
UNREACHED = 1_000_000_000  # the depth of a URL that no link to be followed leads to

RETRY_TIER = -1
MAP_TIER = 100

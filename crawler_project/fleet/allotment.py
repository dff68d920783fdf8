"""Divides the hosts among the workers. When a request may be made is the frontier's business, not this module's.

Invariant: all of a site's leases that are out are with one worker. To move a site, its new leases are parked here until
those have ended and its delay has passed.
"""

from collections import Counter, deque

from crawler_project.frontier.messages import Lease
from crawler_project.urls import site_of

_ACTIVE_SECONDS = 10  # after its last lease, a site stops counting towards its holder's share
_LOSSES_BEFORE_TRIAL = 2
_SPARE = 64  # leases


class Holder:
    """A worker's share of the work."""

    def __init__(self, connections: int) -> None:
        self.connections = connections
        # So that no connection is idle, this many may wait for one, and as many again for extraction.
        self.spare = min(2 * (connections - 1), _SPARE)
        self.is_responsive = True
        self.sites: set[Site] = set()
        self.leases: dict[int, tuple[Site, Lease]] = {}  # by token: sent, or in `backlog` or `unsent`
        self.extracting: set[int] = set()
        self.backlog: deque[Lease] = deque()  # held up by a trial
        self.unsent: list[Lease] = []
        self.on_trial = 0  # the token of a suspect that it has to itself

    @property
    def load(self) -> float:
        return (len(self.leases) - min(len(self.extracting), self.spare)) / self.connections

    @property
    def room(self) -> int:
        return self.connections + self.spare + min(len(self.extracting), self.spare) - len(self.leases)

    def share(self, more: int = 0) -> float:
        return (len(self.sites) + more) / self.connections


class Site:
    __slots__ = ("holder", "out", "rests_until")

    def __init__(self) -> None:
        self.holder: Holder | None = None
        self.out = 0
        self.rests_until = 0.0


class Allotment:
    """A URL that workers died with is a suspect. It is fetched alone, by the oldest worker, and blamed only then."""

    def __init__(self) -> None:
        self.holders: list[Holder] = []  # oldest first
        self._sites: dict[str, Site] = {}
        self._parked: dict[Site, list[Lease]] = {}
        self._losses: Counter[str] = Counter()

    def room(self) -> int:
        free = sum(holder.room for holder in self.holders if holder.is_responsive)
        return free - sum(map(len, self._parked.values()))

    def add(self, leases: list[Lease]) -> None:
        ready = [holder for holder in self.holders if holder.is_responsive]
        for lease in leases:
            name = site_of(lease.url)
            site = self._sites.get(name) or self._sites.setdefault(name, Site())
            holder = None if site in self._parked else self._choose(site, lease, ready)
            if holder is None or (site.out and holder is not site.holder):
                self._parked.setdefault(site, []).append(lease)
            else:
                self._give(holder, site, lease)

    def unpark(self, now: float) -> None:
        ready = [holder for holder in self.holders if holder.is_responsive]
        for site in [site for site in self._parked if not site.out and site.rests_until <= now]:
            if holder := self._choose(site, self._parked[site][0], ready):
                for lease in self._parked.pop(site):
                    self._give(holder, site, lease)

    def _is_suspect(self, lease: Lease) -> bool:
        return self._losses.get(lease.url, 0) >= _LOSSES_BEFORE_TRIAL

    def _choose(self, site: Site, lease: Lease, ready: list[Holder]) -> Holder | None:
        if not ready:
            return None
        if self._is_suspect(lease):
            return ready[0]
        free = [holder for holder in ready if holder.load < 1 and not holder.backlog and not holder.on_trial]
        best = min(free, key=lambda holder: holder.share(1)) if free else min(ready, key=lambda holder: holder.load)
        own = site.holder
        if own is None or not own.is_responsive:
            return best
        is_unfair = best.share(1) < own.share(site not in own.sites)
        # A site that alone fills its worker would only fill the next.
        is_swamped = own.room <= 0 and not site.out
        return best if free and (is_unfair or is_swamped) else own

    def _give(self, holder: Holder, site: Site, lease: Lease) -> None:
        if site.holder and site.holder is not holder:
            site.holder.sites.discard(site)
        site.holder = holder
        site.out += 1
        holder.sites.add(site)
        holder.leases[lease.token] = site, lease
        holder.backlog.append(lease)
        self._release_backlog(holder)

    def _release_backlog(self, holder: Holder) -> None:
        while holder.backlog and not holder.on_trial:
            if self._is_suspect(holder.backlog[0]):
                if len(holder.leases) > len(holder.backlog):
                    return
                holder.on_trial = holder.backlog[0].token
            holder.unsent.append(holder.backlog.popleft())

    def settle(self, holder: Holder, token: int, now: float) -> None:
        """Its outcome has come."""
        self._losses.pop(self._end(holder, token, now).url, None)
        if token == holder.on_trial:
            holder.on_trial = 0
        self._release_backlog(holder)

    def _end(self, holder: Holder, token: int, now: float) -> Lease:
        site, lease = holder.leases.pop(token)
        holder.extracting.discard(token)
        site.out -= 1
        site.rests_until = now + lease.delay
        return lease

    def remove(self, holder: Holder, now: float, has_died: bool) -> tuple[list[int], list[int]]:
        """The tokens that it had: those of innocent pages, and of the one to blame."""
        self.holders.remove(holder)
        holder.is_responsive = False
        holder.sites.clear()
        held_up = {lease.token for lease in holder.backlog}
        leases = [self._end(holder, token, now) for token in list(holder.leases)]
        if has_died:
            self._losses.update(lease.url for lease in leases if lease.token not in held_up)
        blamed = [holder.on_trial] if has_died and holder.on_trial else []
        return [lease.token for lease in leases if lease.token not in blamed], blamed

    def forget_idle(self, now: float) -> None:
        for holder in self.holders:
            holder.sites = {site for site in holder.sites if site.out or now < site.rests_until + _ACTIVE_SECONDS}

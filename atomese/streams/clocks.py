"""Times as users give them, and the plain numbers, called ticks, in which they are kept."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from fractions import Fraction
from math import isfinite
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from atomese.errors import AtomeseValueError
from atomese.support.checks import flat, integer, optional_module, wrong_type

Time: TypeAlias = float | str | date | np.datetime64 | np.number[Any]
Duration: TypeAlias = float | timedelta | np.timedelta64
Tick: TypeAlias = Any  # An int or a float; a Fraction for a moment between two ticks.

NANOSECONDS = {"days": 86_400 * 10**9, "microseconds": 1000, "nanoseconds": 1, "number": 1}

_EPOCH = datetime(1970, 1, 1)
_EPOCH_UTC = datetime(1970, 1, 1, tzinfo=UTC)
_NUMERAL = re.compile(r"[0-9.]+")
_MICROSECOND = timedelta(microseconds=1)
_NUMPY_UNITS = {"days": "D", "microseconds": "us", "nanoseconds": "ns"}


class Clock(NamedTuple):
    """How ticks are read: as plain numbers, or as a count of some unit since 1970."""

    unit: str = "number"
    zone: str = ""  # A zone's key, or seconds east of UTC. Naive times have none.

    def __str__(self) -> str:
        if self.unit == "number":
            return "numbers"
        return f"datetimes with{'' if self.zone else 'out'} a time zone"

    def tick(self, time: object) -> Tick:
        """Convert a time of this clock's kind, with no rounding."""
        own, tick = _read(time)
        self.check_comparable(own)
        return tick if own.unit == self.unit else self._rescaled(tick * NANOSECONDS[own.unit])

    def check_comparable(self, other: "Clock") -> None:
        if (self.unit == "number", not self.zone) != (other.unit == "number", not other.zone):
            raise AtomeseValueError(f"times that are {self} cannot be compared with {other}")

    def _rescaled(self, nanoseconds: int) -> Tick:
        whole, rest = divmod(nanoseconds, NANOSECONDS[self.unit])
        return Fraction(nanoseconds, NANOSECONDS[self.unit]) if rest else whole

    def exact_tick(self, time: object) -> Tick:
        """Convert a time that is to be stored."""
        tick = self.tick(time)
        if type(tick) is Fraction:
            raise AtomeseValueError(
                f"this stream's times are whole {self.unit}, and {time!r} is not; round it, "
                "or give the stream finer times with set_times"
            )
        return integer("a time", tick, -(2**63)) if type(tick) is int else tick

    def span(self, name: str, duration: object) -> Tick:
        """Convert a length of time: a number if the times are, and else a timedelta."""
        if self.unit == "number":
            if not _is_number(duration):
                raise wrong_type(name, "a number, as the stream's times are", duration)
            return _plain_number(name, duration)
        if isinstance(duration, timedelta):
            return self._rescaled(
                timedelta.__floordiv__(duration, _MICROSECOND) * 1000
                + getattr(duration, "nanoseconds", 0)
            )
        if isinstance(duration, np.timedelta64) and not np.isnat(duration):
            plain = duration.item()
            if type(plain) is timedelta:
                return self.span(name, plain)
            if np.datetime_data(duration.dtype) == ("ns", 1):
                return self._rescaled(int(duration.astype(np.int64)))
        raise wrong_type(name, "a timedelta, as the stream's times are datetimes", duration)

    def time(self, tick: Tick) -> Any:
        """Turn a stored tick back into the time that it was."""
        if self.unit == "number":
            return tick
        if self.unit == "days":
            return _EPOCH.date() + timedelta(tick)
        if self.unit == "nanoseconds":
            if self.zone:  # Only pandas has such times.
                return optional_module("pandas", "pandas").Timestamp(tick, tz=self.tzinfo())
            return np.datetime64(tick, "ns")
        if self.zone:
            return (_EPOCH_UTC + tick * _MICROSECOND).astimezone(self.tzinfo())
        return _EPOCH + tick * _MICROSECOND

    def tzinfo(self) -> tzinfo:
        from zoneinfo import ZoneInfo

        try:
            if self.zone[0] in "+-":
                return timezone(timedelta(seconds=float(self.zone)))
            return ZoneInfo(self.zone)
        except (KeyError, ValueError, OSError):
            raise AtomeseValueError(
                f"the time zone {self.zone!r:.60} is unknown here; install the tzdata package"
            ) from None

    @property
    def dtype(self) -> str | None:
        """The NumPy type of an array of such times, unless they are plain numbers."""
        return f"datetime64[{_NUMPY_UNITS[self.unit]}]" if self.unit in _NUMPY_UNITS else None


Timing: TypeAlias = tuple[Clock, list[Tick]]


def check_duration(name: str, duration: object) -> None:
    """Refuse what is no length of time on any clock."""
    if not _is_number(duration) and not isinstance(duration, timedelta | np.timedelta64):
        raise wrong_type(name, "a number or a timedelta", duration)
    clock = Clock() if _is_number(duration) else Clock("nanoseconds")
    if clock.span(name, duration) < 0:
        raise AtomeseValueError(f"{name} cannot be negative")


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool | np.timedelta64)


def _plain_number(name: str, value: Any) -> Tick:
    if isinstance(value, Integral):
        return integer(name, value, -(2**63))
    if value != value:
        raise AtomeseValueError(f"{name} cannot be NaN")
    return float(value)


_NUMBER = Clock()
_DAYS = Clock("days")
_NAIVE = Clock("microseconds")


def _from_text(text: str) -> datetime:
    # A count of seconds, such as "1701011200000", could pass for a date without its hyphens.
    if not _NUMERAL.fullmatch(text.strip()):
        with suppress(ValueError):
            return datetime.fromisoformat(text.strip())
    raise AtomeseValueError(
        f'a time as text must be in ISO 8601, like "2024-05-17 09:30:00", and {text!r:.60} is not; '
        "convert it with float, datetime.strptime or pandas.to_datetime"
    )


def _read(time: Any) -> tuple[Clock, Tick]:
    """Return the coarsest clock that keeps a time and its type, and its tick on that clock."""
    if isinstance(time, str):
        time = _from_text(time)
    if isinstance(time, date | np.datetime64):
        if time != time:
            raise AtomeseValueError("a time cannot be NaT; drop the events that have no time")
        if isinstance(time, np.datetime64):
            clock, ticks = _read_array(np.array([time]))
            return clock, ticks[0]
        if not isinstance(time, datetime):
            return _DAYS, time.toordinal() - _EPOCH.toordinal()
        clock = _NAIVE
        epoch = _EPOCH
        offset = time.utcoffset()
        if offset is not None:
            key = getattr(time.tzinfo, "key", None) or getattr(time.tzinfo, "zone", None)
            clock = Clock("microseconds", key or f"{offset.total_seconds():+}")
            epoch = _EPOCH_UTC
        tick = datetime.__sub__(time, epoch) // _MICROSECOND
        if getattr(time, "unit", None) == "ns":  # A pandas Timestamp.
            return clock._replace(unit="nanoseconds"), tick * 1000 + time.nanosecond  # type: ignore[attr-defined]
        return clock, tick
    if not _is_number(time):
        raise wrong_type("a time", "a number or a datetime", time)
    return _NUMBER, _plain_number("a time", time)


def _read_array(times: np.ndarray[Any, Any]) -> tuple[Clock, list[Tick]]:
    unit = np.datetime_data(times.dtype)[0]
    if np.isnat(times).any():
        raise AtomeseValueError("a time cannot be NaT; drop the events that have no time")
    clock = _NAIVE
    if unit == "ns":
        clock = Clock("nanoseconds")
    elif unit in ("Y", "M", "W", "D"):
        clock = _DAYS
    refusal = AtomeseValueError("a datetime must be in the years 1 to 9999, and no finer than ns")
    try:
        converted = times.astype(clock.dtype)
    except OverflowError:  # Before 2.5, NumPy wraps instead.
        raise refusal from None
    years = converted.astype("datetime64[Y]").astype(np.int64) + 1970
    if (converted.astype(times.dtype) != times).any() or ((years < 1) | (years > 9999)).any():
        raise refusal
    return clock, converted.astype(np.int64).tolist()


def clock_of(time: object) -> Clock:
    """Return the clock that suits one time."""
    return _read(time)[0]


def listed_times(times: Iterable[Any]) -> Any:
    """Run through a user's times, which needs no lock. An array or a column stays as it is."""
    if _is_array(times):
        return times
    return list(flat("times", times, "a sequence of numbers or datetimes"))


def _is_array(times: object) -> bool:
    return getattr(times, "ndim", 0) == 1 and isinstance(getattr(times, "dtype", None), np.dtype)


def to_ticks(times: Iterable[Any], clock: Clock | None = None) -> Timing:
    """Convert times that are to be stored, on a given clock or else the finest that they need."""
    if _is_array(times):
        if np.ma.is_masked(times):
            raise AtomeseValueError("a time cannot be masked; drop the events that have no time")
        times = np.asarray(times)
        if times.dtype.kind == "M":
            own, ticks = _read_array(times)
            if clock in (None, own):
                return own, ticks
        elif times.dtype.kind in "iuf":
            times = times.tolist()
    listed: list[Any] = list(listed_times(times))
    kinds = set(map(type, listed))
    if any(issubclass(kind, str) for kind in kinds):
        listed = [_from_text(time) if isinstance(time, str) else time for time in listed]
        kinds = set(map(type, listed))
    plain = listed and kinds <= {int, float} and clock in (None, _NUMBER)
    if plain and -(2**63) <= min(listed) <= max(listed) < 2**63 and isfinite(sum(listed)):
        return _NUMBER, listed
    if clock is None:
        clocks = map(clock_of, listed[:1] if kinds == {datetime} else listed)
        clock = min(clocks, key=lambda each: NANOSECONDS[each.unit], default=_NUMBER)
    ticks = list(map(clock.exact_tick, listed))
    if not all(map(isfinite, ticks)):
        raise AtomeseValueError("a time must be finite")
    return clock, ticks

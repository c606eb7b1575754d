"""Two kinds of argument that numba takes in at almost no cost. Importing this loads numba.

numba allocates a record for every array or `bytes` that it is given, and looks a struct's content
up by name. Together those cost more than finding an atom does. This file uses numba's low-level
extension API, so whoever imports it must be able to do without it.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.experimental import structref
from numba.extending import NativeValue, box, models, register_model, unbox

_MEMINFO = types.MemInfoPointer(types.voidptr)


@structref.register
class BundleType(types.StructRef):  # type: ignore[misc]
    """A struct that Python holds only as an opaque object, which keeps its arrays alive."""


class Bundle:
    """In a kernel, `Bundle(content)` makes a struct of that one field."""


structref.define_constructor(Bundle, BundleType, ["content"])


@box(BundleType)  # type: ignore[untyped-decorator]
def _box_bundle(kind: Any, value: Any, c: Any) -> Any:
    bundle = cgutils.create_struct_proxy(kind)(c.context, c.builder, value=value)
    return c.box(_MEMINFO, bundle.meminfo)


@unbox(BundleType)  # type: ignore[untyped-decorator]
def _unbox_bundle(kind: Any, given: Any, c: Any) -> Any:
    bundle = cgutils.create_struct_proxy(kind)(c.context, c.builder)
    bundle.meminfo = c.unbox(_MEMINFO, given).value
    return NativeValue(bundle._getvalue())


class _BorrowedBytes(types.Bytes):  # type: ignore[misc]
    """The content of a `bytes`, for the length of one call. Anything else raises a TypeError."""


register_model(_BorrowedBytes)(models.ArrayModel)
BORROWED_BYTES = _BorrowedBytes(types.uint8, 1, "C", readonly=True, name="borrowed bytes")


@unbox(_BorrowedBytes)  # type: ignore[untyped-decorator]
def _unbox_bytes(kind: Any, given: Any, c: Any) -> Any:
    one = c.context.get_constant(types.intp, 1)
    start = cgutils.alloca_once(c.builder, c.pyapi.cstring)
    length = cgutils.alloca_once(c.builder, one.type)
    is_bytes = c.pyapi.bytes_as_string_and_size(given, start, length)
    view = c.context.make_array(kind)(c.context, c.builder)
    shape = [c.builder.load(length)]
    data = c.builder.load(start)
    c.context.populate_array(
        view, data=data, shape=shape, strides=[one], itemsize=one, meminfo=None
    )
    return NativeValue(view._getvalue(), is_error=c.builder.not_(is_bytes))

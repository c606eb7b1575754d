"""Arguments and results that pass between Python and a kernel at almost no cost.

numba allocates a record for every array, `bytes` or str that it takes or returns, and looks a
struct's content up by name. Together those cost more than finding an atom does. Importing this file
loads numba and uses its low-level extension API, so whoever imports it must be able to do without.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.experimental import structref
from numba.extending import NativeValue, box, intrinsic, models, register_model, unbox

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


class _PythonObject(types.Opaque):  # type: ignore[misc]
    """As an argument, an object that is borrowed for the call. As a result, a new object.

    So a kernel returns what it makes at once, and never returns what it was given. A result is null
    if an error was raised. Only a kernel that holds the GIL may have either.
    """


register_model(_PythonObject)(models.OpaqueModel)
PYTHON_OBJECT = _PythonObject("python object")


@unbox(_PythonObject)  # type: ignore[untyped-decorator]
def _unbox_object(kind: Any, given: Any, c: Any) -> Any:
    return NativeValue(given)


@box(_PythonObject)  # type: ignore[untyped-decorator]
def _box_object(kind: Any, value: Any, c: Any) -> Any:
    return value


@intrinsic  # type: ignore[untyped-decorator]
def python_str(typing: Any, array: Any, size: Any) -> Any:
    """In a kernel, decode the first `size` bytes of an array as UTF-8."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        data = context.make_array(array)(context, builder, arguments[0]).data
        start = builder.bitcast(data, python.cstring)
        return _call(builder, "PyUnicode_FromStringAndSize", python.pyobj, start, arguments[1])

    return PYTHON_OBJECT(array, types.intp), generate


@intrinsic  # type: ignore[untyped-decorator]
def python_ints(typing: Any, array: Any) -> Any:
    """In a kernel, copy a contiguous array of unsigned ints to a tuple."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        view = context.make_array(array)(context, builder, arguments[0])
        items = _call(builder, "PyTuple_New", python.pyobj, view.nitems)
        result = cgutils.alloca_once_value(builder, items)
        with python.if_object_ok(items), cgutils.for_range(builder, view.nitems) as loop:
            number = builder.load(builder.gep(view.data, [loop.index]))
            item = python.long_from_unsigned_int(number)
            with cgutils.if_unlikely(builder, cgutils.is_null(builder, item)):
                python.decref(items)
                builder.store(python.get_null_object(), result)
                loop.do_break()
            _call(builder, "PyTuple_SetItem", cgutils.int32_t, items, loop.index, item)
        return builder.load(result)

    return PYTHON_OBJECT(array), generate


@intrinsic  # type: ignore[untyped-decorator]
def discard(typing: Any, mapping: Any, key: Any) -> Any:
    """In a kernel, delete an int from the keys of a dict, if it is among them."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        is_there = _call(builder, "PyDict_Contains", cgutils.int32_t, *arguments)
        with builder.if_then(builder.icmp_signed(">", is_there, is_there.type(0))):
            _call(builder, "PyDict_DelItem", cgutils.int32_t, *arguments)
        return context.get_dummy_value()

    return types.void(PYTHON_OBJECT, PYTHON_OBJECT), generate


@intrinsic  # type: ignore[untyped-decorator]
def enter(typing: Any, mapping: Any, key: Any) -> Any:
    """In a kernel, map an int to itself in a dict."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _call(builder, "PyDict_SetItem", cgutils.int32_t, *arguments, arguments[1])
        return context.get_dummy_value()

    return types.void(PYTHON_OBJECT, PYTHON_OBJECT), generate


def _call(builder: Any, name: str, result_type: Any, *arguments: Any) -> Any:
    """Call a function of Python's stable C API that numba does not wrap."""
    kind = cgutils.ir.FunctionType(result_type, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)

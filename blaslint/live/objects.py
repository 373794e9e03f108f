"""The pointer that a Python object stands for, with all that the object itself can tell."""

import array
import ctypes
import mmap
import sys
from functools import cache
from numbers import Integral, Number
from typing import Any

from blaslint.catalog.dtypes import DTYPES
from blaslint.engine.call import Pointer
from blaslint.live import memory
from blaslint.readers.values import SpecError

REFERENCE = type(ctypes.byref(ctypes.c_int()))
ADDRESSES = (ctypes._Pointer, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_wchar_p)
"""The ctypes objects that hold an address. All others are the memory itself."""
DATA = ctypes.Array.__base__ or object
_WIDE_INTEGERS = (ctypes.c_uint64, ctypes.c_int64)
_CTYPES: dict[type, str] = {
    ctypes.c_float: "float32",
    ctypes.c_double: "float64",
    ctypes.c_int32: "int32",
    ctypes.c_int64: "int64",
    ctypes.c_uint64: "uint64",
}


def address(value: Any) -> int:
    """Of a handle, a stream, a descriptor or a host variable."""
    if type(value) is int or value is None:
        return value or 0
    if type(value) is REFERENCE or isinstance(value, bytes | str):
        return ctypes.cast(value, ctypes.c_void_p).value or 0  # type: ignore[arg-type]
    if isinstance(value, ADDRESSES + _WIDE_INTEGERS):
        return ctypes.c_size_t.from_buffer(value).value
    if isinstance(value, DATA):
        return ctypes.addressof(value)  # type: ignore[arg-type]
    pointer = describe(value)
    return (pointer and pointer.address) or 0


def describe(value: Any) -> Pointer | None:
    """None for NULL."""
    if type(value) is int or value is None:
        return memory.at(value) if value else None
    if (source := getattr(value, "_arr", None)) is not None:  # NumPy's `array.ctypes` and its `data_as`
        return _host_array(source)
    if type(value) is REFERENCE or isinstance(value, DATA):
        return _ctypes_object(value)
    if hasattr(value, "untyped_storage"):
        return _tensor(value)
    if _is_array_of("cupy", value):
        memory.remember([value])
        return _shaped(describe(value.data.ptr), value.dtype, value.shape, value.strides)
    if interface := getattr(value, "__cuda_array_interface__", None):
        return _shaped(
            describe(interface["data"][0]), interface["typestr"], interface["shape"], interface.get("strides")
        )
    if _is_array_of("numpy", value):
        return _host_array(value)
    if isinstance(value, bytes | bytearray | memoryview | array.array | mmap.mmap):
        import numpy

        return _host_array(numpy.asarray(memoryview(value)))
    for attribute in ("_as_parameter_", "ptr"):
        if hasattr(value, attribute):
            return describe(getattr(value, attribute))
    if not (isinstance(value, Integral) if isinstance(value, Number) else hasattr(value, "__int__")):
        raise SpecError(f"expected an array, a tensor, a ctypes pointer or an address, not a {type(value).__name__}")
    return describe(int(value))


def _is_array_of(module: str, value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), "ndarray", ()))


def ctypes_dtype(value: object) -> str | None:
    kind = type(value)
    while issubclass(kind, ctypes.Array):
        kind = kind._type_  # type: ignore[assignment]
    return _CTYPES.get(kind)


def _on_host(place: int, bounds: tuple[int, int] | None, dtype: str | None = None) -> Pointer | None:
    """A host array can also be pinned or managed, or wrap any address."""
    found = memory.at(place, on_host=bounds is not None) if place else None
    if found is None or bounds is None or not bounds[0] <= place <= sum(bounds):
        return found
    return Pointer(found.memory, bounds[1], place - bounds[0], dtype=dtype, address=place, device=found.device)


def _ctypes_object(value: Any) -> Pointer | None:
    place, target = address(value), getattr(value, "_obj", value)
    if isinstance(value, ADDRESSES + _WIDE_INTEGERS):
        kept = value._objects.values() if isinstance(value._objects, dict) else ()
        target = next((each for each in kept if isinstance(each, DATA) and not isinstance(each, ADDRESSES)), None)
    owns = getattr(target, "_b_needsfree_", False)
    return _on_host(place, (ctypes.addressof(target), ctypes.sizeof(target)) if owns else None, ctypes_dtype(target))


def _host_array(value: Any) -> Pointer | None:
    place = value.__array_interface__["data"][0]
    return _shaped(_on_host(place, _host_bounds(value, place)), value.dtype, value.shape, value.strides)


def _host_bounds(value: Any, place: int) -> tuple[int, int] | None:
    """The start and the size of the allocation under a NumPy array, where its owner can be found."""
    root = value
    while (base := root.obj if type(root) is memoryview else getattr(root, "base", None)) is not None:
        root = base
    if isinstance(root, bytes | bytearray | array.array | mmap.mmap) or getattr(root, "_b_needsfree_", False):
        import numpy

        root = numpy.frombuffer(root, "uint8")
    elif not getattr(getattr(root, "flags", None), "owndata", False):
        return None
    return place if root is value else root.__array_interface__["data"][0], root.nbytes


def _tensor(tensor: Any) -> Pointer | None:
    place, storage = tensor.data_ptr(), tensor.untyped_storage()
    if tensor.is_cuda:
        memory.remember([tensor])
        found = describe(place)
    else:
        found = _on_host(place, (storage.data_ptr(), storage.nbytes()))
    strides = tuple(stride * tensor.element_size() for stride in tensor.stride())
    return _shaped(found, tensor.dtype, tuple(tensor.shape), strides)


def _shaped(found: Pointer | None, dtype: Any, shape: tuple[int, ...], strides: Any) -> Pointer | None:
    """Elements of a type that we do not know, such as records, say nothing of the layout."""
    name = _dtype_name(dtype)
    if found is None or name is None:
        return found
    return found._replace(dtype=name, shape=shape, strides=strides or None, order=None if strides else "C")


@cache
def _dtype_name(dtype: Any) -> str | None:
    if isinstance(dtype, str):
        import numpy

        dtype = numpy.dtype(dtype)
    name = str(dtype).removeprefix("torch.")
    return name if name in DTYPES else None
